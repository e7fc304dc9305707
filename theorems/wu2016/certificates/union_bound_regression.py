"""Lemma 3.2 and Proposition 3.4 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: if each of (A1), (A2) and (A3) holds with probability 1 − δ, then so do

    Lemma 3.2:        Γ̄ₙ ≤ γ̄ + ε₁,  V̄ₙ ≥ ν̄ − ε₂  and  Ēₙ ≤ ε_s;
    Proposition 3.4:  |Γ̄ₙ − γ̄| ≤ ε₁  and  |V̄ₙ − ν̄| ≤ ε₂.

Witness: the paper's mixture of regressions, with p = σ = 1, θ* = 2, n = 50 and δ = 0.2. With
z = xy, (46) to (48) are Γ = z(tanh θz − tanh θ*z), V = −x²(θ′ − θ*)²/2 and ℰ = z·tanh θ*z − x²θ*.
By the mean value theorem Γ/(θ − θ*) = z²sech²(ϑz) for some ϑ in the ball. Its slope in ϑ is at most
2|ϑz|³sech²(ϑz)/ϑ³ < 1. So at r = 1e-7, every Γ/(θ − θ*) is within 1e-7 of its limit at θ*, and no
supremum has to be searched for. MARGIN covers that, and the gap between two quadratures of γ̄.

A first sample picks the tolerances. A second shows that each assumption fails with a probability
under δ, and each conclusion with one over δ.

Seeded simulation, with exact binomial bounds that are each wrong with probability under 1e-9.
Needs numpy and scipy: pip install numpy scipy
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import roots_hermitenorm
from scipy.stats import binomtest

TRUTH, N, DELTA, DRAWS = 2.0, 50, 0.2, 40_000
MARGIN = 1e-5

Array = NDArray[np.float64]


def slope(z: Array) -> Array:
    return np.asarray(z**2 * (1 - np.tanh(TRUTH * z) ** 2))


def population_slope(nodes: int) -> float:
    """γ̄, by Gauss–Hermite quadrature over x and the noise. The sign of θ* cancels."""
    points, weights = roots_hermitenorm(nodes)
    x, noise = points[:, None], points[None, :]
    return float(weights @ slope(x * (TRUTH * x + noise)) @ weights / (2 * np.pi))


def deviations(rng: np.random.Generator, gamma: float) -> Array:
    """Γ̄ₙ − γ̄, ν̄ − V̄ₙ and Ēₙ, as rows with one entry for each data set."""
    x, noise = rng.standard_normal((2, DRAWS, N))
    z = x * (rng.choice([-1, 1], (DRAWS, N)) * TRUTH * x + noise)
    error = (z * np.tanh(TRUTH * z) - x**2 * TRUTH).mean(axis=1)
    return np.array([slope(z).mean(axis=1) - gamma, 0.5 - (x**2).mean(axis=1) / 2, abs(error)])


def chance(name: str, failed: NDArray[np.bool_]) -> tuple[float, float]:
    low, high = binomtest(int(failed.sum()), DRAWS).proportion_ci(1 - 2e-9, method="exact")
    print(f"{name} fails with probability {low:.3f} to {high:.3f}; delta = {DELTA}")
    return float(low), float(high)


def main(repaired: bool = False) -> int:
    """``repaired`` takes the tolerances at δ/3."""
    rng = np.random.default_rng(1)
    gamma = population_slope(1000)
    premise = gamma < 0.5 and abs(gamma - population_slope(700)) < MARGIN / 2
    level = 0.9 * (DELTA / 3 if repaired else DELTA)
    tolerances = np.quantile(abs(deviations(rng, gamma)), 1 - level, axis=1, keepdims=True)
    print(f"gamma = {gamma:.5f}, nu = 0.5, tolerances {tolerances.ravel().round(4)}")

    drawn = deviations(rng, gamma)
    for index, failed in enumerate(abs(drawn) > tolerances - MARGIN, start=1):
        premise &= chance(f"(A{index})", failed)[1] < DELTA
    lemma = np.any(drawn > tolerances + MARGIN, axis=0)
    proposition = np.any(abs(drawn[:2]) > tolerances[:2] + MARGIN, axis=0)
    found = {
        "lemma-3.2": chance("Lemma 3.2", lemma)[0] > DELTA and premise,
        "proposition-3.4": chance("Proposition 3.4", proposition)[0] > DELTA and premise,
    }
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
