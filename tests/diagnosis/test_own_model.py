"""Models that emcheck knows only by their step and log-likelihood."""

# ruff: noqa: RUF012

import json

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

import emcheck as ec


class Linkage:
    """Rao's four counts of animals, as in Dempster, Laird and Rubin (1977)."""

    constraints = {"p": "unit"}
    counts = np.array([125, 18, 20, 34])

    def step(self, y, start):
        hidden = y[0] * start["p"] / (2 + start["p"])
        return {"p": (hidden + y[3]) / (hidden + y[1] + y[2] + y[3])}

    def log_likelihood(self, y, parameters):
        p = parameters["p"]
        return y[0] * np.log(2 + p) + (y[1] + y[2]) * np.log(1 - p) + y[3] * np.log(p)


class Weights:
    """The weights of known components. A row holds its density under each."""

    constraints = {"weights": "simplex"}

    def step(self, data, start):
        return {
            "weights": start["weights"] * (data.T @ (1 / (data @ start["weights"]))) / len(data)
        }

    def log_likelihood(self, data, parameters):
        return np.log(data @ parameters["weights"]).sum()


class Normals:
    constraints = {"weights": "simplex", "covariances": "positive-definite"}

    def joint(self, data, named):
        pairs = zip(named["means"], named["covariances"], strict=True)
        terms = [multivariate_normal.logpdf(data, *pair) for pair in pairs]
        return np.log(named["weights"])[:, None] + terms

    def log_likelihood(self, data, parameters):
        return logsumexp(self.joint(data, parameters), axis=0).sum()

    def step(self, data, start):
        joint = self.joint(data, start)
        shares = np.exp(joint - logsumexp(joint, axis=0))
        return {
            "weights": shares.mean(axis=1),
            "means": shares @ data / shares.sum(axis=1)[:, None],
            "covariances": np.array([np.cov(data.T, aweights=s, bias=True) for s in shares]),
        }


class RandomEffect:
    """y ~ N(0, 1 + v), by way of a hidden effect of variance v."""

    constraints = {"v": "positive"}

    def step(self, y, start):
        share = start["v"] / (1 + start["v"])
        return {"v": share**2 * np.mean(y**2) + share}

    def log_likelihood(self, y, parameters):
        return norm.logpdf(y, 0, np.sqrt(1 + parameters["v"])).sum()


def densities(centres, n=400):
    rng = np.random.default_rng(0)
    return norm.pdf(rng.normal(rng.choice([0.0, 2.0], n))[:, None] - centres)


def changed(base, **members):
    return type("Changed", (base,), members)()


def plain_rate(model, data, start, name, limit, steps):
    gaps = []
    for _ in range(steps):
        start = model.step(data, start)
        gaps.append(np.abs(start[name] - limit).max())
    return gaps[-1] / gaps[-2]


def test_the_linkage_example_has_its_published_estimate_rate_and_error():
    found = ec.diagnose({"p": 0.5}, Linkage.counts, model=Linkage())
    assert found.status == "stopped-early"
    assert found.parameters["p"] == pytest.approx((15 + np.sqrt(53809)) / 394, abs=1e-12)
    assert found.rate == pytest.approx(0.1328, abs=5e-5)
    assert found.standard_errors["p"] == pytest.approx(377.5169**-0.5, rel=1e-5)
    assert ec.diagnose(found.polished(), Linkage.counts, model=Linkage).status == "converged"


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (0, 1e-8), (0, 1e8), (1e4, 1), (-1.3e4, 1)])
def test_differences_agree_with_the_exact_information_in_any_units(shift, scale):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((300, 2)) @ [[1, 0.9], [0, 0.3]] + 2.5 * (rng.random((300, 1)) < 0.4)
    start = {
        "weights": [0.5, 0.5],
        "means": shift + scale * np.array([[0.0, 0], [2, 2]]),
        "covariances": scale**2 * np.array([np.eye(2), np.eye(2)]),
    }
    x = shift + scale * x
    own, exact = (
        ec.diagnose(start, x, model=Normals()),
        ec.diagnose(start, x, covariance_type="full"),
    )
    assert (own.status, own.steps_remaining) == (exact.status, exact.steps_remaining)
    assert own.rate == pytest.approx(exact.rate, abs=1e-6)
    assert own.distance == pytest.approx(exact.distance, rel=1e-3)
    assert own.bic == pytest.approx(exact.bic)
    for name, errors in exact.standard_errors.items():
        assert own.standard_errors[name] == pytest.approx(errors, rel=1e-3)


def test_a_weight_that_goes_to_zero_is_a_normal_outcome():
    data, start = densities(np.array([0.0, 2.0, 3.5])), {"weights": np.full(3, 1 / 3)}
    data[:, 2] *= 0.9
    found = ec.diagnose(start, data, model=Weights())
    two = ec.diagnose({"weights": [0.5, 0.5]}, data[:, :2], model=Weights())
    assert (found.status, found.parameters["weights"][2]) == ("stopped-early", 0)
    errors = json.loads(json.dumps(found.to_json(), allow_nan=False))["standard_errors"]["weights"]
    assert errors[:2] == pytest.approx(two.standard_errors["weights"], rel=1e-4)
    assert errors[2] is None
    limit = found.parameters["weights"]
    assert found.rate == pytest.approx(
        plain_rate(Weights(), data, start, "weights", limit, 200), 1e-5
    )
    assert "weights[2]" in str(found)
    assert ec.diagnose(found.polished(), data, model=Weights()).status == "converged"


def test_a_fit_that_is_off_only_in_an_entry_on_the_edge_has_stopped_early():
    data = densities(np.array([1.0, 9.0]))
    found = ec.diagnose({"weights": [0.99, 0.01]}, data, model=Weights())
    assert found.status == "stopped-early"
    assert found.distance == pytest.approx(np.sqrt(2 * (found.loglik - found.given_loglik)), 0.01)


def test_many_weights_meet_the_conditions_for_a_maximum():
    data = densities(np.linspace(-2, 4, 40))
    found = ec.diagnose({"weights": np.full(40, 1 / 40)}, data, model=Weights())
    weights = found.parameters["weights"]
    slopes = data.T @ (1 / (data @ weights)) / len(data)
    assert found.status == "stopped-early"
    assert slopes[weights > 0] == pytest.approx(1, abs=1e-9)
    assert 0 < (weights == 0).sum() == (slopes < 1 - 1e-9).sum()


def test_em_never_leaves_a_given_zero_but_does_leave_a_tiny_weight():
    data = densities(np.array([0.0, 2.0]))
    stuck = ec.diagnose({"weights": [1, 0]}, data, model=Weights())
    assert stuck.status == "collapsed"
    assert "weights[1] is 0" in stuck.verdict
    meant = ec.diagnose({"weights": [1, 0]}, data, model=Weights(), structural_zeros=True)
    assert meant.status == "converged"
    tiny = ec.diagnose({"weights": [1, 1e-200]}, data, model=Weights())
    assert (tiny.status, tiny.steps_counted) == ("stopped-early", True)
    assert tiny.parameters["weights"][1] > 0.4


def test_a_variance_that_creeps_to_zero_has_a_rate_of_one():
    y = 0.9 * norm.ppf(np.linspace(0.005, 0.995, 200))
    found = ec.diagnose({"v": 1.0}, y, model=RandomEffect())
    assert found.status == "stopped-early"
    assert (found.parameters["v"], found.rate) == pytest.approx((0, 1), abs=1e-5)
    inside = ec.diagnose({"v": 1e9}, 2 * y, model=RandomEffect())
    assert inside.parameters["v"] == pytest.approx(np.mean(4 * y**2) - 1)


def test_a_saddle_and_a_collapse_are_named():
    x = np.random.default_rng(0).standard_normal((100, 2)) + np.repeat([[0], [5]], 50, axis=0)
    same = {"means": [x.mean(axis=0)] * 2, "covariances": [np.cov(x.T, bias=True)] * 2}
    found = ec.diagnose({"weights": [0.5, 0.5], **same}, x, model=Normals())
    assert found.status == ec.diagnose({"weights": [0.5, 0.5], **same}, x).status != "converged"
    spike = {"means": [x[0], x.mean(axis=0)], "covariances": [1e-4 * np.eye(2), np.eye(2)]}
    found = ec.diagnose({"weights": [0.1, 0.9], **spike}, x, model=Normals())
    assert found.status == "collapsed"
    assert np.isfinite([found.loglik, *found.parameters["weights"]]).all()


def test_a_step_that_rests_off_the_maximum_is_never_converged():
    data, start = densities(np.array([0.0, 2.0])), {"weights": [0.5, 0.5]}

    def biased(self, data, start):
        return {"weights": 0.9 * Weights.step(self, data, start)["weights"] + [0.1, 0]}

    def greedy(self, data, start):
        squares = start["weights"] ** 2 * [2, 1]
        return {"weights": squares / squares.sum()}

    for members in ({"constraints": {}}, {"step": biased}, {"step": greedy}):
        found = ec.diagnose(start, data, model=changed(Weights, **members))
        assert (found.status, found.standard_errors) == ("undetermined", None)
        assert "constraint is not declared" in found.advice


def test_a_fixed_parameter_is_carried_and_not_counted():
    def step(self, y, start):
        return {**start, **Linkage.step(self, y, start)}

    model = changed(Linkage, step=step, constraints={"p": "unit", "known": "fixed"})
    found = ec.diagnose({"p": 0.5, "known": 3.0}, Linkage.counts, model=model)
    assert [row.label for row in found.estimates] == ["p"]
    assert found.rate == pytest.approx(0.1328, abs=5e-5)


def test_rows_are_drawn_or_repeated_only_where_the_likelihood_is_their_sum():
    data, start = densities(np.array([0.0, 2.0]), 100), {"weights": [0.5, 0.5]}
    found = ec.diagnose(start, data, model=Weights(), bootstrap=60, starts=3)
    low, high = found.bootstrap.intervals["weights"][:, 0]
    assert high - low == pytest.approx(4 * found.standard_errors["weights"][0], rel=0.35)
    assert [mode.starts for mode in found.modes] == [3]
    twice = ec.diagnose(start, data, model=Weights(), counts=np.full(100, 2))
    assert twice.loglik == pytest.approx(2 * found.loglik)
    with pytest.raises(ec.InputError, match="not a sum over the rows"):
        ec.diagnose({"p": 0.5}, Linkage.counts, model=Linkage(), bootstrap=40)


def test_the_data_may_be_any_object():
    def unwrapped(method):
        return lambda self, data, named: method(self, data["y"], named)

    members = {name: unwrapped(getattr(Linkage, name)) for name in ("step", "log_likelihood")}
    found = ec.diagnose({"p": 0.5}, {"y": Linkage.counts}, model=changed(Linkage, **members))
    assert found.standard_errors["p"] == pytest.approx(377.5169**-0.5, rel=1e-5)


@pytest.mark.parametrize(
    ("model", "theta"),
    [
        (ec.TwoNormals(0.3), [0.0, 3, 1, 1]),
        (ec.SymmetricMixture(), [1.0, 0.5]),
        (ec.GaussianMixture(2, 1, "tied"), [0.4, 0, 3, 1]),
        (ec.RegressionMixture(2, 1), [0.4, 0, 1, 1, 3, -1, 1]),
    ],
)
def test_a_model_of_emchecks_protocol_serves_too(model, theta):
    data = model.sample(np.random.default_rng(0), np.array(theta), 300, 1)[0]
    found, end = ec.diagnose(theta, data, model=model), ec.fixed_point(model, data, theta)
    assert found.rate == pytest.approx(end.rate, abs=1e-6)
    assert found.loglik == pytest.approx(300 * end.log_likelihood)
    assert ec.diagnose(found.polished(), data, model=model).status == "converged"


def test_a_model_of_a_table_of_counts_has_the_errors_of_its_total():
    class Table(ec.Model):
        q = None

        def sample(self, rng, theta, n, size):
            return rng.multinomial(n, np.r_[2 + theta, 1 - theta, 1 - theta, theta] / 4, size)

        def log_likelihood(self, theta, data):
            return Linkage().log_likelihood(data[0], {"p": theta[0]}) / data.sum()

        def e_step(self, theta, data):
            return Linkage().step(data[0], {"p": theta})["p"]

        def m_step(self, expectations):
            return expectations

    found = ec.diagnose([0.5], Linkage.counts, model=Table())
    assert found.standard_errors["theta"] == pytest.approx([377.5169**-0.5], rel=1e-5)
    assert found.bic is None


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"step": None}, "has no step"),
        (
            {"step": lambda *_: {"weights": np.ones(3) / 3}},
            r"shape of weights from \(2,\) to \(3,\)",
        ),
        ({"step": lambda *_: np.ones(2) / 2}, "must return a dict"),
        ({"step": lambda *_: {"weights": np.ones(2)}}, "after one step, weights must be"),
        ({"step": lambda *_: {"weights": np.float32([0.5, 0.5])}}, "float32"),
        ({"step": lambda *_: 1 / 0}, "raised ZeroDivisionError"),
        ({"step": lambda *_: {"weights": np.random.default_rng().dirichlet([1, 1])}}, "random"),
        ({"log_likelihood": lambda *_: np.zeros(5)}, "must return the total"),
        ({"log_likelihood": lambda *_: -np.inf}, "is -inf"),
        ({"constraints": {"weights": "sums to one"}}, "choose from simplex"),
        ({"constraints": {"weight": "simplex"}}, "constraints names 'weight'"),
        ({"constraints": {"weights": "positive-definite"}}, "cannot be positive-definite"),
    ],
)
def test_a_faulty_adapter_is_refused_with_the_cause(members, message):
    with pytest.raises(ec.InputError, match=message):
        ec.diagnose({"weights": [0.5, 0.5]}, np.ones((5, 2)), model=changed(Weights, **members))


def test_a_ridge_that_ends_on_an_edge_is_undetermined():
    class Sum:
        """Poisson counts of mean a + b, of which only the sum is known."""

        constraints = {"a": "positive", "b": "positive"}

        def step(self, y, start):
            return {name: v * y.mean() / (start["a"] + start["b"]) for name, v in start.items()}

        def log_likelihood(self, y, named):
            return (y * np.log(named["a"] + named["b"]) - named["a"] - named["b"]).sum()

    for b in (1.0, 0.0):
        found = ec.diagnose({"a": 1.0, "b": b}, np.arange(5.0), model=Sum())
        assert (found.status, found.standard_errors) == ("undetermined", None)


class Centres:
    """Two unit normals of equal weight. The data are rows, or a tuple that holds them."""

    def joint(self, data, named):
        rows = data[0] if isinstance(data, tuple) else data
        return rows, -((rows - named["means"][:, None]) ** 2).sum(axis=2) / 2

    def log_likelihood(self, data, parameters):
        return np.logaddexp(*self.joint(data, parameters)[1]).sum()

    def step(self, data, start):
        rows, joint = self.joint(data, start)
        shares = np.exp(joint - np.logaddexp(*joint))
        return {"means": shares @ rows / shares.sum(axis=1)[:, None]}


def test_maxima_that_differ_only_in_labels_are_one_and_mirror_images_are_two():
    corner = np.random.default_rng(0).normal(3, 0.5, (20, 2))
    start = {"means": [[3.0, 3.0], [-3.0, -3.0]]}
    pair = np.vstack([corner, 1 - corner])
    for data in (pair, (pair,)):
        found = ec.diagnose(start, data, model=Centres(), starts=30)
        assert [mode.starts for mode in found.modes] == [30]

    corner = np.vstack([corner, corner[:, ::-1]])
    square = np.vstack([corner * signs for signs in ([1, 1], [1, -1], [-1, 1], [-1, -1])])
    modes = ec.diagnose({"means": [[1, 0], [-1, 0]]}, square, model=Centres(), starts=30).modes
    assert sum(mode.loglik > modes[0].loglik - 1e-6 for mode in modes) == 2
