"""The remark after Lemma 4.9 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: ν(ω, η) is in 𝒱(r, ∞) for every r > 0. By (14) that set holds only positive numbers. With
σ = 1 and ξ = (1 + ω)η², (66) is ν = (1 − 2ωξ√(ε(1 − ε)) − (1 + ω)ξε)/2.

Witness: ω = 1/2, η = 3 and ε = 1/10. This is a loose remark: ν is used only under (67).

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction


def main(repaired: bool = False) -> int:
    """``repaired`` takes an ε that meets (67)."""
    omega, eta = Fraction(1, 2), 3
    # ε = 1/(1 + k²) makes the root a fraction.
    k = 200 if repaired else 3
    epsilon, root = Fraction(1, 1 + k**2), Fraction(k, 1 + k**2)
    xi = (1 + omega) * eta**2
    nu = (1 - 2 * omega * xi * root - (1 + omega) * xi * epsilon) / 2
    print(f"epsilon = {epsilon}: left (nu) {float(nu):g}, which should be above right 0")
    confirmed = root**2 == epsilon * (1 - epsilon) and nu <= 0
    print(f"remark-4.9: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
