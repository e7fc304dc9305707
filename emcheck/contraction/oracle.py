"""The population's quantities."""

import importlib
import math
from dataclasses import replace

import numpy as np

from ..engine import suprema
from ..engine.em import local_rate
from ..engine.setting import Oracle, Setting
from ..errors import InputError
from ..numerics.arrays import norm
from .records import ROUNDING, OracleRates, PaperRate

_FOR_RADIUS = replace(suprema.ROUGH, schedule=[(4, 4), (1, 30)])
_TO_CONFIRM = replace(suprema.THOROUGH, tolerance=1e-7)
# How far the search for the largest radius goes, in multiples of ‖θ*‖ + r.
_FURTHEST = 100
_RADIUS_ACCURACY = 2e-4
_MOST_ROUNDS = 20
_FULL_SEARCH_FROM, _FULL_SEARCH_TO = 6, 20


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def oracle_rates(setting: Setting) -> OracleRates:
    population = setting.population
    plan = suprema.CAREFUL if population.exact else suprema.ROUGH
    plan = _affordable(suprema.THOROUGH, setting) if population.rugged else plan
    setting.oracle = oracle = Oracle.of(population, setting.radius, setting.outer_radius, plan)
    paper = importlib.import_module("emcheck.theorems").published_bounds().paper_bounds(setting)
    worst = suprema.worst_step(population, setting.radius, plan.following(oracle.gamma_bar))
    radius, limit = _largest_radius(setting)
    return OracleRates(
        gamma=oracle.gamma,
        nu=oracle.nu,
        kappa=finite(oracle.kappa),
        gamma_at=tuple((setting.theta_star + oracle.gamma_bar.at[0]).tolist()),
        worst_step=float(worst.value[0]),
        local_rate=float(local_rate(population, np.zeros((1, setting.p)))[0]),
        largest_radius=radius,
        largest_radius_limit=limit,
        paper=PaperRate(paper.source, paper.gamma, paper.nu, finite(paper.kappa))
        if paper
        else None,
        standard_errors=_standard_errors(setting),
    )


def _affordable(plan: suprema.SearchPlan, setting: Setting) -> suprema.SearchPlan:
    """The plan, thinned where p is so small that maxima are few, or so large that starts cost."""
    return plan.thinned(max(_FULL_SEARCH_FROM / setting.p, setting.p / _FULL_SEARCH_TO))


def _standard_errors(setting: Setting) -> dict[str, float] | None:
    if not (replicas := setting.replicas()):
        return None
    values = np.array([[each.oracle.gamma, each.oracle.nu, each.oracle.kappa] for each in replicas])
    with np.errstate(invalid="ignore"):
        errors = values.std(axis=0, ddof=1) / math.sqrt(len(values))
    return dict(zip(("gamma", "nu", "kappa"), errors.tolist(), strict=True))


def _largest_radius(setting: Setting) -> tuple[float, str]:
    """The root of γ̄(r) = ν̄(r, R), with R = r where R matters.

    Rough searches find it. On a rugged surface a careful search must agree, and if it does not,
    its points lead the rough searches of another round.
    """
    plan, population = _FOR_RADIUS, setting.population
    radius, limit = _root(setting, plan, setting.radius)
    for _ in range(_MOST_ROUNDS):
        if not (population.rugged and radius):
            break
        confirming = replace(_affordable(_TO_CONFIRM, setting), leads=plan.leads)
        careful = Oracle.of(population, radius, radius, confirming)
        if _excess(careful) < _RADIUS_ACCURACY:
            break
        plan = plan.following(careful.gamma_bar, careful.nu_bar)
        radius, limit = _root(setting, plan, radius)
    return radius, limit


def _excess(oracle: Oracle) -> float:
    """(γ̄ − ν̄)/(γ̄ + |ν̄|), which rises with r."""
    value = (oracle.gamma - oracle.nu) / (oracle.gamma + abs(oracle.nu)) + ROUNDING
    return value if math.isfinite(value) else math.inf


def _root(setting: Setting, plan: suprema.SearchPlan, guess: float) -> tuple[float, str]:
    def excess(radius: float) -> float:
        nonlocal plan
        try:
            setting.model.check_ball(setting.theta_star, radius)
            oracle = Oracle.of(setting.population, radius, radius, plan)
        except InputError:  # the ball leaves the parameter space
            return math.inf
        # A summit that is met at one radius and lost at the next would make the root jump about.
        if setting.population.rugged and _excess(oracle) > 0:
            plan = plan.following(oracle.gamma_bar)
        return _excess(oracle)

    low, high = 1e-4 * guess, guess
    at_low, at_high = math.nan, excess(high)
    while at_high < 0:
        if high > _FURTHEST * (norm(setting.theta_star) + setting.radius):
            return high, "none"
        low, at_low, high = high, at_high, 3 * high
        at_high = excess(high)
    if math.isnan(at_low) and (at_low := excess(low)) >= 0:
        return 0.0, "contraction"
    # Regula falsi needs few searches. Halving a stale end's value keeps it from stalling.
    moved = 0
    while high - low > _RADIUS_ACCURACY * high:
        share = at_low / (at_low - at_high) if math.isfinite(at_high) else 0.5
        middle = low + (high - low) * min(max(share, 0.02), 0.98)
        if abs(value := excess(middle)) < 1e-5:
            return middle, "contraction"
        if value < 0:
            low, at_low, at_high, moved = middle, value, at_high / (2 if moved < 0 else 1), -1
        else:
            high, at_high, at_low, moved = middle, value, at_low / (2 if moved > 0 else 1), 1
    return low, "contraction" if math.isfinite(at_high) else "parameter space"
