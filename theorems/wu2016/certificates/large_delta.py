"""Corollary 4.4 of Wu, Yang, Zhao and Zhu (arXiv:1611.00519v2), as δ → 1.

Printed: for δ in (0, 1) and σ = 1, with γ = 7.3ω + 17/η and κ = 2γ < 1, if

    (55)  n > log(1/δ)/(1 − κ)² · (C₁√log(1/δ)·p·n^ε + C₂ + C₃(1 + 2η)√p/(ωη))²,

then γₙ/νₙ < 1, where γₙ = γ + C₁log(L/δ)/n^(1/2 − ε) and νₙ = 1/2 − C₂√(log(1/δ)/n).

Witness: n = 1, η = 100 and ω = 0.01. L is at least 2p, since no ball of radius 1/2 holds two of the
vectors ±eⱼ.

Scaling: for any positive constants, take p so large that C₁log 2p > 1/2, and then δ so near 1 that
(55) holds at n = 1 and νₙ > 0. Then γₙ > 1/2 > νₙ. The script does so for constants from 1e-3 to
1e3.

Interval arithmetic. Needs mpmath: pip install mpmath
"""

from itertools import product

from mpmath import iv


def main(repaired: bool = False) -> int:
    """``repaired`` puts log(2/δ) in (55)."""
    eta, omega = iv.mpf(100), iv.mpf("0.01")
    gamma = iv.mpf("7.3") * omega + 17 / eta
    confirmed = (2 * gamma).b < 1
    for constants in product(("0.001", "1", "1000"), repeat=3):
        c1, c2, c3 = map(iv.mpf, constants)
        p = iv.mpf(2) ** int((1 / c1 + 1).b)
        log_odds = (omega / (100 * p * (c1 + c2 + c3))) ** 2  # log(1/δ)
        level = log_odds + (iv.log(2) if repaired else 0)
        terms = c1 * iv.sqrt(level) * p + c2 + c3 * (1 + 2 * eta) * iv.sqrt(p) / (omega * eta)
        premise = (level * terms**2 / (1 - 2 * gamma) ** 2).b < 1
        gamma_n = gamma + c1 * (iv.log(2 * p) + log_odds)
        nu_n = 0.5 - c2 * iv.sqrt(log_odds)
        left = (gamma_n / nu_n).a
        print(f"C = {', '.join(constants)}: (55) {premise}; left >= {float(left):.4g}, right 1")
        confirmed &= premise and left > 1
    print(f"corollary-4.4/edge: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if confirmed else 1


if __name__ == "__main__":
    raise SystemExit(main())
