"""The remark after Proposition 2.1 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: if θ* is the unique maximiser of a smooth L* near it, the Hessian at θ* is negative
definite.

Witness: the paper's mixture, with p = σ = 1 and θ* = 0, so that y is N(0, 1). Every other θ gives
another law, since Ey² = 1 + θ². So θ* is the unique maximiser, by Gibbs's inequality. With z the
label, L*(θ) − L*(0) = −θ²/2 + E_y log E_z exp(zθy). Its Taylor series starts at −θ⁴/4.

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction
from math import comb, prod


def derivatives(weight: Fraction) -> list[Fraction]:
    """The first four derivatives of L* at 0, where z = 1 has probability ``weight``."""
    moments = [weight + (1 - weight) * (-1) ** k for k in range(5)]
    # The derivatives of log E exp(zt) are the cumulants of z.
    cumulants = [Fraction(0)]
    for k in range(1, 5):
        lower = sum(comb(k - 1, j - 1) * cumulants[j] * moments[k - j] for j in range(1, k))
        cumulants.append(moments[k] - lower)
    found = [cumulants[k] * (0 if k % 2 else prod(range(1, k, 2))) for k in range(1, 5)]
    found[1] -= 1
    return found


def main(repaired: bool = False) -> int:
    """``repaired`` takes unequal weights, for which the information is positive."""
    first, second, third, fourth = derivatives(Fraction(3, 4) if repaired else Fraction(1, 2))
    print(f"derivatives of L* at 0: {first}, {second}, {third}, {fourth}")
    print(f"left (the Hessian) {second}, which should be below right 0")
    confirmed = first == second == third == 0 and fourth < 0
    print(f"remark-2.1: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
