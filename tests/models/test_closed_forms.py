"""Each closed form against the engine's default, and each population against simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emcheck as ec
from emcheck.engine.numeric_surface import NumericSurface
from emcheck.models.surface import Surface

SETTINGS = {
    "mixture": ec.Setting(ec.SymmetricMixture(0.7), [0.9, -0.4, 0.2], 0.4),
    "regression": ec.Setting(ec.SymmetricRegression(1.3), [1.5, -2.0, 0.3], 0.8),
    "missing": ec.Setting(ec.MissingCovariates(0.8, 0.3), [1.0, -0.5, 2.0], 0.7),
    "rare-patterns": ec.Setting(ec.MissingCovariates(0.8, 0.15), np.linspace(-1, 1, 11), 0.7),
    "two-normals": ec.Setting(ec.TwoNormals(0.3), [-1.0, 1.5, 0.8, 1.2], 0.3),
}
each_setting = pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)


def points(rng, batch, setting):
    return setting.radius * rng.uniform(-1, 1, (3, batch, 2, setting.p)) / np.sqrt(setting.p)


def agree(closed, default, tolerance):
    np.testing.assert_allclose(closed, default, rtol=0, atol=tolerance * np.abs(default).max())


@each_setting
@given(seed=st.integers(0, 99), n=st.sampled_from([15, 40, 400]), batch=st.sampled_from([1, 3]))
def test_sample_closed_forms(setting, seed, n, batch):
    rng = np.random.default_rng(seed)
    data = setting.draw(rng, n, batch)
    closed, default = setting.surface(data), NumericSurface(setting.model, setting.theta_star, data)
    old, new, weights = points(rng, batch, setting)
    agree(closed.error, default.error, 1e-6)
    agree(closed.gamma(old), default.gamma(old), 1e-4)
    agree(closed.gamma_jacobian, default.gamma_jacobian, 1e-3)
    agree(closed.mixed(old, new, weights), default.mixed(old, new, weights), 1e-3)
    agree(closed.gamma_size(old)[1], default.gamma_size(old)[1], 1e-3)
    ours, theirs = closed.given(old), default.given(old)
    agree(ours.concavity(new), theirs.concavity(new), 1e-5)
    agree(ours.gradient(new), theirs.gradient(new), 1e-5)
    agree(ours.maximiser(), theirs.maximiser(), 1e-9)
    agree(ours.confined_maximiser(0.02), theirs.confined_maximiser(0.02), 1e-4)


@each_setting
def test_fast_step_is_the_m_step(setting):
    rng = np.random.default_rng(1)
    for n, batch in [(50, 700), (40_000, 1)]:
        data, theta = setting.draw(rng, n, batch), np.tile(1.1 * setting.theta_star, (batch, 1))
        fast = ec.run_em(setting.model, data, theta, steps=1).final
        for index in (0, -1):
            alone = setting.model.m_step(setting.model.e_step(theta[:1], data[[index]]))
            agree(fast[index], alone[0], 1e-12)


@each_setting
def test_population_derivative(setting):
    population, (old, new, weights) = (
        setting.population,
        points(np.random.default_rng(2), 1, setting),
    )
    agree(population.mixed(old, new, weights), Surface.mixed(population, old, new, weights), 1e-7)


@each_setting
def test_population_against_simulation_of_the_definitions(setting):
    rng, batches = np.random.default_rng(3), 30
    simulated = NumericSurface(
        setting.model, setting.theta_star, setting.draw(rng, 10_000, batches)
    )
    old, new, _ = points(rng, 1, setting)
    quantities = [
        lambda surface, old, new: surface.error,
        lambda surface, old, new: surface.gamma(old),
        lambda surface, old, new: surface.given(old).concavity(new),
        lambda surface, old, new: surface.log_likelihood(old),
    ]
    for quantity in quantities:
        draws = quantity(simulated, simulated.spread(old), simulated.spread(new))
        gap = draws.mean(axis=0) - quantity(setting.population, old, new)[0]
        assert (np.abs(gap) <= 5 * draws.std(axis=0) / np.sqrt(batches) + 1e-8).all()


@each_setting
def test_gamma_keeps_its_digits_next_to_the_truth(setting):
    direction = np.full((1, 1, setting.p), setting.p**-0.5)
    for surface in (
        setting.population,
        setting.surface(setting.draw(np.random.default_rng(4), 100, 1)),
    ):
        agree(
            surface.gamma(1e-200 * direction)[0, 0] * 1e200,
            surface.gamma_jacobian[0] @ direction[0, 0],
            1e-7,
        )
