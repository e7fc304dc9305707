"""A hidden Markov model with normal rows, and the prior that hmmlearn puts on them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ...numerics.arrays import Array
from ..covariances import Covariances
from ..free import Dataset, Units
from ..gaussian_emissions import GaussianEmissions
from ..hidden_markov import HiddenMarkov
from ..normal import Moments

# hmmlearn divides a diagonal sum of squares by at least this many rows.
_FEWEST_ROWS = 1e-5


class NormalPrior(NamedTuple):
    """Imagined rows that the M-step takes in with the real ones. The arrays broadcast."""

    #: Each mean is drawn to ``mean``, as if ``mean_rows`` rows lay there.
    mean: Array
    mean_rows: Array
    #: Each sum of squares gains ``squares``, and is divided by ``spread_rows`` more rows.
    squares: Array
    spread_rows: float

    def applied(self, moments: Moments, form: Covariances) -> Moments:
        mass, mean, scatter = moments
        rows = mass[..., None]
        centre = mean + self.mean_rows * (self.mean - mean) / (self.mean_rows + rows)
        moved, drawn = mean - centre, self.mean - centre
        if form.diagonal:
            squares = rows * (scatter + moved**2) + self.mean_rows * drawn**2
        else:
            rows = rows[..., None]
            squares = rows * (scatter + _outer(moved)) + self.mean_rows * _outer(drawn)
        if form.kind == "tied":
            squares, rows = squares.sum(axis=1, keepdims=True), rows.sum(axis=1, keepdims=True)
        fewest = _FEWEST_ROWS if form.diagonal else 0.0
        scatter = np.empty_like(scatter)
        scatter[:] = (squares + self.squares) / np.maximum(rows + self.spread_rows, fewest)
        return Moments(mass, centre, scatter)


@dataclass(frozen=True)
class GaussianHMM(GaussianEmissions, HiddenMarkov):
    """A hidden Markov model in which each state emits rows from a normal of its own."""

    prior: NormalPrior | None = field(default=None, kw_only=True, compare=False, repr=False)

    name = "gaussian-hmm"

    @property
    def regulariser(self) -> str:
        return "covars_prior" if self.prior else "reg_covar"

    def maximise(self, tally: Moments) -> Array:
        return super().maximise(self.prior.applied(tally, self.form) if self.prior else tally)

    def for_units(self, units: Units) -> Self:
        model, (shift, scale) = super().for_units(units), units
        if not self.prior:
            return model
        squares = self.prior.squares / (scale**2 if self.form.diagonal else _outer(scale))
        prior = self.prior._replace(mean=(self.prior.mean - shift) / scale, squares=squares)
        return replace(model, prior=prior)

    def ridge_share(self, theta: Array, data: Dataset) -> float:
        if not self.prior:
            return super().ridge_share(theta, data)
        rows = self.support(theta, data).reshape(-1, *(1,) * (1 if self.form.diagonal else 2))
        pooled = rows.sum() if self.covariance_type == "tied" else rows
        added = self.prior.squares / (pooled + self.prior.spread_rows)
        return self._share_of(added, theta)

    def unregularised(self) -> Self:
        return replace(super().unregularised(), prior=None)


def _outer(vectors: Array) -> Array:
    return vectors[..., None] * vectors[..., None, :]
