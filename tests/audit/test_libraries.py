"""What the audit finds in scikit-learn and hmmlearn, as docs/audit.md records it.

A finding belongs to one release, so that its repair in a later one fails no test.
"""

import numpy as np
import pytest

import emcheck as ec
from emcheck.audit import laws
from emcheck.audit.targets import adapter_for

RECORDED = {"sklearn": "1.10.0", "hmmlearn": "0.3.3"}


def recorded_release(library):
    library = library.partition(".")[0]
    if (version := pytest.importorskip(library).__version__) != RECORDED[library]:
        pytest.skip(f"the findings are about {library} {RECORDED[library]}, not {version}")


def audit(library, law, model):
    recorded_release(library)
    return ec.check(next(claim for claim in laws(library) if claim.id == law), model=model)


@pytest.mark.parametrize(
    ("library", "law", "model", "words"),
    [
        ("hmmlearn", "m-step", "spherical", "is not the maximiser of Q; a valid generalised step"),
        ("hmmlearn", "converged/rule", "full", "at its iteration limit"),
        ("hmmlearn", "converged", "diag", "at its iteration limit"),
        ("hmmlearn", "domain", "diag", "is not positive"),
        ("hmmlearn.hmm:GaussianHMM", "sample", "gaussian-hmm-spherical", "variance in state 2"),
        ("hmmlearn.hmm:GaussianHMM", "equivariance", "gaussian-hmm-full", "shifted by 1e+08"),
        ("hmmlearn.hmm:PoissonHMM", "domain", "poisson-hmm", "NaN or infinity in the rates"),
        ("sklearn", "float32", "tied", "lost to rounding"),
        ("sklearn", "converged", "diag", "standard errors from the fixed point"),
        ("sklearn", "equivariance", "tied", "shifted by 1e+08, step raised ValueError"),
        ("sklearn", "equivariance", "diag", "shifted by 1e+08, step raised ValueError"),
    ],
)
def test_a_recorded_finding(library, law, model, words):
    result = audit(library, law, model)
    assert result.verdict == "refuted"
    assert words in result.witness.part


@pytest.mark.parametrize(
    ("library", "law", "model"),
    [
        ("hmmlearn", "fixed-point", "spherical"),
        ("hmmlearn", "equivariance", "tied"),
        ("hmmlearn", "ascent", "diag"),
        ("sklearn", "equivariance", "full"),
        ("sklearn", "e-step", "diag"),
        ("sklearn", "likelihood", "spherical"),
        ("sklearn", "converged/rule", "full"),
        ("sklearn", "restart", "diag"),
    ],
)
def test_a_law_that_holds(library, law, model):
    assert (result := audit(library, law, model)).verdict == "supported", result


def test_hmmlearns_adapter_changes_nothing_by_leaving_out_k_means():
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = np.random.default_rng(0).normal(size=(50, 1))
    start = {"weights": [0.4, 0.6], "means": [[-1.0], [1.0]], "covariances": [[1.0], [2.0]]}
    start = {name: np.array(values) for name, values in start.items()}
    model = hmm.GMMHMM(n_mix=2, n_iter=1, init_params="st")
    model.weights_, model.means_, model.covars_ = (values[None] for values in start.values())
    stepped = adapter_for("hmmlearn").step(data, start, covariance_type="diag")
    np.testing.assert_array_equal(stepped["covariances"], model.fit(data).covars_[0])


def test_hmmlearns_spherical_default_is_a_prior():
    recorded_release("hmmlearn")
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = np.random.default_rng(0).normal(size=(10, 2))
    fitted = hmm.GMMHMM(n_mix=1, covariance_type="spherical", random_state=0).fit(data)
    assert fitted.covars_.item() == pytest.approx(data.var(axis=0).mean() * 10 / 10.5)
