"""What the paper's three models share: known noise, and a Q that is quadratic in θ′."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array, apply, dot, solve
from .protocol import Model, require_columns

LOG_2PI = math.log(2 * math.pi)


class Quadratic(NamedTuple):
    """Q(θ′) = constant + (θ′·moment − θ′·gram·θ′/2)/σ², for each data set."""

    constant: Array
    moment: Array
    gram: Array


def invert_gram(gram: Array) -> Array:
    try:
        return np.asarray(np.linalg.inv(gram), dtype=float)
    except np.linalg.LinAlgError:
        raise InputError(
            "the covariates are collinear, so the M-step has no unique solution"
        ) from None


@dataclass(frozen=True)
class QuadraticModel(Model):
    """A model whose E-step returns a `Quadratic`. ``sigma`` is the noise's standard deviation."""

    sigma: float = 1.0
    quadratic = True

    def __post_init__(self) -> None:
        if not 1e-100 <= self.sigma <= 1e100:
            raise InputError(f"sigma must be positive, from 1e-100 to 1e100, not {self.sigma:g}")

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        require_columns(
            shape, p + 1, f"θ* has {p} coordinates, so the width must be {p + 1}: y, then x"
        )

    def m_step(self, expectations: Quadratic) -> Array:
        return solve(expectations.gram, expectations.moment)

    def q(self, theta: Array, expectations: Quadratic) -> Array:
        constant, moment, gram = expectations
        return constant + dot(theta, moment - apply(gram, theta) / 2) / self.sigma**2
