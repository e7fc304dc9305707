"""The free models' closed forms, each against an independent computation."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from emcheck.engine.em import run_em
from emcheck.engine.fixed_point import fixed_point
from emcheck.engine.jacobian import em_jacobian
from emcheck.families.covariances import KINDS
from emcheck.families.free import Dataset, Units
from emcheck.families.gaussian_mixture.model import GaussianMixture
from emcheck.families.incomplete_normal.model import IncompleteNormal
from emcheck.families.regression_mixture.model import RegressionMixture

SIGMA = np.array([[1.0, 0.5, 0.2], [0.5, 2.0, -0.6], [0.2, -0.6, 1.5]])
COVARIANCES = {
    "full": np.array([SIGMA[:2, :2], SIGMA[1:, 1:], np.eye(2)]),
    "tied": SIGMA[:2, :2],
    "diag": np.array([[1.0, 2], [0.5, 1], [1, 1]]),
    "spherical": np.array([1.0, 2, 0.5]),
}


def gaussian(kind, reg_covar=0.0, separation=1.0):
    model = GaussianMixture(3, 2, kind, reg_covar)
    means = separation * np.array([[0.0, 0], [4, 1], [0, 5]])
    named = {"weights": [0.5, 0.3, 0.2], "means": means, "covariances": COVARIANCES[kind]}
    return model, model.pack(named)


CASES = {kind: gaussian(kind) for kind in KINDS} | {
    "regression": (RegressionMixture(2, 2), np.array([0.6, 1, 2, -1, 0.5, -1, 0, 1, 1])),
    "incomplete": (IncompleteNormal(3, 0.3), np.array([1.0, -2, 3, *SIGMA[np.triu_indices(3)]])),
}
every_model = pytest.mark.parametrize(("model", "theta"), CASES.values(), ids=CASES)


def draw(model, theta, n=300, size=1):
    return model.sample(np.random.default_rng(0), theta, n, size)


def naive_log_likelihood(model, theta, data):
    named = model.unpack(theta)
    if isinstance(model, IncompleteNormal):
        mean, covariance = named.values()
        seen = [(row, ~np.isnan(row)) for row in data if not np.isnan(row).all()]
        terms = (multivariate_normal.logpdf(r[s], mean[s], covariance[s][:, s]) for r, s in seen)
        return sum(terms) / len(data)
    if isinstance(model, RegressionMixture):
        lines = named["intercepts"] + data[:, 1:] @ named["slopes"].T
        terms = norm.logpdf(data[:, :1], lines, np.sqrt(named["variances"]))
    else:
        pairs = zip(*model.parts(theta)[1:], strict=True)
        terms = np.array([multivariate_normal.logpdf(data, *pair) for pair in pairs]).T
    return logsumexp(terms + np.log(named["weights"]), axis=1).mean()


def gradient(function, theta, h=1e-5):
    shifts = h * np.eye(len(theta))
    return np.array([function(theta + s) - function(theta - s) for s in shifts]) / (2 * h)


@every_model
def test_both_routes_to_the_likelihood_match_scipy(model, theta):
    data = draw(model, theta, n=60, size=3)
    expected = [naive_log_likelihood(model, theta, rows) for rows in data]
    thetas = np.tile(theta, (3, 1))
    assert model.log_likelihood(thetas, data) == pytest.approx(expected, rel=1e-12)
    assert model.sweeper(data)(thetas)[1] == pytest.approx(expected, rel=1e-12)


@every_model
def test_the_step_maximises_q_and_q_has_the_likelihoods_gradient(model, theta):
    data = draw(model, theta)
    expectations = model.e_step(theta[None], data)
    new = model.stepper(data)(theta[None])[0]
    assert new == pytest.approx(model.m_step(expectations)[0], abs=1e-12)

    def q(point):
        return model.q(point[None], expectations)[0]

    assert np.abs(gradient(q, new)).max() < 1e-7
    score = gradient(lambda point: model.log_likelihood(point[None], data)[0], theta)
    assert gradient(q, theta) == pytest.approx(score, abs=1e-7)


@every_model
def test_the_fit_to_a_large_sample_is_near_the_truth(model, theta):
    found = fixed_point(model, draw(model, theta, n=40_000)[0], theta)
    assert found.theta == pytest.approx(theta, abs=0.08)


@every_model
def test_observed_information_is_the_likelihoods_curvature(model, theta):
    data = draw(model, theta)
    limit = fixed_point(model, data[0], theta).theta
    frame, missing, _ = model.information(limit, Dataset(data[0]))
    sweep = model.sweeper(data)

    def height(offset):
        return sweep((limit + frame @ offset)[None])[1][0]

    hessian = gradient(lambda point: gradient(height, point, 1e-4), 0 * limit, 1e-4)
    assert -hessian == pytest.approx(np.eye(model.size) - missing, abs=1e-5)


@pytest.mark.parametrize(
    ("model", "theta"), [*CASES.values(), *(gaussian(kind, 0.3) for kind in KINDS)]
)
def test_the_exact_jacobian_matches_differences_also_when_regularised(model, theta):
    data = draw(model, theta)[0]
    found = fixed_point(model, data, theta)
    assert found.status == "converged"
    frame, missing, jacobian = model.information(found.theta, Dataset(data))
    exact = frame @ (missing if jacobian is None else jacobian) @ np.linalg.inv(frame)
    assert exact == pytest.approx(em_jacobian(model, data, found.theta), abs=2e-6)


@every_model
@pytest.mark.parametrize(("shift", "scale"), [(1e8, 1.0), (0.0, 1e-6), (0.0, 1e6)])
def test_a_step_follows_a_change_of_units(model, theta, shift, scale):
    data = draw(model, theta)
    scales = np.ones(data.shape[-1])
    scales[: None if getattr(model, "covariance_type", "") == "spherical" else 1] = scale
    units = Units(np.full_like(scales, shift), scales)
    moved = model.pack(model.convert(model.unpack(theta), units))
    after = run_em(model, shift + data[0] * scales, moved, 3).final
    back = model.pack(model.convert(model.unpack(after), units.inverse))
    assert back == pytest.approx(run_em(model, data[0], theta, 3).final, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("separation", [1, 5, 30, 1e3, 1e6])
def test_far_components_and_far_starts_keep_their_digits(kind, separation):
    model, theta = gaussian(kind, separation=separation)
    data = draw(model, theta)
    start = gaussian(kind, separation=separation * 1.1)[1][None]
    posterior = model.posterior(start, data)[0].T
    scatter = np.array([np.cov(data[0].T, aweights=weights, bias=True) for weights in posterior])
    expected = {
        "full": scatter,
        "tied": np.average(scatter, axis=0, weights=posterior.sum(axis=1)),
        "diag": scatter.diagonal(0, 1, 2),
        "spherical": scatter.diagonal(0, 1, 2).mean(axis=1),
    }[kind]
    found = model.unpack(model.stepper(data)(start)[0])["covariances"]
    assert found == pytest.approx(expected, abs=1e-11 + 1e-15 * separation)


@every_model
def test_one_collapsed_data_set_leaves_the_rest_of_its_batch_alone(model, theta):
    data = draw(model, theta, size=2)
    data[0] = 1.0
    together = run_em(model, data, theta[None], 4).final
    assert not model.admits(together)[0] or model.degeneracy(together[0], "abc")
    assert together[1] == pytest.approx(run_em(model, data[1], theta, 4).final, abs=1e-11)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore:Best performing")
def test_steps_are_scikit_learns(kind):
    mixture = pytest.importorskip("sklearn.mixture")
    model, theta = gaussian(kind, reg_covar=0.01)
    data = draw(model, theta)[0]
    fit = mixture.GaussianMixture(
        3, covariance_type=kind, reg_covar=0.01, tol=0, max_iter=5, warm_start=True, random_state=0
    )

    def packed():
        return model.pack({name: getattr(fit, f"{name}_") for name in model.shapes})

    fit.fit(data)
    start = packed()
    fit.fit(data)
    assert run_em(model, data, start, 5).final == pytest.approx(packed(), abs=1e-11)
