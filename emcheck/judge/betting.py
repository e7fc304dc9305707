"""A test by betting, for the claim that a variable that cannot be negative has mean at most one.

If the claim is true, the product of 1 + λ(X − 1) over independent draws is a supermartingale for
any stake λ in (0, 1), and so is its average over stakes. By Ville's inequality it ever reaches
1/α with probability at most α. That needs no assumption on tails, and allows any number of looks.
"""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from ..claims.comparisons import Values

_STAKES = 0.9 * 0.5 ** np.arange(11)


def log_wealth(draws: Values) -> Values:
    """The logarithm of what a bet on each column has grown to."""
    by_stake = [np.log1p(stake * (draws - 1)).sum(axis=0) for stake in _STAKES]
    return np.asarray(logsumexp(by_stake, axis=0) - math.log(len(_STAKES)))


def least_mean(draws: Values, error: float) -> float:
    """The largest mean that the bet rejects: a lower bound that is wrong w.p. at most ``error``."""

    def surplus(log_mean: float) -> float:
        return float(log_wealth(draws / math.exp(log_mean))) + math.log(error)

    if (mean := float(draws.mean())) <= 0 or surplus(low := math.log(mean) - 30) <= 0:
        return 0.0
    return math.exp(brentq(surplus, low, math.log(mean), xtol=1e-6))
