"""A mixture of K components, in each of which the d columns are independent Poisson counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, logsumexp, softmax

from ...numerics.arrays import Array, dot
from ..constraints import POSITIVE, SIMPLEX, Parameter
from ..free import Dataset, Information, Sweep
from ..mixture import Mixture


@dataclass(frozen=True)
class PoissonMixture(Mixture):
    """θ is K − 1 ``weights``, then the ``rates``, which are K × d."""

    dimensions: int = 1

    name = "poisson-mixture"

    @property
    def width(self) -> int:
        return self.dimensions

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        k, d = self.components, self.dimensions
        return {"weights": Parameter((k,), SIMPLEX), "rates": Parameter((k, d), POSITIVE)}

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        what = "weight of" if name == "weights" else f"rate of {columns[index[1]]} in"
        return f"{what} component {index[0] + 1}"

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(self.unpack(theta)["rates"][:, 0])

    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        for k, column in np.argwhere(self.unpack(theta)["rates"] < 1e-12):
            return f"in component {k + 1}, the rate of {columns[column]!r} falls to zero"
        return None

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        rates = self.unpack(theta)["rates"][self.draw_labels(rng, theta, n, size)]
        return np.asarray(rng.poisson(rates), dtype=float)

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        rows = data.rows[rng.integers(len(data.rows), size=self.components)]
        weights = np.full(self.components, 1 / self.components)
        return self.pack({"weights": weights, "rates": rows + rng.uniform(0.1, 1, rows.shape)})

    def _log_joint(self, theta: Array, data: Array) -> Array:
        """log P(row, component) but for the factorials, shape ``(batch, n, K)``."""
        weights, rates = self.unpack(theta).values()
        levels = np.log(weights) - rates.sum(axis=-1)
        return np.asarray(data @ np.log(rates).swapaxes(1, 2) + levels[:, None])

    def posterior(self, theta: Array, data: Array) -> Array:
        return np.asarray(softmax(self._log_joint(theta, data), axis=-1))

    def e_step(self, theta: Array, data: Array) -> tuple[Array, Array]:
        """Each component's share of the rows, and of each column's mean."""
        shares = self.posterior(theta, data) / data.shape[1]
        return shares.sum(axis=1), shares.swapaxes(1, 2) @ data

    def m_step(self, expectations: tuple[Array, Array]) -> Array:
        mass, totals = expectations
        return self.pack({"weights": mass, "rates": totals / mass[..., None]})

    def q(self, theta: Array, expectations: tuple[Array, Array]) -> Array:
        (weights, rates), (mass, totals) = self.unpack(theta).values(), expectations
        return np.asarray(
            dot(mass, np.log(weights) - rates.sum(-1)) + dot(totals, np.log(rates)).sum(-1)
        )

    def sweeper(self, data: Array) -> Sweep:
        factorials = gammaln(data + 1).sum(axis=-1)

        def sweep(theta: Array) -> tuple[Array, Array]:
            densities = logsumexp(self._log_joint(theta, data), axis=-1) - factorials
            return self.m_step(self.e_step(theta, data)), densities.mean(axis=-1)

        return sweep

    def information(self, theta: Array, data: Dataset) -> Information:
        """The missing information is the posterior covariance of the complete-data score."""
        (weights, rates), k = self.unpack(theta).values(), self.components
        frame = np.diag(np.append(np.zeros(k - 1), np.sqrt(rates / weights[:, None])))
        simplex = np.linalg.cholesky((np.diag(weights) - np.outer(weights, weights))[:-1, :-1])
        frame[: k - 1, : k - 1] = simplex
        posterior = self.posterior(theta[None], data.rows[None])[0]
        missing, mean_score = np.zeros_like(frame), np.zeros((data.n, self.size))
        for own, rate, share in zip(np.eye(k), rates, posterior.T, strict=True):
            of_weights = np.tile((own / weights)[:-1] - own[-1] / weights[-1], (data.n, 1))
            scores = np.hstack([of_weights, np.kron(own, data.rows / rate - 1)]) @ frame
            missing += (scores.T * share) @ scores
            mean_score += scores * share[:, None]
        return Information(frame, (missing - mean_score.T @ mean_score) / data.n)
