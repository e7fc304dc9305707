"""A mixture of K linear regressions, each with its own intercept, slopes and variance."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...models.quadratic import LOG_2PI
from ...numerics.arrays import Array, apply, dot, solve
from ..constraints import POSITIVE, SIMPLEX, Parameter, cholesky
from ..free import Dataset, Parameters, Units
from ..mixture import Block, NormalMixture
from ..mixture_pass import MixturePass, NormalComponents
from ..normal import Moments

# A residual variance this far below the line's own is lost in the rounding of the M-step.
_EXACT_FIT = 1e-13


@dataclass(frozen=True)
class RegressionMixture(NormalMixture):
    """Y ~ N(aₖ + bₖ·X, σₖ²) with probability πₖ. A row of data is (y, x).

    θ is K − 1 weights, then (aₖ, bₖ, σₖ²) for each component, named ``weights``,
    ``intercepts``, ``slopes`` and ``variances``. The likelihood is conditional on X, which
    `sample` draws from N(0, I).
    """

    covariates: int = 1

    name = "regression-mixture"
    modelled_columns = slice(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.covariates < 1:
            raise InputError("regression-mixture needs a covariate beside the response")

    @property
    def width(self) -> int:
        return 1 + self.covariates

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        k = self.components
        return {
            "weights": Parameter((k,), SIMPLEX),
            "intercepts": Parameter((k,)),
            "slopes": Parameter((k, self.covariates)),
            "variances": Parameter((k,), POSITIVE),
        }

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        weights, intercepts, slopes, variances = (np.asarray(parameters[n]) for n in self.shapes)
        lines = np.concatenate([intercepts[..., None], slopes, variances[..., None]], axis=-1)
        return np.concatenate([weights[..., :-1], lines.reshape(*lines.shape[:-2], -1)], axis=-1)

    def unpack(self, theta: Array) -> Parameters:
        lines = theta[..., self.components - 1 :].reshape(*theta.shape[:-1], self.components, -1)
        return {
            "weights": self.weights(theta),
            "intercepts": lines[..., 0],
            "slopes": lines[..., 1:-1],
            "variances": lines[..., -1],
        }

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name == "weights":
            return f"weight of component {index[0] + 1}"
        if name == "slopes":
            return f"slope on {columns[1 + index[1]]} in component {index[0] + 1}"
        what = "intercept" if name == "intercepts" else "residual variance"
        return f"{what} in component {index[0] + 1}"

    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        slopes = parameters["slopes"] * (units.scale[0] / units.scale[1:])
        at_shift = units.shift[0] + units.scale[0] * parameters["intercepts"]
        return {
            "weights": parameters["weights"],
            "intercepts": at_shift - slopes @ units.shift[1:],
            "slopes": slopes,
            "variances": parameters["variances"] * units.scale[0] ** 2,
        }

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(-self.weights(theta))

    def least_support(self) -> int:
        return 2 * self.width + 2  # a line can fit as many rows as there are columns exactly

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        _, intercepts, slopes, variances = self.unpack(theta).values()
        k = self.draw_labels(rng, theta, n, size)
        rows = rng.standard_normal((size, n, 1 + self.covariates))
        rows[..., 0] *= np.sqrt(variances[k])
        rows[..., 0] += intercepts[k] + dot(slopes[k], rows[..., 1:])
        return rows

    def normal_components(self, theta: Array, data: MixturePass) -> NormalComponents:
        return self._centred_at(data.for_each(theta), data.origin[..., 1:])

    def _centred_at(self, theta: Array, x: Array) -> NormalComponents:
        """A line's density is flat along the line, so any of its points is a centre."""
        weights, intercepts, slopes, variances = self.unpack(theta).values()
        y = (intercepts + dot(slopes, x))[..., None]
        centre = np.concatenate([y, np.broadcast_to(x, (*y.shape[:-1], self.covariates))], axis=-1)
        across = np.concatenate([np.ones_like(slopes[..., :1]), -slopes], axis=-1)
        whitener = (across / np.sqrt(variances)[..., None])[..., None, :]
        return NormalComponents(
            np.log(weights) - (np.log(variances) + LOG_2PI) / 2, centre, whitener
        )

    def m_step(self, expectations: Moments) -> Array:
        mass, mean, scatter = expectations
        gram, moment = scatter[..., 1:, 1:], scatter[..., 1:, 0]
        try:
            slopes = solve(gram, moment)
        except np.linalg.LinAlgError:  # only the lines without a solution turn to NaN
            slopes = np.full_like(moment, np.nan)
            for line in np.ndindex(mass.shape):
                with suppress(np.linalg.LinAlgError):
                    slopes[line] = solve(gram[line], moment[line])
        intercepts = mean[..., 0] - dot(slopes, mean[..., 1:])
        variances = scatter[..., 0, 0] - dot(slopes, moment)
        return self.pack(dict(zip(self.shapes, (mass, intercepts, slopes, variances), strict=True)))

    def q(self, theta: Array, expectations: Moments) -> Array:
        mass, mean, scatter = expectations
        level, centre, whitener = self._centred_at(theta, mean[..., 1:])
        across = whitener[..., 0, :]
        squares = dot(across, apply(scatter, across)) + dot(across, mean - centre) ** 2
        return dot(mass, level - squares / 2)

    def component_blocks(self, theta: Array, data: MixturePass) -> list[Block]:
        weights, _, _, variances = self.unpack(theta).values()
        moments, _ = data.moments(self.normal_components(theta[None], data))
        whiteners = np.linalg.inv(cholesky(moments.scatter[0, :, 1:, 1:]))
        width, parts = self.covariates + 2, []
        for k, whitener in enumerate(whiteners):
            middle = moments.mean[0, k, 1:]
            frame = np.zeros((width, width))
            frame[0, 0], frame[-1, -1] = 1.0, np.sqrt(2 * variances[k])
            frame[0, 1:-1], frame[1:-1, 1:-1] = -whitener @ middle, whitener.T
            scores = partial(_scores, weights[k], whitener, middle - data.origin[0, 0, 1:])
            positions = self.components - 1 + k * width + np.arange(width)
            parts.append(Block(positions, frame * np.sqrt(variances[k] / weights[k]), scores))
        return parts

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        _, _, slopes, variances = self.unpack(theta).values()
        exact = np.flatnonzero(~(variances > _EXACT_FIT * (1 + dot(slopes, slopes))))
        if len(exact):
            return f"the line of component {exact[0] + 1} fits its points exactly"
        return None

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """Lines through a few random rows each, as wide as the rows nearest to them."""
        y, design = data.rows[:, 0], np.column_stack([np.ones(data.n), data.rows[:, 1:]])
        count = min(data.n, design.shape[1] * int(rng.integers(1, 4)) + 1)
        picks = (rng.choice(data.n, count, replace=False) for _ in range(self.components))
        lines = np.array([np.linalg.lstsq(design[rows], y[rows])[0] for rows in picks])
        variance = ((y - lines @ design.T) ** 2).min(axis=0).mean() + 1e-6
        equal = np.ones(self.components)
        values = (equal / self.components, lines[:, 0], lines[:, 1:], variance * equal)
        return self.pack(dict(zip(self.shapes, values, strict=True)))


def _scores(weight: float, whitener: Array, middle: Array, offsets: Array, white: Array) -> Array:
    covariates = whitener @ (offsets[1:] - middle[:, None])
    scores = np.concatenate([white, covariates * white, (white**2 - 1) / np.sqrt(2)])
    return np.asarray(scores / np.sqrt(weight))
