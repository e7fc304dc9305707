"""Reaching the fixed point of a slow fit: `ec.diagnose` against more of the library's own EM.

No ``tol`` stops a library at this accuracy, since the likelihood changes by less than its
rounding by then. So it is given exactly the steps that it needs, counted beforehand.
"""

import copy
import logging
import warnings
from functools import partial

import numpy as np
from harness import Row, best_time
from hidden_markov import as_hmmlearn

import emcheck as ec

ROWS, ACCURACY = 20_000, 1e-8


def polish(fit, data):
    found = ec.diagnose(fit, data)
    return found.rate, found.polished()


def steps_needed(model, data, start, end):
    iterates = ec.run_em(model, data, start, 100_000, tolerance=ACCURACY / 1e4).iterates
    return int(np.argmax(np.abs(iterates - end).max(axis=1) < 0.999 * ACCURACY))


def compare_mixture():
    """Seconds for emcheck and for scikit-learn, from the same stopped fit."""
    from sklearn.mixture import GaussianMixture

    rng = np.random.default_rng(0)
    data = (rng.standard_normal(ROWS) + 2 * (rng.random(ROWS) < 0.25))[:, None]
    fit = GaussianMixture(2, random_state=0).fit(data)
    model = ec.GaussianMixture(2, reg_covar=fit.reg_covar)

    def packed(estimator):
        return model.pack({name: getattr(estimator, f"{name}_") for name in model.shapes})

    seconds, (rate, polished) = best_time(lambda: polish(fit, data))
    steps = steps_needed(model, data, packed(fit), packed(polished))
    tight = copy.deepcopy(fit).set_params(warm_start=True, tol=0, max_iter=steps)
    with warnings.catch_warnings(action="ignore"):
        peer, continued = best_time(lambda: tight.fit(data), attempts=1)
    np.testing.assert_allclose(packed(continued), packed(polished), rtol=0, atol=ACCURACY)
    return seconds, peer, rate


def compare_chain(transitions):
    """The same for hmmlearn, stopped after its default ten steps."""
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it reports rounding as a fall
    model = ec.GaussianHMM(2, 1, "diag")

    def packed(estimator):
        values = estimator.startprob_, estimator.transmat_, estimator.means_, estimator.covars_
        return np.concatenate([np.ravel(value) for value in values])

    truth = np.array([0.5, 0.5, *transitions, 0, 1, 1, 1])
    rough = np.array([0.5, 0.5, 0.5, 0.5, 0.5, 0.5, -0.5, 1.2, 1.2, 1.2])
    data = model.sample(np.random.default_rng(0), truth, ROWS, 1)[0]
    fit = as_hmmlearn(model.unpack(rough), 10, covars_prior=0).fit(data)
    seconds, (rate, polished) = best_time(lambda: polish(fit, data))
    steps = steps_needed(model, data, packed(fit), packed(polished))
    tight = as_hmmlearn(model.unpack(packed(fit)), steps, covars_prior=0)
    peer, continued = best_time(lambda: tight.fit(data), attempts=1)
    np.testing.assert_allclose(packed(continued), packed(polished), rtol=0, atol=ACCURACY)
    return seconds, peer, rate


def rows():
    for compare, size, library, target in (
        (compare_mixture, "two components 2σ apart", "scikit-learn", 80),
        # The gain grows as EM slows, so a very slow chain is followed by a quicker one.
        (partial(compare_chain, (0.7, 0.3, 0.4, 0.6)), "two states 1σ apart", "hmmlearn", 30),
        (partial(compare_chain, (0.9, 0.1, 0.2, 0.8)), "two states 1σ apart", "hmmlearn", 30),
    ):
        try:
            seconds, peer, rate = compare()
        except ModuleNotFoundError:  # without the library there is no fit to diagnose
            seconds = peer = rate = None
        yield Row(
            work="ec.diagnose, to within 1e-8 of the fixed point",
            size=f"{size}, n = {ROWS:,}",
            seconds=seconds,
            peers={library: peer},
            target=target,
            note=f"EM's rate is {rate:.4f}" if rate else "",
        )
