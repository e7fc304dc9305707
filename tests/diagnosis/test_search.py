"""Finding the best maximum, telling maxima apart, and choosing the number of components."""

import numpy as np
import pytest

import emcheck as ec
from emcheck.diagnosis import search
from emcheck.families.free import Dataset


def test_maxima_that_share_each_coordinate_are_told_apart():
    corner = np.random.default_rng(0).normal(1, 0.2, (40, 2))
    x = np.vstack([corner * signs for signs in ([1, 1], [1, -1], [-1, 1], [-1, -1])])
    diagonals = [[[1, 1], [-1, -1]], [[1, -1], [-1, 1]]]
    model = ec.GaussianMixture(2, 2, "tied")
    first, second = (
        model.pack({"weights": [0.5, 0.5], "means": means, "covariances": np.cov(x.T)})
        for means in diagonals
    )
    assert not np.allclose(model.aligned(second, first), first)
    assert model.aligned(model.relabel(first, np.array([1, 0])), first) == pytest.approx(first)

    # Four mirror images give each corner a maximum of its own, all of one height.
    modes = ec.diagnose_data(x, "gaussian-mixture", covariance_type="spherical", starts=60).modes
    lone = [mode.parameters["means"][mode.parameters["weights"].argmin()] for mode in modes[:4]]
    assert len({tuple(np.sign(mean)) for mean in lone}) == 4
    assert [mode.loglik for mode in modes[:4]] == pytest.approx([modes[0].loglik] * 4)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_line_is_found(seed):
    rng = np.random.default_rng(seed)
    x, kind = rng.standard_normal((300, 2)), rng.choice(3, 300, p=[0.45, 0.4, 0.15])
    slopes, spreads = np.array([[1, 1], [-1, 0], [0.5, -1]]), np.array([0.4, 0.4, 0.002])
    y = (x * slopes[kind]).sum(axis=1) + spreads[kind] * rng.standard_normal(300)
    found = ec.diagnose_data(x, "regression-mixture", response=y, components=3, starts=12)
    assert np.sqrt(found.parameters["variances"].min()) == pytest.approx(0.002, rel=0.4)


@pytest.mark.parametrize("d", [1, 3])
def test_a_narrow_normal_inside_a_wide_one_is_found(d):
    rng = np.random.default_rng(d)
    x = np.vstack(
        [rng.normal(*part, (n, d)) for n, *part in [(200, 0, 1), (200, 3, 1), (30, 1, 0.01)]]
    )
    found = ec.diagnose_data(x, "gaussian-mixture", components=3, starts=12)
    assert found.parameters["weights"].min() * 430 == pytest.approx(30, abs=2)


def test_a_maximum_on_three_rows_is_not_the_headline():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(0, 1, 100), rng.normal(2.5, 1, 100), 7 + 1e-5 * np.arange(3)]
    found = ec.diagnose_data(x, "gaussian-mixture")
    assert found.parameters["weights"].min() * 203 > 4
    assert found.modes[0].loglik == found.loglik < found.spurious_modes[0].loglik
    assert "may be spurious" in found.verdict


def test_numbers_of_components_are_compared_by_bic_at_their_fixed_points():
    mixture = pytest.importorskip("sklearn.mixture")
    x = (np.random.default_rng(0).standard_normal(300) + np.repeat([0, 4, 9], 100))[:, None]
    found = ec.diagnose_data(x, "gaussian-mixture", components=range(1, 5), starts=6)
    assert found.components == 3
    assert found.bic == min(candidate.bic for candidate in found.comparison)
    for k in (1, 3):
        fit = mixture.GaussianMixture(k, tol=1e-12, reg_covar=0, max_iter=999, random_state=0)
        assert found.comparison[k - 1].bic == pytest.approx(fit.fit(x).bic(x))


@pytest.mark.parametrize("seed", range(3))
def test_a_component_too_rare_for_the_sample_is_found(seed, monkeypatch):
    monkeypatch.setattr(search, "_SEARCH_ROWS", 1000)
    rng = np.random.default_rng(seed)
    x = np.r_[rng.normal(0, 1, 15_000), rng.normal(5, 1, 15_000), rng.normal(40, 1, 8)]
    found = ec.diagnose_data(x, "gaussian-mixture", components=3, starts=6)
    assert found.parameters["weights"].min() * len(x) == pytest.approx(8, abs=0.1)
    assert "explained worst" in str(found)


@pytest.mark.parametrize(
    "model",
    [ec.GaussianMixture(2, 2), ec.RegressionMixture(2, 1), ec.PoissonMixture(2, 2)],
    ids=lambda model: model.name,
)
def test_each_rows_log_likelihood_is_that_of_the_row_alone(model):
    rng = np.random.default_rng(0)
    rows = rng.poisson(3, (150, 2)).astype(float)
    theta = model.initial(rng, Dataset(rows))
    alone = [model.log_likelihood(theta[None], row[None, None])[0] for row in rows]
    assert model.row_log_likelihoods(theta, rows) == pytest.approx(alone)
