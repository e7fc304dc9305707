"""Fifty EM steps on the paper's three models, against a numpy loop over the data sets."""

import numpy as np
from harness import Row, best_time

import emcheck as ec

STEPS = 50
SIZES = [(2000, 300, 5), (200, 10_000, 5), (1, 1_000_000, 20)]


def mixture_loop(y, theta):
    for _ in range(STEPS):
        theta = np.tanh(y @ theta) @ y / len(y)
    return theta


def regression_loop(rows, theta):
    y, x = rows[:, 0].copy(), rows[:, 1:].copy()
    inverse = np.linalg.inv(x.T @ x)
    for _ in range(STEPS):
        theta = inverse @ ((np.tanh(y * (x @ theta)) * y) @ x)
    return theta


def missing_loop(rows, theta):
    y, hidden, seen = (
        rows[:, 0].copy(),
        np.isnan(rows[:, 1:]).astype(float),
        np.nan_to_num(rows[:, 1:]),
    )
    counts = np.diag(hidden.sum(axis=0))
    for _ in range(STEPS):
        masked = hidden * theta
        gain = masked / (1 + hidden @ theta**2)[:, None]
        mean = seen + (y - seen @ theta)[:, None] * gain
        theta = np.linalg.solve(mean.T @ mean + counts - gain.T @ masked, y @ mean)
    return theta


WORK = [
    ("Symmetric mixture", ec.SymmetricMixture(), mixture_loop, (10, 3, 2.2)),
    ("Symmetric regression", ec.SymmetricRegression(), regression_loop, (12, 3.5, 2.2)),
    ("Missing covariates", ec.MissingCovariates(missing=0.1), missing_loop, (30, 50, 12)),
]


def compare(name, model, loop, size, target):
    count, n, p = size
    truth = np.full(p, p**-0.5)
    # Rows in C order, as a user would hold them.
    data = np.ascontiguousarray(model.sample(np.random.default_rng(0), truth, n, count))
    ours, found = best_time(lambda: ec.run_em(model, data, 1.2 * truth[None], STEPS).final)
    theirs, expected = best_time(lambda: [loop(rows, 1.2 * truth) for rows in data], attempts=2)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)
    return Row(name, f"{count:,} × {n:,} × {p}", ours, {"numpy loop": theirs}, target)


def rows():
    for name, model, loop, targets in WORK:
        for size, target in zip(SIZES, targets, strict=True):
            yield compare(name, model, loop, size, target)
