"""The audit's side of the normal with missing cells."""

from typing import ClassVar

import numpy as np

from ...numerics.arrays import Array
from ..free import Parameters
from ..normal_auditing import NormalAudit, whitened_size
from ..textbook import Textbook


class IncompleteTextbook(Textbook):
    def seen_parts(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        """Each row's offset and covariance, with a missing cell standing in as an independent 0."""
        seen = ~np.isnan(data)
        both = seen[:, :, None] & seen[:, None, :]
        covariances = np.where(both, parameters["covariance"], np.eye(data.shape[1]))
        return np.where(seen, data - parameters["mean"], 0.0), covariances

    def e_step(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        offsets, covariances = self.seen_parts(data, parameters)
        squares = (offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0]).sum(axis=1)
        constants = np.linalg.slogdet(covariances)[1] + np.isfinite(data).sum(1) * np.log(2 * np.pi)
        return np.ones((len(data), 1)), -(squares + constants) / 2

    def m_step(self, data: Array, start: Parameters, posterior: Array) -> Parameters:
        offsets, covariances = self.seen_parts(data, start)
        crosses = start["covariance"] * np.isfinite(data)[:, :, None]
        gains = np.linalg.solve(covariances, crosses)
        filled = np.einsum("nij,ni->nj", gains, offsets)
        doubt = start["covariance"] - np.einsum("nij,nik->jk", crosses, gains) / len(data)
        move = filled.mean(axis=0)
        covariance = (filled - move).T @ (filled - move) / len(data) + doubt
        return {"mean": start["mean"] + move, "covariance": (covariance + covariance.T) / 2}

    def q(self, data: Array, start: Parameters, parameters: Parameters) -> float:
        moments, covariance = self.m_step(data, start, np.ones(1)), parameters["covariance"]
        offset = moments["mean"] - parameters["mean"]
        squares = np.linalg.solve(covariance, moments["covariance"] + np.outer(offset, offset))
        log_volume = np.linalg.slogdet(2 * np.pi * covariance)[1]
        return float(-len(data) * (np.trace(squares) + log_volume) / 2)

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        covariance = parameters["covariance"] * np.outer(scale, scale)
        return {"mean": shift + scale * parameters["mean"], "covariance": covariance}


class IncompleteAudit(NormalAudit):
    name = "incomplete-normal"
    location, spread = "mean", "covariance"
    ranges: ClassVar = {"components": (1, 1)}
    declarable = ()
    textbook = IncompleteTextbook()

    def draw_hidden(self, rng: np.random.Generator) -> Parameters:
        return {}

    def draw_components(self, rng: np.random.Generator) -> Parameters:
        covariance = self.draw_covariances(rng)[1][0]
        return {"mean": rng.standard_normal(len(covariance)), "covariance": covariance}

    def reach(self, sizes: Array, parameters: Parameters) -> float:
        return whitened_size(sizes + np.abs(parameters["mean"]), parameters["covariance"])

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        spreads = np.sqrt(np.diag(end["covariance"]))
        return {"mean": spreads, "covariance": np.outer(spreads, spreads)}, 0.0


AUDIT = IncompleteAudit
