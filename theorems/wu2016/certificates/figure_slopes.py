"""Section 1.2 and Figure 1 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: the rates of EM in Figure 1(a), on the mixture with p = 5, η = 1 and n = 300, are
realisations of K̄ₙ. This is a loose remark: K̄ₙ bounds the rate, and is about twice it.

Witness: the caption gives no radius, so take a lower bound on K̄ₙ that holds at every one. Let
σ = 1. By (35), Γₙ has the Jacobian Jₙ = mean(yyᵀsech²θ*ᵀy) at θ*, so Γ̄ₙ ≥ ‖Jₙ‖. Likewise
γ̄ ≥ E sech²θ*ᵀy, from a direction orthogonal to θ*. Since V̄ₙ = ν̄ = 1/2, (25) makes K̄ₙ at least
twice the lesser of the two. On most data sets that is over 1.25 times the rate at which EM's steps
shrink.

Seeded simulation, with an exact binomial bound that is wrong with probability under 1e-9.
Needs numpy and scipy: pip install numpy scipy
"""

import numpy as np
from scipy.special import roots_hermitenorm
from scipy.stats import binomtest

P, N, DRAWS = 5, 300, 300


def main(repaired: bool = False) -> int:
    """``repaired`` halves K̄ₙ, as an exact M-step on a quadratic Q allows."""
    rng = np.random.default_rng(1)
    truth = np.eye(P)[0]
    y = rng.choice([-1, 1], (DRAWS, N, 1)) * truth + rng.standard_normal((DRAWS, N, P))

    scaled = y / np.cosh(y @ truth)[..., None]
    empirical = np.linalg.eigvalsh(scaled.swapaxes(1, 2) @ scaled / N)[:, -1]
    points, weights = roots_hermitenorm(100)
    population = np.average(np.cosh(1 + points) ** -2, weights=weights)
    adaptive = (1 if repaired else 2) * np.minimum(empirical, population)

    theta, steps = np.tile(1.2 * truth, (DRAWS, 1)), []
    for _ in range(21):
        previous, theta = theta, (y * np.tanh(y @ theta[..., None])).mean(axis=1)
        steps.append(np.linalg.norm(theta - previous, axis=1))
    observed = (steps[20] / steps[10]) ** (1 / 10)

    count = int((adaptive > 1.25 * observed).sum())
    low = binomtest(count, DRAWS).proportion_ci(1 - 2e-9, method="exact").low
    print(f"medians: left (K) >= {np.median(adaptive):.3f}, right (rate) {np.median(observed):.3f}")
    print(f"left > 1.25 * right on {count} of {DRAWS} data sets: probability >= {low:.2f}")
    confirmed = low > 0.5
    print(f"figure-1-slopes: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
