"""EM steps of a Gaussian hidden Markov model with diagonal covariances, against hmmlearn."""

import numpy as np
from harness import Row, best_time

import emcheck as ec

# (n, K, d), and the steps that are timed.
CASES = {(100_000, 3, 2): 20, (100_000, 8, 4): 20, (1_000, 2, 1): 500}
TARGET = 6


def as_hmmlearn(named, steps, **options):
    """An estimator that takes exactly ``steps`` steps from these parameters, by its faster path."""
    from hmmlearn.hmm import GaussianHMM

    estimator = GaussianHMM(
        len(named["initial"]),
        n_iter=steps,
        tol=-np.inf,
        init_params="",
        implementation="scaling",
        **options,
    )
    estimator.startprob_, estimator.transmat_, estimator.means_, estimator.covars_ = named.values()
    return estimator


def compare(n, k, d, steps):
    """Seconds a step for emcheck and for hmmlearn (None if missing), from one start."""
    rng, model = np.random.default_rng(0), ec.GaussianHMM(k, d, "diag")
    named = {
        "initial": np.full(k, 1 / k),
        "transitions": 0.8 * np.eye(k) + 0.2 / k,
        "means": 2 * rng.standard_normal((k, d)) / np.sqrt(d),  # the states overlap
        "covariances": np.ones((k, d)),
    }
    start = model.pack(named)
    data = model.sample(rng, start, n, 1)[0]
    seconds, final = best_time(lambda: ec.run_em(model, data, start, steps).final)
    try:
        peer, fitted = best_time(lambda: as_hmmlearn(named, steps, covars_prior=0).fit(data))
    except ModuleNotFoundError:
        return seconds / steps, None
    for name, theirs in (("means", fitted.means_), ("transitions", fitted.transmat_)):
        np.testing.assert_allclose(model.unpack(final)[name], theirs, rtol=0, atol=1e-8)
    return seconds / steps, peer / steps


def rows():
    for (n, k, d), steps in CASES.items():
        seconds, peer = compare(n, k, d, steps)
        yield Row(
            work="Gaussian hidden Markov model, per step",
            size=f"(n, K, d) = ({n:,}, {k}, {d})",
            seconds=seconds,
            peers={"hmmlearn": peer},
            target=TARGET,
        )
