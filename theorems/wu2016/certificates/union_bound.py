"""Proposition 3.3 and Theorems 3.2 and 3.4 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: if each of (A1), (A2) and (A3) holds with probability 1 − δ, then so do

    (26)  ‖θ′ − θ*‖ ≤ K̄ₙ‖θ − θ*‖ + Ēₙ/V̄ₙ,            if ν̄ − ε₂ > 0;
    (29)  ‖θᵗ − θ*‖ ≤ K̄ₙᵗ‖θ⁰ − θ*‖ + Ēₙ/(V̄ₙ − Γ̄ₙ),   if (28) ε_s + rε₁ + rε₂ < r(ν̄ − γ̄);
    (34)  |K̄ₙ − κ̄| ≤ 2(ε₁ + κ̄ε₂)/ν̄,                  if ε₂ < ν̄/2.

Witness: n = 1, and the observation is m + k draws of N(θ, 1), of which k are missing. Its type
(m, k) is random and observed. With θ* = 0 and S the sum of the observed draws, up to a constant,

    Q(θ′|θ) = θ′(S + kθ) − (m + k)θ′²/2.

So (8) to (10) give Γ = kθ, V = −(m + k)θ′²/2 and ℰ = S, and at any radii Γ̄ₙ = k, V̄ₙ = (m + k)/2
and Ēₙ = |S|. One rare type breaks (A1) and another (A2). Each has a probability under δ, and both
break the conclusion.

Exact, in fractions. Needs only Python.
"""

from dataclasses import dataclass
from fractions import Fraction

DELTA = Fraction(5, 100)
RARE = Fraction(49, 1000)
RADIUS = 10
#: The probability of each type (m, k).
STALLING = {(3, 1): 1 - 2 * RARE, (0, 4): RARE, (0, 1): RARE}
HASTENING = {(3, 1): 1 - 2 * RARE, (4, 0): RARE, (7, 1): RARE}

Types = dict[tuple[int, int], Fraction]


@dataclass
class Constants:
    """The optimal pair (γ̄, ν̄), and tolerances that meet (A1) to (A3)."""

    gamma: Fraction
    nu: Fraction
    epsilon_1: Fraction
    epsilon_2: Fraction
    epsilon_s: int

    def rate(self, m: int, k: int) -> Fraction:
        """K̄ₙ of (25)."""
        clip = (self.gamma + self.epsilon_1) / (self.nu - self.epsilon_2)
        return min(k / Fraction(m + k, 2), clip)


def least_tolerance(deviations: list[tuple[Fraction, Fraction]], delta: Fraction) -> Fraction:
    """The least ε with P(deviation > ε) ≤ δ, from pairs of a deviation and its probability."""
    return min(
        tolerance
        for tolerance, _ in deviations
        if sum(chance for size, chance in deviations if size > tolerance) <= delta
    )


def constants(types: Types, delta: Fraction) -> Constants:
    gamma = Fraction(sum(chance * k for (_, k), chance in types.items()))
    nu = Fraction(sum(chance * (m + k) for (m, k), chance in types.items()), 2)
    first = [(abs(k - gamma), chance) for (_, k), chance in types.items()]
    second = [(abs(Fraction(m + k, 2) - nu), chance) for (m, k), chance in types.items()]
    # Given m, S is N(0, m). By Markov's inequality, P(|S| > ε) ≤ E[3m²]/ε⁴.
    fourth_moment = sum(chance * 3 * m**2 for (m, _), chance in types.items())
    epsilon_s = next(size for size in range(1, 100) if fourth_moment <= delta * size**4)
    found = Constants(
        gamma, nu, least_tolerance(first, delta), least_tolerance(second, delta), epsilon_s
    )
    print(", ".join(f"{name} = {float(value):g}" for name, value in vars(found).items()))
    return found


def fails_too_often(
    name: str, premise: bool, types: Types, sides: dict[tuple[int, int], tuple[Fraction, Fraction]]
) -> bool:
    for kind, (left, right) in sides.items():
        print(f"  {name} on type {kind}: left {float(left):.4f}, right {float(right):.4f}")
    failure = sum(types[kind] for kind, (left, right) in sides.items() if left > right)
    print(f"  premise {premise}; P(failure) >= {float(failure)}, delta = {float(DELTA)}")
    return premise and failure > DELTA


def main(repaired: bool = False) -> int:
    """``repaired`` takes the tolerances at δ/3."""
    level = DELTA / 3 if repaired else DELTA
    found = {}

    c = constants(STALLING, level)
    # Where nothing is observed S = 0, so Ēₙ = 0, and (26) and (29) at t = 1 say the same.
    start = Fraction(1)
    steps = {
        (m, k): (k * start / (m + k), c.rate(m, k) * start)  # the left side maximises Q
        for m, k in STALLING
        if m == 0
    }
    premise = c.gamma < c.nu and c.nu - c.epsilon_2 > 0
    found["proposition-3.3/coverage"] = fails_too_often("(26)", premise, STALLING, steps)
    premise = c.epsilon_s + RADIUS * (c.epsilon_1 + c.epsilon_2) < RADIUS * (c.nu - c.gamma)
    found["theorem-3.2/coverage"] = fails_too_often("(29)", premise, STALLING, steps)

    c = constants(HASTENING, level)
    kappa = c.gamma / c.nu
    bound = 2 * (c.epsilon_1 + kappa * c.epsilon_2) / c.nu
    gaps = {(m, k): (abs(c.rate(m, k) - kappa), bound) for m, k in HASTENING}
    premise = c.gamma < c.nu and c.epsilon_2 < c.nu / 2
    found["theorem-3.4/coverage"] = fails_too_often("(34)", premise, HASTENING, gaps)

    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
