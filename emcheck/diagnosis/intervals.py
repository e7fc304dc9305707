"""95% intervals for the parameters: Wald's where they can be trusted, and the bootstrap's."""

from collections.abc import Sequence

import numpy as np

from ..families.free import Parameters
from .limit import Limit, examine
from .result import Bootstrap
from .search import Progress

# Wald intervals are withheld past these limits; docs/diagnose.md has the coverage behind them.
_WALD_RATE = 0.95
_WALD_ROWS = 100
RIDGE_SHARE = 0.01
_Z_95 = 1.959963984540054


def wald_intervals(limit: Limit) -> tuple[Parameters | None, str | None]:
    """The intervals or, where there are standard errors but no intervals, the reason."""
    problem = limit.problem
    if limit.errors is None or limit.rate is None:
        return None, None
    if limit.rate >= _WALD_RATE:
        return None, "at a rate this near 1, Wald intervals can cover too seldom"
    if limit.support.min() < _WALD_ROWS:
        return None, f"with under {_WALD_ROWS} rows behind a variance, Wald intervals can mislead"
    if problem.model.ridge_share(limit.theta) > RIDGE_SHARE:
        return None, "reg_covar biases the variances"
    ends = problem.quantities(limit.theta) + _Z_95 * np.outer([-1, 1], limit.errors)
    return problem.by_name(ends), None


def bootstrap(
    limit: Limit, replicates: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Bootstrap:
    """Resample rows, and follow EM from the fixed point, which keeps the components' labels."""
    problem = limit.problem
    rates, draws = [], []
    for done in range(replicates):
        progress("Bootstrap", done, replicates)
        resampled = problem.on(problem.model.resample(rng, limit.theta, problem.dataset))
        end = examine(resampled, resampled.climb(limit.theta, max_steps))
        if end.failure is None:
            rates.append(end.rate)
            draws.append(problem.quantities(end.theta))
    # The replicates that fail are no random part, so many failures leave nothing to trust.
    if len(draws) < 0.8 * replicates:
        return Bootstrap(replicates, replicates - len(draws), np.array(rates), None, None)
    tails: Sequence[float] = (0.025, 0.975)
    low, high = np.quantile(rates, tails, method="weibull")  # type: ignore[call-overload, unused-ignore]
    intervals = problem.by_name(np.quantile(draws, tails, axis=0, method="weibull"))
    failed = replicates - len(draws)
    return Bootstrap(replicates, failed, np.array(rates), (float(low), float(high)), intervals)
