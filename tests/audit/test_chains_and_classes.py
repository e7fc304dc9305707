"""Faults planted in hidden Markov models and latent classes, and sound code for both."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, softmax

import emcheck as ec
from emcheck.audit import laws
from emcheck.families.poisson_hmm.audit import PoissonChainTextbook

hmm = pytest.importorskip("hmmlearn.hmm")
#: By name: the implementation, the law, the model if it has several, and words of the witness.
FAULTS = {}


def planted(law, *words, model=None):
    def register(implementation):
        FAULTS[implementation.__name__] = (implementation, law, model, words)
        return implementation

    return register


def test_the_textbook_chain_is_the_sum_over_all_paths():
    rng, lengths = np.random.default_rng(0), (4, 1, 2)
    data = rng.poisson(3, (7, 1)).astype(float)
    initial, transitions = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3)
    start = {"initial": initial, "transitions": transitions, "rates": np.array([[1.0], [3], [6]])}
    paths = np.array(list(product(range(3), repeat=7)))
    firsts, later = [0, 4, 5], np.array([1, 2, 3, 6])
    joint = (
        initial[paths[:, firsts]].prod(axis=1)
        * transitions[paths[:, later - 1], paths[:, later]].prod(axis=1)
        * stats.poisson.pmf(data[:, 0], start["rates"][paths, 0]).prod(axis=1)
    )
    states = np.eye(3)[paths]
    moves = np.einsum("p,pti,ptj->ij", joint, states[:, later - 1], states[:, later])
    textbook = PoissonChainTextbook(lengths)
    posterior, densities = textbook.e_step(data, start)
    end = textbook.m_step(data, start, posterior)
    assert densities.sum() == pytest.approx(np.log(joint.sum()), rel=1e-13)
    np.testing.assert_allclose(posterior, np.einsum("p,ptk->tk", joint, states) / joint.sum())
    np.testing.assert_allclose(end["initial"], posterior[firsts].mean(axis=0))
    np.testing.assert_allclose(end["transitions"], moves / moves.sum(axis=1, keepdims=True))


class BaumWelch:
    """Sound, in logarithms, and row by row."""

    model = "poisson-hmm"

    def passes(self, rows, parameters):
        emitted = stats.poisson.logpmf(rows[:, None], parameters["rates"]).sum(axis=2)
        moves = np.log(parameters["transitions"])
        forward, backward = emitted + np.log(parameters["initial"]), np.zeros_like(emitted)
        for t in range(1, len(rows)):
            forward[t] = emitted[t] + np.logaddexp.reduce(forward[t - 1, :, None] + moves)
            backward[-t - 1] = np.logaddexp.reduce(moves + emitted[-t] + backward[-t], axis=1)
        total = logsumexp(forward[-1])
        pairs = np.exp(forward[:-1, :, None] + moves + (emitted + backward)[1:, None] - total)
        return softmax(forward + backward, axis=1), pairs.sum(axis=0), total

    def each(self, data, parameters, lengths):
        sequences = np.split(data, np.cumsum(lengths)[:-1])
        return zip(*(self.passes(rows, parameters) for rows in sequences), strict=True)

    def log_likelihood(self, data, parameters, lengths):
        return sum(list(self.each(data, parameters, lengths))[2])

    def step(self, data, start, lengths):
        states, pairs, _ = self.each(data, start, lengths)
        moves, shares = sum(pairs), np.concatenate(states)
        if not moves.sum(axis=1).all():
            raise ValueError("a state is never left")
        return {
            "initial": np.mean([each[0] for each in states], axis=0),
            "transitions": moves / moves.sum(axis=1, keepdims=True),
            "rates": shares.T @ data / shares.sum(axis=0)[:, None],
        }


@planted("m-step", "probability of")
class JoinsItsSequences(hmm.PoissonHMM):
    def fit(self, X, lengths=None):
        return super().fit(X)


@planted("m-step", model="gaussian-hmm-diag")
class SkipsSequencesOfOneRow(hmm.GaussianHMM):
    def _accumulate_sufficient_statistics(self, stats, X, *rest):
        if len(X) > 1:
            super()._accumulate_sufficient_statistics(stats, X, *rest)


@planted("m-step", "starting in")
class StartsFromTheLastSequence(hmm.CategoricalHMM):
    def _accumulate_sufficient_statistics(self, stats, *rest):
        stats["start"][:] = 0
        super()._accumulate_sufficient_statistics(stats, *rest)


@planted("m-step", "starting in")
class StartsFromTheOccupancy(hmm.PoissonHMM):
    def _do_mstep(self, stats):
        super()._do_mstep(stats | {"start": stats["post"]})


@planted("m-step", "starting in", "where it was", model="gaussian-hmm-spherical")
class KeepsItsInitialLaw(hmm.GaussianHMM):
    def _do_mstep(self, stats):
        before = self.startprob_
        super()._do_mstep(stats)
        self.startprob_ = before


@planted("m-step", "state")
class TransposesItsCounts(hmm.PoissonHMM):
    def _do_mstep(self, stats):
        super()._do_mstep(stats | {"trans": stats["trans"].T})


@planted("m-step", "state")
class SmoothsItsTransitions(hmm.CategoricalHMM):
    def _do_mstep(self, stats):
        super()._do_mstep(stats | {"trans": stats["trans"] + 1e-4})


@planted("m-step", "state", model="gaussian-hmm-tied")
class PairsAreProductsOfMarginals(hmm.GaussianHMM):
    def _accumulate_sufficient_statistics(self, stats, X, lattice, posteriors, *rest):
        before = stats["trans"].copy()
        super()._accumulate_sufficient_statistics(stats, X, lattice, posteriors, *rest)
        stats["trans"] = before + posteriors[:-1].T @ posteriors[1:]


@planted("m-step", "state")
class WeighsSequencesEqually(hmm.PoissonHMM):
    def _accumulate_sufficient_statistics(self, stats, X, *rest):
        before = stats["trans"].copy()
        super()._accumulate_sufficient_statistics(stats, X, *rest)
        stats["trans"] = before + (stats["trans"] - before) * 100 / len(X)


@planted("m-step", "rate of")
class LeavesOutTheLastRow(hmm.PoissonHMM):
    def _accumulate_sufficient_statistics(self, stats, X, lattice, posteriors, *rest):
        super()._accumulate_sufficient_statistics(stats, X, lattice, posteriors, *rest)
        stats["post"] -= posteriors[-1]
        stats["obs"] -= np.outer(posteriors[-1], X[-1])


@planted("m-step", "covariance of", model="gaussian-hmm-full")
class ShrinksItsCorrelations(hmm.GaussianHMM):
    def _do_mstep(self, stats):
        super()._do_mstep(stats)
        if self.covariance_type == "full":
            self._covars_ = self._covars_ * (1 - 1e-4 * (1 - np.eye(self.n_features)))


@planted("m-step", "NaN")
class FailsOnAForbiddenMove(BaumWelch):
    def step(self, data, start, lengths):
        end, before = super().step(data, start, lengths), start["transitions"]
        return end | {"transitions": end["transitions"] / before * before}


@planted("e-step", "not the posterior")
class FiltersWithoutSmoothing(hmm.CategoricalHMM):
    def _compute_posteriors_log(self, fwdlattice, bwdlattice):
        return softmax(fwdlattice, axis=1)


@planted("likelihood", "log-likelihood is not")
class ScoresOneLongSequence(hmm.PoissonHMM):
    def score(self, X, lengths=None):
        return super().score(X)


@planted("criteria", "bic counts")
class CountsEveryTransition(hmm.CategoricalHMM):
    def _get_n_fit_scalars_per_param(self):
        return super()._get_n_fit_scalars_per_param() | {"t": self.n_components**2}


@planted("sample", "state")
class SamplesWithoutMemory(hmm.PoissonHMM):
    def sample(self, n_samples=1):
        rows, states = super().sample(n_samples)
        return np.random.default_rng(0).permutation(rows), states


@planted("equivariance", "sequences are reordered")
class StartsFromTheFirstSequence(BaumWelch):
    def step(self, data, start, lengths):
        first = self.passes(data[: lengths[0]], start)[0][0]
        return super().step(data, start, lengths) | {"initial": first}


@planted("m-step", "state")
class SortsItsStatesButNotTheirTargets(BaumWelch):
    def step(self, data, start, lengths):
        end = super().step(data, start, lengths)
        return {name: values[end["rates"][:, 0].argsort()] for name, values in end.items()}


class Classes:
    """Sound."""

    model = "latent-class"

    def answers(self, data, parameters):
        return data[:, :, None] == np.arange(parameters["probabilities"].shape[2])

    def joint(self, data, parameters):
        logs = np.log(np.maximum(parameters["probabilities"], 1e-300))
        each = np.einsum("ndc,kdc->nk", self.answers(data, parameters), logs)
        return each + np.log(parameters["weights"])

    def responsibilities(self, data, parameters):
        return softmax(self.joint(data, parameters), axis=1)

    def log_likelihood(self, data, parameters):
        return logsumexp(self.joint(data, parameters), axis=1).sum()

    def shares(self, counts):
        return counts / counts.sum(axis=-1, keepdims=True)

    def step(self, data, start):
        posterior = self.responsibilities(data, start)
        if not posterior.sum(axis=0).all():
            raise ValueError("a class is empty")
        counts = np.einsum("nk,ndc->kdc", posterior, self.answers(data, start))
        return {"weights": posterior.mean(axis=0), "probabilities": self.shares(counts)}


@planted("m-step", "probability of")
class SmoothsItsItems(Classes):
    def shares(self, counts):
        return super().shares(counts + 1e-3)


@planted("m-step", "probability of")
class ClipsItsItems(Classes):
    def shares(self, counts):
        return super().shares(super().shares(counts).clip(1e-4))


@planted("domain", "sum to one")
class NormalisesOverAllItems(Classes):
    def shares(self, counts):
        return counts / counts.sum(axis=(1, 2), keepdims=True)


@planted("m-step")
class CountsEachPatternOnce(Classes):
    def step(self, data, start):
        return super().step(np.unique(data, axis=0), start)


@planted("e-step", "not the posterior")
class IgnoresTheClassSizes(Classes):
    def responsibilities(self, data, parameters):
        return super().responsibilities(data, parameters | {"weights": 1.0})


@planted("e-step", "not the posterior")
class TakesEveryItemAsBinary(Classes):
    def responsibilities(self, data, parameters):
        return super().responsibilities(np.minimum(data, 1), parameters)


@planted("fixed-point", "moves away")
class AssignsEachRowToOneClass(Classes):
    def responsibilities(self, data, parameters):
        return softmax(30 * self.joint(data, parameters), axis=1)


@planted("likelihood", "log-likelihood is not")
class ReportsTheCompleteLikelihood(Classes):
    def log_likelihood(self, data, parameters):
        return (self.responsibilities(data, parameters) * self.joint(data, parameters)).sum()


def check(implementation, law, model=None, seed=1):
    claim = next(claim for claim in laws(implementation) if claim.id == law)
    return ec.check(claim, model=model, seed=seed)


SEEDS = [1, pytest.param(2, marks=pytest.mark.slow), pytest.param(3, marks=pytest.mark.slow)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_refuted(name, seed):
    implementation, law, model, words = FAULTS[name]
    result = check(implementation, law, model, seed)
    assert result.verdict == "refuted", result
    assert all(word in result.witness.part for word in words), result


@pytest.mark.parametrize(
    ("implementation", "law"),
    [
        *((Classes, law) for law in ("m-step", "domain", "rate", "equivariance")),
        *((hmm.PoissonHMM, law) for law in ("e-step", "equivariance", "criteria")),
        *((hmm.CategoricalHMM, law) for law in ("m-step", "fixed-point", "likelihood")),
    ],
)
def test_sound_code_passes(implementation, law):
    assert (result := check(implementation, law)).verdict == "supported", result


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("implementation", [BaumWelch, Classes])
def test_sound_code_passes_every_law(implementation, seed):
    results = [ec.check(claim, seed=seed) for claim in laws(implementation)]
    assert len(results) >= 9
    assert not [result for result in results if result.verdict != "supported"]
