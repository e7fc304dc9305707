"""The default intervals end where the likelihood, maximised by another method, has fallen 1.92."""

import numpy as np
import pytest
from scipy import optimize, stats

import emcheck as ec
from emcheck.diagnosis.profile import ProfileLikelihood


def two_normals(gap, n, seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal(n) + gap * (rng.random(n) < 0.25)
    truth = {"weights": [0.75, 0.25], "means": [[0], [gap]], "covariances": np.ones((2, 1, 1))}
    return x, ec.diagnose(truth, x)


def flat(named):
    return np.concatenate([named["weights"][:1], named["means"], named["covariances"]], axis=None)


def statistic(deviance, estimate, held, value):
    """The likelihood-ratio statistic for one parameter, by a general optimiser in small moves."""
    others = np.delete(estimate, held)
    for at in np.linspace(estimate[held], value, 5)[1:]:
        best = optimize.minimize(lambda free, at=at: deviance(np.insert(free, held, at)), others)
        others = best.x
    return best.fun - deviance(estimate)


@pytest.mark.parametrize(("gap", "n", "seed"), [(2, 2000, 1), (2.5, 2000, 34), (4, 120, 0)])
def test_each_end_of_a_mixture_is_on_the_likelihood_ratio_contour(gap, n, seed):
    x, found = two_normals(gap, n, seed)

    def deviance(p):
        weights, deviations = np.clip([p[0], 1 - p[0]], 1e-9, 1), np.sqrt(np.abs(p[3:]))
        densities = np.exp(-(((x[:, None] - p[1:3]) / deviations) ** 2) / 2) / deviations
        return -2 * np.log(densities @ weights + 1e-300).sum()

    estimate = flat(found.parameters)
    for side, sign in enumerate([-1, 1]):
        ends = flat({name: pair[side] for name, pair in found.intervals.items()})
        assert (sign * (ends - estimate) > 0).all()
        statistics = [statistic(deviance, estimate, i, end) for i, end in enumerate(ends)]
        np.testing.assert_allclose(statistics, 3.84, atol=0.3)


def test_a_normal_gets_the_intervals_of_its_closed_form():
    x = np.random.default_rng(0).normal(50, 4, 30)
    found = ec.diagnose_data(x, "incomplete-normal")
    critical = stats.chi2.ppf(0.95, 1) / len(x)
    reach = x.std() * np.sqrt(np.expm1(critical))
    # The constrained M-step is exact to first order, which leaves a relative error of 1/n.
    ends = found.intervals["mean"].ravel() - x.mean()
    np.testing.assert_allclose(ends, [-reach, reach], rtol=1 / len(x))
    ratios = x.var() / found.intervals["covariance"].ravel()
    np.testing.assert_allclose(ratios - 1 - np.log(ratios), critical, rtol=0.03)


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.slow)])
def test_intervals_are_shown_and_cover_where_em_is_slow(count):
    truth, covered = np.array([0.75, 0, 2, 1, 1]), []
    for seed in range(count):
        ends = two_normals(2, 2000, seed)[1].intervals
        low, high = (flat({name: pair[side] for name, pair in ends.items()}) for side in (0, 1))
        covered.append(np.mean((low <= truth) & (truth <= high)))
    assert np.mean(covered) > 0.95 - 3 * np.sqrt(0.95 * 0.05 / count)


def test_large_data_cost_a_few_steps_and_get_intervals_near_walds(monkeypatch):
    profiles, end = set(), ProfileLikelihood.end
    monkeypatch.setattr(ProfileLikelihood, "end", lambda p, *a: profiles.add(p) or end(p, *a))
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((20_000, 6)) + 2 * (rng.random((20_000, 1)) < 0.4)
    found = ec.diagnose_data(rows, "gaussian-mixture", starts=1)
    assert profiles.pop().steps < 30
    for name, (low, high) in found.intervals.items():
        np.testing.assert_allclose(high - low, 3.92 * found.standard_errors[name], rtol=0.02)


def test_too_few_rows_get_no_intervals_and_a_reason():
    found = two_normals(6, 40, 0)[1]
    assert found.intervals is None
    assert "under 20 rows" in found.notes[0]


class KnownComponents:
    """A user's own model. Each row holds its density under each component."""

    def __init__(self):
        self.constraints = {"weights": "simplex"}

    def log_likelihood(self, data, parameters):
        return np.log(data @ parameters["weights"]).sum()

    def step(self, data, start):
        joint = data * start["weights"]
        return {"weights": (joint / joint.sum(axis=1, keepdims=True)).mean(axis=0)}


def known_components(centres):
    rng = np.random.default_rng(2)
    densities = stats.norm.pdf(rng.normal(rng.choice([0, 1, 2], 400))[:, None], centres)
    start = {"weights": np.full(len(centres), 1 / len(centres))}
    found = ec.diagnose(start, densities, model=KnownComponents())

    def ratio_statistic(held, value):
        """With one weight held, the other two share what is left."""

        def deviance(share):
            weights = np.insert((1 - value) * np.array([share, 1 - share]), held, value)
            return 2 * (found.loglik - np.log(densities @ weights).sum())

        return optimize.minimize_scalar(deviance, bounds=(0, 1)).fun

    return found, ratio_statistic


def test_a_users_own_model_gets_the_profile_too():
    found, ratio_statistic = known_components([0, 1, 2])
    for ends in found.intervals["weights"]:
        np.testing.assert_allclose(
            [*map(ratio_statistic, range(3), ends, strict=True)], 3.84, atol=0.1
        )


def test_an_interval_that_reaches_an_edge_ends_exactly_there():
    found, ratio_statistic = known_components([0, 1.8, 1])
    assert found.parameters["weights"][2] > 0.01
    assert ratio_statistic(2, 0.0) < 3.84
    assert found.intervals["weights"][0, 2] == 0


def test_a_weight_of_zero_gets_an_interval_that_holds_the_exact_one():
    found, ratio_statistic = known_components([0.3, 1.7, 8])
    low, high = found.intervals["weights"][:, 2]
    assert found.parameters["weights"][2] == low == 0
    assert 3.83 < ratio_statistic(2, high) < 4.5
    assert found.estimates[2].interval == (low, high)


@pytest.mark.parametrize(("gap", "d", "said"), [(2.5, 6, True), (5, 6, False), (2.5, 1, False)])
def test_the_output_says_where_intervals_were_measured_to_cover_too_seldom(gap, d, said):
    rng, means = np.random.default_rng(0), np.outer([0, gap], np.eye(d)[0])
    x = rng.standard_normal((2000, d)) + means[(rng.random(2000) < 0.25).astype(int)]
    truth = {"weights": [0.75, 0.25], "means": means, "covariances": [np.eye(d)] * 2}
    assert ("can cover less than 95%" in str(ec.diagnose(truth, x))) == said
