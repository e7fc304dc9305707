"""A rough measurement of one case, by whichever method suits it. It runs on a worker."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import logit

from ..claims.comparisons import Values
from .averages import Averages
from .evaluator import Evaluator, Request
from .observation import Observation
from .splitting import Pilot
from .tails import SPLIT_BELOW, explore_tail
from .tally import Tally, capture

#: A plain survey expects this many failures, if the claim is exact.
_FAILURES = 24
_PARTICLES = 100
_AVERAGED_REPLICATES = 1024
# Below this, a chance of failing is as good as none, and left/right orders the cases.
_REMOTE = -30.0


def survey(
    evaluator: Evaluator, request: Request, effort: int = 1, part: str | None = None
) -> Observation:
    """Measure a case. ``effort`` multiplies the work, and ``part`` may be the only one needed.

    With no effort at all, it only shows what a replicate costs.
    """
    case, cap, spent = request.case, evaluator.rules.cap, 0
    try:
        delta = evaluator.delta(case)
    except Exception as error:
        return Observation(case, Tally(raised=capture(error)))
    if not effort:
        return Observation(case, evaluator.measure(replace(request, replicates=2)), spent=2)
    if delta is not None and delta < SPLIT_BELOW:
        split = explore_tail(evaluator, request, effort * _PARTICLES, delta, part)
        if split.pilots is not None or split.tally.raised or split.tally.cut_short:
            seen = Observation(
                case, replace(split.tally, ratios={}), request.stage, spent=split.spent
            )
            return _from_pilots(seen, split.pilots, delta, cap) if split.pilots else seen
        spent = split.spent

    def measure(replicates: int) -> Tally:
        allowance = request.allowance - spent
        return evaluator.measure(
            replace(request, replicates=replicates, keep=True, allowance=allowance)
        )

    tally = measure(evaluator.replicates(case, effort * _FAILURES))
    if tally.averaged and not tally.hits and tally.replicates < effort * _AVERAGED_REPLICATES:
        spent += tally.replicates
        tally = measure(effort * _AVERAGED_REPLICATES)
    light = replace(tally, ratios={}, averaged={})
    seen = Observation(case, light, request.stage, spent=spent + tally.replicates)
    if tally.raised or tally.cut_short or not evaluator.admits(tally):
        return seen
    with np.errstate(all="ignore"):
        return _from_draws(seen, tally, delta, cap)


def _from_draws(
    seen: Observation, tally: Tally, delta: float | None, cap: float | None
) -> Observation:
    factors = {name: _quantile(ratios, delta) for name, ratios in tally.ratios.items()}
    if delta is not None:
        joint = np.sort(np.stack(list(tally.ratios.values())).max(axis=0))
        factor, shares = _quantile(joint, delta), (np.arange(len(joint), 0, -1) - 0.5) / len(joint)
        odds = max(
            _log_odds(np.sort(each), shares, delta) for each in [joint, *tally.ratios.values()]
        )
        smoothed = {name: _smoothed(tally.ratios[name], factors[name], delta) for name in factors}
        badness = factor if cap else odds
        return replace(seen, factors=factors, smoothed=smoothed, factor=factor, badness=badness)
    badness, worst = tally.margin, tally.worst
    for name, part in tally.averaged.items():
        averages = Averages(part, cap)
        factors[name] = averages.factor
        if not tally.hits and (worst is tally.worst or averages.effect.max() > badness):
            badness, worst = float(averages.effect.max()), averages.sides()
    factor = max(factors.values())
    return replace(
        seen,
        tally=replace(seen.tally, worst=worst),
        factors=factors,
        factor=factor,
        badness=factor if cap else badness,
        averages=bool(tally.averaged),
    )


def _from_pilots(
    seen: Observation, pilots: dict[str, Pilot], delta: float, cap: float | None
) -> Observation:
    factors = {name: pilot.quantile(delta) for name, pilot in pilots.items()}
    odds = max(_log_odds(pilot.scores, pilot.masses, delta) for pilot in pilots.values())
    smoothed = {name: pilot.smoothed(delta) for name, pilot in pilots.items()}
    factor = max(factors.values())
    badness = factor if cap else odds
    return replace(seen, factors=factors, smoothed=smoothed, factor=factor, badness=badness)


def _quantile(ratios: Values, delta: float | None) -> float:
    if delta is None:
        return float(ratios.max())
    # Midway between two order statistics, the logarithm of the tail has no bias.
    rank = len(ratios) - round(delta * len(ratios))
    low, high = np.partition(ratios, [rank - 1, rank])[rank - 1 : rank + 1]
    return float((low + high) / 2 if np.isfinite(low - high) else low)


def _smoothed(ratios: Values, quantile: float, delta: float) -> float:
    """A count's quantile is a staircase, and one of its treads would look like a plateau."""
    tied, lower = np.count_nonzero(ratios == quantile), ratios[ratios < quantile]
    if tied < 2 or not len(lower) or not np.isfinite(gap := quantile - lower.max()):
        return quantile
    into_the_tie = (delta * len(ratios) - np.count_nonzero(ratios > quantile)) / tied
    return float(quantile - gap * into_the_tie)


def _log_odds(scores: Values, masses: Values, delta: float) -> float:
    """log(odds of failing / odds of δ), from rising scores and the chance of exceeding each.

    A count of failures is mostly zero, so beyond the scores seen their tail is taken to be
    exponential.
    """
    first = int(np.searchsorted(scores, 1.0, side="right"))
    if len(scores) - first >= 6:
        return float(logit(masses[first]) - logit(delta))
    start = min(int(np.searchsorted(-masses, -min(2 * delta, 0.5))), len(scores) - 6)
    base = scores[start]
    excess = float(np.mean(np.minimum(scores[start:], 1.0) - base)) if np.isfinite(base) else 0.0
    found = logit(masses[start]) - logit(delta) - (1 - base) / excess if excess > 0 else -math.inf
    if first < len(scores):
        found = max(found, logit(masses[first]) - logit(delta))
    return float(found if found > _REMOTE else _REMOTE - math.log1p(min(max(1 - base, 0), 1e300)))
