"""The yardstick of the laws, held against scipy's densities and against Q itself."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from emcheck.audit.implementation import implementations_in
from emcheck.audit.own import OwnModels
from emcheck.families.auditing import Recipe

OWN = {each.name: each for each in implementations_in(OwnModels())}
PRIOR = {"weight_count": 2, "mean_count": 0.7, "mean": [1, -1], "covariance_count": 5, "scatter": 3}
KINDS = ["full", "tied", "diag", "spherical"]
VARIANTS = [*KINDS, "regression-mixture", "incomplete-normal"]


def problem(name, **declared):
    components = 1 if name == "incomplete-normal" else 3
    recipe = Recipe(components=components, rows=60, separation=2.0)
    family = OWN[name].family(recipe, next(iter(OWN[name].options.values())), declared)
    data, _, start = family.draw(np.random.default_rng(3))
    return family.model, data, start, family.textbook


def scipy_density(row, start, textbook):
    if "mean" in start:
        seen = ~np.isnan(row)
        normal = start["mean"][seen], start["covariance"][np.ix_(seen, seen)]
        return stats.multivariate_normal.logpdf(row[seen], *normal)
    if "slopes" in start:
        lines = start["intercepts"] + start["slopes"] @ row[1:]
        each = stats.norm.logpdf(row[0], lines, np.sqrt(start["variances"]))
    else:
        tied = textbook.covariance_type == "tied"
        pairs = zip(
            start["means"],
            [start["covariances"]] * 3 if tied else start["covariances"],
            strict=True,
        )
        each = [stats.multivariate_normal.logpdf(row, *pair) for pair in pairs]
    return logsumexp(each, b=start["weights"])


@pytest.mark.parametrize("name", VARIANTS)
def test_the_density_is_scipys(name):
    _, data, start, textbook = problem(name)
    expected = [scipy_density(row, start, textbook) for row in data]
    np.testing.assert_allclose(textbook.e_step(data, start)[1], expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "declared"),
    [(name, {}) for name in VARIANTS]
    + [(kind, declared) for kind in KINDS for declared in ({"reg_covar": 0.3}, PRIOR)],
)
def test_the_gradient_of_q_is_zero_at_the_maximiser(name, declared):
    model, data, start, textbook = problem(name, **declared)
    posterior = textbook.e_step(data, start)[0]
    expectations = model.e_step(model.pack(start)[None], data[None])

    def q(theta):
        named = model.unpack(theta)
        penalty = textbook.penalty(posterior, named)
        plain = len(data) * model.q(theta[None], expectations)[0]
        assert textbook.q(data, start, named) == pytest.approx(plain)
        return plain + textbook.log_prior(named) - penalty

    def gradient(theta):
        return np.array([q(theta + h) - q(theta - h) for h in 1e-6 * np.eye(len(theta))]) / 2e-6

    top = model.pack(textbook.m_step(data, start, posterior))
    assert np.abs(gradient(top)).max() < 1e-5
    assert np.abs(gradient(model.pack(start))).max() > 1


def test_the_prior_is_dirichlet_and_normal_inverse_wishart():
    _, _, start, textbook = problem("full", **PRIOR | {"covariance_count": 5 + 2 + 2})
    other = start | {"means": start["means"] + 1, "covariances": 2 * start["covariances"]}
    other["weights"] = np.array([0.2, 0.3, 0.5])

    def scipy_prior(named):
        return stats.dirichlet.logpdf(named["weights"], [3, 3, 3]) + sum(
            stats.invwishart.logpdf(covariance, 5, 3 * np.eye(2))
            + stats.multivariate_normal.logpdf(mean, [1, -1], covariance / 0.7)
            for mean, covariance in zip(named["means"], named["covariances"], strict=True)
        )

    change = textbook.log_prior(other) - textbook.log_prior(start)
    assert change == pytest.approx(scipy_prior(other) - scipy_prior(start))
