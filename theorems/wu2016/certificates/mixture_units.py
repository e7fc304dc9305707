"""Lemma 4.2 and Corollary 4.2 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed, with K = σ(1 + η), each with probability 1 − δ once n is large enough:

    Lemma 4.2:      ‖Γₙ(θ) − EΓ(θ)‖ ≤ C(K²/σ²)√(log(L/δ)/n)‖θ − θ*‖  on the ball;
    Corollary 4.2:  |K̄ₙ − κ̄| ≤ CK²√(log(L/δ)/n),  at r = ‖θ*‖/4.

Witness: p = 1. By (35), Γ/(θ − θ*) is the mean of y²sech²(ϑy/σ²)/σ⁴ over ϑ between θ and θ*. That
falls as θ rises, for every y. So with g(y) its value at θ = 3θ*/4, Γ̄ₙ = mean g and γ̄ = Eg. Let s
be the deviation of g. If mean g < Eg − s/(4√n), the lemma's left side exceeds s/(4√n), and
κ̄ − K̄ₙ exceeds 2σ² times that, however (25) clips K̄ₙ. By the central limit theorem this has a
probability near 0.40 for all large n, which is more than δ = 1/4.

Scaling: fix any η, and any n that is large enough for the premises at σ = 1, whatever their
constants. Multiply y, θ and θ* by σ < 1. The premises still hold, the event keeps its probability,
and s is multiplied by 1/σ². So in both bounds C must grow like 1/σ², and no constant will do.

Seeded simulation, with exact binomial bounds that are each wrong with probability under 1e-9.
Needs numpy and scipy: pip install numpy scipy
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, roots_hermitenorm
from scipy.stats import binomtest

SNR, DELTA, DRAWS = 2.0, 0.25, 3000
COVER = 5  # L < 5ᵖ, and a larger L favours the paper

Array = NDArray[np.float64]


def g(y: Array, sigma: float) -> Array:
    truth = SNR * sigma
    theta = 3 * truth / 4
    change = expit(2 * theta * y / sigma**2) - expit(2 * truth * y / sigma**2)
    return np.asarray(2 * change * y / sigma**2 / (theta - truth))


def shortfall(rng: np.random.Generator, sigma: float, n: int) -> float:
    """s/(4√n) if γ̄ − Γ̄ₙ exceeds it with a probability over δ, and otherwise 0."""
    # g is even, so one component of the mixture stands for both.
    points, weights = roots_hermitenorm(1000)
    values = g(sigma * (SNR + points), sigma)
    mean = np.average(values, weights=weights)
    size = float(np.sqrt(np.average((values - mean) ** 2, weights=weights) / n) / 4)
    drawn = g(sigma * (SNR + rng.standard_normal((DRAWS, n))), sigma).mean(axis=1)
    count = int((mean - drawn > size).sum())
    low = binomtest(count, DRAWS).proportion_ci(1 - 2e-9, method="exact").low
    print(f"n = {n}, sigma = {sigma:g}: left > {size:.3g} with probability >= {low:.2f}")
    return size if low > DELTA else 0.0


def grows(name: str, constants: list[float]) -> bool:
    """Whether the least possible C rises fivefold at each step, and passes 1000."""
    print(f"{name} needs C >=", ", ".join(f"{float(each):.3g}" for each in constants))
    return constants[-1] > 1000 and all(b > 5 * a for a, b in pairwise(constants))


def main(repaired: bool = False) -> int:
    """``repaired`` puts (1 + η)² for K²."""
    rng = np.random.default_rng(1)
    found = {"lemma-4.2": True, "corollary-4.2/rate": True}
    for n in (100, 400):
        lemma, corollary = [], []
        for sigma in (1, 1e-2, 1e-4):
            left = shortfall(rng, sigma, n)
            right = ((1 if repaired else sigma) * (1 + SNR)) ** 2 * np.sqrt(
                np.log(COVER / DELTA) / n
            )
            print(f"  right: C * {right / sigma**2:.3g} in the lemma")
            print(f"  in the corollary: left > {2 * sigma**2 * left:.3g}, right C * {right:.3g}")
            lemma.append(left / (right / sigma**2))
            corollary.append(2 * sigma**2 * left / right)
        found["lemma-4.2"] &= grows("Lemma 4.2", lemma)
        found["corollary-4.2/rate"] &= grows("Corollary 4.2", corollary)
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
