"""What the audit asks of a family. A family's folder answers with ``AUDIT`` in its ``audit.py``."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np

from ..numerics.arrays import Array
from ..signatures import parameters_of
from . import family_named, family_names
from .constraints import SIMPLEX, Parameter
from .free import Dataset, FreeModel, Parameters
from .textbook import Textbook

Keywords = Mapping[str, Any]
#: The lowest and highest value of some fields of `Recipe`.
Ranges = Mapping[str, tuple[float, float]]
#: What may be done to the data. Under these a step is usually well defined.
FLAWS = ("none", "repeated rows", "outlier")
DEGENERACIES = (
    *("few values", "constant column", "collinear columns", "identical rows", "tiny sample"),
    *("remote outlier", "stranded component"),
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to draw one problem. A law's axes set some of these fields."""

    components: int = 2
    dimensions: int = 2
    rows: int = 200
    #: How many sequences a chain's rows are cut into, and how many categories a column has.
    sequences: int = 10
    levels: int = 3
    #: Between neighbouring components, and from the truth to the start, in standard deviations.
    separation: float = 4.0
    offset: float = 0.5
    #: The largest weight over the smallest, and the same for the eigenvalues of a covariance.
    imbalance: float = 2.0
    elongation: float = 4.0
    flaw: str = "none"
    shift: float = 0.0
    scale: float = 1.0
    #: Steps to take, or the iteration limit of a fit.
    steps: int = 1


@dataclass(frozen=True)
class FamilyAudit(ABC):
    """A family in one case of a law: its problems, its textbook, and its symmetries."""

    recipe: Recipe
    #: The keywords that the implementation is given, and the objective that it declares.
    options: Keywords
    declared: Keywords = field(default_factory=dict)

    name: ClassVar[str]
    #: The parameter that places a component.
    location: ClassVar[str]
    ranges: ClassVar[Ranges] = {}
    #: Values of `Recipe`'s fields that every law tries, in place of its own, and further
    #: flaws. The statistical law takes each field's last value.
    axes: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    flaws: ClassVar[tuple[str, ...]] = ()
    #: The fields that mean nothing in this family.
    unused: ClassVar[tuple[str, ...]] = ("elongation", "shift", "scale")
    #: The rows on which an implementation's own sampler is judged.
    sample_size: ClassVar[int] = 20_000
    #: Positive parameters whose maximum may lie at zero.
    may_vanish: ClassVar[tuple[str, ...]] = ()
    #: The keys of an adapter's objective.
    declarable: ClassVar[tuple[str, ...]] = ("weight_count",)
    #: The options under which emcheck's own model is audited.
    own_options: ClassVar[tuple[Keywords, ...]] = ({},)
    #: What a fit may report as the inverse of a parameter, and that parameter.
    inverses: ClassVar[Mapping[str, str]] = {}
    #: Columns that come before the ``dimensions`` others.
    leading_columns: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def variant(cls, options: Keywords) -> str:
        """The name under which these options get their verdicts."""
        return cls.name

    @classmethod
    def driver(cls, estimator: type) -> Any:
        """An adapter for a library's class. Otherwise None, or `InputError` with what it lacks."""
        return None

    @classmethod
    def own_model(cls, data: Array, start: Parameters, options: Keywords) -> FreeModel:
        """emcheck's model for this problem, as a diagnosis would build it."""
        family = family_named(cls.name)
        return family.model(data.shape[1], **family.options_of(start, data, **options))

    @property
    @abstractmethod
    def textbook(self) -> Textbook: ...

    @abstractmethod
    def draw_components(self, rng: np.random.Generator) -> Parameters:
        """The true parameters of the components."""

    @abstractmethod
    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        """Each parameter's natural unit at the end of a step, such as a standard deviation.

        Also the `reach` of any other numbers that the M-step squares, such as covariates.
        """

    @abstractmethod
    def reach(self, sizes: Array, parameters: Parameters) -> float:
        """How much larger than a spread the numbers in play are, in columns of these sizes."""

    @abstractmethod
    def with_outlier(self, row: Array, deviations: float, rng: np.random.Generator) -> Array: ...

    @cached_property
    def model(self) -> FreeModel:
        """emcheck's model, which draws the data and gives the information. It takes no step."""
        return family_named(self.name).model(len(self.columns), components=self.recipe.components)

    @property
    def has_prior(self) -> bool:
        return bool(self.declared.keys() - {"reg_covar", "variance_floor", "mean"})

    @property
    def layout(self) -> dict[str, Parameter]:
        each = self.model.parameters.items()
        return {name: p._replace(closed=p.closed or name in self.may_vanish) for name, p in each}

    @property
    def shared(self) -> tuple[str, ...]:
        """Parameters whose entries are all equal, and so may come back as one number."""
        return ()

    @property
    def free_count(self) -> int:
        repeats = sum(self.model.parameters[name].size - 1 for name in self.shared)
        return self.model.free_count - repeats

    @property
    def keywords(self) -> Keywords:
        """What each call needs to know of the data, beside their rows."""
        return {}

    def dataset(self, data: Array) -> Dataset:
        return Dataset(data)

    def describe(self, name: str, index: tuple[int, ...]) -> str:
        return self.model.describe(name, index, self.columns)

    def support(self, posterior: Array) -> float:
        """The fewest rows that any parameter is estimated from."""
        return float(posterior.sum(axis=0).min())

    @property
    def symmetries(self) -> set[str]:
        """Which of "shift", "scale" and "column scales" of the data commute with a step."""
        return set()

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.leading_columns, *(f"x{i + 1}" for i in range(self.recipe.dimensions)))

    def draw(self, rng: np.random.Generator) -> tuple[Array, Parameters, Parameters]:
        """The data, the parameters that they were drawn from, and a start."""
        truth = self.draw_hidden(rng) | self.draw_components(rng)
        data = self.sample(rng, truth)
        start = {
            name: self.disturbed(name, values, self.recipe.offset * rng.normal(size=values.shape))
            for name, values in truth.items()
        }
        if self.recipe.flaw == "stranded component":
            self.strand(start[self.location][-1:])
        return self.flawed(data, rng), truth, start

    def sample(self, rng: np.random.Generator, parameters: Parameters) -> Array:
        data = self.model.sample(rng, self.model.pack(parameters), self.recipe.rows, 1)[0]
        return np.asarray(data[np.isfinite(data).any(axis=1)])

    def strand(self, place: Array) -> None:
        """Move a component's `location` far from all data."""
        place += 1e3

    def with_remote_row(self, data: Array, start: Parameters, rng: np.random.Generator) -> Array:
        """The data, with a last row whose density underflows."""
        return np.vstack([data[:-1], self.with_outlier(data[-1], 500, rng)])

    def draw_hidden(self, rng: np.random.Generator) -> Parameters:
        """The true parameters of the choice between components."""
        return {"weights": self.draw_weights(rng)}

    def draw_weights(self, rng: np.random.Generator) -> Array:
        k, d = self.recipe.components, self.recipe.dimensions
        weights = np.geomspace(1, 1 / self.recipe.imbalance, k) * rng.uniform(0.8, 1.2, k)
        # A component with fewer rows than this mostly collapses, and the case would be wasted.
        least = 2 * (d + 2) / self.recipe.rows
        weights = rng.permutation(np.maximum(weights / weights.sum(), least))
        return np.asarray(weights / weights.sum())

    def disturbed(self, name: str, values: Array, noise: Array) -> Array:
        values = values * np.exp(np.tanh(noise / 2))
        simplex = self.model.parameters[name].constraint is SIMPLEX
        return values / values.sum(axis=-1, keepdims=True) if simplex else values

    def displaced(self, parameters: Parameters, yardsticks: Parameters, by: float) -> Parameters:
        """One component, moved ``by`` standard deviations and wide enough to reach its data."""
        name = self.location
        return parameters | {name: parameters[name] + by * yardsticks[name]}

    def flawed(self, data: Array, rng: np.random.Generator) -> Array:
        match self.recipe.flaw:
            case "repeated rows":
                data[: len(data) // 3] = data[len(data) - len(data) // 3 :]
            case "outlier" | "remote outlier" as flaw:
                data[-1] = self.with_outlier(data[-1], 20 if flaw == "outlier" else 500, rng)
            case "few values":
                data = np.sign(data)
            case "constant column":
                data[:, -1] = 1.0
            case "collinear columns":
                data[:, -1] = 2 * data[:, 0]
            case "identical rows":
                data[:] = np.nan_to_num(data[0])
            case "tiny sample":
                data = data[: rng.integers(1, self.recipe.components + 3)]
        return data

    def rearrangements(
        self, data: Array, rng: np.random.Generator
    ) -> dict[str, tuple[Array, Keywords]]:
        """Other data on which a step is the same, with their `keywords`, by what was done."""
        others = {"the rows are reordered": rng.permutation(data)}
        if not self.has_prior:
            others["every row is doubled"] = np.concatenate([data, data])
        return {change: (other, {}) for change, other in others.items()}


def constructor_arguments(estimator: type) -> set[str]:
    """A constructor that passes ``**keywords`` on also takes those of its base class."""
    names: set[str] = set()
    for base in (base for base in estimator.__mro__[:-1] if "__init__" in vars(base)):
        parameters = parameters_of(vars(base)["__init__"]).values()
        names |= {parameter.name for parameter in parameters}
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            break
    return names


@cache
def audited_families() -> dict[str, type[FamilyAudit]]:
    modules = {name: f"{__package__}.{name.replace('-', '_')}.audit" for name in family_names()}
    return {name: import_module(each).AUDIT for name, each in modules.items() if find_spec(each)}
