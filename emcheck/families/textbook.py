"""EM's quantities straight from their definitions, as the yardstick of the audit's laws.

A textbook shares nothing with emcheck's models, so that they can be audited like any other code.
Reproducer scripts carry its class and that class's bases, which therefore need numpy alone.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from .free import Parameters


@dataclass(frozen=True)
class Textbook(ABC):
    """Exact EM for one family. Its fields hold the objective that an implementation declares."""

    @abstractmethod
    def e_step(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        """The posterior of each row's component, ``(n, K)``, and each row's log-density."""

    @abstractmethod
    def m_step(self, data: Array, start: Parameters, posterior: Array) -> Parameters:
        """The one point at which the gradient of Q(· | start) is zero."""

    @abstractmethod
    def q(self, data: Array, start: Parameters, parameters: Parameters) -> float:
        """The expected complete log-likelihood of ``parameters``, with no prior or penalty."""

    def log_likelihood(self, data: Array, parameters: Parameters) -> float:
        return float(self.e_step(data, parameters)[1].sum())

    def log_prior(self, parameters: Parameters) -> float:
        return 0.0

    def objective(self, data: Array, parameters: Parameters) -> float:
        """What EM climbs."""
        return self.log_likelihood(data, parameters) + self.log_prior(parameters)

    def penalty(self, posterior: Array, parameters: Parameters) -> float:
        """What a regularised M-step takes from Q. Unlike a prior, it moves with the posterior."""
        return 0.0

    def feasible(self, parameters: Parameters) -> Parameters:
        """The nearest parameters that meet a declared constraint, such as a floor."""
        return parameters

    def relabel(self, parameters: Parameters, order: list[int]) -> Parameters:
        return {name: values[order] for name, values in parameters.items()}

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        """The parameters for ``shift + scale * data``, in a family whose data have units."""
        raise NotImplementedError


class Emissions(Textbook):
    """What the rows of each component are like. A mixture or a chain says how it is chosen."""

    @abstractmethod
    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        """log f(row | component), ``(n, K)``."""

    @abstractmethod
    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        """The M-step for the components' own parameters."""

    def expected_log(self, counts: Array | float, logarithms: Array) -> float:
        """Σ counts·logarithms, where 0·log 0 is 0."""
        return float((counts * np.where(np.equal(counts, 0), 0.0, logarithms)).sum())


@dataclass(frozen=True)
class MixtureTextbook(Emissions):
    """Independent rows, each from one of K components."""

    #: A Dirichlet prior on the weights, in pseudo-observations.
    weight_count: float = 0.0

    def e_step(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        joint = self.log_densities(data, parameters) + np.log(parameters["weights"])
        top = joint.max(axis=1, keepdims=True)
        odds = np.exp(joint - top)
        total = odds.sum(axis=1, keepdims=True)
        return odds / total, (np.log(total) + top)[:, 0]

    def m_step(self, data: Array, start: Parameters, posterior: Array) -> Parameters:
        counts = posterior.sum(axis=0) + self.weight_count
        return {"weights": counts / counts.sum(), **self.fit_components(data, posterior)}

    def q(self, data: Array, start: Parameters, parameters: Parameters) -> float:
        joint = self.log_densities(data, parameters) + np.log(parameters["weights"])
        return self.expected_log(self.e_step(data, start)[0], joint)

    def log_prior(self, parameters: Parameters) -> float:
        return float(self.weight_count * np.log(parameters["weights"]).sum())
