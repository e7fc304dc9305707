"""One case of a law: the input, the implementation under test, and the exact answer."""

import math
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..claims.comparisons import Comparison, all_of
from ..claims.premises import require
from ..diagnosis.limit import Limit
from ..families.free import Parameters
from ..numerics.arrays import Array
from .calling import call, is_refusal
from .problems import Recipe, draw
from .reference import ExactStep, column_names, exact_step, summit
from .transcript import Check, Transcript

_ANSWERS = {"step": "stepped", "iterate": "iterated", "fit": "fitted", "search": "searched"}
# The logarithm of a density that plain arithmetic can still hold, as a share of the smallest.
_REPRESENTABLE = 0.8
_STEPS_RETRACED = 50


@dataclass
class BreakdownError(Exception):
    """The implementation raised, or gave something that is no answer."""

    check: Check
    refusal: bool = False


class Bench:
    def __init__(self, recipe: Recipe, rng: np.random.Generator) -> None:
        self.recipe, self.rng, self.model = recipe, rng, recipe.model
        self.has, self.epsilon = recipe.subject.has, recipe.subject.epsilon
        self.data, self.truth, self.start = draw(recipe, rng)
        declare = recipe.subject.objective
        self.objective = declare(recipe.variant, recipe.keywords, self.data, self.start)
        self.transcript = Transcript()
        self.name = self.transcript.name
        for name in ("data", "start", "objective"):
            self.name(getattr(self, name), name)
        #: Whether the law lets the implementation refuse this input.
        self.refusable = False
        #: Whether the law asks for an answer also where a density underflows. Few do, so that code
        #: which does not work in logarithms still learns something from the others.
        self.in_logarithms = False

    def exact(self, start: Parameters, data: Array | None = None) -> ExactStep | None:
        data = self.data if data is None else data
        return exact_step(data, self.parameters(start), self.objective, self.epsilon)

    def well_posed(self, start: Parameters) -> ExactStep:
        """The exact step, with the premises under which an implementation must match it."""
        exact = self.exact(start)
        require(exact is not None, "no component is near a collapse")
        assert exact is not None
        floor = _REPRESENTABLE * math.log(2.0 ** (-1022 if self.epsilon < 1e-10 else -126))
        require(self.in_logarithms or exact.densities.min() > floor, "no density underflows")
        return exact

    def summit(self, start: Parameters) -> Limit:
        limit = summit(self.model, self.data, self.parameters(start), self.objective)
        require(limit is not None, "EM reaches a strict local maximum")
        assert limit is not None
        return limit

    def parameters(self, answer: Mapping[str, Array]) -> Parameters:
        return {name: answer[name] for name in self.model.shapes}

    def words(self, name: str, index: tuple[int, ...]) -> str:
        return "the " + self.model.describe(name, index, column_names(self.data, self.start))

    def step(self, start: Parameters, data: Array | None = None) -> Parameters:
        answer: Parameters = self.ask("step", start, data=data)
        return answer

    def ask(self, method: str, start: Any, *rest: Any, data: Array | None = None) -> Any:
        """Call the adapter. Raises `BreakdownError` unless finite numbers come back."""
        data = self.data if data is None else data
        given = repr(start) if isinstance(start, int) else self.name(start, "start")
        if not isinstance(start, int) and start.keys() != self.model.shapes.keys():
            given = f"{{name: {given}[name] for name in {list(self.model.shapes)}}}"
            start = self.parameters(start)
        arguments = ", ".join([self.name(data, "data"), given, *map(repr, rest)])
        code = f"call(adapter.{method}, {arguments}, **options)"
        function = getattr(self.recipe.subject.adapter, method)
        try:
            answer = call(function, data, start, *rest, **self.recipe.keywords)
        except (Exception, SystemExit) as error:
            name = self.transcript.add("answer", None, code)
            failed = Check(_raised(method, error), 1.0, "≤", 0.0, 0.0, f"float({name} is None)")
            raise BreakdownError(failed, is_refusal(error)) from error
        self._inspect(
            method,
            answer,
            self.transcript.add(_ANSWERS.get(method, method + "_found"), answer, code),
            len(data),
        )
        return answer

    def _inspect(self, method: str, answer: Any, name: str, rows: int) -> None:
        if method in _ANSWERS:
            held = answer if isinstance(answer, Mapping) else {}
            shapes = self.model.shapes
            parts = [(key, f"{name}[{key!r}]", held.get(key), shapes[key]) for key in shapes]
        else:
            table = method == "responsibilities"
            parts = [("value", name, answer, (rows, self.recipe.components) if table else ())]
        for key, code, values, shape in parts:
            if not isinstance(values, np.ndarray) or values.shape != shape:
                found = f"shape {values.shape}" if isinstance(values, np.ndarray) else "nothing"
                complaint = f"{method} returned {found} for the {key}, where {shape} is needed"
                code = f"float(np.shape({code}) != {shape})"
                raise BreakdownError(Check(complaint, 1.0, "≤", 0.0, 0.0, code))
            if count := np.count_nonzero(~np.isfinite(values)):
                complaint = f"{method} returned NaN or infinity in the {key}"
                code = f"np.count_nonzero(~np.isfinite({code}))"
                raise BreakdownError(Check(complaint, float(count), "≤", 0.0, 0.0, code))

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
                weights = self.model.unpack(self.summit(each).theta).get("weights", np.ones(1))
                rows = weights.min() * len(self.data) / (self.recipe.dimensions + 2)
                require(len(weights) == 1 or bool(rows > 10), "every component has many rows")
            raise
        return answer

    def agreement(
        self,
        found: Parameters,
        expected: Parameters,
        slack: Parameters,
        complaint: str,
        live: bool = False,
    ) -> Iterator[Check]:
        """For each parameter, its worst entry. ``complaint`` has a place for that entry's name.

        ``expected`` is ``live`` if it too came from the implementation.
        """
        for name in self.model.shapes:
            index = worst_entry((found[name] - expected[name]) / slack[name])
            entry = f"[{name!r}][{index_code(index)}]"
            yield Check(
                complaint.format(self.words(name, index)),
                float(found[name][index]),
                "≈",
                float(expected[name][index]),
                float(slack[name][index]),
                self.name(found) + entry,
                self.name(expected) + entry if live else "",
            )


def worst_entry(gaps: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(np.abs(gaps)), gaps.shape)))


def index_code(index: tuple[int, ...]) -> str:
    return ", ".join(map(str, index))


def _raised(method: str, error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = " ".join(str(error).split())
    message = message if len(message) < 160 else message[:159] + "…"
    where = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"{method} raised {type(error).__name__} at {where}: {message}"


#: A law's checks in one case, the most telling first. Its premises come before its first check.
Examination = Callable[[Bench], Iterator[Check]]
_FAILURES: ContextVar[list[tuple[Bench, Check]] | None] = ContextVar("failures", default=None)


@contextmanager
def collecting_failures() -> Iterator[list[tuple[Bench, Check]]]:
    """Keep each case that fails in this thread, with all that a reproducer needs."""
    failures: list[tuple[Bench, Check]] = []
    token = _FAILURES.set(failures)
    try:
        yield failures
    finally:
        _FAILURES.reset(token)


def examine(examination: Examination, recipe: Recipe, rng: np.random.Generator) -> Comparison:
    """The first check that fails in one case, or else all of them."""
    bench, passed = Bench(recipe, rng), []
    try:
        for check in examination(bench):
            if not check.holds:
                break
            passed.append(check.comparison())
        else:
            require(bool(passed), "the implementation gives an answer to check")
            return all_of(*passed)
    except BreakdownError as breakdown:
        check = breakdown.check
    if not math.isfinite(check.found - check.expected):
        code = f"float(not np.isfinite({check.found_code}))"
        complaint = f"{check.complaint}: it is {check.found}"
        check = replace(check, complaint=complaint, found=1.0, relation="≤", expected=0.0)
        check = replace(check, slack=0.0, found_code=code, expected_code="")
    if (failures := _FAILURES.get()) is not None:
        failures.append((bench, check))
    return all_of(**{check.complaint: check.comparison()})
