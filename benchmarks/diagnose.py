"""Reaching the fixed point of a slow fit: `ec.diagnose` against more of scikit-learn's EM.

No ``tol`` stops scikit-learn at this accuracy, since the likelihood changes by less than its
rounding by then. So it is given exactly the steps that it needs, counted beforehand.
"""

import copy
import warnings

import numpy as np
from harness import Row, best_time

import emcheck as ec

ROWS, ACCURACY, TARGET = 20_000, 1e-8, 50


def compare():
    """Seconds for emcheck and for scikit-learn, from the same stopped fit."""
    from sklearn.mixture import GaussianMixture

    rng = np.random.default_rng(0)
    data = (rng.standard_normal(ROWS) + 2 * (rng.random(ROWS) < 0.25))[:, None]
    fit = GaussianMixture(2, random_state=0).fit(data)
    model = ec.GaussianMixture(2, reg_covar=fit.reg_covar)

    def packed(estimator):
        return model.pack({name: getattr(estimator, f"{name}_") for name in model.shapes})

    seconds, polished = best_time(lambda: ec.diagnose(fit, data).polished(), attempts=3)
    iterates = ec.run_em(model, data, packed(fit), 100_000, tolerance=ACCURACY / 1e4).iterates
    steps = int(np.argmax(np.abs(iterates - packed(polished)).max(axis=1) < 0.999 * ACCURACY))
    tight = copy.deepcopy(fit).set_params(warm_start=True, tol=0, max_iter=steps)
    with warnings.catch_warnings(action="ignore"):
        peer, continued = best_time(lambda: tight.fit(data), attempts=1)
    np.testing.assert_allclose(packed(continued), packed(polished), rtol=0, atol=ACCURACY)
    return seconds, peer


def rows():
    try:
        seconds, peer = compare()
    except ModuleNotFoundError:  # without scikit-learn there is no fit to diagnose
        seconds = peer = None
    yield Row(
        work="ec.diagnose, to within 1e-8 of the fixed point",
        size=f"two components 2σ apart, n = {ROWS:,}",
        seconds=seconds,
        peers={"scikit-learn": peer},
        target=TARGET,
    )
