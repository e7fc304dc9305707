"""Γ̄ₙ of 500 data sets from the symmetric mixture, against SciPy's SLSQP from 16 starts."""

import numpy as np
from harness import Row, best_time
from scipy.optimize import minimize

import emcheck as ec

DATA_SETS, N, P, STARTS = 500, 300, 5, 16
TRUTH, RADIUS = np.full(P, 2 / np.sqrt(P)), 0.5


def with_slsqp(y, rng):
    at_truth = np.tanh(y @ TRUTH)

    def objective(offset):
        signs = np.tanh(y @ (TRUTH + offset))
        gamma = (signs - at_truth) @ y / N
        size, length = gamma @ gamma, offset @ offset
        gradient = ((1 - signs**2) * (y @ gamma)) @ y / (N * size) - offset / length
        return -np.log(size / length) / 2, -gradient

    ball = {"type": "ineq", "fun": lambda d: RADIUS**2 - d @ d, "jac": lambda d: -2 * d}
    best = 0.0
    for start in rng.standard_normal((STARTS, P)):
        start *= 0.9 * RADIUS / np.linalg.norm(start)
        end = minimize(objective, start, jac=True, method="SLSQP", constraints=ball, tol=1e-10).x
        best = max(best, np.exp(-objective(end * min(1, RADIUS / np.linalg.norm(end)))[0]))
    return best


def rows():
    setting, rng = ec.Setting(ec.SymmetricMixture(), TRUTH, RADIUS), np.random.default_rng(0)
    data = np.ascontiguousarray(setting.draw(rng, N, DATA_SETS))
    ours, found = best_time(lambda: setting.quantities(data).gamma)
    theirs, expected = best_time(lambda: np.array([with_slsqp(y, rng) for y in data]), attempts=1)
    best = np.maximum(found, expected)
    misses = [np.count_nonzero(values < best * (1 - 1e-6)) for values in (found, expected)]
    note = f"misses above 1e-6: {misses[0]} for emcheck, {misses[1]} for SLSQP"
    yield Row("Γ̄ₙ", f"{DATA_SETS} × {N} × {P}", ours, {"SLSQP": theirs}, 50, note)
