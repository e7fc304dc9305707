"""The audit's side of the mixture of regressions. A row is the response, then the covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array
from ..auditing import Keywords
from ..covariances import Covariances
from ..free import Parameters
from ..normal_auditing import NormalAudit, whitened_size
from ..textbook import MixtureTextbook


@dataclass(frozen=True)
class RegressionTextbook(MixtureTextbook):
    #: Whether the lines share one variance, which is then repeated for each.
    tied: bool = False
    variance_floor: float = 0.0

    def feasible(self, parameters: Parameters) -> Parameters:
        variances = parameters["variances"]
        variances = np.full_like(variances, variances.mean()) if self.tied else variances
        return parameters | {"variances": np.maximum(variances, self.variance_floor)}

    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        errors = data[:, :1] - parameters["intercepts"] - data[:, 1:] @ parameters["slopes"].T
        variances = parameters["variances"]
        return np.asarray(-(errors**2 / variances + np.log(2 * np.pi * variances)) / 2)

    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        lines = []
        for shares in (posterior / posterior.sum(axis=0)).T:
            middle = shares @ data
            rows = (data - middle) * np.sqrt(shares)[:, None]
            basis, triangle = np.linalg.qr(rows[:, 1:])
            slopes = np.linalg.solve(triangle, basis.T @ rows[:, 0])
            errors = rows[:, 0] - rows[:, 1:] @ slopes
            lines.append((middle[0] - slopes @ middle[1:], slopes, errors @ errors))
        intercepts, slopes, variances = map(np.array, zip(*lines, strict=True))
        if self.tied:
            variances[:] = variances @ posterior.mean(axis=0)
        return self.feasible({"intercepts": intercepts, "slopes": slopes, "variances": variances})

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        slopes = parameters["slopes"] * (scale[0] / scale[1:])
        intercepts = shift[0] + scale[0] * parameters["intercepts"] - slopes @ shift[1:]
        variances = parameters["variances"] * scale[0] ** 2
        return parameters | {"intercepts": intercepts, "slopes": slopes, "variances": variances}


class RegressionAudit(NormalAudit):
    name = "regression-mixture"
    location, spread = "intercepts", "variances"
    leading_columns = ("y",)
    declarable = ("weight_count", "variance_floor")
    own_options = ({}, {"covariance_type": "tied"})

    @classmethod
    def variant(cls, options: Keywords) -> str:
        """A response has one variance, so the three types other than "tied" are the same."""
        tied = Covariances(options.get("covariance_type", "full"), 1, 1).kind == "tied"
        return f"{cls.name}-tied" if tied else cls.name

    @property
    def shared(self) -> tuple[str, ...]:
        return ("variances",) if self.options.get("covariance_type") == "tied" else ()

    def describe(self, name: str, index: tuple[int, ...]) -> str:
        return "common residual variance" if name in self.shared else super().describe(name, index)

    @cached_property
    def textbook(self) -> RegressionTextbook:
        return RegressionTextbook(tied=bool(self.shared), **self.declared)

    def draw_components(self, rng: np.random.Generator) -> Parameters:
        k, d = self.recipe.components, self.recipe.dimensions
        places = self.draw_places(rng)
        slopes, variances = rng.standard_normal((k, d)) / np.sqrt(d), rng.uniform(0.6, 1.4, k)
        return self.textbook.feasible(
            {"intercepts": places, "slopes": slopes, "variances": variances}
        )

    def reach(self, sizes: Array, parameters: Parameters) -> float:
        lines = np.abs(parameters["intercepts"]) + np.abs(parameters["slopes"]) @ sizes[1:]
        return whitened_size(sizes[0] + lines[:, None], parameters["variances"][:, None, None])

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        spreads = np.sqrt(end["variances"])
        x, shares = data[:, 1:], (posterior / posterior.sum(axis=0)).T
        middles = shares @ x
        grams = np.array([((x - m).T * s) @ (x - m) for m, s in zip(middles, shares, strict=True)])
        leverage = whitened_size(np.abs(x).max(axis=0), grams)
        slopes = spreads[:, None] * np.sqrt(np.diagonal(np.linalg.inv(grams), axis1=1, axis2=2))
        intercepts = spreads + (np.abs(middles) * slopes).sum(axis=1)
        return end | {"intercepts": intercepts, "slopes": slopes}, leverage


AUDIT = RegressionAudit
