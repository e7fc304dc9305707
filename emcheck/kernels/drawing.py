"""Standard normals in bulk, which are the largest cost of checking a claim on a model."""

import math

import numpy as np

from ..numerics.arrays import Array
from .compiler import kernel

# Below this, handing the generator to numba costs more than it saves.
_FEWEST = 4096


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """The very numbers of ``rng.standard_normal(shape)``, which numba draws over twice as fast."""
    # A subclass, such as the judge's for splitting, has methods that numba would bypass.
    if type(rng) is not np.random.Generator or math.prod(shape) < _FEWEST:
        return rng.standard_normal(shape)
    drawn = np.empty(shape)
    with rng.bit_generator.lock:
        _fill(rng, drawn.reshape(-1))
    return drawn


@kernel
def _fill(rng: np.random.Generator, drawn: Array) -> None:
    for index in range(len(drawn)):
        drawn[index] = rng.standard_normal()
