"""Theorems 3.2 to 3.4 again, where only the thorough profile can afford to look."""

from dataclasses import replace
from typing import Any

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


def _variant(part: str, title: str, note: str = "", **axes: Any) -> list[ec.Claim]:
    models = [replace(model.with_axes(**axes), thorough_only=True) for model in COVERED[:3]]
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


TINY_DELTA = _variant(
    "tiny-delta", "at δ = 1e-6", delta=ec.among(1e-6), p=ec.among(1), n=ec.among(400)
)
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
