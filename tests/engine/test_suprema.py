import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

import emcheck as ec
from emcheck.engine import suprema
from emcheck.models.symmetric import enclosure
from emcheck.numerics.arrays import norm, unit
from emcheck.numerics.ball import maximise_quadratic

SYMMETRIC = st.sampled_from([ec.SymmetricMixture, ec.SymmetricRegression])
SEEDS = st.integers(0, 99)


def summary(model, theta, radius, data):
    setting = ec.Setting(model, theta, radius)
    surface = setting.surface(data)
    sample = [
        suprema.gamma_bar(surface, radius, suprema.EXHAUSTIVE),
        suprema.nu_bar(surface, radius, np.inf),
    ]
    return np.array(
        [
            setting.oracle.gamma,
            setting.oracle.nu,
            *(each.value[0] for each in sample),
            norm(surface.error)[0] ** 2,
        ]
    )


@given(
    kind=SYMMETRIC | st.just(ec.MissingCovariates),
    power=st.sampled_from([-6, -3, 2, 6]),
    seed=SEEDS,
)
def test_scale_equivariance(kind, power, seed):
    rng, sigma = np.random.default_rng(seed), 10.0**power
    theta = rng.uniform(-2, 2, 2)
    data = kind().sample(rng, theta, 60, 1)
    scaled = data * (sigma if kind is ec.SymmetricMixture else np.array([sigma, 1, 1]))
    found = summary(kind(sigma), sigma * theta, 0.4 * sigma, scaled) * sigma**2
    np.testing.assert_allclose(found, summary(kind(), theta, 0.4, data), rtol=1e-7)


@given(kind=SYMMETRIC, seed=SEEDS)
def test_rotation_invariance(kind, seed):
    rng = np.random.default_rng(seed)
    theta, rotation = rng.uniform(-1.5, 1.5, 3), ortho_group.rvs(3, random_state=rng)
    data = kind().sample(rng, theta, 60, 1)
    turned = data.copy()
    turned[..., -3:] = data[..., -3:] @ rotation
    np.testing.assert_allclose(
        summary(kind(), theta @ rotation, 0.4, turned), summary(kind(), theta, 0.4, data), rtol=1e-7
    )


@settings(max_examples=40)
@given(
    kind=SYMMETRIC,
    p=st.integers(1, 4),
    n=st.sampled_from([1, 5, 40]),
    snr=st.sampled_from([0, 0.5, 2, 8, 30]),
    radius=st.sampled_from([0.01, 0.5, 5]),
    seed=SEEDS,
)
def test_the_ceiling_is_never_below_an_attained_value(kind, p, n, snr, radius, seed):
    rng = np.random.default_rng(seed)
    setting = ec.Setting(kind(), snr * unit(rng.standard_normal(p)), radius)
    surface = setting.surface(setting.draw(rng, n, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enclosure, "_BUDGET_TO_CLOSE", 500_000)
        # A poor first guess leaves the bounds on the cells to do all the work.
        ceiling, _ = surface.gamma_ceiling(radius, radius * unit(rng.standard_normal(p)))
    assert suprema.gamma_bar(surface, radius, suprema.EXHAUSTIVE).value[0] <= ceiling


@given(
    kind=SYMMETRIC,
    width=st.sampled_from([1.0, 0.1, 0.003]),
    snr=st.sampled_from([0.5, 3, 10, 40]),
    seed=SEEDS,
)
def test_each_cell_bounds_its_points(kind, width, snr, seed):
    rng = np.random.default_rng(seed)
    setting = ec.Setting(kind(), [snr, 0, 0], 1.0)
    surface = setting.surface(setting.draw(rng, 30, 1))
    centres = np.column_stack([rng.uniform(-1, 1, (20, 2)), np.ones(20), rng.uniform(0.5, 1, 20)])
    halves = width * rng.uniform(0, 1, (20, 4)) * [1, 1, 0, 0.5]
    bounds, _ = enclosure._CellBounds(
        surface.tiles[0, 0, :, :30] / 2, surface.scores[0, 0, :30] / 2
    ).over_cells(centres, halves)
    inside = centres[:, None] + halves[:, None] * np.clip(rng.uniform(-2, 2, (20, 100, 4)), -1, 1)
    offsets = (unit(inside[..., :3]) * inside[..., 3:]).reshape(1, -1, 3)
    assert (
        suprema.gamma_ratios(surface, offsets).reshape(20, -1).max(axis=1) <= bounds * (1 + 1e-9)
    ).all()


def test_the_batch_search_finds_what_an_exhaustive_one_does():
    setting = ec.Setting(ec.SymmetricMixture(), [2, 0, 0, 0, 0], 0.5)
    surface = setting.surface(setting.draw(np.random.default_rng(5), 300, 40))
    quick, slow = (
        suprema.gamma_bar(surface, 0.5, effort).value
        for effort in (suprema.SAMPLE, suprema.EXHAUSTIVE)
    )
    np.testing.assert_allclose(quick, slow, rtol=1e-6)


def test_nu_is_the_least_of_the_minima_of_all_directions():
    half = 5 * np.sqrt(0.6)
    setting = ec.Setting(ec.TwoNormals(0.25), [-half, half, 0.3, 0.6], 0.15)
    rng = np.random.default_rng(6)
    old, new = 0.15 * unit(rng.standard_normal((2, 1, 3000, 4)))
    assert setting.oracle.nu <= suprema.nu_ratios(setting.population, old, new).min()


@given(seed=SEEDS)
def test_a_confined_step_beats_the_projection(seed):
    rng = np.random.default_rng(seed)
    root, slope = rng.standard_normal((3, 3)), 5 * rng.standard_normal(3)
    curvature = root @ root.T + 0.01 * np.eye(3)
    best = maximise_quadratic(slope, curvature, 0.1)
    rivals = 0.1 * unit(
        np.vstack([np.linalg.solve(curvature, slope), best + 1e-3 * rng.standard_normal((50, 3))])
    )
    assert norm(best) <= 0.1 * (1 + 1e-12)
    assert all(
        x @ slope - x @ curvature @ x / 2 <= best @ slope - best @ curvature @ best / 2 + 1e-14
        for x in rivals
    )


@pytest.mark.parametrize(
    ("theta", "radius", "missing", "summit"),
    [
        ([3.368, 1.347, 1.685], 4.048, 0.6, [-2.415, -0.915, -1.151]),
        ([7.3, 7.9, 7.4], 12.8, 0.2, [-6.44, -7.013, -6.536]),
        ([-4, -4, 4, -4, 0], 12, 0.1, [3.083, 3.083, -3.083, 3.083, -10.294]),
    ],
)
def test_the_oracle_finds_a_narrow_summit_of_missing_covariates(theta, radius, missing, summit):
    setting = ec.Setting(ec.MissingCovariates(missing=missing), theta, radius)
    attained = suprema.gamma_ratios(setting.population, np.array([[summit]]))[0, 0]
    assert setting.oracle.gamma == pytest.approx(attained, rel=1e-3)
