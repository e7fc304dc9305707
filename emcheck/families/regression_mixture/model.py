"""A mixture of K linear regressions, each with its own intercept and slopes."""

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
from .starts import random_lines

# A residual variance this far below the line's own is lost in the rounding of the M-step.
_EXACT_FIT = 1e-13


@dataclass(frozen=True)
class RegressionMixture(NormalMixture):
    """Y ~ N(aₖ + bₖ·X, σₖ²) with probability πₖ. A row of data is (y, x).

    θ is K − 1 weights, then (aₖ, bₖ, σₖ²) for each component, named ``weights``,
    ``intercepts``, ``slopes`` and ``variances``. The likelihood is conditional on X, which
    `sample` draws from N(0, I). If ``covariance_type`` is ``tied``, ``variances`` holds one
    number for all components, which comes last in θ.
    """

    covariates: int = 1
    covariance_type: str | None = None

    name = "regression-mixture"
    modelled_columns = slice(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.covariates < 1:
            raise InputError("regression-mixture needs a covariate beside the response")
        if self.covariance_type not in (None, "full", "tied"):
            raise InputError(
                "a regression's covariance type is full, for a variance in each component, or "
                f"tied, for one in all; not {self.covariance_type!r}"
            )

    @property
    def tied(self) -> bool:
        return self.covariance_type == "tied"

    @property
    def width(self) -> int:
        return 1 + self.covariates

    @cached_property
    def emission_parameters(self) -> dict[str, Parameter]:
        k = self.components
        return {
            "intercepts": Parameter((k,)),
            "slopes": Parameter((k, self.covariates)),
            "variances": Parameter((1,), POSITIVE, ()) if self.tied else Parameter((k,), POSITIVE),
        }

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        weights, *lines = (np.asarray(parameters[name]) for name in self.shapes)
        return np.concatenate([weights[..., :-1], self._packed_lines(*lines)], axis=-1)

    def _packed_lines(self, intercepts: Array, slopes: Array, variances: Array) -> Array:
        own = [intercepts[..., None], slopes, *([] if self.tied else [variances[..., None]])]
        lines = np.concatenate(own, axis=-1).reshape(*intercepts.shape[:-1], -1)
        return np.concatenate([lines, variances], axis=-1) if self.tied else lines

    def unpack(self, theta: Array) -> Parameters:
        own = theta[..., self.components - 1 : -1 if self.tied else None]
        lines = own.reshape(*theta.shape[:-1], self.components, -1)
        return {
            "weights": self.weights(theta),
            "intercepts": lines[..., 0],
            "slopes": lines[..., 1 : self.width],
            "variances": theta[..., -1:] if self.tied else lines[..., -1],
        }

    def parts(self, theta: Array) -> tuple[Array, Array, Array, Array]:
        """The weights, intercepts and slopes, and a variance for each component."""
        weights, intercepts, slopes, variances = self.unpack(theta).values()
        return (
            weights,
            intercepts,
            slopes,
            variances.repeat(self.components if self.tied else 1, -1),
        )

    def describe_emission(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name == "slopes":
            return f"slope on {columns[1 + index[1]]} in component {index[0] + 1}"
        if name == "variances" and self.tied:
            return "common residual variance"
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
        # A line can fit as many rows as there are columns exactly.
        return self.width + 2 if self.tied else 2 * self.width + 2

    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        _, intercepts, slopes, variances = self.parts(theta)
        rows = rng.standard_normal((*labels.shape, 1 + self.covariates))
        rows[..., 0] *= np.sqrt(variances[labels])
        rows[..., 0] += intercepts[labels] + dot(slopes[labels], rows[..., 1:])
        return rows

    def densities(self, theta: Array, data: Strips) -> NormalDensities:
        return self._centred_at(theta, data.origin[..., 1:])

    def _centred_at(self, theta: Array, x: Array) -> NormalDensities:
        """A line's density is flat along the line, so any of its points is a centre."""
        _, intercepts, slopes, variances = self.parts(theta)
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
        if self.tied:
            variances = (dot(mass, variances) / mass.sum(axis=-1))[..., None]
        return self._packed_lines(intercepts, slopes, variances)

    def expected_log_density(self, theta: Array, tally: Moments) -> Array:
        _, mean, scatter = tally
        level, centre, whitener = self._centred_at(theta, mean[..., 1:])
        across = whitener[..., 0, :]
        squares = dot(across, apply(scatter, across)) + dot(across, mean - centre) ** 2
        return np.asarray(level - squares / 2)

    def component_scores(self, theta: Array, data: Strips) -> list[Scores]:
        weights, _, _, variances = self.parts(theta)
        moments, _ = self.expect(theta[None], data)
        whiteners = np.linalg.inv(cholesky(moments.scatter[0, :, 1:, 1:]))
        width, parts = self.covariates + 2, []
        for k, whitener in enumerate(whiteners):
            middle = moments.mean[0, k, 1:]
            frame = np.zeros((width, width))
            frame[0, 0], frame[-1, -1] = 1.0, np.sqrt(2 * variances[k])
            frame[0, 1:-1], frame[1:-1, 1:-1] = -whitener @ middle, whitener.T
            # A parameter's information is in proportion to the weight that bears on it.
            shares = np.full(width, weights[k] ** -0.5)
            positions = self.components - 1 + k * (width - self.tied) + np.arange(width)
            if self.tied:
                shares[-1], positions[-1] = 1.0, self.size - 1
            scores = partial(_scores, shares, whitener, middle - data.origin[0, 0, 1:])
            parts.append(Scores(positions, frame * shares * np.sqrt(variances[k]), scores))
        return parts

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        _, _, slopes, variances = self.parts(theta)
        exact = np.flatnonzero(~(variances > _EXACT_FIT * (1 + dot(slopes, slopes))))
        if len(exact):
            return f"the line of component {exact[0] + 1} fits its points exactly"
        return None

    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        weights, lines, variances = random_lines(rng, data.rows, self.components)
        if self.tied:
            variances = (weights @ variances)[None]
        return weights, self._packed_lines(lines[:, 0], lines[:, 1:], variances)


def _scores(shares: Array, whitener: Array, middle: Array, offsets: Array, white: Array) -> Array:
    covariates = whitener @ (offsets[1:] - middle[:, None])
    scores = np.concatenate([white, covariates * white, (white**2 - 1) / np.sqrt(2)])
    return np.asarray(scores * shares[:, None])
