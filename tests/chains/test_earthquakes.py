"""The published fits of the yearly counts of major earthquakes, from the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
from hmmlearn.hmm import PoissonHMM

FILE = Path(__file__).parents[2].parent / "shared" / "reference" / "data" / "earthquakes.csv"
pytestmark = pytest.mark.skipif(not FILE.exists(), reason="no published data here")


@pytest.mark.parametrize(
    ("loglik", "rates", "zeros"),
    [(-341.878701, [15.42076, 26.01823], 0), (-328.527483, [13.13376, 19.71316, 29.70972], 1)],
)
def test_the_fit_is_the_published_one_and_the_rate_is_plain_ems(cli, rate_of, loglik, rates, zeros):
    k = len(rates)
    status, output, _ = cli("diagnose", FILE, "--model", "poisson-hmm", "--components", k, "--json")
    found = json.loads(output)
    initial, transitions, fitted = map(np.array, found["parameters"].values())
    assert status == 0
    assert found["loglik"] == pytest.approx(loglik, abs=1e-6)
    assert fitted[:, 0] == pytest.approx(rates, abs=1e-5)
    assert (initial[0], (transitions == 0).sum()) == (1, zeros)

    plain = PoissonHMM(k, n_iter=1, init_params="")
    plain.startprob_, plain.transmat_ = np.full(k, 1 / k), 0.9 * transitions + 0.1 / k
    plain.lambdas_ = 1.05 * fitted
    counts = np.loadtxt(FILE, int, delimiter=",", skiprows=1)[:, 1:]
    errors = [plain.fit(counts).lambdas_ - fitted for _ in range(40)]
    assert rate_of(errors) == pytest.approx(found["rate"], abs=1e-3)
