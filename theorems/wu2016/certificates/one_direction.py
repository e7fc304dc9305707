"""Lemma 4.6 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: if n > c·log(1/δ), then with probability 1 − δ, for all θ′ in the ball,

    |Vₙ(θ′|θ) − EV(θ′|θ)| ≤ (C/σ²)√(log(1/δ)/n)‖θ′ − θ*‖².

Witness: σ = 1 and p = n + 1. Some u = θ′ − θ* is then orthogonal to all n covariates, whatever they
are. By (47) and (49), Vₙ = 0 and EV = −‖u‖²/2. So the left side is ‖u‖²/2 on every data set. This
script finds u for a few small data sets.

Scaling: C must be at least √(n/log(1/δ))/2. That grows without limit in n, and a large n meets the
premise for any c.

Exact, in fractions and intervals. Needs mpmath: pip install mpmath
"""

import random
from fractions import Fraction
from itertools import pairwise

from mpmath import iv

Vector = list[Fraction]


def dot(x: Vector, y: Vector) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(x, y, strict=True)))


def left_side(n: int) -> Fraction:
    """|Vₙ − EV|/‖u‖² on one data set. Gram–Schmidt on one more vector gives u."""
    rng = random.Random(n)
    rows = [[Fraction(rng.gauss(0, 1)) for _ in range(n + 1)] for _ in range(n + 1)]
    basis: list[Vector] = []
    for u in rows:
        for earlier in basis:
            share = dot(u, earlier) / dot(earlier, earlier)
            u = [a - share * b for a, b in zip(u, earlier, strict=True)]
        basis.append(u)
    empirical = -sum(dot(x, u) ** 2 for x in rows[:n]) / Fraction(2 * n)
    return abs(empirical + dot(u, u) / 2) / dot(u, u)


def grows(name: str, constants: list[float]) -> bool:
    """Whether the least possible C rises fivefold at each step, and passes 1000."""
    print(f"{name} needs C >=", ", ".join(f"{float(each):.3g}" for each in constants))
    return constants[-1] > 1000 and all(b > 5 * a for a, b in pairwise(constants))


def main(repaired: bool = False) -> int:
    """``repaired`` adds p to the logarithm."""
    lefts = [left_side(n) for n in (1, 3, 10)]
    print("left at n = 1, 3 and 10:", *lefts)
    constants = []
    for n in (10**2, 10**4, 10**6, 10**8):
        right = iv.sqrt((iv.log(4) + (n + 1 if repaired else 0)) / n)
        print(f"n = {n}, delta = 1/4: left 1/2, right C * {float(right.b):.3g}")
        constants.append(float((1 / (2 * right)).a))
    confirmed = grows("Lemma 4.6", constants) and set(lefts) == {Fraction(1, 2)}
    print(f"lemma-4.6: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
