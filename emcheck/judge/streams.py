"""Random streams, keyed so that no result depends on order or on the number of workers."""

import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_FIRST_BATCH = 128
_LARGEST_BATCH = 4096
_WORDS_IN_A_BATCH = 2**17
# SFC64 counts its outputs, and discards twelve when it is seeded.
_COUNT_AT_THE_START = 13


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


def words_drawn(rng: np.random.Generator) -> int:
    """How many 64-bit words have been taken from a stream's generator."""
    return int(rng.bit_generator.state["state"]["state"][3]) - _COUNT_AT_THE_START


def global_positions() -> tuple[int, int]:
    """Digests of the states of numpy's global generator and of Python's."""
    state = np.random.get_state(legacy=False)["state"]  # noqa: NPY002
    numpy_digest = hash(tuple(np.asarray(each).tobytes() for each in state.values()))
    return numpy_digest, hash(random.getstate())


def batch_sizes(replicates: int, words: int) -> list[int]:
    """Batches with a stream each, so that any worker can take any of them.

    The first is small, and shows how many ``words`` a replicate draws. Cheap replicates then come
    in larger batches, since each call of a claim has a fixed cost.
    """
    if (rest := replicates - _FIRST_BATCH) <= 0:
        return [replicates]
    largest = min(max(_WORDS_IN_A_BATCH // words, _FIRST_BATCH), _LARGEST_BATCH) if words else 128
    count = -(-rest // largest)
    return [_FIRST_BATCH, *((rest + index) // count for index in range(count))]
