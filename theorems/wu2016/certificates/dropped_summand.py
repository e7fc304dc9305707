"""Lemmas C.6, C.7 and 4.10 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed, for unit vectors u and v, with σ = 1, d = ‖θ − θ*‖ and B = (1 + ω)η(η(1 + η)(2 + ω) + 1):

    C.6   ‖uᵀ(μ_θ − μ_θ*)‖_ψ₂ ≤ Bd  and  ‖uᵀ(μ_θ − μ_θ*)Y‖_ψ₁ ≤ C(1 + η)Bd
    C.7   ‖uᵀ(μ_θμ_θᵀ − μ_θ*μ_θ*ᵀ)v‖_ψ₁ ≤ CBd
    4.10  ‖Γₙ − EΓ‖ ≤ C(ω, η)√(log(L/δ)/n)·d with probability 1 − δ, if n > c·log(L/δ), where
          C(ω, η) = C₁(1 + η)B + C₂ηB + C₃((1 + ω)η² + 1)(2 + ω)η²

Both norms are Vershynin's (2010), and so are at least E|·|. For a normal, (E|·|)² is 2/π times the
variance, and 2/π > 7/11.

Witness: θ* = (η, 0), θ = (0.9η, 0), ω = 1/9, u = e₁ and v = e₂. In C.6 and C.7 only x₁ is missing.
By (59) and (60), μ = (θ₁y/(1 + θ₁²), x₂) and A₁₁ = 1/(1 + θ₁²), and y is independent of x₂.

Scaling: as η → 0, μ₁ moves by about d·y, so every left side stays of order d. Every right side has
a factor η, so C must grow like 1/η. In 4.10, let the first coordinate of Γ have deviation s and
kurtosis k. For every n ≥ k the error in its mean has kurtosis at most 4, so by the Paley–Zygmund
inequality it exceeds s/(2√n) with probability at least 9/64, which is over δ = 0.1. Then n
cancels, so any c can be met.

Exact, in fractions. Needs only Python.
"""

from fractions import Fraction
from itertools import pairwise
from math import comb, isqrt, prod

TWO_OVER_PI = Fraction(7, 11)  # from below
ROOT_LOG = Fraction(5, 2)  # √log(L/δ) from above, at L = 25 and δ = 0.1
MISSING, OMEGA = Fraction(1, 10), Fraction(1, 9)


def root(value: Fraction) -> Fraction:
    """The square root, from below."""
    return Fraction(isqrt(int(value * 10**40)), 10**20)


def gain(theta: Fraction) -> Fraction:
    return theta / (1 + theta**2)


def moment(truth: Fraction, theta: Fraction, order: int, centre: Fraction) -> Fraction:
    """E(Γ₁ − centre)^order. By (62), Γ₁ is 0 if x₁ is observed, and otherwise aχ² + b."""
    a = (gain(theta) - gain(truth) - (gain(theta) ** 2 - gain(truth) ** 2) * truth) * (1 + truth**2)
    b = -(1 / (1 + theta**2) - 1 / (1 + truth**2)) * truth
    hidden = sum(
        comb(order, j) * a**j * prod(range(1, 2 * j, 2)) * (b - centre) ** (order - j)
        for j in range(order + 1)
    )
    return MISSING * hidden + (1 - MISSING) * (-centre) ** order


def grows(name: str, constants: list[Fraction]) -> bool:
    """Whether the least possible C rises fivefold at each step, and passes 1000."""
    print(f"{name} needs C >=", ", ".join(f"{float(each):.3g}" for each in constants))
    return constants[-1] > 1000 and all(b > 5 * a for a, b in pairwise(constants))


def main(repaired: bool = False) -> int:
    """``repaired`` adds 1 to B, for the summand that the proof of C.6 drops."""
    found = {"lemma-c.6/mean": True}
    constants: dict[str, list[Fraction]] = {}
    for eta in (Fraction(1, 10), Fraction(1, 10**3), Fraction(1, 10**6)):
        theta, distance, variance = 9 * eta / 10, eta / 10, 1 + eta**2
        change = abs(gain(theta) - gain(eta)) / distance
        b = (1 + OMEGA) * eta * (eta * (1 + eta) * (2 + OMEGA) + 1) + (1 if repaired else 0)
        left = change * root(TWO_OVER_PI * variance)
        print(f"eta = {float(eta):g}, per unit of d")
        print(f"  lemma-c.6/mean: left >= {float(left):.4g}, right {float(b):.4g}")
        found["lemma-c.6/mean"] &= left > b

        mean = moment(eta, theta, 1, Fraction(0))
        spread, fourth = (moment(eta, theta, order, mean) for order in (2, 4))
        polynomial = (1 + eta) * b + eta * b + ((1 + OMEGA) * eta**2 + 1) * (2 + OMEGA) * eta**2
        sides = {
            "lemma-c.6/product": (change * variance, (1 + eta) * b),
            "lemma-c.7/outer-product": (change * TWO_OVER_PI * root(variance), b),
            "lemma-4.10": (root(spread) / distance / 2, polynomial * ROOT_LOG),
        }
        for claim, (left, right) in sides.items():
            print(f"  {claim}: left >= {float(left):.4g}, right <= C * {float(right):.4g}")
            constants.setdefault(claim, []).append(left / right)
        print(f"  (both sides of 4.10 are times sqrt(n), for any n > {int(fourth / spread**2)})")
    found |= {claim: grows(claim, needed) for claim, needed in constants.items()}
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
