"""A user's own model, known only by its ``step``, ``log_likelihood`` and ``constraints``."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..numerics.arrays import Array
from .constraints import POSITIVE, POSITIVE_DEFINITE, REAL, SIMPLEX, UNIT, Parameter
from .free import Dataset, Parameters, ParametricModel, Sweep
from .inputs import as_floats, checked_parameters

#: The curvature costs this many evaluations of the likelihood, squared.
MAX_PARAMETERS = 1_000

_DECLARATIONS = {
    "simplex": Parameter((), SIMPLEX, (), closed=True),
    "unit": Parameter((), UNIT, (), closed=True),
    "positive": Parameter((), POSITIVE, (), closed=True),
    "positive-definite": Parameter((), POSITIVE_DEFINITE, ()),
    "fixed": Parameter((), REAL, (), fixed=True),
    "real": Parameter((), REAL, ()),
}


def declaration_of(parameter: Parameter) -> str:
    """The word for it in an adapter's ``constraints``."""
    kind = (REAL, True) if parameter.fixed else (parameter.constraint, False)
    return next(word for word, p in _DECLARATIONS.items() if (p.constraint, p.fixed) == kind)


def declared_parameters(adapter: Any, example: Mapping[str, ArrayLike]) -> dict[str, Parameter]:
    """The adapter's ``constraints``, on parameters of the same shapes as ``example``."""
    constraints = getattr(adapter, "constraints", None) or {}
    if not isinstance(constraints, Mapping):
        raise InputError("constraints must be a dict, such as {'weights': 'simplex'}")
    if stray := [name for name in constraints if name not in example]:
        raise InputError(f"constraints names {stray[0]!r}, but the parameters are {list(example)}")
    declared = {}
    for name, values in example.items():
        shape, kind = as_floats(values, name).shape, constraints.get(name, "real")
        if not isinstance(kind, str) or kind not in _DECLARATIONS:
            raise InputError(f"{name} is declared {kind!r}; choose from {', '.join(_DECLARATIONS)}")
        square = len(shape) > 1 and shape[-1] == shape[-2]
        if 0 in shape or not {"simplex": shape, "positive-definite": square}.get(kind, True):
            raise InputError(f"{name} has shape {shape}, so it cannot be {kind}")
        declared[name] = _DECLARATIONS[kind]._replace(shape=shape)
    return declared


class OwnModel(ParametricModel):
    """An adapter together with its data, which may be any object, and a start.

    The rows of a `Dataset` are only the numbers of the data's rows. θ is scaled entry by entry,
    so that the user's units do not decide what counts as small.
    """

    regularised = False

    def __init__(
        self, adapter: Any, data: Any, start: Mapping[str, ArrayLike], free_count: int | None = None
    ) -> None:
        for method in ("step", "log_likelihood"):
            if not callable(getattr(adapter, method, None)):
                raise InputError(f"a model needs step and log_likelihood; yours has no {method}")
        self.adapter, self.data, self._free_count = adapter, data, free_count
        self.name = str(getattr(adapter, "__name__", type(adapter).__name__))
        self._declared = declared_parameters(adapter, start)
        if not 0 < self.size <= MAX_PARAMETERS:
            raise InputError(
                f"your model has {self.size:,} parameters, and may have 1 to {MAX_PARAMETERS:,}"
            )
        self.scale = np.ones(self.size)
        self.start = checked_parameters(self, start)
        self.scale = self._scale(self._first_step())
        self._refuse_a_mean()

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self._declared

    @property
    def free_count(self) -> int:
        return super().free_count if self._free_count is None else self._free_count

    @cached_property
    def whole(self) -> Dataset:
        """Data without rows, such as a tuple of arrays, count as one row."""
        has_rows = isinstance(self.data, list) or getattr(self.data, "shape", ()) != ()
        return Dataset(np.arange(max(1, len(self.data)) if has_rows else 1.0)[:, None] * 1.0)

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        return super().pack(parameters) / self.scale

    def unpack(self, theta: Array) -> Parameters:
        return super().unpack(theta * self.scale)

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if self.parameters[name].constraint is POSITIVE_DEFINITE:
            index = (*index[:-2], *sorted(index[-2:]))
        return f"{name}{list(index)}" if index else name

    def _call(self, method: str, data: Any, named: Parameters) -> Any:
        """The user's function may change what it is given, so it gets copies."""
        return getattr(self.adapter, method)(data, {k: v.copy()[()] for k, v in named.items()})

    def _step(self, data: Any, named: Parameters) -> Parameters:
        stepped = self._call("step", data, named)
        if not isinstance(stepped, Mapping) or stepped.keys() != named.keys():
            found = list(stepped) if isinstance(stepped, Mapping) else type(stepped).__name__
            raise InputError(f"step must return a dict of {list(named)}, but returned {found}")
        for name, values in stepped.items():
            if np.shape(values) != named[name].shape:
                raise InputError(
                    f"step changed the shape of {name} from {named[name].shape} to "
                    f"{np.shape(values)}"
                )
            if getattr(values, "dtype", None) in (np.float32, np.float16):
                raise InputError(f"step returned {name} as {values.dtype}; use float64")
        return {name: as_floats(stepped[name], f"step's {name}") for name in named}

    def _total(self, data: Any, named: Parameters) -> float:
        total = as_floats(self._call("log_likelihood", data, named), "log_likelihood's result")
        if total.size != 1:
            raise InputError(f"log_likelihood must return the total, not shape {total.shape}")
        return total.item()

    def _first_step(self) -> Parameters:
        """Here, unlike at an extrapolated point, a failure is the user's to hear of."""
        data = self.data
        with suppress(Exception):  # not every object can be copied
            data = copy.deepcopy(data)
        try:
            total = self._total(data, self.start)
            first, again = (self._step(data, self.start) for _ in range(2))
            total_again = self._total(data, self.start)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"your model raised {error!r} at the given parameters") from error
        if not np.isfinite(total):
            raise InputError(f"log_likelihood is {total} at the given parameters")
        try:
            checked_parameters(self, first, exact=True)
        except InputError as error:
            raise InputError(f"after one step, {error}") from error
        if not np.allclose(self.pack(first), self.pack(again), rtol=1e-11, atol=0):
            raise InputError(
                "step gave two results from one start; a step that is random, or that keeps state "
                "or changes the data, has no fixed point to measure"
            )
        if not np.isclose(total, total_again, rtol=1e-9, atol=1e-12):
            raise InputError(
                f"log_likelihood gave {total:.8g} and then, after a step, {total_again:.8g} at the "
                "same parameters; neither function may be random, keep state or change the data"
            )
        for name, parameter in self.parameters.items():
            if parameter.fixed and not np.allclose(first[name], self.start[name], 1e-12, 0):
                raise InputError(f"{name} is declared fixed, but step changed it")
        return first

    def _scale(self, first: Parameters) -> Array:
        sizes = {}
        for name, parameter in self.parameters.items():
            size = np.abs(first[name])
            if parameter.constraint is POSITIVE_DEFINITE:
                spreads = np.sqrt(np.diagonal(size, axis1=-2, axis2=-1))
                size = spreads[..., None] * spreads[..., None, :]
            elif parameter.constraint in (SIMPLEX, UNIT):
                size = np.ones_like(size)
            else:  # one size for all entries, since any of them may be on its way to zero
                size = np.full_like(size, max(size.max(), 1e-3 * np.abs(self.start[name]).max()))
            sizes[name] = np.where(size > 0, size, 1.0)
        return np.asarray(2 ** np.round(np.log2(self.pack(sizes))))  # which scales exactly

    def _rows(self, data: Dataset) -> Any:
        if data.rows is self.whole.rows:
            return self.data
        chosen = data.rows[:, 0].astype(int)
        if isinstance(self.data, list):
            return [self.data[i] for i in chosen]
        return getattr(self.data, "iloc", self.data)[chosen]

    def likelihood_on(self, data: Dataset, sweep: Sweep | None = None) -> Callable[[Array], float]:
        rows = self._rows(data)

        def loglik(theta: Array) -> float:
            try:
                return self._total(rows, self.unpack(theta)) / data.n
            except InputError:
                raise
            except ValueError, ArithmeticError, AssertionError:
                return np.nan

        return loglik

    def sweep_on(self, data: Dataset) -> Sweep:
        rows, loglik = self._rows(data), self.likelihood_on(data)

        def sweep(theta: Array) -> tuple[Array, Array]:
            level = loglik(theta[0]) if self.admits(theta)[0] else np.nan
            image = np.full_like(theta, np.nan)
            try:
                if np.isfinite(level):
                    image[0] = self.pack(self._step(rows, self.unpack(theta[0])))
            except InputError:
                raise
            except ValueError, ArithmeticError, AssertionError:
                pass  # as when an extrapolation breaks a constraint that was not declared
            return image, np.array([level])

        return sweep

    @cached_property
    def _parts(self) -> tuple[Dataset, Dataset]:
        order = np.random.default_rng(0).permutation(self.whole.rows)
        cut = len(order) // 3 + 1
        return Dataset(order[:cut]), Dataset(order[cut:])

    def is_relabelling(self, theta: Array, other: Array, data: Dataset) -> bool:
        """Labels change the likelihood of no rows. Symmetric data only keep that of all rows."""
        whole = self.likelihood_on(data)
        if not np.isclose(whole(theta), whole(other), rtol=1e-10, atol=1e-9):
            return False
        totals = self._split_likelihoods[0]
        if np.isfinite(totals).all() and not np.allclose(totals, totals[0], rtol=1e-12, atol=0):
            part = self.likelihood_on(self._parts[0])
            return bool(abs(part(theta) - part(other)) < 1e-6)
        # These data cannot be split, so ask that each parameter hold the same values.
        pairs = zip(self.unpack(theta).values(), self.unpack(other).values(), strict=True)
        return all(
            np.allclose(np.sort(a, None), np.sort(b, None), rtol=0, atol=1e-5 * np.abs(a).max())
            for a, b in pairs
        )

    @cached_property
    def _split_likelihoods(self) -> tuple[Array, Array]:
        """The log-likelihood of all rows and of two parts of them, and their numbers of rows."""
        theta, parts = self.pack(self.start), (self.whole, *self._parts)
        sizes = np.array([float(part.n) for part in parts])
        try:
            return sizes * [self.likelihood_on(part)(theta) for part in parts], sizes
        except Exception:  # the user's code, on data that it was not written for
            return np.full(3, np.nan), sizes

    @property
    def rows_are_observations(self) -> bool:
        """Whether the log-likelihood is a sum over rows, so that they may be drawn or repeated."""
        return _adds_up(self._split_likelihoods[0])

    def _refuse_a_mean(self) -> None:
        """A mean would make every standard error √n times too large, and any fit look converged."""
        values, sizes = self._split_likelihoods
        # Equal values are those of a function that holds its own data and ignores X.
        if _adds_up(values * sizes) and not np.allclose(values, values[0], rtol=1e-12, atol=0):
            raise InputError(
                "log_likelihood returns the mean over the rows of X, and standard errors need "
                "the total; return the sum"
            )

    def resample(self, rng: np.random.Generator, theta: Array, data: Dataset) -> Dataset:
        if not self.rows_are_observations:
            raise InputError(
                "the bootstrap draws rows, but your log_likelihood is not a sum over the rows of X"
            )
        return super().resample(rng, theta, data)

    def subsample(self, rng: np.random.Generator, data: Dataset, rows: int) -> Dataset:
        return super().subsample(rng, data, rows) if self.rows_are_observations else data

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """Probabilities anywhere, and the rest scattered about the given fit."""
        drawn = dict(self.start)
        for name, (shape, constraint, *_, fixed) in self.parameters.items():
            given = self.start[name]
            if constraint is SIMPLEX:
                drawn[name] = rng.dirichlet(np.ones(shape[-1]), shape[:-1])
            elif constraint is UNIT:
                drawn[name] = np.asarray(rng.uniform(0.05, 0.95, shape))
            elif constraint is POSITIVE:
                drawn[name] = (given + given.mean()) / 2 * rng.lognormal(0, 1, shape)
            elif constraint is REAL and not fixed:
                drawn[name] = given + rng.normal(0, given.std() or np.abs(given).max() or 1, shape)
        return self.pack(drawn)

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        return None

    def support(self, theta: Array, data: Dataset) -> Array:
        return np.array([np.inf])


def _adds_up(values: Array) -> bool:
    return bool(np.isclose(values[0], values[1:].sum(), rtol=1e-9, atol=0))
