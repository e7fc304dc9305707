"""One case of a law on a known family, whose textbook gives the exact answer."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..claims.premises import require
from ..diagnosis.limit import Limit
from ..errors import InputError
from ..families.free import Parameters
from .answers import BreakdownError
from .case import Case, Scenario
from .reference import ExactStep, exact_step, local_maximum
from .transcript import Recorded, Transcript, record

# The logarithm of a density that plain arithmetic can still hold, as a share of the smallest.
_REPRESENTABLE = 0.8
_STEPS_RETRACED = 50
_FIT_KEYS = ("converged", "steps", "tolerance", "log_likelihood", "lower_bound", "responsibilities")


class TextbookCase(Case):
    """The problem is drawn by the family, to the scenario's recipe."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        assert self.implementation.family is not None
        if "rows" in self.implementation.ranges and self.recipe.flaw == "tiny sample":
            self.recipe = replace(self.recipe, flaw="none")
        #: The family with no prior and no ridge, and with those that the adapter declares.
        self.plain = self.implementation.family(self.recipe, self.options)
        self.options = {**self.options, **self.plain.keywords}
        self.data, self.truth, start = self.plain.draw(rng)
        try:
            declared = self.implementation.objective(self.plain, self.data, start, self.options)
            self.family = replace(self.plain, declared=declared)
            self.model, self.textbook = self.plain.model, self.family.textbook
            self.start = self.textbook.feasible(start)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the adapter's objective is unusable: {error!r}") from error
        self.layout, self.magnitude = self.plain.layout, np.abs(np.nan_to_num(self.data)).max()
        self.transcript = Transcript(data=self.data, start=self.start, textbook=self.textbook)
        #: Whether the law asks for an answer also where a density underflows. Few do, so that code
        #: which does not work in logarithms still learns something from the others.
        self.in_logarithms = False
        self._last_exact: tuple[Mapping[str, Any], ExactStep | None] = {}, None

    @classmethod
    def abilities_of(cls, scenario: Scenario) -> set[str]:
        case, able = cls(scenario, np.random.default_rng(0)), set()
        if case.trial_step(case.start) and "shift" in case.family.symmetries:
            with suppress(BreakdownError):
                case.step(case.start, case.data.astype(np.float32))
                able.add("float32 data")
        if case.has("fit"):
            try:
                keys = list(case.ask("fit", case.start, 1))
            except BreakdownError:  # The laws then report the breakdown, with its input.
                keys = list(_FIT_KEYS)
            able |= {f"fit.{key}" for key in keys}
        return able

    def varied(self, **changes: Any) -> TextbookCase:
        return TextbookCase(replace(self.recipe, **changes), self.rng)

    def words(self, name: str, index: tuple[int, ...]) -> str:
        return "the " + self.family.describe(name, index)

    def exact(self, start: Parameters) -> ExactStep | None:
        if self._last_exact[0] is not start:
            exact = exact_step(self.family, self.data, self.parameters(start), self.epsilon)
            self._last_exact = start, exact
        return self._last_exact[1]

    def well_posed(self, start: Parameters) -> ExactStep:
        """The exact step, with the premises under which an implementation must match it."""
        exact = self.exact(start)
        require(exact is not None, "no component is near a collapse")
        assert exact is not None
        require(self.in_logarithms or not self.underflows(exact), "no density underflows")
        return exact

    def underflows(self, exact: ExactStep) -> bool:
        floor = _REPRESENTABLE * math.log(2.0 ** (-1022 if self.epsilon < 1e-10 else -126))
        return bool(exact.densities.min() <= floor)

    def maximum(self, start: Parameters) -> Limit:
        limit = local_maximum(self.family, self.data, self.parameters(start))
        require(limit is not None, "EM reaches a strict local maximum")
        assert limit is not None
        return limit

    def standard(self, answer: Any) -> Any:
        for name in self.family.shared if isinstance(answer, dict) else ():
            if name in answer and np.size(answer[name]) == 1:
                shape, form = self.layout[name].shape, "({0} | {{{1}: np.resize({0}[{1}], {2})}})"
                repeated = answer | {name: np.resize(answer[name], shape)}
                answer = self.keep("repeated", Recorded(repeated, form, answer, name, shape))
        return answer

    def aligned(self, found: Parameters, reference: Parameters, units: Parameters) -> Parameters:
        k = self.recipe.components
        gaps = [
            ((found[name] - reference[name][:, None]) / units[name][:, None]).reshape(k, k, -1)
            for name, parameter in self.layout.items()
            if parameter.component_axes == (0,)
        ]
        if k == 1:
            return found
        # In logarithms, so that one entry with a tiny unit does not outvote all the others.
        costs = np.log1p(np.abs(np.concatenate(gaps, axis=2))).sum(axis=2)
        if not np.isfinite(costs).all():
            return found
        order = linear_sum_assignment(costs)[1]
        # A wrong step may look a little better in another order, and is then judged as it came.
        if not 2 * costs[np.arange(k), order].sum() < np.trace(costs):
            return found
        relabel = record(self.textbook).relabel
        return self.keep("relabelled", relabel(self.parameters(found), order.tolist()))

    def step(self, start: Parameters, data: Any = None, **keywords: Any) -> Parameters:
        end = super().step(start, data, **keywords)
        exact = self.exact(start) if data is None and self.recipe.components > 1 else None
        return self.aligned(end, exact.end, exact.yardsticks) if exact else end

    def run(self, method: str, start: Parameters, *rest: Any, steps: int) -> Parameters:
        """`ask` for up to ``steps`` steps. A breakdown on the way to a collapse is excused."""
        self.well_posed(start)
        try:
            answer: Parameters = self.ask(method, start, *rest)
        except BreakdownError:
            point = start
            for _ in range(min(steps, _STEPS_RETRACED)):
                self.well_posed(point)
                point = self.step(point)
            # An accelerated fit gets further than plain steps do, and may leap to a collapse
            # that they pass by.
            for each in (start, point):
                top = self.model.unpack(self.maximum(each).theta)
                rows = self.textbook.e_step(self.data, top)[0].sum(axis=0)
                many = len(rows) == 1 or rows.min() > 10 * (self.recipe.dimensions + 2)
                require(bool(many), "every component has many rows")
            raise
        return answer
