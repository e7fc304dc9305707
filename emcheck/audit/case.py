"""One case of a law: the input, the implementation under test, and the exact answer."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..claims.premises import require
from ..diagnosis.limit import Limit
from ..families.auditing import Recipe
from ..families.free import Parameters
from ..numerics.arrays import Array
from .answers import BreakdownError, raised, require_numbers
from .calling import call, is_refusal
from .implementation import Implementation
from .reference import ExactStep, exact_step, local_maximum
from .transcript import Assertion, Recorded, Transcript, record

#: The methods that give parameters, and a script's name for the answer.
_ANSWERS = {"step": "stepped", "iterate": "iterated", "fit": "fitted", "search": "searched"}
# The logarithm of a density that plain arithmetic can still hold, as a share of the smallest.
_REPRESENTABLE = 0.8
_STEPS_RETRACED = 50


@dataclass(frozen=True)
class Scenario(Recipe):
    """A recipe, and whom to give its problem to. The judge builds it from a law's axes."""

    implementation: Implementation
    #: A key of the implementation's options. By default the first.
    options: str = ""


class Case:
    """A problem that has been drawn. A law asks it for the adapter's answers and the textbook's."""

    def __init__(self, recipe: Scenario, rng: np.random.Generator) -> None:
        audited = recipe.implementation
        self.recipe, self.rng = replace(recipe, **audited.family.fixed), rng
        self.has, self.epsilon = audited.has, audited.epsilon
        options = audited.options[recipe.options or next(iter(audited.options))]
        #: The family with no prior and no ridge, and with those that the adapter declares.
        self.plain = audited.family(self.recipe, options)
        self.data, self.truth, self.start = self.plain.draw(rng)
        self.family = audited.with_objective(self.plain, self.data, self.start)
        self.model, self.textbook = self.plain.model, self.family.textbook
        self.transcript = Transcript(data=self.data, start=self.start, textbook=self.textbook)
        #: Whether the law lets the implementation refuse this input.
        self.refusable = False
        #: Whether the law asks for an answer also where a density underflows. Few do, so that code
        #: which does not work in logarithms still learns something from the others.
        self.in_logarithms = False

    def varied(self, **changes: Any) -> "Case":
        return Case(replace(self.recipe, **changes), self.rng)

    def exact(self, start: Parameters) -> ExactStep | None:
        return exact_step(self.family, self.data, self.parameters(start), self.epsilon)

    def well_posed(self, start: Parameters) -> ExactStep:
        """The exact step, with the premises under which an implementation must match it."""
        exact = self.exact(start)
        require(exact is not None, "no component is near a collapse")
        assert exact is not None
        floor = _REPRESENTABLE * math.log(2.0 ** (-1022 if self.epsilon < 1e-10 else -126))
        require(self.in_logarithms or exact.densities.min() > floor, "no density underflows")
        return exact

    def maximum(self, start: Parameters) -> Limit:
        limit = local_maximum(self.family, self.data, self.parameters(start))
        require(limit is not None, "EM reaches a strict local maximum")
        assert limit is not None
        return limit

    def parameters(self, answer: Mapping[str, Array]) -> Parameters:
        """An answer without what a fit reports beside its parameters."""
        if isinstance(answer, dict) and answer.keys() == self.model.shapes.keys():
            return answer
        names = list(self.model.shapes)
        form = "{{name: {}[name] for name in {}}}"
        return self.keep("parameters", Recorded({n: answer[n] for n in names}, form, answer, names))

    def keep(self, name: str, recorded: Recorded) -> Parameters:
        """Make parameters a variable of the script."""
        self.transcript.add(name, recorded)
        parameters: Parameters = recorded.value
        return parameters

    def words(self, name: str, index: tuple[int, ...]) -> str:
        return "the " + self.model.describe(name, index, self.family.columns)

    def step(self, start: Parameters, data: Array | None = None) -> Parameters:
        return self.parameters(self.ask("step", start, data=data))

    def ask(self, method: str, start: Any, *rest: Any, data: Array | None = None) -> Any:
        """Call the adapter. Raises `BreakdownError` unless finite numbers come back."""
        data = self.data if data is None else data
        arguments: Any = data, (start if isinstance(start, int) else self.parameters(start)), *rest
        form = f"call(adapter.{method}, {'{}, ' * len(arguments)}**options)"
        function = getattr(self.recipe.implementation.adapter, method)
        try:
            answer = call(function, *arguments, **self.family.options)
        except (Exception, SystemExit) as error:
            failed = Assertion.broken(raised(method, error), f"{form} is None", *arguments)
            raise BreakdownError(failed, is_refusal(error)) from error
        self.keep(_ANSWERS.get(method, method + "_found"), Recorded(answer, form, *arguments))
        table = (len(data), self.recipe.components) if method == "responsibilities" else ()
        for key, shape in (self.model.shapes if method in _ANSWERS else {"": table}).items():
            require_numbers(method, answer, shape, key)
        return answer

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

    def agreement(
        self, found: Parameters, expected: Parameters | Recorded, slack: Parameters, complaint: str
    ) -> Iterator[Assertion]:
        """For each parameter, its worst entry. ``complaint`` has a place for that entry's name."""
        values = expected.value if isinstance(expected, Recorded) else expected
        for name in self.model.shapes:
            index = worst_entry((found[name] - values[name]) / slack[name])
            sides = record(found)[name][index], "≈", expected[name][index]
            yield Assertion(complaint.format(self.words(name, index)), *sides, slack[name][index])


def worst_entry(gaps: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(np.abs(gaps)), gaps.shape)))
