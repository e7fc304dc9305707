"""The Q-functions of Sections 4.2 and 4.3 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2).

Printed: each is the posterior mean of the logarithm of the complete density, and equals

    4.2  −(w(y − xθ′)² + (1 − w)(y + xθ′)²)/(2σ²) − ‖x‖²/2 − log 2(√(2π)σ)^(p + 1)
    4.3  −(y² − 2θ′μy + θ′Σθ′)/(2σ²) − tr Σ/2 − p·log √(2π) + log ψ(s)

Witness: p = 1 and σ = 2. The first is off by p·log σ, and the second by log(√(2π)σ). Neither
constant moves a step of EM.

Interval arithmetic. Needs mpmath: pip install mpmath
"""

from typing import Any

from mpmath import iv

Y, X, SIGMA, THETA, NEW, MISSING = map(iv.mpf, ("1", "0.5", "2", "0.7", "0.3", "0.1"))
ROOT_TWO_PI = iv.sqrt(2 * iv.pi)


def density(value: Any, deviation: Any) -> Any:
    return iv.exp(-((value / deviation) ** 2) / 2) / (ROOT_TWO_PI * deviation)


def regression(repaired: bool) -> tuple[Any, Any]:
    def joint(theta: Any, z: int) -> Any:
        return density(Y - z * X * theta, SIGMA) * density(X, 1) / 2

    evidence = joint(THETA, 1) + joint(THETA, -1)
    defined = sum(joint(THETA, z) / evidence * iv.log(joint(NEW, z)) for z in (1, -1))
    w = 1 / (1 + iv.exp(-2 * Y * X * THETA / SIGMA**2))
    squares = w * (Y - X * NEW) ** 2 + (1 - w) * (Y + X * NEW) ** 2
    constant = iv.log(2 * ROOT_TWO_PI**2 * SIGMA ** (1 if repaired else 2))
    return defined, -squares / (2 * SIGMA**2) - X**2 / 2 - constant


def missing_covariate(repaired: bool) -> tuple[Any, Any]:
    mu, a = Y * THETA / (SIGMA**2 + THETA**2), 1 - THETA**2 / (SIGMA**2 + THETA**2)
    # The logarithm is quadratic in x, so its mean is its average at μ ± √A.
    defined = sum(
        iv.log(density(Y - NEW * x, SIGMA) * density(x, 1) * MISSING) / 2
        for x in (mu - iv.sqrt(a), mu + iv.sqrt(a))
    )
    second = mu**2 + a
    squares = Y**2 - 2 * NEW * mu * Y + NEW**2 * second
    printed = -squares / (2 * SIGMA**2) - second / 2 - iv.log(ROOT_TWO_PI) + iv.log(MISSING)
    return defined, printed - (iv.log(ROOT_TWO_PI * SIGMA) if repaired else 0)


def main(repaired: bool = False) -> int:
    """``repaired`` uses the right constants."""
    found = {}
    for claim, sides in (("q-function-4.2", regression), ("q-function-4.3", missing_covariate)):
        defined, printed = sides(repaired)
        print(f"{claim}: by definition {iv.nstr(defined, 6)}, formula {iv.nstr(printed, 6)}")
        found[claim] = 0 not in defined - printed
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
