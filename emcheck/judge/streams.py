"""Random streams, keyed so that no result depends on order or on the number of workers."""

import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def stream_key(*parts: object) -> int:
    """A 128-bit seed for (seed, claim, model, stage, case, batch), or any such JSON values."""
    return int.from_bytes(hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest())


@contextmanager
def stream(key: int) -> Iterator[np.random.Generator]:
    """The generator for ``key``.

    The global generators are seeded too, since a claim may call code that uses them. Forked
    workers would otherwise repeat each other's draws, and replicates would not be independent.
    """
    numpy_state, python_state = np.random.get_state(legacy=False), random.getstate()  # noqa: NPY002
    np.random.seed([key >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)])  # noqa: NPY002
    random.seed(key + 1)
    try:
        yield np.random.Generator(np.random.SFC64(key))
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)


def batch_sizes(replicates: int, largest: int = 128) -> list[int]:
    """Near-equal batches. Each has its own stream, so any worker can take any of them."""
    count = -(-replicates // largest)
    return [(replicates + index) // count for index in range(count)]
