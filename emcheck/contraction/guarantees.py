"""How much data Theorem 3.2 needs, from simulated values of ε₁, ε₂ and ε_s."""

import math
from functools import cache

import numpy as np

from ..engine.fluctuation import point_set
from ..engine.setting import Setting
from ..errors import InputError
from ..models.surface import Surface
from ..numerics.arrays import Array, blocks, norm
from ..numerics.spectra import largest_eigenpair
from .records import ROUNDING, Guarantee, Guarantees
from .sample import error_bound

_SMALLEST_DELTA = 1e-3
# A budget in replicates × n × p², and the least number of replicates whatever they cost.
_MOST_WORK, _FEWEST_REPLICATES = 2e10, 12
# Above this dimension, products with the Jacobian cost less than forming it.
_LARGEST_JACOBIAN = 120


def check_delta(delta: float) -> None:
    if not _SMALLEST_DELTA <= delta <= 0.5:
        raise InputError(f"delta must lie between {_SMALLEST_DELTA:g} and 0.5, not {delta:g}")


def guarantees(setting: Setting, delta: float, n: int | None, seed: int) -> Guarantees:
    oracle, radius = setting.oracle, setting.radius
    smallest, largest = setting.p + 10, max(1000, 30 * setting.p)
    simulate = cache(lambda count: _tolerances(setting, count, delta, seed))

    def tolerances(count: int) -> Array:
        return np.asarray(simulate(min(count, largest)) * math.sqrt(min(1, largest / count)))

    def guarantee(curvature: int) -> Guarantee | None:
        """The theorem for ``curvature`` = 1, and its sharp form for 2."""
        margin = curvature * oracle.nu - oracle.gamma
        if margin <= ROUNDING * abs(oracle.nu):
            return None
        needed = largest
        # Small samples have heavier tails than √n scaling gives, so simulate again near the answer.
        for _ in range(3):
            spent = float(tolerances(needed) @ [1, curvature, 1 / radius])
            needed = max(smallest, _two_digits(needed * (spent / margin) ** 2))
            if needed >= largest:
                break
        count = n or 4 * needed
        gamma, nu, error = tolerances(count).tolist()
        bound = error_bound(oracle.gamma + gamma, curvature * (oracle.nu - nu), error, radius)
        steps = bound and math.log(bound.floor / radius) / math.log(max(bound.rate, 1e-300))
        return Guarantee(
            needed, needed > largest, count, bound, math.ceil(steps) if steps else None
        )

    return Guarantees(delta, seed, guarantee(1), guarantee(2) if setting.model.quadratic else None)


def _two_digits(count: float) -> int:
    """Rounded up to two significant digits: the simulation is good to about a tenth."""
    step = 10 ** max(0, math.floor(math.log10(max(count, 1))) - 1)
    return int(step * math.ceil(count / step))


def _tolerances(setting: Setting, n: int, delta: float, seed: int) -> Array:
    """The 1 − δ quantiles of the three deviations, over data sets of n observations."""
    rng = np.random.default_rng([seed % 2**64, n])
    wanted = max(100, math.ceil((20 if setting.p <= 10 else 8) / delta))
    replicates = min(wanted, max(_FEWEST_REPLICATES, int(_MOST_WORK / n / setting.p**2)))
    batches = blocks(replicates, n * setting.p, budget=500_000)
    surfaces = (setting.surface(setting.draw(rng, n, run.stop - run.start)) for run in batches)
    deviations = np.concatenate([_deviations(setting, surface) for surface in surfaces])
    if replicates == wanted:
        return np.asarray(np.quantile(deviations, 1 - delta, axis=0))
    # In high dimensions the deviations barely vary, so two moments fix a quantile well enough.
    return np.asarray(deviations.mean(axis=0) + deviations.std(axis=0, ddof=1) * _gumbel(delta))


def _gumbel(delta: float) -> float:
    """The 1 − δ quantile of the Gumbel law with mean 0 and variance 1."""
    return -(math.log(-math.log1p(-delta)) + np.euler_gamma) * math.sqrt(6) / math.pi


def _deviations(setting: Setting, sample: Surface) -> Array:
    """On fixed points, and along the direction in which each data set strays most at θ*."""
    population = setting.population
    deviations = point_set(setting, scattered=16 if setting.p <= 10 else 4).deviations(sample)
    size, direction = _largest_stray(sample, population)
    ends = setting.radius * np.stack([direction, -direction], axis=1)
    expected = population.gamma(ends.reshape(1, -1, setting.p)).reshape(ends.shape)
    at_ends = norm(sample.gamma(ends) - expected).max(axis=1) / setting.radius
    deviations[:, 0] = np.max([deviations[:, 0], size, at_ends], axis=0)
    return deviations


def _largest_stray(sample: Surface, population: Surface) -> tuple[Array, Array]:
    """The norm of the gap between the two Jacobians of Γ at θ*, and the direction that has it."""
    p = len(sample.theta_star)
    if p <= _LARGEST_JACOBIAN or sample.batch > 1:
        _, sizes, directions = np.linalg.svd(sample.gamma_jacobian - population.gamma_jacobian)
        return np.asarray(sizes[:, 0], dtype=float), np.asarray(directions[:, 0], dtype=float)
    centre = np.zeros((1, 1, p))

    def gap(vector: Array) -> Array:
        own = sample.mixed(centre, centre, vector.reshape(centre.shape))[0, 0]
        return np.asarray(own - population.gamma_jacobian[0] @ vector.ravel())

    size, direction = largest_eigenpair(gap, p)
    return np.array([abs(size)]), direction[None]
