"""Population EM from any start, against closed forms and adaptive quadrature."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

import emcheck as ec

MIXTURE, REGRESSION = ec.SymmetricMixture(), ec.SymmetricRegression()
MISSING = ec.MissingCovariates(0.7, 0.3)


def step(model, truth, theta):
    return ec.population_em(model, truth, theta, 1).final


@pytest.mark.parametrize("truth", [0, 0.3, 1, 6])
@pytest.mark.parametrize("theta", [1e-3, 0.5, -2, 9, 30, 1e3])
def test_the_mixture_on_the_line(truth, theta):
    def integrand(y):
        return math.tanh(theta * y) * y * (norm.pdf(y - truth) + norm.pdf(y + truth))

    expected = quad(integrand, 0, 20, points=[min(1, 20 / abs(theta))], epsabs=1e-14, epsrel=1e-12)
    assert step(MIXTURE, [truth], [theta])[0] == pytest.approx(expected[0], rel=1e-9)


@pytest.mark.parametrize("truth", [0, 0.5, 3])
@pytest.mark.parametrize("far", [1e9, 1e300, math.inf])
def test_from_infinity_the_step_is_a_mean_absolute_value(truth, far):
    folded = 2 * norm.pdf(truth) + truth * (2 * norm.cdf(truth) - 1)
    product = 2 / math.pi * (1 + truth * math.atan(truth))
    for model, expected in [(MIXTURE, folded), (REGRESSION, product)]:
        found = step(model, [truth, 0], [[far, 1], [-far, 0]])
        np.testing.assert_allclose(found, [[expected, 0], [-expected, 0]], atol=1e-8)


def test_missing_covariates_from_infinity():
    # A missing x is imputed as zero with no variance, so only the complete rows count.
    assert step(MISSING, [2], [math.inf])[0] == pytest.approx(2, rel=1e-12)
    far = step(MISSING, [1, -2], 1e8 * np.ones(2))
    np.testing.assert_allclose(step(MISSING, [1, -2], [math.inf] * 2), far, rtol=1e-6)


@pytest.mark.parametrize(("model", "slopes"), [(MIXTURE, [5, 1]), (REGRESSION, [13, 5])])
def test_zero_is_a_fixed_point_that_repels_at_the_second_moments(model, slopes):
    assert not ec.population_em(model, [2, 0], [0, 0], 200).iterates.any()
    assert ec.population_em(model, [2, 0], [0, 1], 200).final[0] == 0
    np.testing.assert_allclose(step(model, [2, 0], [1e-200, 1e-200]) * 1e200, slopes, rtol=1e-8)


def test_with_no_signal_the_error_falls_like_one_over_root_t():
    end = ec.population_em(MIXTURE, [0], [math.inf], 20_000).final[0]
    assert end == pytest.approx(1 / math.sqrt(2 * 20_000), rel=1e-3)


class Unaided(ec.SymmetricMixture):
    def population(self, theta_star):
        return None


def test_a_simulated_population_also_starts_anywhere():
    exact = ec.population_em(MIXTURE, [1], [math.inf], 3).iterates
    np.testing.assert_allclose(
        ec.population_em(Unaided(), [1], [math.inf], 3).iterates, exact, 0.02
    )


@pytest.mark.parametrize(
    "model", [ec.SymmetricMixture(0.6), ec.SymmetricRegression(2), MISSING, ec.TwoNormals(0.4)]
)
def test_the_steps_and_the_gradient_agree(model):
    setting, rng = ec.Setting(model, [-1, 1.5, 0.8, 1.2], 0.3), np.random.default_rng(0)
    theta = setting.theta_star + rng.uniform(-0.3, 0.3, (3, 4))
    new = setting.population_step(theta)
    np.testing.assert_allclose(setting.population_gradient(new, theta), 0, atol=1e-9)

    steps = setting.sample_step(setting.draw(rng, 5000, 20), theta)
    assert (np.abs(steps.mean(axis=0) - new) < 5 * steps.std(axis=0) / math.sqrt(20)).all()

    shifted = [setting.theta_star + side * 1e-4 * np.eye(4) for side in (-1, 1)]
    below, above = (setting.population_gradient(each, theta[0]) for each in shifted)
    np.testing.assert_allclose(
        setting.population_curvature(theta)[0], (below - above) / 2e-4, atol=1e-6
    )


@pytest.mark.parametrize(
    ("model", "truth", "start", "steps", "cause"),
    [
        (MIXTURE, [1, 2], [1, 2, 3], 1, "θ\\* has 2 coordinates"),
        (MIXTURE, [1], [math.nan], 1, "outside the parameter space"),
        (MIXTURE, [1], [1], -1, "must not be negative"),
        (ec.TwoNormals(), [0, 1, 1, 1], [0, 1, -1, 1], 1, "outside the parameter space"),
        (ec.TwoNormals(), [0, 1, 1, 1], [0, math.inf, 1, 1], 1, "too narrow for their distance"),
    ],
)
def test_bad_input_names_its_cause(model, truth, start, steps, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.population_em(model, truth, start, steps)
