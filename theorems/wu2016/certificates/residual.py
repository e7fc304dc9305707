"""Lemmas C.3, C.4, C.5 and 4.11 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed, for unit vectors u and v in C.4 and C.5, where τ marks the missing coordinates:

    C.3   ‖Y − u_sᵀX_s‖_ψ₂ ≤ ‖u_τ‖ + σ
    C.4   ‖uᵀμ_θ‖_ψ₂ ≤ √3  and  ‖uᵀμ_θY‖_ψ₁ ≤ C(‖θ*‖ + σ)
    C.5   ‖uᵀΣ_θv‖_ψ₁ ≤ C
    4.11  |Vₙ − EV| ≤ (C/σ²)√(log(L/δ)/n)‖θ′ − θ*‖² with probability 1 − δ, if n > c·log(L/δ)

Both norms are Vershynin's (2010), and so are at least E|·|. For a normal, (E|·|)² is 2/π times the
variance, and 2/π > 7/11.

Witness: σ = 1. For C.3, θ* = 1 is observed and u = 0. For the rest θ* = (1, M), θ = (1, M/2) and
u = v = θ′ − θ* = e₁, and x₁ is missing in C.4 and C.5. The error in θ₂ is then imputed to x₁.

Scaling: by (60), μ₁ = (x₁ + Mx₂/2 + w)/2. So C must grow like M in C.4, and like M² in C.5. By
(63), the left side of 4.11 is half the error in the mean of n copies of Σ₁₁. Let that have
deviation s and kurtosis k. For every n ≥ k the error's kurtosis is at most 4, so by the
Paley–Zygmund inequality it exceeds s/(2√n) with probability at least 9/64, which is over δ = 0.1.
Then n cancels, so any c can be met, and C must grow like s, or M².

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction
from itertools import pairwise, product
from math import comb, isqrt, prod

TWO_OVER_PI = Fraction(7, 11)  # from below
ROOT_LOG = Fraction(5, 2)  # √log(L/δ) from above, at L = 25 and δ = 0.1
MISSING = Fraction(1, 10)

#: A normal variable, as its coefficients on the independent x₁, x₂ and w.
Normal = list[Fraction]


def covariance(a: Normal, b: Normal) -> Fraction:
    return Fraction(sum(s * t for s, t in zip(a, b, strict=True)))


def impute(
    response: Normal, theta: list[Fraction], tau: tuple[int, ...]
) -> tuple[Normal, Fraction]:
    """μ₁ of (60) and A₁₁ of (59)."""
    if not tau[0]:
        return [Fraction(1), Fraction(0), Fraction(0)], Fraction(0)
    residual = [response[0], response[1] - (1 - tau[1]) * theta[1], response[2]]
    scale = 1 + theta[0] ** 2 + tau[1] * theta[1] ** 2
    return [theta[0] * each / scale for each in residual], 1 - theta[0] ** 2 / scale


def moment(response: Normal, theta: list[Fraction], order: int, centre: Fraction) -> Fraction:
    """E(Σ₁₁ − centre)^order. Given the pattern, Σ₁₁ of (61) is a multiple of a χ², plus A₁₁."""
    total = Fraction(0)
    for tau in product((0, 1), repeat=2):
        mu, a = impute(response, theta, tau)
        chance = prod(MISSING if hidden else 1 - MISSING for hidden in tau)
        for j in range(order + 1):
            power = covariance(mu, mu) ** j * prod(range(1, 2 * j, 2))
            total += chance * comb(order, j) * power * (a - centre) ** (order - j)
    return total


def exceeds(name: str, left_squared: Fraction, right_squared: Fraction | int) -> bool:
    print(f"{name}: left >= {left_squared**0.5:.4f}, right {right_squared**0.5:.4f}")
    return left_squared > right_squared


def grows(name: str, constants: list[Fraction]) -> bool:
    """Whether the least possible C rises fivefold at each step, and passes 1000."""
    print(f"{name} needs C >=", ", ".join(f"{float(each):.3g}" for each in constants))
    return constants[-1] > 1000 and all(b > 5 * a for a, b in pairwise(constants))


def main(repaired: bool = False) -> int:
    """``repaired`` adds ‖θ* − u‖ in C.3, and a factor 1 + ‖θ − θ*‖/σ, or its square, elsewhere."""
    truth, u = 1, 0
    variance, bound = (truth - u) ** 2 + 1, 1 + (abs(truth - u) if repaired else 0)
    found = {"lemma-c.3": exceeds("C.3", TWO_OVER_PI * variance, bound**2), "lemma-c.4/mean": True}
    constants: dict[str, list[Fraction]] = {}
    for m in (10, 10**3, 10**5):
        response, theta = [Fraction(1), Fraction(m), Fraction(1)], [Fraction(1), Fraction(m, 2)]
        factor = 1 + (m - theta[1] if repaired else Fraction(0))
        mu, a = impute(response, theta, (1, 0))
        found["lemma-c.4/mean"] &= exceeds(
            f"M = {m}, C.4", TWO_OVER_PI * covariance(mu, mu), 3 * factor**2
        )
        mean = moment(response, theta, 1, Fraction(0))
        spread, fourth = (moment(response, theta, order, mean) for order in (2, 4))
        sides = {
            "lemma-c.4/product": (covariance(mu, response), (m + 2) * factor),  # ‖θ*‖ < M + 1
            "lemma-c.5/second-moment": (covariance(mu, mu) + a, factor**2),
            "lemma-4.11": (Fraction(isqrt(int(spread)), 4), ROOT_LOG * factor**2),
        }
        for claim, (left, right) in sides.items():
            print(f"  {claim}: left >= {float(left):.4g}, right <= C * {float(right):.4g}")
            constants.setdefault(claim, []).append(left / right)
        print(f"  (both sides of 4.11 are times sqrt(n), for any n > {int(fourth / spread**2)})")
    found |= {claim: grows(claim, needed) for claim, needed in constants.items()}
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
