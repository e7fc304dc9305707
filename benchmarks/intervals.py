"""How often the 95% intervals of `ec.diagnose` hold the truth, by default or with --bootstrap."""

import sys

import numpy as np

import emcheck as ec

# Separation, rows, columns, and how many data sets. With six columns, most intervals are Wald's.
DEFAULT = [
    *((gap, 2000, 1, 1000) for gap in (4, 3, 2.75, 2.5, 2)),
    (4, 100, 1, 1000),
    (2.5, 2000, 6, 1000),
]
BOOTSTRAP = [(2.5, 2000, 1, 200), (2, 2000, 1, 200)]


def fits(gap, n, d, count, resamples=0):
    """The truth, and the diagnoses that start there."""
    truth = {
        "weights": np.array([0.75, 0.25]),
        "means": np.outer([0, gap], np.eye(d)[0]),
        "covariances": np.array([np.eye(d)] * 2),
    }
    found = []
    for seed in range(count):
        rng = np.random.default_rng([7, seed])
        data = rng.standard_normal((n, d))
        data[:, 0] += gap * (rng.random(n) < 0.25)
        found.append(ec.diagnose(truth, data, bootstrap=resamples, seed=seed))
    return truth, found


def covered(truth, intervals):
    """Whether each free parameter is inside its interval, for each data set."""
    d = truth["means"].shape[1]
    rows = []
    for ends in filter(None, intervals):
        inside = {name: (ends[name][0] <= v) & (v <= ends[name][1]) for name, v in truth.items()}
        triangles = inside["covariances"][:, *np.triu_indices(d)]
        rows.append(np.concatenate([inside["weights"][1:], inside["means"], triangles], axis=None))
    return np.array(rows)


def wald(fit):
    """The textbook's intervals, for comparison."""
    reach = {name: 1.96 * errors for name, errors in fit.standard_errors.items()}
    return {name: (v - reach[name], v + reach[name]) for name, v in fit.parameters.items()}


def cells(truth, intervals):
    """How often they are shown, the mean coverage and its standard error, and the lowest."""
    inside = covered(truth, intervals)
    error = inside.mean(axis=1).std() / len(inside) ** 0.5
    shown, lowest = len(inside) / len(intervals), inside.mean(axis=0).min()
    return f"{shown:.1%} | {inside.mean():.1%} ± {100 * error:.1f} | {lowest:.1%}"


def default_row(*setting):
    truth, found = fits(*setting)
    maxima = [fit for fit in found if fit.standard_errors]
    rate, textbook = np.median([fit.rate for fit in maxima]), covered(truth, map(wald, maxima))
    return f"{rate:.3f} | {cells(truth, [fit.intervals for fit in found])} | {textbook.mean():.1%}"


def bootstrap_row(*setting):
    truth, found = fits(*setting, resamples=200)
    return cells(truth, [fit.bootstrap and fit.bootstrap.intervals for fit in found])


if __name__ == "__main__":
    resampled = "--bootstrap" in sys.argv
    row, settings = (bootstrap_row, BOOTSTRAP) if resampled else (default_row, DEFAULT)
    for gap, n, d, count in settings:
        print(f"| {gap}σ | {n:,} × {d} | {count:,} | {row(gap, n, d, count)} |", flush=True)
