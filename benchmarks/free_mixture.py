"""EM steps of the free Gaussian mixture, against scikit-learn, pomegranate and R's mclust.

The last two run in their own processes. They read raw doubles from a folder (``data``, and the
means in ``start``) and write ``result``: their CPU seconds, then the final means. Set
POMEGRANATE_PYTHON to an interpreter that has pomegranate, if this one has not.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from harness import ATTEMPTS, Row, best_time

import emcheck as ec

HERE = Path(__file__).parent
STEPS = 50
# (data sets, n, d, K), and the speed-up aimed at.
CASES = {
    (1, 100_000, 1, 2): 12,
    (1, 100_000, 5, 3): 15,
    (1, 20_000, 30, 8): 4,
    (500, 300, 2, 2): 25,
}
_MISSING = 3


def with_sklearn(data, means):
    try:
        from sklearn.mixture import GaussianMixture
    except ImportError:
        return None
    k, d = means.shape
    estimator = GaussianMixture(
        k,
        tol=0,
        reg_covar=0,
        max_iter=STEPS,
        init_params="random_from_data",
        weights_init=np.full(k, 1 / k),
        means_init=means,
        precisions_init=np.tile(np.eye(d), (k, 1, 1)),
    )
    with warnings.catch_warnings(action="ignore"):
        return best_time(lambda: [estimator.fit(rows).means_ for rows in data])


def in_process(program, script, data, means):
    if not shutil.which(program):
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data.tofile(folder / "data")
        means.tofile(folder / "start")
        sizes = map(str, (*data.shape, len(means), STEPS, ATTEMPTS))
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run([program, HERE / script, folder, *sizes], env=one_thread)
        if done.returncode == _MISSING:
            return None
        done.check_returncode()
        result = np.fromfile(folder / "result")
    return result[0], result[1:]


def compare(batch, n, d, k):
    """Seconds a step for emcheck, and for each peer (None if missing), from one start."""
    rng, model = np.random.default_rng(0), ec.GaussianMixture(k, d)
    means = 2 * rng.standard_normal((k, d)) / np.sqrt(d)  # the components overlap
    identities = np.tile(np.eye(d), (k, 1, 1))
    start = model.pack({"weights": np.full(k, 1 / k), "means": means, "covariances": identities})
    data = model.sample(rng, start, n, batch)
    seconds, final = best_time(lambda: ec.run_em(model, data, start[None], STEPS).final)
    python = os.environ.get("POMEGRANATE_PYTHON", sys.executable)
    peers = {
        "scikit-learn": with_sklearn(data, means),
        "pomegranate": in_process(python, "pomegranate_peer.py", data, means),
        "mclust": in_process("Rscript", "mclust_peer.R", data, means),
    }
    # Some versions of mclust take one step more than they are asked for, and are timed by that.
    ends = {STEPS: final, STEPS + 1: model.stepper(data)(final)}
    each = dict.fromkeys(peers)
    for name, peer in peers.items():
        if peer:
            gaps = {
                steps: np.abs(model.unpack(end)["means"].ravel() - np.ravel(peer[1])).max()
                for steps, end in ends.items()
            }
            taken = [steps for steps, gap in gaps.items() if gap < 1e-8]
            assert taken, f"{name} ends elsewhere: {gaps}"
            each[name] = peer[0] / taken[0]
    return seconds / STEPS, each


def rows():
    for (batch, n, d, k), target in CASES.items():
        seconds, peers = compare(batch, n, d, k)
        yield Row(
            work="Free Gaussian mixture, per step",
            size=f"{f'{batch} × ' * (batch > 1)}(n, d, K) = ({n:,}, {d}, {k})",
            seconds=seconds,
            peers=peers,
            target=target,
        )
