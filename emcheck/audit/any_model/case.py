"""One case of a law, on data from the adapter's own ``example``."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...claims.premises import require
from ...errors import InputError
from ...families.constraints import REAL
from ...families.free import Parameters
from ...families.inputs import as_floats
from ...families.own import MAX_PARAMETERS, declared_parameters
from ..answers import BreakdownError, raised
from ..calling import call, is_refusal
from ..case import Case, Scenario
from ..transcript import Assertion, Recorded, record
from .likelihood import Likelihood
from .neighbourhood import Neighbourhood

_MOST_STEPS = 3_000


class ExampleCase(Case):
    """With no textbook, a refusal cannot be called wrong, so it excludes the case."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self.data, self.truth = self._example()
        self.layout = declared_parameters(self.adapter, self.truth)
        self.likelihood = Likelihood(self.adapter, self.options, self.data, self.epsilon)
        form = "Likelihood(adapter, options, {}, {})"
        self.transcript.add("likelihood", Recorded(self.likelihood, form, self.data, self.epsilon))
        level = float(self.ask("log_likelihood", self.truth))
        size = abs(level) + self.recipe.rows
        #: What rounding and small guards may do to a log-likelihood.
        self.slack = (1e-9 + 64 * self.epsilon) * size
        #: In standard errors: differences over this are not lost in rounding.
        self.width = float(max(3e-3, np.sqrt(1e3 * self.epsilon * size)))

    def _example(self) -> tuple[Any, Parameters]:
        seed, rows = int(self.rng.integers(2**32)), self.recipe.rows
        try:
            drawn = self.adapter.example(np.random.default_rng(seed), rows, **self.options)
        except Exception as error:
            raise InputError(raised("example", error)) from error
        if not (
            isinstance(drawn, tuple | list) and len(drawn) == 2 and isinstance(drawn[1], Mapping)
        ):
            raise InputError("example must return the data, and a dict of their parameters")
        data, form = drawn[0], "adapter.example(np.random.default_rng({}), {}, **options)[0]"
        numeric = type(data) is np.ndarray and data.dtype == float
        self.transcript.add("data", data if numeric else Recorded(data, form, seed, rows))
        truth = {name: as_floats(values, f"example's {name}") for name, values in drawn[1].items()}
        self.transcript.add("truth", truth)
        return data, truth

    @classmethod
    def abilities_of(cls, scenario: Scenario) -> set[str]:
        try:
            case = cls(scenario, np.random.default_rng(0))
        except BreakdownError as breakdown:
            raise InputError(f"on its own example, {breakdown.assertion.complaint}") from None
        case._check_declarations()
        return {"independent rows"} if case.rearrangements() else set()

    def _check_declarations(self) -> None:
        """Raise `InputError` for what would make the laws blame sound code."""
        if not 0 < (count := self.free_count) <= MAX_PARAMETERS:
            raise InputError(
                f"example has {count:,} parameters, and may have 1 to {MAX_PARAMETERS:,}"
            )
        for name, values in self.truth.items():
            space = self.layout[name].space
            if not np.all(space.holds(values)):
                raise InputError(f"example's {name} must be {space.requirement}")
        if not self._neighbourhood(self.truth).axes:
            raise InputError("log_likelihood has no curvature at the example's parameters")
        for name, values in (self.trial_step(self.truth) or {}).items():
            both, constraint = np.array([self.truth[name], values]), self.layout[name].constraint
            if self.layout[name].fixed or values.shape[-1:] in ((), (1,)):
                continue
            if constraint.free_shape(values.shape) == values.shape and _near(both.sum(-1), 1):
                raise InputError(f"{name} sums to 1, so declare it 'simplex' in constraints")
            square = constraint is REAL and values.shape[-2:] == (values.shape[-1],) * 2
            if square and _near(both, both.swapaxes(-1, -2)):
                raise InputError(f"{name} is symmetric, so declare it 'positive-definite'")

    @property
    def free_count(self) -> int:
        return sum(parameter.free_count for parameter in self.layout.values())

    def words(self, name: str, index: tuple[int, ...]) -> str:
        return f"{name}{list(index)}" if index else name

    def inside(self, point: Parameters) -> bool:
        holds = all(np.all(self.layout[name].space.holds(point[name])) for name in point)
        return holds and (not self.has("admits") or bool(self.adapter.admits(point)))

    def around(
        self, centre: Parameters, function: Callable[[Parameters], Any] | None = None
    ) -> Neighbourhood:
        """That of the likelihood, or of ``function``."""
        near = self._neighbourhood(centre, function)
        require(bool(near.axes), "some parameter is away from the edges")
        return near

    def _neighbourhood(
        self, centre: Parameters, function: Callable[[Parameters], Any] | None = None
    ) -> Neighbourhood:
        def guarded(point: Parameters) -> float:
            try:
                return (
                    float((function or self.likelihood.at)(point)) if self.inside(point) else np.nan
                )
            except ValueError, ArithmeticError, AssertionError:  # a constraint that is undeclared
                return np.nan

        return Neighbourhood(guarded, self.layout, centre, self.width)

    @cached_property
    def start(self) -> Parameters:
        """``offset`` standard deviations of one row from the truth, or as far as there is room."""
        near = self._neighbourhood(self.truth)
        count = len(near.axes)
        away = (
            self.recipe.offset
            * self.rng.normal(size=count)
            * np.sqrt(self.recipe.rows / (count or 1))
        )
        # Twice as far must be inside too, so that a start is never on the very edge.
        while not np.isfinite(near.function(near.point(2 * away))):
            away /= 2
        self.transcript.add("start", start := near.point(away))
        return start

    def measure(self, method: str, *arguments: Any) -> Recorded:
        """Call a method of `likelihood`, which calls the adapter."""
        try:
            found: Recorded = getattr(record(self.likelihood), method)(*arguments)
        except (Exception, SystemExit) as error:
            require(not is_refusal(error), "the adapter accepts the input")
            form = f"likelihood.{method}({'{}, ' * len(arguments)}) is {{}}"
            failed = Assertion.broken(
                raised("the adapter", error), form, *arguments, self.likelihood
            )
            raise BreakdownError(failed) from error
        return found

    def step_unless_refused(self, start: Parameters, data: Any = None) -> Parameters:
        try:
            return self.step(start, data)
        except BreakdownError as breakdown:
            require(not breakdown.refusal, "the adapter accepts the input")
            raise

    def fixed_point(self, start: Parameters) -> Parameters | None:
        """Where the step comes to rest, if it soon does. A script goes on from there."""
        point = self.measure("settled", start, _MOST_STEPS).value
        if not self.inside(point) or not self.likelihood.is_still(point, self.step(point)):
            return None
        return self.keep("settled", self.measure("settled", point))

    def rearrangements(self) -> dict[str, Any]:
        """Other data with the same likelihood, but for a factor, by what was done to them."""
        data = self.data
        if not isinstance(data, np.ndarray) or not data.ndim or data.dtype.kind not in "biuf":
            return {}
        others = {
            "the rows are reordered": (1, self.rng.permutation(data)),
            "every row is doubled": (2, np.concatenate([data, data])),
        }
        return {change: other for change, (k, other) in others.items() if self._scales(other, k)}

    def _scales(self, other: Any, factor: int) -> bool:
        try:
            found = (
                call(self.adapter.log_likelihood, other, point, **self.options)
                - factor * self.likelihood.at(point)
                for point in (self.truth, self.start)
            )
            return bool(max(map(abs, found)) <= self.slack)
        except Exception:  # the user's code, on data that it was not written for
            return False


def _near(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=1e-6, atol=0))
