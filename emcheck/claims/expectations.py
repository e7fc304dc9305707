"""`mean`: an expectation as one side of a comparison."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ..errors import ClaimError


class Mean(np.lib.mixins.NDArrayOperatorsMixin):
    """The expectation of ``draws``. Arithmetic that commutes with an expectation is allowed."""

    def __init__(self, draws: ArrayLike) -> None:
        self.draws = np.asarray(draws, dtype=float)
        if not self.draws.ndim:
            raise ClaimError(
                "ec.mean needs replicates along the first axis; give the claim a `size` "
                "parameter, and draw that many"
            )

    def spread(self, other: Any) -> Any:
        """Another mean's draws, or a fixed value repeated for each replicate."""
        if isinstance(other, Mean):
            return other.draws
        try:
            return np.broadcast_to(np.broadcast_to(other, self.draws.shape[1:]), self.draws.shape)
        except ValueError:
            raise ClaimError(
                f"an expectation of shape {self.draws.shape[1:]} meets a value of shape "
                f"{np.shape(other)}; if that is random, put it inside ec.mean too"
            ) from None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Mean:
        means = [isinstance(value, Mean) for value in inputs]
        linear = (
            ufunc in (np.add, np.subtract, np.negative, np.positive)
            or (ufunc is np.multiply and not all(means))
            or (ufunc is np.divide and not means[1])
        )
        if not linear or method != "__call__":
            self._refuse()
        return Mean(ufunc(*map(self.spread, inputs)))

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise ClaimError(
            "an ec.mean can only be added, scaled and compared. Move any other function to the "
            "other side: write √E[X] ≤ b as ec.at_most(ec.mean(X), b**2)"
        )

    __array__ = __float__ = __bool__ = _refuse


def mean(draws: ArrayLike) -> Mean:
    """The expectation of ``draws``, which has replicates along its first axis.

    It may stand on either side of a comparison, in `always` and in `up_to_constant`. An upper
    bound on the mean of a variable that cannot be negative is tested exactly. Any other rests on
    a normal approximation, and the result says so.

    Examples
    --------
    >>> import emcheck as ec
    >>> @ec.always(p=ec.integers(1, 100))
    ... def jensen(rng, size, p):
    ...     return ec.at_most(ec.mean(rng.chisquare(p, size) ** 0.5), p**0.5)
    """
    return Mean(draws)
