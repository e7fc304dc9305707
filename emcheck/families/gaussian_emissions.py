"""Normal rows, for a mixture's components and a chain's states alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.compiler import dense
from ..kernels.normals import factor_normals, pool_normals
from ..numerics.arrays import Array, Mask
from .constraints import Parameter
from .covariances import SINGULAR, Covariances
from .frames import Frame
from .free import Dataset, Parameters, Units
from .latent import Labels, LatentModel
from .normal import (
    Moments,
    NormalDensities,
    describe_covariance,
    expected_log_normal,
    flat_direction,
    has_spread,
)
from .normal_starts import random_moments
from .strips import Strips


@dataclass(frozen=True)
class GaussianEmissions(LatentModel):
    """The emissions' part of θ is the means, then each covariance's upper triangle by rows.

    ``means`` and ``covariances`` have scikit-learn's shapes. As there, ``reg_covar`` is added to
    the variances after Q has been maximised; it may also be one number for each column.
    """

    dimensions: int = 1
    covariance_type: str = "full"
    reg_covar: float | tuple[float, ...] = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.form.d < 1:
            raise InputError(f"{self.name} needs at least one dimension, not {self.dimensions}")
        if not np.all(np.isfinite(self.reg_covar) & (np.asarray(self.reg_covar) >= 0)):
            raise InputError(f"reg_covar must be zero or positive, not {self.reg_covar}")

    @cached_property
    def form(self) -> Covariances:
        return Covariances(self.covariance_type, self.components, self.dimensions)

    @cached_property
    def ridge(self) -> Array:
        """What the M-step adds to the variance of each column."""
        return np.full(self.dimensions, self.reg_covar, dtype=float)

    @property
    def width(self) -> int:
        return self.dimensions

    @cached_property
    def emission_parameters(self) -> dict[str, Parameter]:
        means = Parameter((self.components, self.dimensions))
        return {"means": means, "covariances": self.form.parameter}

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Where each cell of each covariance lies in the emissions' part of θ."""
        named = self.unpack(np.arange(self.size, dtype=float) - self.hidden_size)
        places = self.form.each(named["covariances"]).astype(np.intp)
        return np.ascontiguousarray(places.reshape(self.components, self.dimensions, -1))

    def normals(self, theta: Array) -> tuple[Array, Array]:
        """The means, and a covariance for each."""
        named = self.unpack(theta)
        return named["means"], self.form.each(named["covariances"])

    def densities(self, theta: Array, data: Strips) -> NormalDensities:
        return self._factored(theta)

    def _factored(self, theta: Array) -> NormalDensities:
        shape = (len(theta), *self.places.shape)
        normals = NormalDensities(np.empty(shape[:2]), np.empty(shape[:3]), np.zeros(shape))
        factor_normals(theta, self.hidden_size, self.places, *normals)
        return normals

    def tally(self, batch: int) -> Moments:
        return Moments.of_nothing(batch, self.components, self.dimensions, self.form.diagonal)

    def maximise(self, tally: Moments) -> Array:
        part = np.zeros((len(tally.mass), self.size - self.hidden_size))
        pool_normals(tally.mass, tally.mean, tally.matrices, self.ridge, self.places, part)
        return part

    def expected_log_density(self, theta: Array, tally: Moments) -> Array:
        return expected_log_normal(self.form, *self.normals(theta), tally)

    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        means, each = self.normals(theta)
        draws = rng.standard_normal((*labels.shape, self.dimensions))
        for k, root in enumerate(self.form.roots(each)):
            noise = draws[labels == k]
            draws[labels == k] = means[k] + (noise * root if root.ndim == 1 else noise @ root.T)
        return draws

    def places_of(self, k: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where component k's mean and covariance lie in θ."""
        mean = k * self.dimensions + np.arange(self.dimensions)
        return self.hidden_size + mean, self.hidden_size + np.unique(self.places[k])

    def emission_frames(
        self, theta: Array, tally: Moments, n: float, held: Mask
    ) -> Iterator[Frame]:
        d, tied = self.dimensions, self.covariance_type == "tied"
        for k, root in enumerate(self.form.roots(self.normals(theta)[1])):
            (mean, covariance), frame = self.places_of(k), self.form.normal_frame(root)
            yield Frame(mean, frame[:d, :d] * np.sqrt(n / tally.mass[0, k]))
            if k == 0 or not tied:
                mass = tally.mass.sum() if tied else tally.mass[0, k]
                yield Frame(covariance, frame[d:, d:] * np.sqrt(n / mass))

    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        moments = random_moments(rng, data, self.form)
        batch_of_one = Moments(*(np.ascontiguousarray(part[None]) for part in moments))
        return moments.mass, self.maximise(batch_of_one)[0]

    def describe_emission(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name == "means":
            what = f"mean of {columns[index[1]]}"
        elif self.covariance_type == "tied":
            return f"common {describe_covariance(columns, *index)}"
        elif self.covariance_type == "spherical":
            what = "variance"
        else:
            what = describe_covariance(columns, index[1], index[-1])
        return f"{what} in {self.noun} {index[0] + 1}"

    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        scale = units.scale
        squares = {"spherical": scale[0] ** 2, "diag": scale**2}
        return {
            **parameters,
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

    def ridge_share(self, theta: Array, data: Dataset) -> float:
        ridge = self.ridge if self.form.diagonal else np.diag(self.ridge)
        return self._share_of(ridge, theta) if ridge.any() else 0.0

    def _share_of(self, added: Array, theta: Array) -> float:
        """The largest part of any variance, in any direction, that ``added`` makes up."""
        whitener, _ = self.form.whiten(self.normals(theta)[1])
        if self.form.diagonal:
            return float((whitener**2 * added).max())
        return float(np.linalg.eigvalsh(whitener @ added @ whitener.swapaxes(1, 2)).max())

    @cached_property
    def _variance_places(self) -> NDArray[np.intp]:
        diagonal = self.places[..., 0] if self.form.diagonal else self.places.diagonal(0, 1, 2)
        return self.hidden_size + diagonal.ravel()

    def _is_surely_sound(self, theta: Array) -> bool:
        """A quick test that nothing has collapsed, since that is asked after every step."""
        variances = theta[self._variance_places]
        means = theta[self.hidden_size : self.hidden_size + len(variances)]
        if np.count_nonzero(has_spread(means, variances)) < len(means):
            return False
        if self.places.shape[2] == 1:
            return True
        # No eigenvalue of a correlation matrix is below one over the trace of its inverse.
        whitener = self._factored(dense(theta[None])).whitener[0]
        traces = np.vdot(whitener, whitener * variances.reshape(self.components, 1, -1))
        return bool(traces * SINGULAR < 1)

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        if self._is_surely_sound(theta):
            return None
        means, each = self.normals(theta)
        tied = self.covariance_type == "tied"
        for k in range(1 if tied else self.components):
            if flat := flat_direction(means[k], each[k], columns):
                return f"in {f'every {self.noun}' if tied else f'{self.noun} {k + 1}'}, {flat}"
        return None
