"""Exact expectations over all 2ᵖ patterns of missing cells, in time linear in p.

With S = 1 + ‖θ_τ‖², 1/Sᵏ = ∫ tᵏ⁻¹·e^(−tS) dt/(k − 1)!. Under that integral the τⱼ are independent
Bernoulli variables with odds ε·e^(−tθⱼ²)/(1 − ε), so moments of sums follow from cumulants.
"""

import math
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, apply, dot

_SPACING = 0.25


class Sum(NamedTuple):
    """The random number Σⱼ (τⱼ·if_missingⱼ + (1 − τⱼ)·if_observedⱼ), as its mean and slopes."""

    #: The mean at each node, ``(..., nodes)``.
    mean: Array
    #: if_missing − if_observed, ``(..., p)``.
    slope: Array


class Patterns:
    """Expectations of products of up to three sums over Sᵏ, for points θ ``(..., p)``, σ = 1."""

    def __init__(self, theta: Array, missing: float) -> None:
        squares = theta**2
        largest = 1 + float(squares.sum(axis=-1).max())
        # Even in log t, except that the nodes race to zero below 1/S.
        u = np.arange(-3.5, math.log(100 * largest), _SPACING)
        self.nodes = np.exp(u - np.exp(-u)) / (2 * largest)
        self.widths = _SPACING * self.nodes * (1 + np.exp(-u))
        odds = missing * np.exp(-self.nodes[:, None] * squares[..., None, :])
        totals = 1 - missing + odds
        #: P(τⱼ = 1) at each node, ``(..., nodes, p)``.
        self.chance = odds / totals
        self.variance = self.chance * (1 - self.chance)
        self.transform = np.exp(-self.nodes) * totals.prod(axis=-1)

    @cached_property
    def skew(self) -> Array:
        return np.asarray(self.variance * (1 - 2 * self.chance))

    def sum(self, if_missing: Array, if_observed: Array) -> Sum:
        slope = if_missing - if_observed
        return Sum(apply(self.chance, slope) + if_observed.sum(axis=-1)[..., None], slope)

    def weights(self, power: int) -> Array:
        """Quadrature weights ``(..., nodes)`` whose sum is E[1/S^power]."""
        return np.asarray(
            self.transform * self.widths * self.nodes ** (power - 1) / math.factorial(power - 1)
        )

    def mean_log(self) -> Array:
        """E log S, by Frullani's integral."""
        return np.asarray((np.exp(-self.nodes) - self.transform) @ (self.widths / self.nodes))

    def mean(self, power: int, *sums: Sum) -> Array:
        """E[Π sums / S^power]."""
        return dot(self.weights(power), self._moment(sums))

    def where_missing(self, power: int, *sums: Sum) -> Array:
        """E[τⱼ·Π sums / S^power] for each j."""
        weights = self.weights(power)
        # τⱼ is one more factor, whose joint cumulants with the sums come from coordinate j alone.
        cumulants = [self.chance, self.variance]
        if len(sums) >= 2:
            cumulants.append(self.skew)
        if len(sums) == 3:
            cumulants.append(self.variance * (1 - 6 * self.variance))
        total = np.zeros(self.chance[..., 0, :].shape)
        for count, cumulant in enumerate(cumulants):
            for chosen in combinations(range(len(sums)), count):
                others = tuple(part for index, part in enumerate(sums) if index not in chosen)
                term = ((weights * self._moment(others))[..., None, :] @ cumulant)[..., 0, :]
                total += term * math.prod(sums[index].slope for index in chosen)
        return total

    def where_observed(self, power: int, *sums: Sum) -> Array:
        """E[(1 − τⱼ)·Π sums / S^power] for each j."""
        return self.mean(power, *sums)[..., None] - self.where_missing(power, *sums)

    def _moment(self, sums: tuple[Sum, ...]) -> Array:
        """E[Π sums] at each node."""
        moment = np.asarray(math.prod(part.mean for part in sums), dtype=float)
        for pair in combinations(range(len(sums)), 2):
            covariance = apply(self.variance, sums[pair[0]].slope * sums[pair[1]].slope)
            moment = moment + covariance * (sums[3 - sum(pair)].mean if len(sums) == 3 else 1.0)
        if len(sums) == 3:
            moment = moment + apply(self.skew, sums[0].slope * sums[1].slope * sums[2].slope)
        return moment
