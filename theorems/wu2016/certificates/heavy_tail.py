"""Lemma 4.5 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: for every δ and n, with probability 1 − δ, on the ball,

    ‖Γₙ(θ) − EΓ(θ)‖ ≤ C·log(L/δ)/(σ²n^(1/2 − ε))·‖θ − θ*‖.

Witness: n = p = σ = 1, θ* = 1/a² and θ = 0.99θ*. With z = xy, (46) and the mean value theorem give
Γ/(θ − θ*) = z²sech²(ϑz) for some ϑ between θ and θ*. Its mean is at most Ez² = 1 + 3θ*². Take the
event that x and the noise both lie in [a, a + 1], and let δ be half of a lower bound on its
probability, φ(a + 1)².

Scaling: on that event z is about a², so the left side is about a⁴·sech²(1), and log(L/δ) is about
a². So C must grow like a², or like log(1/δ), and no constant will do.

Interval arithmetic. Needs mpmath: pip install mpmath
"""

from itertools import pairwise

from mpmath import iv

COVER = 5  # L < 5ᵖ, and a larger L favours the paper


def grows(name: str, constants: list[float]) -> bool:
    """Whether the least possible C rises fivefold at each step, and passes 1000."""
    print(f"{name} needs C >=", ", ".join(f"{float(each):.3g}" for each in constants))
    return constants[-1] > 1000 and all(b > 5 * a for a, b in pairwise(constants))


def main(repaired: bool = False) -> int:
    """``repaired`` squares the logarithm."""
    constants = []
    for a in (10, 100, 1000, 10_000):
        x = noise = iv.mpf([a, a + 1])
        truth = iv.mpf(1) / a**2
        z = x * (iv.mpf([-1, 1]) * truth * x + noise)  # either label
        t = iv.mpf(["0.99", "1"]) * truth * z
        left = (2 * z / (iv.exp(t) + iv.exp(-t))) ** 2 - (1 + 3 * truth**2)
        delta = iv.exp(-((a + 1) ** 2)) / (2 * iv.pi) / 2
        right = iv.log(COVER / delta) ** (2 if repaired else 1)
        print(f"a = {a}: left >= {float(left.a):.4g}, right C * {float(right.b):.4g}")
        constants.append(float((left / right).a))
    confirmed = grows("Lemma 4.5", constants)
    print(f"lemma-4.5: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
