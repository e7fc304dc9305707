"""Lemma C.1 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2), third part.

Printed: E|x_τᵀy_τ|² ≤ ε|xᵀy|², where τ keeps each coordinate with probability ε.
Witness: x = (1, 1) and y = (1, −1) are orthogonal, and are not once a coordinate is masked.

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction
from itertools import product
from math import prod


def dot(x: tuple[int, ...], y: tuple[int, ...]) -> int:
    return sum(a * b for a, b in zip(x, y, strict=True))


def main(repaired: bool = False) -> int:
    """``repaired`` puts ε‖x‖²‖y‖² on the right."""
    x, y, epsilon = (1, 1), (1, -1), Fraction(1, 10)
    left = Fraction(0)
    for tau in product((0, 1), repeat=2):
        chance = prod(epsilon if kept else 1 - epsilon for kept in tau)
        left += chance * sum(tau[j] * x[j] * y[j] for j in range(2)) ** 2
    right = epsilon * (dot(x, x) * dot(y, y) if repaired else dot(x, y) ** 2)
    print(f"x = {x}, y = {y}, epsilon = {epsilon}: left {left}, right {right}")
    confirmed = left > right
    print(f"lemma-c.1/overlap: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
