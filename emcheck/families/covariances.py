"""Covariance matrices as parameters: how they are shaped, factored and perturbed."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .constraints import POSITIVE, POSITIVE_DEFINITE, Parameter, cholesky, triangle

KINDS = ("full", "tied", "diag", "spherical")
#: A correlation matrix with an eigenvalue below this has too few digits left to be inverted.
SINGULAR = 1e-11


def dependent_columns(covariance: Array) -> list[int]:
    """Columns of which some combination is constant, or none. The diagonal must be positive."""
    spread = np.sqrt(np.diagonal(covariance))
    values, vectors = np.linalg.eigh(covariance / spread / spread[:, None])
    if not len(values) or values[0] > SINGULAR:
        return []
    return np.flatnonzero(np.abs(vectors[:, 0]) > 1e-3).tolist()


@dataclass(frozen=True)
class Covariances:
    """The covariances of K components in d dimensions, under one of scikit-learn's four types.

    They take two forms: *named*, in scikit-learn's shapes, and *each*, which is
    ``(..., K, d, d)``, or ``(..., K, d)`` for the two diagonal types.
    """

    kind: str
    components: int
    d: int

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"the covariance type is one of {', '.join(KINDS)}, not {self.kind!r}")

    @property
    def diagonal(self) -> bool:
        return self.kind in ("diag", "spherical")

    @property
    def shape(self) -> tuple[int, ...]:
        k, d = self.components, self.d
        return {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}[self.kind]

    @property
    def size_each(self) -> int:
        return {"diag": self.d, "spherical": 1}.get(self.kind, self.d * (self.d + 1) // 2)

    @property
    def parameter(self) -> Parameter:
        constraint = POSITIVE if self.diagonal else POSITIVE_DEFINITE
        return Parameter(self.shape, constraint, () if self.kind == "tied" else (0,))

    def each(self, named: Array) -> Array:
        if self.kind == "tied":
            return np.repeat(named[..., None, :, :], self.components, axis=-3)
        return np.repeat(named[..., None], self.d, axis=-1) if self.kind == "spherical" else named

    def variances(self, each: Array) -> Array:
        return each if self.diagonal else np.diagonal(each, axis1=-2, axis2=-1)

    def roots(self, each: Array) -> Array:
        """L with LLᵀ = Σ; NaN where there is none."""
        return np.sqrt(np.where(each > 0, each, np.nan)) if self.diagonal else cholesky(each)

    def whiten(self, each: Array) -> tuple[Array, Array]:
        """L⁻¹, and log det L."""
        roots = self.roots(each)
        inverse = 1 / roots if self.diagonal else np.asarray(np.linalg.inv(roots))
        return inverse, np.log(self.variances(roots)).sum(axis=-1)

    def scores(self, white: Array) -> Array:
        """One covariance's scores ``(size_each, m)`` at whitened points ``(d, m)``.

        They are uncorrelated with variance one under N(0, I), and go with `normal_frame`.
        """
        if self.kind == "spherical":
            return np.asarray(((white**2).sum(axis=0)[None] - self.d) / np.sqrt(2 * self.d))
        if self.kind == "diag":
            return np.asarray((white**2 - 1) / np.sqrt(2))
        rows, columns = triangle(self.d)
        products = white[rows] * white[columns]
        products[rows == columns] = (white**2 - 1) / np.sqrt(2)
        return products

    def normal_frame(self, root: Array) -> Array:
        """Changes of one mean and packed covariance, as columns, of unit information each."""
        frame = np.zeros((self.d + self.size_each,) * 2)
        frame[: self.d, : self.d] = np.diag(root) if self.diagonal else root
        frame[self.d :, self.d :] = self._frame(root)
        return frame

    def _frame(self, root: Array) -> Array:
        if self.kind == "spherical":
            return np.asarray(root[:1, None] ** 2 * np.sqrt(2 / self.d))
        if self.kind == "diag":
            return np.diag(root**2 * np.sqrt(2))
        rows, columns = triangle(self.d)
        first, second = root[rows], root[columns]
        both = first[:, rows] * second[:, columns] + first[:, columns] * second[:, rows]
        return np.asarray(both / np.where(rows == columns, np.sqrt(2), 1.0))
