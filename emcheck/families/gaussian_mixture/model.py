"""A mixture of K normals in d dimensions, with everything estimated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...models.quadratic import LOG_2PI
from ...numerics.arrays import Array, dot
from ..constraints import SIMPLEX, Parameter
from ..covariances import Covariances
from ..free import Dataset, Information, Parameters, Units
from ..mixture import Block, NormalMixture
from ..mixture_pass import MixturePass, NormalComponents
from ..normal import Moments, describe_covariance, expected_log_normal, flat_direction


@dataclass(frozen=True)
class GaussianMixture(NormalMixture):
    """θ is K − 1 weights, the means, then each covariance's upper triangle by rows.

    The named parameters ``weights``, ``means`` and ``covariances`` have scikit-learn's shapes.
    As there, ``reg_covar`` is added to the variances after Q has been maximised; it may also be
    one number for each column.
    """

    dimensions: int = 1
    covariance_type: str = "full"
    reg_covar: float | tuple[float, ...] = 0.0

    name = "gaussian-mixture"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.form.d < 1:
            raise InputError(f"a mixture needs at least one dimension, not {self.dimensions}")
        if not np.all(np.isfinite(self.reg_covar) & (np.asarray(self.reg_covar) >= 0)):
            raise InputError(f"reg_covar must be zero or positive, not {self.reg_covar}")

    @cached_property
    def form(self) -> Covariances:
        return Covariances(self.covariance_type, self.components, self.dimensions)

    @cached_property
    def ridge(self) -> Array:
        """What the M-step adds to one component's covariance."""
        ridge = np.full(self.dimensions, self.reg_covar, dtype=float)
        return ridge if self.form.diagonal else np.diag(ridge)

    @property
    def width(self) -> int:
        return self.dimensions

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {
            "weights": Parameter((self.components,), SIMPLEX),
            "means": Parameter((self.components, self.dimensions)),
            "covariances": self.form.parameter,
        }

    def parts(self, theta: Array) -> tuple[Array, Array, Array]:
        """The weights, the means, and a covariance for each component."""
        weights, means, covariances = self.unpack(theta).values()
        return weights, means, self.form.each(covariances)

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name == "weights":
            return f"weight of component {index[0] + 1}"
        if name == "means":
            what = f"mean of {columns[index[1]]}"
        elif self.covariance_type == "tied":
            return f"common {describe_covariance(columns, *index)}"
        elif self.covariance_type == "spherical":
            what = "variance"
        else:
            what = describe_covariance(columns, index[1], index[-1])
        return f"{what} in component {index[0] + 1}"

    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        scale = units.scale
        squares = {"spherical": scale[0] ** 2, "diag": scale**2}
        return {
            "weights": parameters["weights"],
            "means": units.shift + scale * parameters["means"],
            "covariances": parameters["covariances"]
            * squares.get(self.covariance_type, np.outer(scale, scale)),
        }

    def for_units(self, units: Units) -> Self:
        return replace(self, reg_covar=tuple(np.asarray(self.reg_covar) / units.scale**2))

    def unregularised(self) -> Self:
        return replace(self, reg_covar=0.0)

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(self.unpack(theta)["means"][:, 0])

    def least_support(self) -> int:
        # A covariance of its own can fit as many rows as there are columns exactly.
        return 2 * self.dimensions + 2 if self.covariance_type == "full" else 4

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        _, means, each = self.parts(theta)
        labels = self.draw_labels(rng, theta, n, size)
        draws = rng.standard_normal((size, n, self.dimensions))
        for k, root in enumerate(self.form.roots(each)):
            noise = draws[labels == k]
            draws[labels == k] = means[k] + (noise * root if root.ndim == 1 else noise @ root.T)
        return draws

    def prepare(self, data: Array) -> MixturePass:
        return MixturePass(data, self.form.diagonal)

    def normal_components(self, theta: Array, data: MixturePass) -> NormalComponents:
        weights, means, each = self.parts(data.for_each(theta))
        whitener, log_root = self.form.whiten(each)
        level = np.log(weights) - log_root - self.dimensions * LOG_2PI / 2
        return NormalComponents(level, means, whitener)

    def m_step(self, expectations: Moments) -> Array:
        mass, means, scatter = expectations
        covariances = self.form.pool(mass, scatter + self.ridge)
        return self.pack({"weights": mass, "means": means, "covariances": covariances})

    def q(self, theta: Array, expectations: Moments) -> Array:
        weights, means, each = self.parts(theta)
        terms = np.log(weights) + expected_log_normal(self.form, means, each, expectations)
        return dot(expectations.mass, terms)

    def _positions(self, k: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where component k's mean and covariance lie in θ."""
        d, each = self.dimensions, self.form.size_each
        start = self.components * (1 + d) - 1 + (0 if self.covariance_type == "tied" else k * each)
        return self.components - 1 + k * d + np.arange(d), start + np.arange(each)

    def component_blocks(self, theta: Array, data: MixturePass) -> list[Block]:
        weights, _, each = self.parts(theta)
        parts = []
        for k, root in enumerate(self.form.roots(each)):
            # A parameter's information is in proportion to the weight that bears on it.
            shares = np.full(self.dimensions + self.form.size_each, weights[k] ** -0.5)
            if self.covariance_type == "tied":
                shares[self.dimensions :] = 1.0
            frame = self.form.normal_frame(root) * shares
            positions = np.concatenate(self._positions(k))
            parts.append(Block(positions, frame, partial(self._scores, shares)))
        return parts

    def _scores(self, shares: Array, offsets: Array, white: Array) -> Array:
        scores = np.concatenate([white, self.form.scores(white)])
        scores *= shares[:, None]
        return scores

    def information(self, theta: Array, data: Dataset) -> Information:
        frame, missing, _ = plain = super().information(theta, data)
        if not self.ridge.any() or self.covariance_type == "tied" or self.components == 1:
            return plain
        # The scores are centred on Σₖ, but the step averages about Σₖ − ridge. The difference
        # moves Σₖ by ridge/πₖ for each unit of weight that component k gains.
        gains = frame[: self.components - 1] @ missing
        gains = np.vstack([gains, -gains.sum(axis=0)]) / self.weights(theta)[:, None]
        alone = replace(self.form, components=1)
        ridge = alone.parameter.constraint.pack(alone.pool(np.ones(1), self.ridge[None])).ravel()
        jacobian = missing.copy()
        for k, gain in enumerate(gains):
            own = self._positions(k)[1]
            jacobian[own] += np.outer(np.linalg.solve(frame[np.ix_(own, own)], ridge), gain)
        return Information(frame, missing, jacobian)

    def ridge_share(self, theta: Array) -> float:
        whitener, _ = self.form.whiten(self.parts(theta)[2])
        if self.form.diagonal:
            return float((whitener**2 * self.ridge).max())
        return float(np.linalg.eigvalsh(whitener @ self.ridge @ whitener.swapaxes(1, 2)).max())

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        _, means, each = self.parts(theta)
        tied = self.covariance_type == "tied"
        for k in range(1 if tied else self.components):
            if flat := flat_direction(means[k], each[k], columns):
                return f"in {'every component' if tied else f'component {k + 1}'}, {flat}"
        return None

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """Means by k-means++ or at random rows; about half the starts then take k-means steps."""
        rows = data.rows
        spread_out, polish = rng.random() < 0.75, rng.random() < 0.5
        means = rows[rng.integers(len(rows), size=self.components)]
        nearest = np.full(len(rows), np.inf)
        for k in range(self.components):
            odds = nearest if spread_out else (nearest > 0).astype(float)
            if k and odds.any():
                means[k] = rows[rng.choice(len(rows), p=odds / odds.sum())]
            nearest = np.minimum(nearest, ((rows - means[k]) ** 2).sum(axis=1))
        for _ in range(10 if polish else 1):
            labels = (dot(means, means) - 2 * rows @ means.T).argmin(axis=1)
            for k in np.unique(labels):
                means[k] = rows[labels == k].mean(axis=0)
        # One pooled covariance, widened a little, keeps every start away from a collapse.
        residuals = rows - means[labels]
        if self.form.diagonal:
            scatter = (residuals**2).mean(axis=0) + 1e-3
        else:
            scatter = residuals.T @ residuals / len(rows) + 1e-3 * np.eye(self.dimensions)
        counts = np.bincount(labels, minlength=self.components) + 1.0
        each = np.repeat(scatter[None], self.components, axis=0)
        return self.m_step(Moments(counts / counts.sum(), means, each))
