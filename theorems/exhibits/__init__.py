"""What a report shows of the paper beside the verdicts, as plain JSON data.

Its form is that of `emcheck.report.exhibits`, which draws it.
"""

from collections.abc import Callable, Collection
from concurrent.futures import Executor

import numpy as np
from threadpoolctl import threadpool_limits

from .drawing import Data
from .outline import outline, statement_of

__all__ = ["figures", "outline"]

#: Each panel or figure, in order, and the statements that call for it.
_WANTED_FOR = {
    "observed-rates": ("figure-1-spread", "figure-1-slopes"),
    "concentration": ("theorem-3.4",),
    "bounds": ("theorem-3.1", "theorem-3.1-sharp", "theorem-3.2", "theorem-3.2-sharp"),
    "symmetric-mixture": ("lemma-4.1", "corollary-4.1"),
    "symmetric-regression": ("lemma-4.4", "corollary-4.3"),
    "missing-covariates": ("lemma-4.8", "lemma-4.9", "corollary-4.5"),
    "iterations": ("note-ascent", "note-labelled-fit"),
    "collapse": ("note-collapse",),
}


def _compute(name: str, seed: int) -> Data:
    from . import bounds, contraction, note, rates

    # Each figure has its own stream, so that it is the same in any selection and on any worker.
    rng = np.random.default_rng(list(f"{name} {seed}".encode()))
    makers: dict[str, Callable[[np.random.Generator], Data]] = {
        "observed-rates": rates.observed_rates,
        "concentration": rates.concentration,
        "bounds": bounds.error_and_bounds,
        "iterations": note.iterations,
        "collapse": lambda _: note.collapse(),
    }
    with threadpool_limits(1):
        return makers[name](rng) if name in makers else contraction.contraction_panel(name)


def figures(checked: Collection[str], seed: int, executor: Executor | None) -> list[Data]:
    """The figures that illustrate the claims with these ids."""
    from .contraction import MAPS, contraction_maps

    statements = set(map(statement_of, checked))
    names = [name for name, ids in _WANTED_FOR.items() if statements.intersection(ids)]
    spread = map if executor is None else executor.map
    computed = dict(zip(names, spread(_compute, names, [seed] * len(names)), strict=True))
    shown: dict[str, Data] = {}
    for name in names:
        if name in MAPS:
            maps = shown.setdefault("contraction", contraction_maps() | {"about": []})
            maps["panels"].append(computed[name])
            maps["about"] += _WANTED_FOR[name]
        else:
            shown[name] = computed[name] | {"about": list(_WANTED_FOR[name])}
    return [{"id": id, **figure} for id, figure in shown.items()]
