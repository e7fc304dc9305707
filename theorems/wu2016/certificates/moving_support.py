"""Lemma E.4 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2), which states no regularity.

Printed: −E[∇² log p_θ] = E[(∇ log p_θ)²] for a family of densities.

Witness: Uniform(0, θ), whose density is 1/θ on its support. The sides are −1/θ² and 1/θ².

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction


def main(repaired: bool = False) -> int:
    """``repaired`` keeps the term ∫∇²p_θ, which is 0 only in a regular family."""
    theta = Fraction(2)
    density, slope, curvature = 1 / theta, -1 / theta**2, 2 / theta**3
    score = slope / density
    hessian = curvature / density - score**2
    # Nothing depends on x, so an integral over (0, θ) is a product with θ.
    left = -hessian * density * theta
    right = score**2 * density * theta - (curvature * theta if repaired else 0)
    print(f"theta = {theta}: left {left}, right {right}")
    confirmed = left != right
    print(f"lemma-e.4/edge: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
