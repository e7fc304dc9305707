"""A stand-in for ``rng`` that makes every draw from standard normals which it is handed.

A replicate is then a function of one normal vector, which splitting can move a little at a time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from scipy import special
lazy from scipy import stats

from ..claims.comparisons import Values
from .streams import words_drawn

Shape = tuple[int, ...]
_BELOW_ONE = 1 - 2**-53


class UnsplittableError(BaseException):
    """Why a claim's draws cannot be moved. Not an `Exception`, so a claim cannot swallow it."""


@dataclass(frozen=True)
class Draw:
    """One call of a generator's method: the axis of the replicates, and the normals in each."""

    axis: int
    width: int


def _by_tail(z: Values, lower: Callable[..., Any], upper: Callable[..., Any], *shape: Any) -> Any:
    """Inverse distribution functions, each on the side where its probability keeps its digits."""
    found, high, tail = np.empty(z.shape), z > 0, special.ndtr(-np.abs(z))
    for side, invert in ((~high, lower), (high, upper)):
        found[side] = invert(*(np.broadcast_to(x, z.shape)[side] for x in shape), tail[side])
    return found


def _uniform(z: Values) -> Any:
    return np.minimum(special.ndtr(z), _BELOW_ONE)


def _exponential(z: Values) -> Any:
    return -special.log_ndtr(-z)


def _gamma(z: Values, shape: Any) -> Any:
    return _by_tail(z, special.gammaincinv, special.gammainccinv, shape)


def _student(z: Values, df: Any) -> Any:
    return -np.sign(z) * special.stdtrit(df, special.ndtr(-np.abs(z)))


def _count(name: str, z: Values, *shape: Any) -> Any:
    law = getattr(stats, name)
    lower, upper = (lambda *x: law.ppf(x[-1], *x[:-1])), (lambda *x: law.isf(x[-1], *x[:-1]))
    return _by_tail(z, lower, upper, *shape).astype(np.int64)


#: For each method: its parameters before ``size``, with their defaults, and its value at z.
_LAWS: dict[str, tuple[dict[str, Any], Callable[..., Any]]] = {
    "standard_normal": ({}, np.array),
    "normal": ({"loc": 0.0, "scale": 1.0}, lambda z, loc, scale: loc + scale * z),
    "lognormal": ({"mean": 0.0, "sigma": 1.0}, lambda z, mean, sigma: np.exp(mean + sigma * z)),
    "random": ({}, _uniform),
    "uniform": ({"low": 0.0, "high": 1.0}, lambda z, low, high: low + (high - low) * _uniform(z)),
    "standard_exponential": ({}, _exponential),
    "exponential": ({"scale": 1.0}, lambda z, scale: scale * _exponential(z)),
    "standard_gamma": ({"shape": None}, _gamma),
    "gamma": ({"shape": None, "scale": 1.0}, lambda z, shape, scale: scale * _gamma(z, shape)),
    "chisquare": ({"df": None}, lambda z, df: 2 * _gamma(z, df / 2)),
    "beta": (
        {"a": None, "b": None},
        lambda z, a, b: _by_tail(z, special.betaincinv, special.betainccinv, a, b),
    ),
    "standard_t": ({"df": None}, _student),
    "standard_cauchy": ({}, lambda z: np.sign(z) / np.tan(np.pi * special.ndtr(-np.abs(z)))),
    "laplace": (
        {"loc": 0.0, "scale": 1.0},
        lambda z, loc, scale: loc + scale * np.sign(z) * (_exponential(np.abs(z)) - math.log(2)),
    ),
    "logistic": (
        {"loc": 0.0, "scale": 1.0},
        lambda z, loc, scale: loc + scale * (_exponential(z) - _exponential(-z)),
    ),
    "gumbel": (
        {"loc": 0.0, "scale": 1.0},
        lambda z, loc, scale: loc - scale * np.log(_exponential(-z)),
    ),
    "rayleigh": ({"scale": 1.0}, lambda z, scale: scale * np.sqrt(2 * _exponential(z))),
    "pareto": ({"a": None}, lambda z, a: np.expm1(_exponential(z) / a)),
    "weibull": ({"a": None}, lambda z, a: _exponential(z) ** (1 / a)),
    "binomial": ({"n": None, "p": None}, lambda z, n, p: _count("binom", z, n, p)),
    "poisson": ({"lam": 1.0}, lambda z, lam: _count("poisson", z, lam)),
    "geometric": ({"p": None}, lambda z, p: _count("geom", z, p)),
}


def _shape(size: Any, *parameters: Any) -> Shape:
    if size is None:
        return np.broadcast_shapes(*map(np.shape, parameters))
    return tuple(map(int, size)) if np.iterable(size) else (int(size),)


class NormalSource(np.random.Generator):
    """A generator whose methods transform the normals that ``take(shape)`` gives.

    Any other method draws from a stream of its own, which `require_own_draws` notices.
    """

    def __init__(self, take: Callable[[Shape], Values]) -> None:
        super().__init__(np.random.SFC64(0))
        self.take = take

    def require_own_draws(self) -> None:
        if words_drawn(self):
            known = ", ".join(sorted(name for name in vars(NormalSource) if name in _METHODS))
            raise UnsplittableError(f"it calls a method of `rng` other than {known}")

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
    ) -> Any:
        low, high = map(np.asarray, (0, low) if high is None else (low, high))
        z, count = self.take(_shape(size, low, high)), high + endpoint - low
        # A coin, such as a mixture's sign, is spared the slow distribution function.
        steps = z >= 0 if (count == 2).all() else np.floor(_uniform(z) * count)
        return (low + steps).astype(dtype)[()]

    def choice(  # type: ignore[override]
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0
    ) -> Any:
        if not replace:
            raise UnsplittableError("it chooses without replacement")
        options = np.asarray(a) if np.ndim(a) else np.arange(a)
        ends = np.cumsum(np.ones(options.shape[axis]) if p is None else p)
        places = np.searchsorted(ends / ends[-1], _uniform(self.take(_shape(size))), side="right")
        return options.take(places, axis)

    def permuted(self, x: Any, *, axis: int | None = None) -> Any:  # type: ignore[override]
        values = np.asarray(x)
        order = self.take(values.shape).argsort(axis)
        along = None if axis is None else normalize_axis_index(axis, values.ndim)
        return np.take_along_axis(values, order, along).reshape(values.shape)

    def dirichlet(self, alpha: Any, size: Any = None) -> Any:
        draws = _gamma(self.take((*_shape(size), len(alpha))), np.asarray(alpha, dtype=float))
        return draws / draws.sum(axis=-1, keepdims=True)

    def multivariate_normal(  # type: ignore[override]
        self, mean: Any, cov: Any, size: Any = None, **options: Any
    ) -> Any:
        variances, axes = np.linalg.eigh(cov)
        root = axes * np.sqrt(np.maximum(variances, 0))
        return mean + self.take((*_shape(size), len(variances))) @ root.T


def _method(defaults: dict[str, Any], value_at: Callable[..., Any]) -> Callable[..., Any]:
    def draw(source: NormalSource, *arguments: Any, **keywords: Any) -> Any:
        given = defaults | dict(zip([*defaults, "size", "dtype"], arguments, strict=False))
        given |= keywords
        parameters = [np.asarray(given[name]) for name in defaults]
        values = np.asarray(
            value_at(source.take(_shape(given.get("size"), *parameters)), *parameters)
        )
        if given.get("out") is not None:
            raise UnsplittableError("it draws into `out`")
        return values.astype(given.get("dtype", values.dtype), copy=False)[()]

    return draw


for _name, _law in _LAWS.items():
    setattr(NormalSource, _name, _method(*_law))
_METHODS = set(vars(np.random.Generator)) - set(dir(object)) - {"__module__"}


class Layout:
    """Which columns of a matrix of normals, a row for each replicate, serve each draw."""

    def __init__(self, draws: list[Draw]) -> None:
        self.draws = draws
        self.width = sum(draw.width for draw in draws)

    @classmethod
    def between(cls, shapes: dict[int, list[Shape]]) -> Layout:
        """The layout that explains the shapes drawn for batches of two sizes, or of size one."""
        if 1 in shapes:
            return cls([Draw(0, math.prod(shape)) for shape in shapes[1]])
        (small, few), (large, many) = sorted(shapes.items())
        draws = []
        for first, second in zip(few, many, strict=False):
            axes = [k for k, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
            if len(axes) != 1 or math.prod(first) * large != math.prod(second) * small:
                raise UnsplittableError(f"its draw of shape {second} is not in step with `size`")
            draws.append(Draw(axes[0], math.prod(first) // small))
        return cls(draws)

    def source(self, normals: Values) -> NormalSource:
        remaining, start = iter(self.draws), 0

        def take(shape: Shape) -> Values:
            nonlocal start
            draw = next(remaining, None)
            if draw is None or math.prod(shape) != draw.width * len(normals):
                raise UnsplittableError("the number of its draws depends on their values")
            block, start = normals[:, start : start + draw.width], start + draw.width
            if draw.axis == 0:
                return block.reshape(shape)
            moved = (shape[draw.axis], *shape[: draw.axis], *shape[draw.axis + 1 :])
            return np.moveaxis(block.reshape(moved), 0, draw.axis)

        return NormalSource(take)
