"""One step of each chain, against hmmlearn's and against a sum over every path."""

import copy
from itertools import product

import numpy as np
import pytest
from hmmlearn import hmm
from scipy.special import logsumexp
from scipy.stats import norm

import emcheck as ec
from emcheck.families import family_named
from emcheck.families.free import Dataset

LENGTHS = np.array([70, 1, 33, 64, 2, 130])
CHAIN_PRIORS = {"startprob_prior": 1.5, "transmat_prior": 3.0}
NORMAL_PRIORS = {"means_prior": 1.0, "means_weight": 2.0, "covars_prior": 0.5, "covars_weight": 6}
KINDS = ["full", "tied", "diag", "spherical"]


def rows_for(name, rng):
    n = LENGTHS.sum()
    if name == "categorical-hmm":
        return rng.integers(5, size=(n, 1))
    if name == "poisson-hmm":
        return rng.poisson(rng.gamma(3, 2, (n, 2)))
    return rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3)) + 4


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        *(("gaussian-hmm", hmm.GaussianHMM(3, kind)) for kind in KINDS),
        *(("gaussian-hmm", hmm.GaussianHMM(3, k, **CHAIN_PRIORS, **NORMAL_PRIORS)) for k in KINDS),
        ("gaussian-hmm", hmm.GaussianHMM(1)),
        ("gaussian-hmm", hmm.GaussianHMM(11)),
        ("gaussian-hmm", hmm.GaussianHMM(2, "full", params="tm")),
        ("poisson-hmm", hmm.PoissonHMM(3)),
        ("poisson-hmm", hmm.PoissonHMM(2, lambdas_prior=30, lambdas_weight=20, params="sl")),
        ("categorical-hmm", hmm.CategoricalHMM(3, n_features=7)),
        ("categorical-hmm", hmm.CategoricalHMM(17, emissionprob_prior=2.5, **CHAIN_PRIORS)),
    ],
)
def test_a_step_and_its_likelihood_are_hmmlearns(name, estimator):
    rows, family = rows_for(name, np.random.default_rng(0)), family_named(name)
    fitted = copy.deepcopy(estimator).set_params(n_iter=2, random_state=0).fit(rows, LENGTHS)
    fit = family.read(fitted)
    model = family.model(rows.shape[1], **fit.options)
    sweep = model.sweep_on(Dataset(rows.astype(float), None, LENGTHS))
    image, loglik = sweep(model.pack(fit.parameters)[None])

    assert loglik[0] * len(rows) == pytest.approx(fitted.score(rows, LENGTHS), rel=1e-12)
    fitted.set_params(n_iter=1, init_params="").fit(rows, LENGTHS)
    assert image[0] == pytest.approx(model.pack(family.read(fitted).parameters), rel=1e-9)


def over_every_path(values, initial, transitions, means):
    """The log-likelihood, the posterior of each state and the expected moves, at unit variances."""
    paths = np.array(list(product(range(len(means)), repeat=len(values))))
    with np.errstate(divide="ignore"):
        logs = np.log(initial[paths[:, 0]]) + np.log(transitions[paths[:, :-1], paths[:, 1:]]).sum(
            1
        )
    logs += np.nansum(norm.logpdf(values, means[paths]), axis=1)
    shares, states = np.exp(logs - logsumexp(logs)), np.eye(len(means))[paths]
    moves = np.einsum("p,pti,ptj->ij", shares, states[:, :-1], states[:, 1:])
    return logsumexp(logs), np.einsum("p,ptk->tk", shares, states), moves


@pytest.mark.parametrize("separation", [1, 12, 22, 36, 39, 60, 500])
def test_no_path_is_lost_to_underflow_where_zeros_forbid_the_likeliest(separation):
    rng, model = np.random.default_rng(separation), ec.GaussianHMM(3)
    means = separation * np.arange(3.0)
    for _ in range(40):
        laws = rng.random((4, 3)) * (rng.random((4, 3)) < 0.5)
        laws[np.arange(4), [0, 0, 1, 2]] += 0.3
        laws /= laws.sum(axis=1, keepdims=True)
        values = rng.choice(means, 7) + rng.normal(size=7)
        values[rng.random(7) < 0.1] = np.nan
        theta = np.concatenate([laws.ravel(), means, np.ones(3)])[None]
        loglik, posterior, moves = over_every_path(values, laws[0], laws[1:], means)

        found = model.e_step(theta, values[None, :, None])
        assert 7 * model.log_likelihood(theta, values[None, :, None])[0] == pytest.approx(loglik)
        assert found.moves[0] == pytest.approx(np.vstack([posterior[0], moves]), abs=1e-9)
        assert found.emitted.mass[0] == pytest.approx(posterior[values == values].sum(0), abs=1e-9)


def test_a_state_that_fades_below_any_float_can_come_back():
    """From left to right: a long stretch like state 2, and then a longer one like state 1."""
    values = np.repeat([0.0, 3.0, 0.0, 3.0], [10, 400, 900, 10])[:, None]
    estimator = hmm.GaussianHMM(2, init_params="")
    estimator.startprob_, estimator.transmat_ = [1.0, 0.0], [[0.9, 0.1], [0.0, 1.0]]
    estimator.means_, estimator.covars_ = [[0.0], [3.0]], [[1.0], [1.0]]
    theta = np.array([[1, 0, 0.9, 0.1, 0, 1, 0, 3, 1, 1]])
    found = ec.GaussianHMM(2).log_likelihood(theta, values[None])[0] * len(values)
    assert found == pytest.approx(estimator.score(values), rel=1e-12)


def test_a_batch_is_stepped_as_its_data_sets_are_alone():
    rng, model = np.random.default_rng(1), ec.GaussianHMM(2)
    theta = np.array([0.5, 0.5, 0.9, 0.1, 0.3, 0.7, 0, 2, 1, 1])
    data = model.sample(rng, theta, 2_000, 3)
    together = ec.run_em(model, data, theta[None], 30).final
    assert together == pytest.approx(np.array([ec.run_em(model, d, theta, 30).final for d in data]))
    assert together[:, 2:] == pytest.approx(np.tile(theta[2:], (3, 1)), abs=0.25)


@pytest.mark.parametrize("shape", [(1, 50, 2), (2, 50, 1)])
def test_data_of_another_shape_never_reach_a_kernel(shape):
    theta = np.tile([0.5, 0.5, 0.9, 0.1, 0.3, 0.7, 0, 2, 1, 1], (3 if shape[0] == 2 else 1, 1))
    with pytest.raises(ec.InputError, match=r"2 columns|3 rows of θ"):
        ec.GaussianHMM(2).log_likelihood(theta, np.zeros(shape))
