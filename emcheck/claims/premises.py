"""Named premises."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ClaimError


class Excluded(BaseException):
    """A premise failed on every replicate. Not an `Exception`, so a claim cannot swallow it."""


class Premises:
    """Which of ``size`` replicates each premise has excluded, in one call of a claim."""

    def __init__(self, size: int) -> None:
        self.admitted: NDArray[np.bool_] = np.ones(size, dtype=bool)
        self.excluded: dict[str, int] = {}

    def record(self, name: str, holds: NDArray[np.bool_]) -> None:
        if holds.shape not in ((), self.admitted.shape):
            raise ClaimError(
                f"the premise {name!r} has shape {holds.shape}; it must be one truth value, or "
                f"one for each of the {len(self.admitted)} replicates"
            )
        lost = int(np.count_nonzero(self.admitted & ~holds))
        self.excluded[name] = self.excluded.get(name, 0) + lost
        self.admitted &= holds


_CURRENT: ContextVar[Premises | None] = ContextVar("premises", default=None)


@contextmanager
def recording(premises: Premises | None) -> Iterator[None]:
    token = _CURRENT.set(premises)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def require(condition: ArrayLike, name: str) -> None:
    """A premise of the claim. The result counts what it excluded.

    ``condition`` is one truth value, or a mask with one for each replicate. An excluded replicate
    stays in the count and is not a failure.
    """
    holds, premises = np.asarray(condition), _CURRENT.get()
    if holds.dtype != bool:
        raise ClaimError(f"the premise {name!r} must be true or false, not of type {holds.dtype}")
    if premises is None:
        if not holds.all():
            raise ClaimError(f"the premise {name!r} failed where the judge cannot exclude a case")
        return
    premises.record(str(name), holds)
    if not premises.admitted.any():
        raise Excluded
