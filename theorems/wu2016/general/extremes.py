"""Theorems 3.2 to 3.4 again, where only the thorough profile can afford to look."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import emcheck as ec

from ..families import COVERED
from .consistency import limit_error_le_floor
from .empirical_inequality import error_le_geometric_plus_floor
from .rate_concentration import rate_near_kappa

_THEOREMS = {
    "theorem-3.2": error_le_geometric_plus_floor,
    "theorem-3.3": limit_error_le_floor,
    "theorem-3.4": rate_near_kappa,
}


# Splitting costs far more than plain draws, so each model gets one setting, which just meets (28).
_ONE = {"p": 1, "direction": np.ones(1), "sigma": 1.0, "outer": math.inf, "delta": 1e-6}
_AT_TINY_DELTA = [
    model.with_axes(**{name: ec.among(value) for name, value in (_ONE | own).items()})
    for model, own in [
        (COVERED[0], {"snr": 3.0, "omega": 0.5, "n": 128}),
        (COVERED[1], {"snr": 20.0, "omega": 0.15, "n": 512}),
        (COVERED[2], {"snr": 1.5, "omega": 0.9, "missing": 0.03, "n": 512}),
    ]
]


def _variant(
    part: str, title: str, note: str = "", families: Sequence[ec.Family] = COVERED[:3], **axes: Any
) -> list[ec.Claim]:
    models = [replace(model.with_axes(**axes), thorough_only=True) for model in families]
    return [
        replace(
            claim.on(*models),
            id=f"{theorem}/{part}",
            title=f"{claim.title}, {title}",
            note=note or claim.note,
            needs="",
            cases=4,
        )
        for theorem, claim in _THEOREMS.items()
    ]


TINY_DELTA = _variant("tiny-delta", "at δ = 1e-6", families=_AT_TINY_DELTA)
HIGH_DIMENSION = _variant(
    "dimension",
    "up to p = 20",
    delta=ec.among(0.2),
    p=ec.among(20, 10, 5),
    n=ec.depending(lambda p: ec.among(100 * p), "100p"),
)
SEARCHED = _variant(
    "searched",
    "with searched suprema",
    "Each data set's Γ̄ₙ and V̄ₙ are found by a search of the ball, and the statistics that ε₁ and "
    "ε₂ bound are also taken at the points which that search finds.",
    delta=ec.among(0.2, 0.05),
    searched=ec.among(True),
)
