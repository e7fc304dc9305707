"""Diagnosing a fit that the user brings."""

import json
import pickle

import numpy as np
import pytest

import emcheck as ec
from emcheck.diagnosis import limit, path, problem
from emcheck.engine.fixed_point import fixed_point
from emcheck.families.covariances import KINDS

mixture = pytest.importorskip("sklearn.mixture")
datasets = pytest.importorskip("sklearn.datasets")
pytestmark = pytest.mark.filterwarnings("error")


def overlapping(seed, separation=2.0, n=2000):
    rng = np.random.default_rng(seed)
    return (rng.standard_normal(n) + separation * (rng.random(n) < 0.25))[:, None]


def named(fit):
    return {name: getattr(fit, f"{name}_") for name in ("weights", "means", "covariances")}


def fitted(X, components=2, **options):
    return mixture.GaussianMixture(components, random_state=0, **options).fit(X)


@pytest.mark.parametrize(
    "seed", [0, 2, 4, *(pytest.param(s, marks=pytest.mark.slow) for s in range(5, 22))]
)
def test_distance_and_steps_are_those_of_plain_em_run_to_its_end(seed):
    X = overlapping(seed)
    fit = fitted(X)
    found = ec.diagnose(fit, X)
    assert fit.converged_
    assert found.status == "stopped-early"

    model = ec.GaussianMixture(2, reg_covar=fit.reg_covar)
    iterates = model.unpack(
        ec.run_em(model, X, model.pack(named(fit)), 10**5, tolerance=1e-11).iterates
    )
    offsets = [(v - v[-1]) / found.standard_errors[k] for k, v in iterates.items()]
    distances = np.abs(np.hstack([v.reshape(len(v), -1) for v in offsets])).max(axis=1)
    assert found.distance == pytest.approx(distances[0], rel=1e-5)
    assert found.steps_remaining == np.argmax(distances < 0.1)
    assert found.steps_to(1e-4) == pytest.approx(np.argmax(distances < 1e-4), rel=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_polishing_gives_an_ordinary_converged_estimator_and_spares_the_original(kind):
    X = datasets.load_iris(as_frame=True).data
    fit = fitted(X, 3, covariance_type=kind, reg_covar=1e-3, tol=0.1)
    before, cells = pickle.dumps(fit), X.to_numpy().copy()
    found = ec.diagnose(fit, X)
    polished = found.polished()
    assert pickle.dumps(fit) == before
    np.testing.assert_array_equal(X, cells)
    assert any("petal" in label for label in found.slow_direction)
    assert polished.score(X) * len(X) == pytest.approx(found.loglik, abs=1e-8)
    assert ec.diagnose(polished, X).distance < 1e-8

    refitted = found.polished().set_params(warm_start=True).fit(X)
    for name in ("weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"):
        assert getattr(refitted, name) == pytest.approx(getattr(polished, name), rel=1e-8)
    assert pickle.loads(pickle.dumps(found)).polished().means_ == pytest.approx(polished.means_)


def test_standard_errors_of_one_normal_are_the_textbooks():
    x = np.random.default_rng(0).normal(5, 3, 400)
    found = ec.diagnose({"weights": [1], "means": [0], "covariances": [1]}, x)
    assert (found.rate, found.steps_remaining) == (0, 1)
    assert found.standard_errors["means"].item() == pytest.approx(x.std() / 20)
    assert found.standard_errors["covariances"].item() == pytest.approx(x.var() * np.sqrt(2) / 20)


def test_the_regression_implied_by_complete_data_is_least_squares():
    X, y = datasets.load_diabetes(return_X_y=True)
    found = ec.diagnose_data(X[:, :3], "incomplete-normal", response=y)
    design = np.column_stack([np.ones(len(y)), X[:, :3]])
    coefficients, (squares,), *_ = np.linalg.lstsq(design, y)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / len(y))
    assert [found.regression["intercept"], *found.regression["slopes"]] == pytest.approx(
        coefficients
    )
    assert found.standard_errors["slopes"] == pytest.approx(errors[1:])
    assert found.standard_errors["intercept"] == pytest.approx(errors[0])


@pytest.mark.parametrize(("shift", "scale"), [(1e8, 1), (0, 1e-6), (0, 1e6), (0, 1e90)])
def test_units_change_the_answer_only_as_the_mathematics_says(shift, scale):
    X = datasets.load_iris().data
    start = named(fitted(X, 3, tol=0.1))
    scales = np.array([scale, 1, 1, 1])
    moved = {
        "weights": start["weights"],
        "means": start["means"] * scales + shift,
        "covariances": start["covariances"] * np.outer(scales, scales),
    }
    plain, found = ec.diagnose(start, X), ec.diagnose(moved, X * scales + shift)
    assert (found.status, found.steps_remaining) == ("stopped-early", plain.steps_remaining)
    assert (found.rate, found.distance) == pytest.approx((plain.rate, plain.distance), rel=1e-5)
    assert found.loglik == pytest.approx(plain.loglik - 150 * np.log(scale), abs=1e-4)
    errors = found.standard_errors["means"] / scales
    assert errors == pytest.approx(plain.standard_errors["means"], rel=1e-5)


def test_float32_is_computed_in_float64():
    X = overlapping(0, 3).astype(np.float32)
    fit = fitted(X)
    found = ec.diagnose(fit, X)
    wide = ec.diagnose(named(fit), X.astype(float), reg_covar=fit.reg_covar)
    assert (found.rate, found.loglik) == (wide.rate, wide.loglik)
    assert found.polished().score(X) == pytest.approx(found.loglik / len(X), rel=1e-6)


def test_two_equal_components_are_a_saddle():
    x = np.random.default_rng(0).exponential(size=500)
    found = ec.diagnose({"weights": [0.5, 0.5], "means": [1, 1], "covariances": [1, 1]}, x)
    assert (found.status, found.distance, found.standard_errors) == ("saddle", None, None)
    assert found.rate > 1


def test_a_fit_stopped_beside_a_saddle_is_judged_where_em_ends():
    X = overlapping(0, 4)
    fit = fitted(X, init_params="random")
    found = ec.diagnose(fit, X)
    assert (fit.converged_, found.status) == (True, "stopped-early")
    assert np.ptp(fit.means_) < 0.2 < 3.5 < np.ptp(found.parameters["means"])


def test_a_flat_direction_and_the_step_limit_are_undetermined():
    X = overlapping(0)
    twins = {"weights": [0.5, 0.5], "means": [1, 1], "covariances": [1]}
    assert ec.diagnose(twins, X).status == "undetermined"
    cut_short = ec.diagnose(fitted(X), X, max_steps=5)
    assert (cut_short.status, cut_short.rate) == ("undetermined", None)
    with pytest.raises(ec.EmcheckError, match="no fixed point"):
        cut_short.polished()


def test_the_notes_four_points_collapse_onto_one():
    start = {"weights": [0.5, 0.5], "means": [0.505, 0.17], "covariances": [0.060025, 0.0036]}
    found = ec.diagnose(start, [0.26, 0.75, 0.23, 0.11])
    assert found.status == "collapsed"
    assert "component 1, the variance of 'x0' falls to zero" in found.verdict
    assert found.parameters["means"][0, 0] == pytest.approx(0.75, abs=0.02)
    json.dumps(found.to_json(), allow_nan=False)


@pytest.mark.parametrize("fault", ["ties", "constant", "collinear"])
def test_a_collapse_that_reg_covar_hides_is_reported(fault):
    X = np.hstack([overlapping(0, 5, 200), overlapping(1, 0, 200)])
    if fault == "ties":
        X[:50] = 20.0
    else:
        X[:, 1] = 3.0 if fault == "constant" else 2 * X[:, 0]
    found = ec.diagnose(fitted(X), X)
    assert found.status == "collapsed"
    assert "only reg_covar" in found.verdict


def test_data_smaller_than_reg_covar_are_a_warning_and_no_collapse():
    X = np.hstack([overlapping(0, 5, 500), 1e-6 * overlapping(1, 0, 500)])
    found = ec.diagnose(fitted(X), X)
    assert (found.status, found.intervals) == ("converged", None)
    assert "reg_covar makes up 100%" in str(found)


def test_other_maxima_are_listed_on_request_best_first():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(600) + np.repeat([0, 8, 20], 200)
    poor = {"weights": [0.3, 0.7], "means": [0, 14], "covariances": [1, 36]}
    assert len(ec.diagnose(poor, x).modes) == 1
    found = ec.diagnose(poor, x, starts=10)
    assert [mode.is_this_fit for mode in found.modes[:2]] == [False, True]
    assert found.modes[0].loglik > found.modes[1].loglik == found.loglik
    assert "Another start" in str(found)


def test_plain_em_overrules_an_acceleration_that_jumps_to_another_maximum(monkeypatch):
    x = np.random.default_rng(0).standard_normal(600) + np.repeat([0, 8, 20], 200)
    start = {"weights": [0.3, 0.7], "means": [1, 13], "covariances": [2, 30]}
    honest, climb, calls = ec.diagnose(start, x), problem.Problem.climb, []

    def jump_once(self, theta, steps):
        calls.append(theta)
        elsewhere = self.standardise(start | {"means": [4, 20], "covariances": [16, 1]})
        return climb(self, elsewhere if len(calls) == 1 else theta, steps)

    monkeypatch.setattr(problem.Problem, "climb", jump_once)
    assert ec.diagnose(start, x).distance == pytest.approx(honest.distance)
    assert len(calls) == 2


def test_steps_past_the_budget_are_estimated_and_say_so(monkeypatch):
    X = overlapping(0)
    counted = ec.diagnose(fitted(X), X)
    monkeypatch.setattr(path, "_MOST_STEPS", 400)
    found = ec.diagnose(fitted(X), X)
    assert (counted.steps_counted, found.steps_counted) == (True, False)
    assert found.steps_remaining == pytest.approx(counted.steps_remaining, rel=0.1)
    assert "needs about" in found.verdict


def test_the_sparse_eigensolver_agrees_with_differences(monkeypatch):
    X = datasets.load_wine().data[:, :5]
    fit = fitted(X, 3, reg_covar=0.02)
    monkeypatch.setattr(limit, "_DENSE_EIGENVALUES", 0)
    model = ec.GaussianMixture(3, 5, reg_covar=0.02)
    expected = fixed_point(model, X, model.pack(named(fit))).rate
    assert ec.diagnose(fit, X).rate == pytest.approx(expected, abs=1e-6)


def test_the_bootstrap_spreads_like_the_standard_errors_and_repeats():
    X = overlapping(0, 4, 1000)
    found = ec.diagnose(fitted(X), X, bootstrap=120)
    low, high = found.bootstrap.rate_interval
    assert low < found.rate < high
    width = np.diff(found.bootstrap.intervals["means"], axis=0)
    assert width == pytest.approx(np.diff(found.intervals["means"], axis=0), rel=0.3)
    again = ec.diagnose(fitted(X), X, bootstrap=40)
    np.testing.assert_array_equal(again.bootstrap.rates, found.bootstrap.rates[:40])


@pytest.mark.parametrize("replicates", [200, pytest.param(2000, marks=pytest.mark.slow)])
def test_intervals_cover_at_four_sigma(replicates):
    truth = {"weights": [0.75, 0.25], "means": [[0], [4]], "covariances": [[[1]], [[1]]]}
    covered = []
    for seed in range(replicates):
        ends = ec.diagnose(truth, overlapping(seed, 4)).intervals
        covered.append(
            [
                *np.concatenate(
                    [((a < truth[k]) & (truth[k] < b)).ravel() for k, (a, b) in ends.items()]
                )
            ]
        )
    margin = 3.5 * np.sqrt(0.95 * 0.05 / replicates)
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=margin)


def test_other_data_than_the_fits_own_are_noticed():
    fit = fitted(overlapping(0, 4))
    assert "may not be the data" in str(ec.diagnose(fit, 2 * overlapping(0, 4)))
    assert "may not be the data" not in str(ec.diagnose(fit, overlapping(0, 4)))


def test_unusable_fits_are_refused_by_name():
    X = datasets.load_iris(as_frame=True).data.iloc[:, :2]
    fit = fitted(X)
    good = named(fit)
    for bad, data, cause in [
        (mixture.GaussianMixture(2), X, "not been fitted"),
        (mixture.BayesianGaussianMixture(), X, "variational"),
        ("fit", X, "not str"),
        (fit, X.iloc[:, ::-1], "the fit has the columns"),
        (fit, X.to_numpy()[:, :1], "2 columns, and X has 1"),
        ({"mu": 0}, X, "name the parameters"),
        ({"means": good["means"]}, X, "needs the parameters weights"),
        (good | {"weights": [0.5, 0.6]}, X, "sum to 1"),
        (good | {"means": [[0, np.nan], [1, 1]]}, X, "not finite"),
        (good | {"means": [1, 2, 3]}, X, r"need \(2, 2\)"),
        (good | {"covariances": np.eye(2)}, X, "tied or diag"),
        (good | {"covariances": -good["covariances"]}, X, "positive definite"),
        (good | {"covariances": np.triu(good["covariances"])}, X, "must be symmetric"),
        (good, X.assign(label="a"), "'label' of X is not numeric"),
    ]:
        with pytest.raises(ec.InputError, match=cause):
            ec.diagnose(bad, data)


def test_components_that_a_fit_left_empty_are_a_collapse():
    X = np.repeat([0.0, 1, 2], 20)[:, None]
    with pytest.warns(UserWarning, match="distinct clusters"):
        fit = fitted(X, 5)
    found = ec.diagnose(fit, X)
    assert found.status == "collapsed"
    assert "loses all its weight" in found.verdict


def test_reg_covar_is_named_when_it_swamps_the_data():
    X = 1e-6 * overlapping(0)
    found = ec.diagnose(fitted(X), X)
    assert found.status == "undetermined"
    assert "reg_covar makes up 100%" in str(found)
