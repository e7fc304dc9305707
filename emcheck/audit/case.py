"""One case of a law: the calls to the adapter, each inspected and recorded for a reproducer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.auditing import Keywords, Recipe
from ..families.constraints import Parameter
from ..families.free import Parameters
from ..numerics.arrays import Array
from .answers import BreakdownError, raised, require_numbers
from .calling import call, is_refusal
from .implementation import Implementation
from .transcript import Assertion, Recorded, Transcript, record, value_of

#: The methods that give parameters, and a script's name for the answer.
_ANSWERS = {
    **{"step": "stepped", "iterate": "iterated", "fit": "fitted", "search": "searched"},
    **{"fit_predict": "fitted", "multistart": "searched", "sample": "sampled"},
}


@dataclass(frozen=True)
class Scenario(Recipe):
    """A recipe, and whom to give its problem to. The judge builds it from a law's axes."""

    implementation: Implementation
    #: A key of the implementation's options. By default the first.
    options: str = ""


class Case(ABC):
    """A subclass draws the problem, and knows what the answers should be."""

    data: Any
    #: The shape and constraint of each parameter.
    layout: dict[str, Parameter]
    #: The size of the numbers that a covariance is computed from, if that is known.
    magnitude = 0.0

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.implementation = audited = scenario.implementation
        allowed = {name: audited.clip(name, getattr(scenario, name)) for name in audited.ranges}
        self.recipe, self.rng = replace(scenario, **allowed), rng
        self.adapter, self.has, self.epsilon = audited.adapter, audited.has, audited.epsilon
        self.options = audited.options[scenario.options or next(iter(audited.options))]
        self.transcript = Transcript()
        #: Whether the law lets the implementation refuse this input.
        self.refusable = False

    @abstractmethod
    def words(self, name: str, index: tuple[int, ...]) -> str:
        """One entry of a parameter, as a witness names it."""

    @classmethod
    @abstractmethod
    def abilities_of(cls, scenario: Scenario) -> set[str]:
        """What laws may need of an adapter beside its methods. `InputError` if it is unusable."""

    def standard(self, answer: Any) -> Any:
        """An answer in the shapes of `layout`, where it may also come in others."""
        return answer

    def aligned(self, found: Parameters, reference: Parameters, units: Parameters) -> Parameters:
        """``found``, with its components in the order of ``reference``, if they have an order."""
        return found

    def parameters(self, answer: Mapping[str, Array]) -> Parameters:
        """An answer without what a fit reports beside its parameters."""
        if isinstance(answer, dict) and answer.keys() == self.layout.keys():
            return answer
        names, form = list(self.layout), "{{name: {}[name] for name in {}}}"
        return self.keep("parameters", Recorded({n: answer[n] for n in names}, form, answer, names))

    def keep(self, name: str, recorded: Recorded) -> Parameters:
        """Make parameters a variable of the script."""
        self.transcript.add(name, recorded)
        parameters: Parameters = recorded.value
        return parameters

    def step(self, start: Parameters, data: Any = None, **keywords: Any) -> Parameters:
        return self.parameters(self.ask("step", start, data=data, keywords=keywords))

    def ask(
        self,
        method: str,
        start: Any,
        *rest: Any,
        data: Any = None,
        keywords: Keywords | None = None,
    ) -> Any:
        """Call the adapter. Raises `BreakdownError` unless finite numbers come back."""
        data, keywords = self.data if data is None else data, keywords or {}
        arguments: Any = data, (start if isinstance(start, int) else self.parameters(start)), *rest
        others = (
            f" | dict({', '.join(f'{k}={v!r}' for k, v in keywords.items())})" if keywords else ""
        )
        form = f"call(adapter.{method}, {'{}, ' * len(arguments)}**options{others})"
        try:
            answer = call(getattr(self.adapter, method), *arguments, **{**self.options, **keywords})
        except (Exception, SystemExit) as error:
            failed = Assertion.broken(raised(method, error), f"{form} is None", *arguments)
            raise BreakdownError(failed, is_refusal(error)) from error
        self.keep(_ANSWERS.get(method, method + "_found"), Recorded(answer, form, *arguments))
        if method not in _ANSWERS:
            table = (len(data), self.recipe.components) if method == "responsibilities" else ()
            require_numbers(method, answer, table)
            return answer
        answer = self.standard(answer)
        for name, parameter in self.layout.items():
            require_numbers(method, answer, parameter.shape, name)
        return answer

    def trial_step(self, start: Parameters) -> Parameters | None:
        """None after a breakdown, which the laws report with its input."""
        try:
            return self.step(start)
        except BreakdownError:
            # An answer in another form is a mistake in the adapter, and no finding about EM.
            answer = value_of(self.transcript.variables.get("stepped", start))
            if not (isinstance(answer, Mapping) and start.keys() <= answer.keys()):
                names = ", ".join(start)
                raise InputError(f"the adapter's step must return a dict with {names}") from None
            return None

    def agreement(
        self, found: Parameters, expected: Parameters | Recorded, slack: Parameters, complaint: str
    ) -> Iterator[Assertion]:
        """For each parameter, its worst entry. ``complaint`` has a place for that entry's name."""
        values = value_of(expected)
        found = self.aligned(found, values, slack)
        for name in self.layout:
            index = worst_entry((found[name] - values[name]) / slack[name])
            sides = record(found)[name][index], "≈", expected[name][index]
            yield Assertion(complaint.format(self.words(name, index)), *sides, slack[name][index])


def worst_entry(gaps: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(np.abs(gaps)), np.shape(gaps))))
