"""How often the 95% intervals of `ec.diagnose` hold the truth: Wald's, or with --bootstrap."""

import sys

import numpy as np

import emcheck as ec

WALD = [(4, 2000), (4, 100), (3, 2000), (2.75, 2000), (2.5, 2000), (2, 2000)]
BOOTSTRAP = [(2.5, 2000), (2, 2000)]


def fits(gap, n, count, resamples=0):
    """The truth, and the diagnoses that start there and reach a maximum."""
    truth = {
        "weights": np.array([0.75, 0.25]),
        "means": np.array([[0.0], [gap]]),
        "covariances": np.ones((2, 1, 1)),
    }
    found = []
    for seed in range(count):
        rng = np.random.default_rng([7, seed])
        data = rng.standard_normal(n) + gap * (rng.random(n) < 0.25)
        found.append(ec.diagnose(truth, data, bootstrap=resamples, seed=seed))
    return truth, [fit for fit in found if fit.standard_errors]


def coverage(truth, intervals):
    """The mean over the five free parameters, and its standard error."""
    shares = []
    for ends in intervals:
        inside = [(ends[name][0] <= v) & (v <= ends[name][1]) for name, v in truth.items()]
        shares.append(np.concatenate(inside, axis=None)[1:].mean())
    return f"{np.mean(shares):.1%} ± {np.std(shares) / len(shares) ** 0.5:.1%}" if shares else ""


def wald(fit):
    """Also where emcheck withholds them."""
    reach = {name: 1.96 * errors for name, errors in fit.standard_errors.items()}
    return {name: (v - reach[name], v + reach[name]) for name, v in fit.parameters.items()}


def wald_row(gap, n):
    truth, found = fits(gap, n, 4000)
    shown = [fit.intervals for fit in found if fit.intervals]
    rate = np.median([fit.rate for fit in found])
    everywhere = coverage(truth, map(wald, found))
    return f"{rate:.3f} | {everywhere} | {len(shown) / len(found):.1%} | {coverage(truth, shown)}"


def bootstrap_row(gap, n):
    truth, found = fits(gap, n, 200, resamples=200)
    shown = [fit.bootstrap.intervals for fit in found if fit.bootstrap.intervals]
    return f"{len(shown)} | {coverage(truth, shown)}"


if __name__ == "__main__":
    row, settings = (bootstrap_row, BOOTSTRAP) if "--bootstrap" in sys.argv else (wald_row, WALD)
    for gap, n in settings:
        print(f"| {gap}σ | {n:,} | {row(gap, n)} |", flush=True)
