"""The forms in which analysts hold their fits and data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import emcheck as ec

_rng = np.random.default_rng(0)
X = _rng.standard_normal((300, 2)) @ [[1, 0.5], [0, 2]] + [4, 3] * (_rng.random((300, 1)) < 0.4)
FRAME = pd.DataFrame(X, columns=["a", "b"])
Y = np.where(_rng.random(300) < 0.4, 3 + X[:, 0], -X[:, 0]) + _rng.standard_normal(300)


def fitted(kind="full", data=X, base=GaussianMixture):
    options = {"covariance_type": kind, "reg_covar": 0, "tol": 1e-12, "max_iter": 999}
    return base(2, random_state=0, **options).fit(data)


def matrices(fit):
    if fit.covariance_type in ("full", "tied"):
        return np.broadcast_to(fit.covariances_, (2, *fit.covariances_.shape[-2:]))
    return fit.covariances_.reshape(2, -1, 1) * np.eye(2)


@pytest.mark.parametrize("weights", [[1, 0], [0, 1]])
def test_a_weight_of_zero_has_collapsed(weights):
    found = ec.diagnose({"weights": weights, "means": [0, 4], "covariances": [0.1, 1]}, X[:, 0])
    assert found.status == "collapsed"
    assert f"weight of component {weights.index(0) + 1} is 0" in found.verdict


@pytest.mark.parametrize(
    ("kind", "name"), [("full", "VVV"), ("tied", "EEE"), ("diag", "VVI"), ("spherical", "VII")]
)
def test_a_matrix_for_each_component_is_read_as_the_type_that_it_has(kind, name):
    fit = fitted(kind)
    plain = {"weights": fit.weights_, "means": fit.means_, "covariances": matrices(fit)}
    variance = {"modelName": [name], "sigma": matrices(fit).T.tolist()}
    mclust = {"pro": fit.weights_, "mean": fit.means_.T, "variance": variance}
    mixtools = {"lambda": fit.weights_, "mu": fit.means_, "sigma": matrices(fit)}
    for stored in (plain, mclust, mixtools):
        found = ec.diagnose(stored, X)
        assert (found.status, found.covariance_type) == ("converged", kind)
    assert ec.diagnose(plain, X, covariance_type=kind).status == "converged"


def test_one_column_as_r_stores_it():
    fit = fitted("tied", X[:, :1])
    weights, means, variance = fit.weights_, fit.means_[:, 0], fit.covariances_[0]
    mclust = {"pro": weights, "mean": means, "variance": {"modelName": "E", "sigmasq": variance}}
    mixtools = {"lambda": weights, "mu": means, "sigma": np.sqrt(variance).repeat(2)}
    for stored in (mclust, mixtools):
        found = ec.diagnose(stored, X[:, 0])
        assert (found.status, found.covariance_type) == ("converged", "tied")


def test_round_numbers_are_a_start_and_constraints_that_emcheck_lacks_are_refused():
    start = {"weights": [0.5, 0.5], "means": [[0, 0], [4, 3]], "covariances": [np.eye(2)] * 2}
    assert ec.diagnose(start, X).covariance_type == "full"
    same_shape = {**start, "covariances": [np.cov(X.T), 2 * np.cov(X.T)]}
    with pytest.raises(ec.InputError, match="share a volume, a shape or an orientation"):
        ec.diagnose(same_shape, X)
    with pytest.raises(ec.InputError, match="not of type tied"):
        ec.diagnose(same_shape, X, covariance_type="tied")
    for mu, sigma in ([0, 0, 4], [1, 2, 3]), ([0, 2, 4], [1, 1, 3]):
        with pytest.raises(ec.InputError, match="share a mean or a deviation"):
            ec.diagnose({"lambda": [0.3, 0.3, 0.4], "mu": mu, "sigma": sigma}, X[:, 0])
    with pytest.raises(ec.InputError, match="mclust's VEV"):
        ec.diagnose({"pro": [1], "mean": [0, 0], "variance": {"modelName": ["VEV"]}}, X)


def test_regressions_may_share_a_variance():
    found = ec.diagnose_data(X[:, 0], "regression-mixture", response=Y, covariance_type="tied")
    named, model = found.parameters, ec.RegressionMixture(2, 1, "tied")
    rows, theta = np.column_stack([Y, X[:, 0]]), model.pack(named)
    squares = (Y[:, None] - named["intercepts"] - X[:, :1] * named["slopes"].T) ** 2
    shares = named["weights"] * np.exp(-squares / (2 * named["variances"]))
    shares /= shares.sum(axis=1, keepdims=True)
    assert named["variances"] == pytest.approx([(shares * squares).sum() / 300])

    by_differences = ec.diagnose(theta, rows, model=type("Sub", (type(model),), {})(2, 1, "tied"))
    assert found.rate == pytest.approx(by_differences.rate, abs=1e-6)
    errors = model.pack(found.standard_errors)
    assert errors == pytest.approx(model.pack(by_differences.standard_errors), rel=1e-4)

    beta = np.vstack([named["intercepts"], named["slopes"].T])
    for copies in (1, 2):
        sigma = np.sqrt(named["variances"]).repeat(copies)
        stored = {"lambda": named["weights"], "beta": beta, "sigma": sigma}
        again = ec.diagnose(stored, X[:, 0], response=Y)
        assert (again.status, again.covariance_type) == ("converged", "tied")


def test_a_subclass_is_refused_only_if_its_step_differs():
    class Counting(GaussianMixture):
        def _m_step(self, *arguments, **keywords):
            self.steps = getattr(self, "steps", 0) + 1
            super()._m_step(*arguments, **keywords)

    class Floored(GaussianMixture):
        def _m_step(self, *arguments, **keywords):
            super()._m_step(*arguments, **keywords)
            self.means_ = np.maximum(self.means_, 0.5)

    assert type(ec.diagnose(fitted(base=Counting), X).polished()) is Counting
    with pytest.raises(ec.InputError, match="takes a step of its own"):
        ec.diagnose(fitted(base=Floored), X)


@pytest.mark.parametrize("data", [X, FRAME])
def test_a_pipeline_is_diagnosed_and_polished_whole(data):
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(2, tol=1, random_state=0)).fit(data)
    before, found = pipeline.score(data), ec.diagnose(pipeline, data)
    assert found.given_loglik == pytest.approx(300 * before)
    assert found.columns == (("a", "b") if data is FRAME else ("x0", "x1"))
    assert 300 * found.polished().score(data) == pytest.approx(found.loglik)
    assert pipeline.score(data) == before < found.loglik / 300


def test_a_saved_diagnosis_brings_its_columns_and_options():
    saved = ec.diagnose_data(FRAME, "gaussian-mixture", reg_covar=0.5, starts=2).to_json()
    found = ec.diagnose(saved, FRAME[["b", "a"]].assign(c=Y))
    assert (found.status, found.columns, found.reg_covar) == ("converged", ("a", "b"), 0.5)
    assert ec.diagnose(saved, FRAME, reg_covar=0).status == "stopped-early"
    assert "made on 300 rows" in str(ec.diagnose(saved, FRAME[:200]))
    with pytest.raises(ec.InputError, match="reg_covar cannot be 'some'"):
        ec.diagnose({**saved, "reg_covar": "some"}, FRAME)
    with pytest.raises(ec.InputError, match="no column is named 'b'"):
        ec.diagnose(saved, FRAME.rename(columns={"b": "c"}))


@pytest.mark.parametrize(
    ("model", "options"),
    [("gaussian-mixture", {}), ("regression-mixture", {"response": 0}), ("incomplete-normal", {})],
)
def test_counts_are_the_same_as_repeated_rows(model, options):
    rng = np.random.default_rng(1)
    rows, counts = np.column_stack([Y, X[:, 0]]), rng.integers(0, 5, 300)
    if model == "incomplete-normal":
        rows[:100, 0] = rows[250:, 1] = np.nan
    repeated = ec.diagnose_data(rows.repeat(counts, axis=0), model, starts=6, **options)
    counted = ec.diagnose_data(rows, model, counts=counts, starts=6, bootstrap=40, **options)
    for figure in ("rows", "loglik", "rate", "bic"):
        assert getattr(counted, figure) == pytest.approx(getattr(repeated, figure))
    for name, errors in repeated.standard_errors.items():
        assert counted.standard_errors[name] == pytest.approx(errors)
        assert np.diff(counted.bootstrap.intervals[name], axis=0)[0] == pytest.approx(
            4 * errors, 0.7
        )


def test_huge_counts_cost_nothing_more():
    once = ec.diagnose_data(X, "gaussian-mixture", starts=2)
    often = ec.diagnose(once.parameters, X, counts=np.full(300, 10**8))
    assert often.standard_errors["means"] == pytest.approx(once.standard_errors["means"] / 1e4)


def test_data_that_a_family_cannot_take_are_refused():
    with pytest.raises(ec.InputError, match="gaussian-mixture has no lengths"):
        ec.diagnose_data(X, "gaussian-mixture", lengths=[100, 200])
    with pytest.raises(ec.InputError, match="counts must be whole numbers"):
        ec.diagnose_data(X, "gaussian-mixture", counts=-np.ones(300))


def as_mixtools(steps, first_mean=None):
    """normalmixEM's fit, whose mean.constr may hold the first mean."""
    x, trace = X[:, :1], []
    weights, means, sigma = np.full(2, 0.5), np.array([first_mean or 1.0, 3.0]), np.ones(2)
    for _ in range(steps):
        joint = weights * np.exp(-(((x - means) / sigma) ** 2) / 2) / sigma / np.sqrt(2 * np.pi)
        trace.append(np.log(joint.sum(axis=1)).sum())
        shares = joint / joint.sum(axis=1, keepdims=True)
        weights, means = shares.mean(axis=0), (shares * x).sum(axis=0) / shares.sum(axis=0)
        means[0] = first_mean or means[0]
        sigma = np.sqrt((shares * (x - means) ** 2).sum(axis=0) / shares.sum(axis=0))
    return {"lambda": weights, "mu": means, "sigma": sigma, "all.loglik": trace}


def test_a_constraint_of_mixtools_shows_in_its_trace():
    assert ec.diagnose(as_mixtools(200), X[:, 0]).status == "converged"
    early = ec.diagnose(as_mixtools(4), X[:, 0])
    assert (early.status, early.notes) == ("stopped-early", ())
    held = as_mixtools(200, first_mean=0.3)
    with pytest.raises(ec.InputError, match=r"has a constraint \(mean.constr"):
        ec.diagnose(held, X[:, 0])
    del held["all.loglik"]
    assert "a model without mean.constr" in str(ec.diagnose(held, X[:, 0]))
