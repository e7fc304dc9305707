"""Theorem 3.3 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2), which does not restrict the start.

Printed: for all large n, a limit of EM has (33) ‖θ̃ − θ*‖ ≤ ε_s/(νₙ − γₙ) with probability 1 − δ.
The paper's definition (6) starts EM in the ball. The theorem's statement does not repeat that.

Witness: the paper's mixture with p = σ = 1, θ* = 4, r = 1 and R = ∞, started at −θ*. EM's map,
mean(y·tanh θy), is increasing, bounded, and negative for θ < 0. So on every data set of every size
EM has a limit, which is at most 0. The left side is at least θ*, and the right side tends to 0.

The premises hold. By (35), Γ/(θ − θ*) = y²sech²(ϑy) for some ϑ > 3, which lies in [0, 1/9] since
cosh²t ≥ t². So γ = ε₁ = 1/9 will do, and a smaller ε₁ only lowers the right side. By (36), ν = 1/2
and ε₂ = 0. By (37), ℰ has mean 0 and variance at most Ey² − θ*² = 1, so Chebyshev's inequality
gives ε_s = 1/√(nδ).

Seeded simulation, with exact binomial bounds that are each wrong with probability under 1e-9.
Needs numpy and scipy: pip install numpy scipy
"""

import numpy as np
from scipy.stats import binomtest

TRUTH, DELTA, DRAWS = 4.0, 0.2, 50
GAMMA, EPSILON_1, NU = 1 / 9, 1 / 9, 1 / 2


def main(repaired: bool = False) -> int:
    """``repaired`` starts EM in the ball."""
    rng = np.random.default_rng(1)
    confirmed = True
    for n in (100, 1000, 10_000):
        y = rng.choice([-TRUTH, TRUTH], (DRAWS, n)) + rng.standard_normal((DRAWS, n))
        theta = np.full((DRAWS, 1), TRUTH + 0.5 if repaired else -TRUTH)
        for _ in range(10):
            previous, theta = theta, (y * np.tanh(theta * y)).mean(axis=1, keepdims=True)
        left, right = abs(theta - TRUTH), 1 / np.sqrt(n * DELTA) / (NU - GAMMA - EPSILON_1)
        failed = (abs(theta - previous) < 1e-9) & (left > right)
        low = binomtest(int(failed.sum()), DRAWS).proportion_ci(1 - 2e-9, method="exact").low
        print(
            f"n = {n}: left >= {left.min():.3f}, right {right:.3f}; "
            f"P(failure) >= {low:.2f}, delta = {DELTA}"
        )
        confirmed &= bool(low > DELTA)
    print(f"theorem-3.3/any-start: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
