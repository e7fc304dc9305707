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
from ..constraints import POSITIVE, Parameter, cholesky
from ..free import Dataset, Parameters, Units
from ..latent import Labels
from ..normal import Moments, NormalDensities
from ..normal_mixture import NormalMixture, Scores
from ..strips import Strips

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
    def emission_parameters(self) -> dict[str, Parameter]:
        k = self.components
        return {
            "intercepts": Parameter((k,)),
            "slopes": Parameter((k, self.covariates)),
            "variances": Parameter((k,), POSITIVE),
        }

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        weights, *lines = (np.asarray(parameters[name]) for name in self.shapes)
        return np.concatenate([weights[..., :-1], _lines(*lines)], axis=-1)

    def unpack(self, theta: Array) -> Parameters:
        lines = theta[..., self.components - 1 :].reshape(*theta.shape[:-1], self.components, -1)
        return {
            "weights": self.weights(theta),
            "intercepts": lines[..., 0],
            "slopes": lines[..., 1:-1],
            "variances": lines[..., -1],
        }

    def describe_emission(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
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

    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        _, intercepts, slopes, variances = self.unpack(theta).values()
        rows = rng.standard_normal((*labels.shape, 1 + self.covariates))
        rows[..., 0] *= np.sqrt(variances[labels])
        rows[..., 0] += intercepts[labels] + dot(slopes[labels], rows[..., 1:])
        return rows

    def densities(self, theta: Array, data: Strips) -> NormalDensities:
        return self._centred_at(theta, data.origin[..., 1:])

    def _centred_at(self, theta: Array, x: Array) -> NormalDensities:
        """A line's density is flat along the line, so any of its points is a centre."""
        _, intercepts, slopes, variances = self.unpack(theta).values()
        centre, across = np.ones((2, *intercepts.shape, self.width))
        centre[..., 0], centre[..., 1:] = intercepts + dot(slopes, x), x
        across[..., 1:] = -slopes
        across /= np.sqrt(variances)[..., None]
        return NormalDensities(-(np.log(variances) + LOG_2PI) / 2, centre, across[..., None, :])

    def tally(self, batch: int) -> Moments:
        return Moments.of_nothing(batch, self.components, self.width, diagonal=False)

    def maximise(self, tally: Moments) -> Array:
        mass, mean, scatter = tally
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
        return _lines(intercepts, slopes, variances)

    def expected_log_density(self, theta: Array, tally: Moments) -> Array:
        _, mean, scatter = tally
        level, centre, whitener = self._centred_at(theta, mean[..., 1:])
        across = whitener[..., 0, :]
        squares = dot(across, apply(scatter, across)) + dot(across, mean - centre) ** 2
        return np.asarray(level - squares / 2)

    def component_scores(self, theta: Array, data: Strips) -> list[Scores]:
        weights, _, _, variances = self.unpack(theta).values()
        moments, _ = self.expect(theta[None], data)
        whiteners = np.linalg.inv(cholesky(moments.scatter[0, :, 1:, 1:]))
        width, parts = self.covariates + 2, []
        for k, whitener in enumerate(whiteners):
            middle = moments.mean[0, k, 1:]
            frame = np.zeros((width, width))
            frame[0, 0], frame[-1, -1] = 1.0, np.sqrt(2 * variances[k])
            frame[0, 1:-1], frame[1:-1, 1:-1] = -whitener @ middle, whitener.T
            scores = partial(_scores, weights[k], whitener, middle - data.origin[0, 0, 1:])
            positions = self.components - 1 + k * width + np.arange(width)
            parts.append(Scores(positions, frame * np.sqrt(variances[k] / weights[k]), scores))
        return parts

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        _, _, slopes, variances = self.unpack(theta).values()
        exact = np.flatnonzero(~(variances > _EXACT_FIT * (1 + dot(slopes, slopes))))
        if len(exact):
            return f"the line of component {exact[0] + 1} fits its points exactly"
        return None

    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        """Lines through a few random rows each, as wide as the rows nearest to them."""
        y, design = data.rows[:, 0], np.column_stack([np.ones(data.n), data.rows[:, 1:]])
        count = min(data.n, design.shape[1] * int(rng.integers(1, 4)) + 1)
        picks = (rng.choice(data.n, count, replace=False) for _ in range(self.components))
        lines = np.array([np.linalg.lstsq(design[rows], y[rows])[0] for rows in picks])
        variance = ((y - lines @ design.T) ** 2).min(axis=0).mean() + 1e-6
        equal = np.ones(self.components)
        return equal / self.components, _lines(lines[:, 0], lines[:, 1:], variance * equal)


def _lines(intercepts: Array, slopes: Array, variances: Array) -> Array:
    """The part of θ that follows the weights."""
    lines = np.concatenate([intercepts[..., None], slopes, variances[..., None]], axis=-1)
    return lines.reshape(*lines.shape[:-2], -1)


def _scores(weight: float, whitener: Array, middle: Array, offsets: Array, white: Array) -> Array:
    covariates = whitener @ (offsets[1:] - middle[:, None])
    scores = np.concatenate([white, covariates * white, (white**2 - 1) / np.sqrt(2)])
    return np.asarray(scores / np.sqrt(weight))
