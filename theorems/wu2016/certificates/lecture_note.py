"""Three statements of the lecture note on EM for two normals, on its own four points.

Printed, with λ = 1/2 and θ = (μ₁, μ₂, σ₁², σ₂²):

    the posterior P(Z = 1 | X, θ) is λ;
    EM's Q is λ·log φ(X; μ₁, σ₁²) + (1 − λ)·log φ(X; μ₂, σ₂²);
    Q is a convex surrogate. It is maximised, so "concave" is accepted too.

Witness: at the labelled fit, Bayes's rule gives other posteriors. The two Qs then have different
maximisers in μ₁, each the mean of the points under its weights, so they differ by more than a
constant. At (0.505, 0.17, 1, 1) either Q bends down along μ₁ and up along σ₁².

Interval arithmetic. Needs mpmath: pip install mpmath
"""

from typing import Any

from mpmath import iv

POINTS = [iv.mpf(x) for x in ("0.26", "0.75", "0.23", "0.11")]
LABELLED_FIT = [iv.mpf(x) for x in ("0.505", "0.17", "0.060025", "0.0036")]
PRIOR = [iv.mpf("0.5")] * 4


def density(x: Any, mean: Any, variance: Any) -> Any:
    return iv.exp(-((x - mean) ** 2) / (2 * variance)) / iv.sqrt(2 * iv.pi * variance)


def posterior(theta: list[Any]) -> list[Any]:
    pairs = [(density(x, *theta[0::2]), density(x, *theta[1::2])) for x in POINTS]
    return [first / (first + second) for first, second in pairs]


def best_mean(weights: list[Any]) -> Any:
    return sum(w * x for w, x in zip(weights, POINTS, strict=True)) / sum(weights)


def bends_both_ways(weights: list[Any], in_precision: bool) -> bool:
    """By second differences of the first component's term, which alone holds μ₁ and σ₁²."""

    def q(mean: Any, scale: Any) -> Any:
        variance = 1 / scale if in_precision else scale
        terms = zip(weights, POINTS, strict=True)
        return sum(w * iv.log(density(x, mean, variance)) for w, x in terms)

    mean, scale, step = LABELLED_FIT[0], iv.mpf(1), iv.mpf("0.1")
    along_mean = q(mean - step, scale) - 2 * q(mean, scale) + q(mean + step, scale)
    along_scale = q(mean, scale - step) - 2 * q(mean, scale) + q(mean, scale + step)
    print(f"second differences of Q: {iv.nstr(along_mean, 4)} and {iv.nstr(along_scale, 4)}")
    return bool((along_mean * along_scale).b < 0)


def main(repaired: bool = False) -> int:
    """``repaired`` takes the posterior for λ, and the precision for the variance."""
    bayes = posterior(LABELLED_FIT)
    printed = bayes if repaired else PRIOR
    for left, right in zip(bayes, printed, strict=True):
        print(f"posterior: by Bayes's rule {iv.nstr(left, 4)}, stated {iv.nstr(right, 4)}")
    step, printed_step = best_mean(bayes), best_mean(printed)
    print(f"next mean: by EM {iv.nstr(step, 4)}, by the stated Q {iv.nstr(printed_step, 4)}")
    readings = (PRIOR, posterior([*LABELLED_FIT[:2], iv.mpf(1), iv.mpf(1)]))
    found = {
        "note-posterior": any(0 not in a - b for a, b in zip(bayes, printed, strict=True)),
        "note-q": 0 not in step - printed_step,
        "note-convex-q": all(bends_both_ways(weights, repaired) for weights in readings),
    }
    for claim, confirmed in found.items():
        print(f"{claim}: refutation {'confirmed' if confirmed else 'NOT confirmed'}")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
