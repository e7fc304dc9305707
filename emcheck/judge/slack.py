"""By what factor each part of a supported bound could be tightened."""

import math
from collections.abc import Sequence

from ..results import Slack
from .calibration import Precision
from .check import Check
from .evaluator import Request
from .evidence import Evidence
from .observation import Observation


def parts_of(ranked: Sequence[Observation]) -> list[str]:
    return list(dict.fromkeys(part for seen in ranked for part in seen.factors))


def slack_of(check: Check[Evidence], ranked: Sequence[Observation]) -> tuple[Slack, ...]:
    """For each inequality that a factor could break, the slack at the case where it is least."""
    found = []
    for part in parts_of(ranked):
        worst = max(ranked, key=lambda seen: seen.factor_of(part))
        if part not in worst.tally.bounds:
            continue
        if worst.averages or check.evaluator.delta(worst.case) is not None:
            # The largest of many noisy estimates is too large, so it is measured afresh.
            request = Request(worst.case, "slack", precision=Precision(48))
            (again,) = check.survey([request], effort=4)
            worst = again if part in again.factors else worst
        if 1e-300 < (factor := worst.factor_of(part)) < math.inf:
            found.append(Slack(part, 1 / factor, check.evaluator.space.to_json(worst.case)))
    return tuple(found)
