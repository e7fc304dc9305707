"""Diagnoses of hidden Markov fits, against hmmlearn's own EM and likelihood."""

import copy
import logging

import numpy as np
import pandas as pd
import pytest
from hmmlearn import hmm

import emcheck as ec

LENGTHS = [150, 90, 60, 100]
CHAIN = {"initial": np.array([0.5, 0.5]), "transitions": np.array([[0.9, 0.1], [0.2, 0.8]])}
EMITTED = {
    "gaussian-hmm": {
        "means": np.array([[10.0, 0.0], [13.0, 0.1]]),
        "covariances": np.array([[[4, 0.2], [0.2, 0.04]], [[2, 0], [0, 0.02]]]),
    },
    "poisson-hmm": {"rates": np.array([[2.0, 5.0], [4.0, 7.0]])},
    "categorical-hmm": {"probabilities": np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])},
}
MODELS = {
    "gaussian-hmm": ec.GaussianHMM(2, 2),
    "poisson-hmm": ec.PoissonHMM(2, 2),
    "categorical-hmm": ec.CategoricalHMM(2, 3),
}


@pytest.fixture(autouse=True)
def _quiet_hmmlearn(caplog):
    caplog.set_level(logging.ERROR, "hmmlearn")


def draw(name, n=400, seed=0, **changed):
    model = MODELS[name]
    theta = model.pack(CHAIN | EMITTED[name] | changed)
    rows = model.sample(np.random.default_rng(seed), theta, n, 1)[0]
    return rows if name == "gaussian-hmm" else rows.astype(int)


def fitted(estimator, rows, lengths=LENGTHS, steps=2):
    estimator = copy.deepcopy(estimator).set_params(random_state=1, implementation="scaling")
    estimator.n_iter = estimator.monitor_.n_iter = steps
    return estimator.fit(rows, lengths)


def flat(estimator):
    names = ("startprob_", "transmat_", "means_", "_covars_", "lambdas_", "emissionprob_")
    return np.concatenate([np.ravel(getattr(estimator, name, [])) for name in names])


def plain_steps(estimator, rows, lengths, steps):
    estimator = copy.deepcopy(estimator).set_params(n_iter=1, init_params="")
    return np.array([flat(estimator.fit(rows, lengths)) for _ in range(steps)])


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        *(("gaussian-hmm", hmm.GaussianHMM(2, k)) for k in ("full", "tied", "diag", "spherical")),
        (
            "gaussian-hmm",
            hmm.GaussianHMM(
                2, "full", means_weight=1, means_prior=np.array([11, 0]), covars_weight=9
            ),
        ),
        ("gaussian-hmm", hmm.GaussianHMM(2, "diag", transmat_prior=5, startprob_prior=2)),
        ("poisson-hmm", hmm.PoissonHMM(2)),
        ("poisson-hmm", hmm.PoissonHMM(2, params="tl", lambdas_prior=40, lambdas_weight=10)),
        ("categorical-hmm", hmm.CategoricalHMM(2, n_features=4)),
    ],
)
def test_the_fixed_point_and_the_rate_are_those_of_hmmlearns_own_steps(name, estimator, rate_of):
    rows = draw(name)
    fit = fitted(estimator, rows)
    before = flat(fit)
    found = ec.diagnose(fit, rows, lengths=LENGTHS)
    polished = found.polished()
    assert (found.status, type(polished)) == ("stopped-early", type(fit))
    assert (flat(fit) == before).all()
    assert polished.monitor_.converged
    assert found.loglik == pytest.approx(polished.score(rows, LENGTHS), rel=1e-12)
    assert found.given_loglik == pytest.approx(fit.score(rows, LENGTHS), rel=1e-12)

    steps = found.steps_remaining + int(np.log(1e-6) / np.log(found.rate))
    errors = plain_steps(fit, rows, LENGTHS, steps) - flat(polished)
    assert np.abs(errors[-1]).max() < 1e-6
    assert rate_of(errors) == pytest.approx(found.rate, abs=2e-3)

    again = ec.diagnose(polished, rows, lengths=LENGTHS)
    assert (again.status, again.steps_remaining) == ("converged", 0)
    assert not any("may not be" in note for note in (*found.notes, *again.notes))


def test_standard_errors_are_those_of_the_curvature_of_hmmlearns_likelihood():
    rows = draw("poisson-hmm")[:, :1]
    found = ec.diagnose(fitted(hmm.PoissonHMM(2), rows, None, 50), rows)
    best = found.polished()

    def loglik(free):
        best.transmat_ = np.array([[1 - free[0], free[0]], [free[1], 1 - free[1]]])
        best.lambdas_ = free[2:, None]
        return best.score(rows)

    def free(named):
        return np.array([*named["transitions"][[0, 1], [1, 0]], *named["rates"][:, 0]])

    top, axes = free(found.parameters), 1e-4 * np.eye(4)
    mixed = [
        [sum(i * j * loglik(top + i * a + j * b) for i in (1, -1) for j in (1, -1)) for a in axes]
        for b in axes
    ]
    expected = np.sqrt(np.diag(np.linalg.inv(-np.array(mixed) / 4e-8)))
    assert free(found.standard_errors) == pytest.approx(expected, rel=1e-3)


def test_one_sequence_starts_at_a_vertex_which_has_no_standard_error():
    found = ec.diagnose_data(draw("gaussian-hmm"), "gaussian-hmm", starts=3)
    assert found.status == "converged"
    assert sorted(found.parameters["initial"]) == [0, 1]
    for row in found.estimates:
        assert (row.standard_error is None) == ("starting" in row.label)


def test_a_zero_in_the_fit_that_the_data_want_to_leave_is_named():
    rows = draw("poisson-hmm")
    fit = EMITTED["poisson-hmm"] | {"initial": [0.5, 0.5], "transitions": [[0.9, 0.1], [0, 1]]}
    found = ec.diagnose(fit, rows, lengths=LENGTHS)
    assert found.status == "collapsed"
    assert "moving from state 2 to state 1" in found.verdict
    by_design = ec.diagnose(fit, rows, lengths=LENGTHS, structural_zeros=True)
    assert by_design.status == "stopped-early"
    assert by_design.parameters["transitions"][1, 0] == 0


def test_a_tiny_probability_that_grows_is_followed_to_the_maximum():
    rows = draw("poisson-hmm")
    stuck = EMITTED["poisson-hmm"] | CHAIN | {"transitions": [[0.9, 0.1], [1e-200, 1]]}
    best = ec.diagnose(EMITTED["poisson-hmm"] | CHAIN, rows)
    assert ec.diagnose(stuck, rows).loglik == pytest.approx(best.loglik)


def test_a_rate_of_zero_is_a_normal_outcome():
    rows = draw("poisson-hmm", rates=np.array([[0.0, 1.0], [9.0, 12.0]]))
    found = ec.diagnose_data(rows, "poisson-hmm", starts=3)
    assert (found.status, found.parameters["rates"][0, 0]) == ("converged", 0)


def test_a_state_on_tied_values_collapses():
    rows = draw("gaussian-hmm")[:, :1]
    rows[100:130] = 20.0
    fit = CHAIN | {"means": [11, 20], "covariances": [5, 1]}
    assert "in state 2, the variance" in ec.diagnose(fit, rows).verdict.lower()
    estimator = hmm.GaussianHMM(2, init_params="stc")
    estimator.means_ = np.array([[11.0], [20.0]])
    held = ec.diagnose(fitted(estimator, rows, None, 30), rows)
    assert held.status == "collapsed"
    assert "covars_prior" in held.verdict


def test_hmmlearns_default_prior_is_noted_where_it_swamps_small_variances():
    rows = draw("gaussian-hmm")[:, :1]
    for scale, note in ((1, None), (0.03, "covars_prior makes up"), (0.005, "until it is empty")):
        found = ec.diagnose(fitted(hmm.GaussianHMM(2), scale * rows, None), scale * rows)
        assert note in str(found) if note else "covars_prior" not in str(found)


def test_forgotten_lengths_are_refused():
    rows = draw("gaussian-hmm")
    rows = np.random.default_rng(0).permutation(rows.reshape(80, 5, 2)).reshape(400, 2)
    fit = fitted(hmm.GaussianHMM(2), rows, [5] * 80, 200)
    with pytest.raises(ec.InputError, match=r"Give the lengths.*lengths=\[400\]"):
        ec.diagnose(fit, rows)
    assert "lengths may not be" in str(ec.diagnose(fit, rows, lengths=[400]))
    for steps in (1, 2, 4, 8, 200):
        assert "may not be" not in str(ec.diagnose(fitted(fit, rows, None, steps), rows))


def test_a_column_that_names_the_sequences_is_their_lengths():
    rows = draw("categorical-hmm")
    words = np.array(["calm", "mixed", "storm"])[rows[:, 0]]
    frame = pd.DataFrame({"site": np.repeat(list("dcba"), LENGTHS), "sky": words})
    named = ec.diagnose_data(frame, "categorical-hmm", lengths="site", starts=3)
    coded = ec.diagnose_data(rows, "categorical-hmm", lengths=LENGTHS, starts=3)
    assert named.loglik == pytest.approx(coded.loglik)
    assert "probability of sky = storm in state 2" in [row.label for row in named.estimates]


@pytest.mark.parametrize("name", list(MODELS))
def test_steps_with_nothing_seen_after_the_end_change_nothing(name):
    rows = draw(name)
    padded = np.vstack([rows, np.full((7, rows.shape[1]), np.nan)])
    plain, gappy = (ec.diagnose(CHAIN | EMITTED[name], data) for data in (rows, padded))
    assert gappy.loglik == pytest.approx(plain.loglik)
    errors = [found.standard_errors["transitions"] for found in (plain, gappy)]
    assert np.asarray(errors[1]) == pytest.approx(np.asarray(errors[0]), rel=1e-5)


@pytest.mark.parametrize("lengths", [None, [10] * 100])
def test_the_bootstrap_keeps_the_order_of_the_rows(lengths):
    found = ec.diagnose(
        CHAIN | EMITTED["gaussian-hmm"], draw("gaussian-hmm", 1000), lengths=lengths, bootstrap=60
    )
    low, high = found.bootstrap.intervals["transitions"][:, 0, 0]
    assert low < found.parameters["transitions"][0, 0] < high
    assert high - low == pytest.approx(4 * found.standard_errors["transitions"][0, 0], rel=0.5)


def test_a_subclass_is_diagnosed_only_if_it_keeps_the_step():
    class Renamed(hmm.CategoricalHMM):
        pass

    class Sticky(hmm.CategoricalHMM):
        def _do_mstep(self, stats):
            stats["trans"] += np.eye(2)
            super()._do_mstep(stats)

    rows = draw("categorical-hmm")
    found = ec.diagnose(fitted(Renamed(2), rows), rows, lengths=LENGTHS)
    assert type(found.polished()) is Renamed
    with pytest.raises(ec.InputError, match="step of its own"):
        ec.diagnose(fitted(Sticky(2), rows), rows, lengths=LENGTHS)


POISSON, CATEGORICAL = CHAIN | {"rates": [1, 4]}, CHAIN | EMITTED["categorical-hmm"]


@pytest.mark.parametrize(
    ("fit", "rows", "options", "cause"),
    [
        (POISSON, [1, -2, 3], {}, "row 2 of column 'x0' is -2"),
        (POISSON, [1, 2, 0.5], {}, "row 3 of column 'x0' is 0.5"),
        (POISSON, [1, 2, 5], {"lengths": [1, 1]}, "add up to 2"),
        (POISSON, [1, 2, 5], {"lengths": [1, 1, 1]}, "no transition"),
        (POISSON, [1, 2, 5], {"counts": [1, 2, 1]}, "counts"),
        (POISSON | {"rates": [0, 4], "initial": [1, 0]}, [1, 2, 5], {}, "impossible"),
        (POISSON | {"transitions": [[0.9, 0.2], [0.1, 0.8]]}, [1, 2, 5], {}, "sum to 1"),
        (CHAIN | EMITTED["poisson-hmm"], [[1, 2], [np.nan, 3]], {}, "row 2 lacks 'x0'"),
        (CATEGORICAL, [0, 1, 7, 2], {}, "categories 0 to 2, but row 3"),
        (CATEGORICAL, [0, 1, 0.5], {}, "text or whole numbers"),
        (CHAIN | {"probabilities": [[0.5, 0.5, 0], [0.2, 0.8, 0]]}, [0, 1, 2], {}, "x0 = 2"),
        (hmm.PoissonHMM(2), [1, 2, 5], {}, "has not been fitted"),
    ],
)
def test_data_of_the_wrong_kind_are_refused_with_the_cause(fit, rows, options, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.diagnose(fit, np.array(rows), **options)


def test_a_wrong_option_is_answered_with_those_that_users_give():
    with pytest.raises(ec.InputError, match=r"no covariance_type; it takes components$"):
        ec.diagnose_data([1, 2, 5, 2], "poisson-hmm", covariance_type="tied")
