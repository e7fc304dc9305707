"""How often `emcheck.rates` misses a supremum of missing covariates that a far longer search finds.

Run it as ``python benchmarks/searches.py [SETTINGS [SEED]]``.
"""

import sys

import numpy as np

import emcheck as ec
from emcheck.engine import suprema
from emcheck.numerics.arrays import into_ball, norm

STARTS = 3000
SCHEDULE = [(800, 10), (120, 25), (12, 200)]


def random_setting(rng):
    """p to 12, SNR to 20, r to 3‖θ*‖ and ε to 0.8; θ* is dense, sparse or of small integers."""
    p = rng.integers(2, 13)
    theta = rng.standard_normal(p) * np.exp(rng.choice([0, 1]) * rng.standard_normal(p))
    theta *= np.exp(rng.uniform(0, np.log(20))) / norm(theta)
    theta = [theta, np.round(theta), theta * (rng.random(p) < 0.6)][rng.integers(3)]
    radius = max(norm(theta), 1) * np.exp(rng.uniform(np.log(0.2), np.log(3)))
    missing = np.exp(rng.uniform(np.log(0.02), np.log(0.8)))
    return ec.Setting(ec.MissingCovariates(missing=missing), theta, radius)


def long_search(setting, rng):
    """Each coefficient of a start stays, nearly vanishes, changes sign or errs at random."""
    truth, shape = setting.theta_star, (STARTS, setting.p)
    noise = rng.standard_normal(shape)
    moves = [0.1 * noise, 0.6 * noise - truth, -2 * truth + 0 * noise, setting.radius * noise / 2]
    odds = rng.dirichlet([1, 1, 0.3, 0.5], STARTS).cumsum(axis=1)
    kinds = (rng.random((*shape, 1)) > odds[:, None, :3]).sum(axis=2)
    starts = into_ball(np.choose(kinds, moves), setting.radius)
    return suprema.SearchPlan(1024, SCHEDULE, 1e-13, restarts=10, leads=tuple(starts))


def longest(setting, plan):
    population, radius = setting.population, setting.radius
    gamma, nu = (
        suprema.gamma_bar(population, radius, plan),
        suprema.nu_bar(population, radius, np.inf, plan),
    )
    return np.array(
        [gamma.value[0], nu.value[0], suprema.worst_step(population, radius, plan).value[0]]
    )


def gains(setting, rng):
    """What the long search adds to γ̄, ν̄ (in units of its value ½ at θ*) and the worst step."""
    found = ec.rates(setting.model, setting.theta_star, setting.radius).oracle
    gamma, nu, worst = longest(setting, long_search(setting, rng))
    beyond = 0.0
    if found.largest_radius and found.largest_radius_limit == "contraction":
        edge = ec.Setting(setting.model, setting.theta_star, found.largest_radius)
        at_edge = longest(edge, long_search(edge, rng))
        beyond = at_edge[0] / at_edge[1] - 1
    scale = max(abs(found.nu), 0.5)
    return gamma / found.gamma - 1, (found.nu - nu) / scale, worst / found.worst_step - 1, beyond


def main(count=100, seed=1):
    rng = np.random.default_rng(seed)
    table = np.array([gains(random_setting(rng), rng) for _ in range(count)])
    print(f"| Of {count} settings | Improved by over 0.1% | The most |\n|---|--:|--:|")
    names = ["γ̄", "ν̄", "EM's worst step", "κ̄ at the largest radius"]
    for name, column in zip(names, table.T, strict=True):
        print(f"| {name} | {(column > 1e-3).sum()} | {100 * max(column.max(), 0):.2g}% |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
