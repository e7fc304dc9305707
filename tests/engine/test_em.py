import numpy as np
import pytest

import emcheck as ec

MODEL = ec.SymmetricMixture()
DATA = MODEL.sample(np.random.default_rng(0), np.array([1.0, 0.5]), 200, 3)


def test_a_step_is_the_mean_of_tanh():
    theta = np.array([0.3, -0.2])
    expected = (np.tanh(DATA[0] @ theta)[:, None] * DATA[0]).mean(axis=0)
    np.testing.assert_allclose(
        ec.run_em(MODEL, DATA[0], theta, steps=1).final, expected, rtol=1e-13
    )


def test_tolerance_stops_at_the_first_short_step():
    path = ec.run_em(MODEL, DATA[0], [1, 1], steps=1000, tolerance=1e-6)
    lengths = np.linalg.norm(np.diff(path.iterates, axis=0), axis=1)
    assert lengths[-1] < 1e-6 <= lengths[-2]


def test_confined_em_stays_in_the_outer_ball():
    setting = ec.Setting(MODEL, [1.0, 0.5], 0.01, 0.01)
    errors = np.linalg.norm(setting.sample_em(DATA, np.array([0.01, 0]), 5), axis=2)
    np.testing.assert_allclose(errors, 0.01)


@pytest.mark.parametrize(
    ("data", "start", "cause"),
    [
        (DATA, np.ones((2, 2)), "2 starts for 3 data sets"),
        (DATA[0], [np.nan, 1], "outside the parameter space"),
        (DATA[0], [1, 1, 1], "2 columns"),
        (DATA, [1, 1], "rows and columns"),
    ],
)
def test_bad_input_names_its_cause(data, start, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.run_em(MODEL, data, start, steps=1)


@pytest.mark.parametrize("nudge", np.linspace(-0.01, 0.01, 11))
def test_a_collapse_is_never_called_convergence(nudge):
    start = np.array([0.505, 0.17, 0.060025, 0.0036 * (1 + nudge)])
    assert (
        ec.fixed_point(ec.TwoNormals(), [[0.26], [0.75], [0.23], [0.11]], start).status
        == "collapsed"
    )


@pytest.mark.parametrize("follow", [ec.fixed_point, lambda *arguments: ec.run_em(*arguments, 1)])
@pytest.mark.parametrize(
    ("model", "p", "cause"),
    [
        (ec.GaussianMixture(2, 1), 5, "2 columns"),
        (ec.RegressionMixture(2, 1), 3, "has 7 parameters"),
        (ec.IncompleteNormal(3), 9, "needs 3"),
        (ec.TwoNormals(), 3, "4 numbers"),
    ],
)
def test_data_and_start_must_suit_the_model(follow, model, p, cause):
    with pytest.raises(ec.InputError, match=cause):
        follow(model, DATA[0], np.full(p, 0.5))
