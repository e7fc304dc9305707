"""One data set's quantities."""

import numpy as np

from ..engine import suprema
from ..engine.em import local_rate
from ..engine.fixed_point import Ending, fixed_point
from ..engine.setting import Setting
from ..errors import InputError
from ..models.surface import QuadraticSurface
from ..numerics.arrays import Array, norm
from .records import ErrorBound, SampleRates

# Γₙ of a large sample is close to the population's, and needs no exhaustive search.
_LARGE_SAMPLE = 300_000
# From this n·p² on, a rugged one is searched mostly from the population's extrema.
_COSTLY_SAMPLE = 2e8


def error_bound(gamma: float, nu: float, error: float, radius: float) -> ErrorBound | None:
    """Theorem 3.2 where its premise holds. With twice ``nu``, its sharp form."""
    return ErrorBound(gamma / nu, error / (nu - gamma)) if error < radius * (nu - gamma) else None


def sample_rates(setting: Setting, data: Array) -> SampleRates:
    surface, radius = setting.surface(data[None]), setting.radius
    small = data.size * max(1, setting.p // 10) < _LARGE_SAMPLE
    plan = suprema.EXHAUSTIVE if small and surface.exact else suprema.SAMPLE
    if surface.rugged and not small:
        plan = plan.following(setting.oracle.gamma_bar, setting.oracle.nu_bar)
        plan = plan.thinned(data.size * setting.p / _COSTLY_SAMPLE)
    at, upper = suprema.gamma_bar(surface, radius, plan).at[0], None
    if enclosure := surface.gamma_ceiling(radius, at):
        upper, at = enclosure
    gamma = float(suprema.gamma_ratios(surface, at[None, None])[0, 0])
    nu = float(suprema.nu_bar(surface, radius, setting.outer_radius, plan).value[0])
    error = float(norm(surface.error[0]))

    # From θ* = 0 a symmetric model stays at zero, even where that repels every other start.
    for start in (setting.theta_star, setting.theta_star + radius * at / norm(at)):
        end = fixed_point(setting.model, data, start)
        converged, offset = end.status is Ending.CONVERGED, end.theta - setting.theta_star
        rate = float(local_rate(surface, offset[None])[0]) if converged else None
        if rate is None or rate <= 1:
            break
    largest = gamma if upper is None else upper
    sharp = error_bound(largest, 2 * nu, error, radius) if setting.model.quadratic else None
    return SampleRates(
        n=len(data),
        gamma=gamma,
        gamma_upper=upper,
        gamma_at=tuple((setting.theta_star + at).tolist()),
        supremum="searched" if upper is None else "enclosed",
        nu=nu,
        error=error,
        kappa=gamma / nu if nu > 0 else None,
        fixed_point=tuple(end.theta.tolist()) if converged else None,
        distance=float(norm(offset)) if converged else None,
        rate=rate,
        status=end.status.value,
        error_bound=error_bound(largest, nu, error, radius),
        sharp_error_bound=sharp,
    )


def require_unique_step(setting: Setting, data: Array) -> None:
    surface, n = setting.surface(data[None]), len(data)
    if not isinstance(surface, QuadraticSurface):
        return
    p = len(surface.theta_star)
    eigenvalues = np.linalg.eigvalsh(surface.curvature(np.zeros((1, 1, p))))[0, 0]
    if eigenvalues[0] <= 1e-12 * eigenvalues[-1]:
        cause = f"there are fewer rows than covariates (n = {n} < p = {p})"
        cause = cause if n < p else "the covariates are collinear"
        raise InputError(f"{cause}, so V̄ₙ = 0 and the M-step has no unique solution")
