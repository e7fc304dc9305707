"""The display in Appendix A.2, and (75), of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed, for a unit vector u, with ς the logistic function:

    mixture:     |uᵀΓ| ≤ |(θ − θ*)ᵀy · uᵀy|/(2σ²),  Γ = 2[ς(2θᵀy/σ²) − ς(2θ*ᵀy/σ²)]y/σ²   (35)
    regression:  |uᵀΓ| ≤ ‖θ − θ*‖‖yx‖²/(2σ²),       Γ the same, with yx for y             (46)

Both drop the factor 2/σ² that the mean value theorem gives on the line before.
Witness: p = 1, y = x = σ = 1, θ* = 0.1 and θ = 0.11.

Interval arithmetic. Needs mpmath: pip install mpmath
"""

from typing import Any

from mpmath import iv


def logistic(t: Any) -> Any:
    return 1 / (1 + iv.exp(-t))


def main(repaired: bool = False) -> int:
    """``repaired`` restores the factor 2/σ²."""
    y, x, sigma, truth, theta = map(iv.mpf, ("1", "1", "1", "0.1", "0.11"))
    found = {}
    for claim, z in (("display-a.2", y), ("equation-75", y * x)):
        change = logistic(2 * theta * z / sigma**2) - logistic(2 * truth * z / sigma**2)
        left = abs(2 * change * z / sigma**2)
        right = abs(theta - truth) * z**2 / (2 * sigma**2) * (2 / sigma**2 if repaired else 1)
        print(f"{claim}: left {iv.nstr(left, 6)}, right {iv.nstr(right, 6)}")
        found[claim] = left.a > right.b
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
