"""The audit's side of the mixture of regressions. A row is the response, then the covariates."""

from functools import cached_property

import numpy as np

from ...numerics.arrays import Array
from ..free import Parameters
from ..normal_auditing import NormalAudit, whitened_size
from ..textbook import MixtureTextbook


class RegressionTextbook(MixtureTextbook):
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
        columns = map(np.array, zip(*lines, strict=True))
        return dict(zip(("intercepts", "slopes", "variances"), columns, strict=True))

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        slopes = parameters["slopes"] * (scale[0] / scale[1:])
        intercepts = shift[0] + scale[0] * parameters["intercepts"] - slopes @ shift[1:]
        variances = parameters["variances"] * scale[0] ** 2
        return parameters | {"intercepts": intercepts, "slopes": slopes, "variances": variances}


class RegressionAudit(NormalAudit):
    name = "regression-mixture"
    location, spread = "intercepts", "variances"
    leading_columns = ("y",)

    @cached_property
    def textbook(self) -> RegressionTextbook:
        return RegressionTextbook(**self.declared)

    def truth(self, rng: np.random.Generator) -> Parameters:
        k, d = self.recipe.components, self.recipe.dimensions
        weights, places = self.draw_weights(rng), self.draw_places(rng)
        slopes, variances = rng.standard_normal((k, d)) / np.sqrt(d), rng.uniform(0.6, 1.4, k)
        return {"weights": weights, "intercepts": places, "slopes": slopes, "variances": variances}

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
