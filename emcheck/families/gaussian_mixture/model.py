"""A mixture of K normals in d dimensions, with everything estimated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...models.quadratic import LOG_2PI
from ...numerics.arrays import Array, Mask, dot
from ..covariances import Covariances
from ..free import (
    Information,
    Moments,
    Parameters,
    Units,
    describe_covariance,
    expected_log_normal,
    flat_direction,
)
from ..mixture import Block, Mixture
from ..mixture_pass import Bells, MixturePass


@dataclass(frozen=True)
class GaussianMixture(Mixture):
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

    @cached_property
    def size(self) -> int:
        return self.components * (1 + self.dimensions) - 1 + self.form.size

    @property
    def width(self) -> int:
        return self.dimensions

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        k = self.components
        return {"weights": (k,), "means": (k, self.dimensions), "covariances": self.form.shape}

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        weights, means, covariances = (np.asarray(parameters[name]) for name in self.shapes)
        means = means.reshape(*weights.shape[:-1], -1)
        return np.concatenate([weights[..., :-1], means, self.form.pack(covariances)], axis=-1)

    def unpack(self, theta: Array) -> Parameters:
        means = theta[..., self.components - 1 : -self.form.size]
        return {
            "weights": self.weights(theta),
            "means": means.reshape(*theta.shape[:-1], self.components, self.dimensions),
            "covariances": self.form.unpack(theta[..., -self.form.size :]),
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

    def relabel(self, theta: Array, order: NDArray[np.intp]) -> Array:
        named = self.unpack(theta)
        shared = ("covariances",) if self.covariance_type == "tied" else ()
        return self.pack({k: v if k in shared else v[order] for k, v in named.items()})

    def ordering(self, theta: Array) -> Callable[[Array], Array]:
        return partial(self.relabel, order=np.argsort(self.unpack(theta)["means"][:, 0]))

    def admits(self, theta: Array) -> Mask:
        inside = super().admits(theta)
        roots = self.form.roots(self.parts(theta)[2])
        return np.asarray(inside & np.isfinite(roots).reshape(*inside.shape, -1).all(axis=-1))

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

    def bells(self, theta: Array, data: MixturePass) -> Bells:
        weights, means, each = self.parts(data.for_each(theta))
        whitener, log_root = self.form.whiten(each)
        return Bells(np.log(weights) - log_root - self.dimensions * LOG_2PI / 2, means, whitener)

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
        start = self.size - self.form.size + (0 if self.covariance_type == "tied" else k * each)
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

    def information(self, theta: Array, data: Array) -> Information:
        frame, missing, _ = plain = super().information(theta, data)
        if not self.ridge.any() or self.covariance_type == "tied" or self.components == 1:
            return plain
        # The scores are centred on Σₖ, but the step averages about Σₖ − ridge. The difference
        # moves Σₖ by ridge/πₖ for each unit of weight that component k gains.
        gains = frame[: self.components - 1] @ missing
        gains = np.vstack([gains, -gains.sum(axis=0)]) / self.weights(theta)[:, None]
        alone = replace(self.form, components=1)
        ridge = alone.pack(alone.pool(np.ones(1), self.ridge[None]))
        jacobian = missing.copy()
        for k, gain in enumerate(gains):
            own = self._positions(k)[1]
            jacobian[own] += np.outer(np.linalg.solve(frame[np.ix_(own, own)], ridge), gain)
        return Information(frame, missing, jacobian)

    def ridge_share(self, theta: Array) -> float:
        """The largest part of any component's variance, in any direction, that is ``reg_covar``."""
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

    def initial(self, rng: np.random.Generator, data: Array) -> Array:
        """Means by k-means++ or at random rows; about half the starts then take k-means steps."""
        spread_out, polish = rng.random() < 0.75, rng.random() < 0.5
        means = data[rng.integers(len(data), size=self.components)]
        nearest = np.full(len(data), np.inf)
        for k in range(self.components):
            odds = nearest if spread_out else (nearest > 0).astype(float)
            if k and odds.any():
                means[k] = data[rng.choice(len(data), p=odds / odds.sum())]
            nearest = np.minimum(nearest, ((data - means[k]) ** 2).sum(axis=1))
        for _ in range(10 if polish else 1):
            labels = (dot(means, means) - 2 * data @ means.T).argmin(axis=1)
            for k in np.unique(labels):
                means[k] = data[labels == k].mean(axis=0)
        # One pooled covariance, widened a little, keeps every start away from a collapse.
        residuals = data - means[labels]
        if self.form.diagonal:
            scatter = (residuals**2).mean(axis=0) + 1e-3
        else:
            scatter = residuals.T @ residuals / len(data) + 1e-3 * np.eye(self.dimensions)
        counts = np.bincount(labels, minlength=self.components) + 1.0
        each = np.repeat(scatter[None], self.components, axis=0)
        return self.m_step(Moments(counts / counts.sum(), means, each))
