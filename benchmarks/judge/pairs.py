"""A textbook bound and a near neighbour that is false, as two claims."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import emcheck as ec


@dataclass(frozen=True)
class Pair:
    true: ec.Claim
    false: ec.Claim


def pair(
    name: str,
    kind: Callable[..., ec.Claim],
    statistic: Callable[..., Any],
    *,
    true: Callable[..., Any],
    false: Callable[..., Any],
    compare: Callable[..., ec.Comparison] = ec.at_most,
) -> Pair:
    """``statistic(rng, size, case)`` against two bounds on the case, whose ``t`` is log(1/δ)."""

    def claim(bound: Callable[..., Any], truth: str) -> ec.Claim:
        def function(rng: Any, size: int, **axes: Any) -> ec.Comparison:
            case = SimpleNamespace(**axes, t=-math.log(axes.get("delta", 1)))
            return compare(statistic(rng, size, case), bound(case))

        made = kind(function)
        keyword = inspect.Parameter.KEYWORD_ONLY
        names = ["rng", "size", *made.axes]
        function.__signature__ = inspect.Signature([inspect.Parameter(n, keyword) for n in names])
        return replace(made, id=f"{name}/{truth}")

    return Pair(claim(true, "true"), claim(false, "false"))


def at_least(statistic: Any, bound: Any) -> ec.Comparison:
    return ec.at_most(bound, statistic)
