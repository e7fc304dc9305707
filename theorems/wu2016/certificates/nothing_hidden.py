"""Lemma 3.1(a) of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2), where nothing is hidden.

Printed: 𝒢(r) = [γ̄, ∞) if it is not empty, where (13) admits to 𝒢(r) only γ > 0.

Witness: the regression of Section 4.3, with p = σ = θ* = 1 and ε = 0, which that section allows.
An observed covariate has μ = x and Σ = x² at every θ, so by (62) its Γ is 0. Hence EΓ is ε times
a function of θ, and is 0 on the whole ball. Then γ̄ = 0 and 𝒢(r) = (0, ∞), which lacks γ̄.

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction

TRUTH = Fraction(1)


def mean_gradient(theta: Fraction, missing: Fraction) -> Fraction:
    """E[yμ_θ − Σ_θθ*], from (59) to (61)."""
    gain, variance = theta / (1 + theta**2), 1 + TRUTH**2
    hidden = gain * variance - (gain**2 * variance + 1 - theta * gain) * TRUTH
    return missing * hidden  # where x is observed, E[xy] − E[x²]θ* = 0


def main(repaired: bool = False) -> int:
    """``repaired`` hides the covariate now and then."""
    missing = Fraction(1, 10) if repaired else Fraction(0)
    gamma = max(
        abs((mean_gradient(TRUTH + step, missing) - mean_gradient(TRUTH, missing)) / step)
        for step in (Fraction(k, 100) for k in range(-49, 50) if k)
    )
    print(f"left (the greatest ratio in (17)) {float(gamma):g}, which should be above right 0")
    confirmed = not gamma > 0
    print(f"lemma-3.1/edge: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
