"""The laws of EM: each one's id, the cases over which it is searched, and what it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..claims.axes import among, depending, integers, reals
from .bench import Examination
from .checks import consistency, domain, limits, reports, steps, symmetries
from .problems import DEGENERACIES, FLAWS


@dataclass(frozen=True)
class Law:
    id: str
    title: str
    examination: Examination
    #: Fields of `Recipe`.
    axes: Mapping[str, Any]
    cases: int
    #: Sets of abilities, of which an adapter must have one whole. See `abilities`.
    needs: tuple[tuple[str, ...], ...] = ((),)
    kind: str = "always"
    replicates: int = 1


def _sizes(components: tuple[int, ...], dimensions: tuple[int, ...], cells: int) -> dict[str, Any]:
    """A listed value is a corner, and so is tried often. Rows run up to a fixed amount of work."""

    def rows(components: int, dimensions: int) -> Any:
        fewest = 3 * components * (dimensions + 2)
        return integers(fewest, max(2 * fewest, cells // (components * dimensions)), log=True)

    return {
        "components": among(*components),
        "dimensions": among(*dimensions),
        "rows": depending(rows, f"3K(d + 2) to {cells:,}/(Kd), log scale"),
    }


def _wide(cells: int) -> dict[str, Any]:
    return {
        **_sizes((1, 2, 3, 4, 6, 11), (1, 2, 3, 4, 6, 12), cells),
        "separation": among(3.0, 1.0, 0.1, 8.0),
        "offset": among(1.0, 0.01, 5.0),
        "imbalance": reals(1, 1e4, log=True),
        "elongation": among(1.0, 10.0, 1000.0),
        "flaw": among(*FLAWS),
        "shift": among(0.0, 10.0, -200.0),
        "scale": among(1.0, 1e-3, 1e3, 1e-6, 1e6),
    }


_MODEST = {
    **_sizes((1, 2, 3, 5), (1, 2, 3, 5), 4_000),
    "separation": among(3.0, 6.0),
    "imbalance": among(1.0, 10.0),
}
# Finding a fixed point takes many steps, and more the more the components overlap.
_SETTLING = {
    "components": among(2, 3),
    "dimensions": among(1, 2, 3),
    "rows": among(100, 400),
    "separation": among(4.0, 3.0),
}
_REPORTED = {"steps": among(1, 2, 5)}

LAWS = (
    Law(
        "e-step",
        "The responsibilities are the posterior",
        reports.e_step,
        _wide(40_000) | _REPORTED | {"flaw": among(*FLAWS, "remote outlier")},
        cases=30,
        needs=(("responsibilities",), ("fit.responsibilities",)),
    ),
    Law("m-step", "The step maximises Q", steps.m_step, _wide(150_000), cases=100),
    Law(
        "ascent",
        "The likelihood never falls",
        steps.ascent,
        _MODEST | {"steps": among(1, 30), "scale": among(1.0, 1e-3, 1e3)},
        cases=12,
    ),
    Law("fixed-point", "A maximum is a fixed point", steps.fixed_point, _SETTLING, cases=8),
    Law(
        "restart",
        "k steps and then m equal k + m",
        symmetries.restart,
        _MODEST | {"separation": among(2.0), "steps": among(1, 2, 12, 40)},
        cases=10,
    ),
    Law("rate", "The rate is the missing information", limits.rate, _SETTLING, cases=8),
    Law(
        "consistency",
        "The estimate is near the truth",
        consistency.consistency,
        {"rows": among(1_000), "separation": among(6.0), "delta": among(0.5)},
        cases=1,
        kind="with_probability",
    ),
    Law(
        "domain",
        "An answer is a valid parameter, or a refusal",
        domain.domain,
        {
            **_sizes((1, 2, 3, 5), (1, 2, 4), 200),
            "flaw": among("none", *DEGENERACIES),
            "steps": among(2, 10),
        },
        cases=40,
    ),
    Law(
        "likelihood",
        "The reported likelihood is that of the parameters",
        reports.likelihood,
        _wide(20_000) | {"steps": among(1, 2, 20)},
        cases=24,
        needs=(("log_likelihood",), ("fit.log_likelihood",), ("fit.lower_bound",)),
    ),
    Law(
        "equivariance",
        "Labels, order and units do not matter",
        symmetries.equivariance,
        _MODEST,
        cases=6,
        replicates=4,
    ),
    Law(
        "converged",
        "A converged fit is near its fixed point",
        limits.converged,
        {
            "steps": among(2, 1000),
            "dimensions": among(1, 2),
            "rows": among(4_000, 200),
            "separation": among(2.0, 3.0, 6.0),
            "imbalance": among(3.0),
        },
        cases=9,
        needs=(("fit.converged",),),
        replicates=2,
    ),
    Law(
        "converged/rule",
        "The flag follows the stopping rule",
        limits.stopping_rule,
        _MODEST | {"separation": among(2.0, 5.0), "offset": among(2.0), "steps": among(2, 4, 100)},
        cases=12,
        needs=(("fit.converged", "fit.steps", "fit.tolerance"),),
    ),
)
