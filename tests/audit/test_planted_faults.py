"""Faults planted in scikit-learn's class must be refuted, and by the law that they break."""

import numpy as np
import pytest

import emcheck as ec
from emcheck.audit import laws

mixture = pytest.importorskip("sklearn.mixture")
internals = pytest.importorskip("sklearn.mixture._gaussian_mixture")
GaussianMixture = mixture.GaussianMixture

WRONG, GENERALISED = "a wrong step", "a valid generalised step"
#: By name: the class, the law, the covariance type (None for any), and words of the witness.
FAULTS = {}


def planted(law, *words, kind="full"):
    def register(estimator):
        FAULTS[estimator.__name__] = (estimator, law, kind, words)
        return estimator

    return register


def after_m_step(*words, kind="full", law="m-step"):
    """Plant a function that alters the parameters, given the responsibilities and the old means."""

    def register(alter):
        def _m_step(self, X, log_resp, xp=None):
            old = self.means_.copy()
            GaussianMixture._m_step(self, X, log_resp)
            alter(self, X, np.exp(log_resp), old)
            self.precisions_cholesky_ = internals._compute_precision_cholesky(
                self.covariances_, self.covariance_type
            )

        estimator = type(alter.__name__, (GaussianMixture,), {"_m_step": _m_step})
        return planted(law, *words, kind=kind)(estimator)

    return register


@after_m_step("variance", WRONG)
def bessel(self, X, resp, old):
    mass = resp.sum(axis=0)
    self.covariances_ *= (mass / (mass - 1))[:, None, None]


@after_m_step("common", WRONG, kind="tied")
def bessel_in_tied_only(self, X, resp, old):
    if self.covariance_type == "tied":
        self.covariances_ *= len(X) / (len(X) - 1)


@after_m_step("mean", WRONG, "lowers Q")
def damped_mean(self, X, resp, old):
    self.means_ = (self.means_ + old) / 2


@after_m_step("mean", GENERALISED)
def damped_mean_with_its_own_covariance(self, X, resp, old):
    lag = (old - self.means_) / 2
    self.means_ += lag
    self.covariances_ += lag[:, :, None] * lag[:, None, :]


@after_m_step("mean", kind="diag")
def barely_damped_mean(self, X, resp, old):
    self.means_ += 1e-4 * (old - self.means_)


@after_m_step("variance", GENERALISED)
def centred_on_the_old_mean(self, X, resp, old):
    move = self.means_ - old
    self.covariances_ += move[:, :, None] * move[:, None, :]


@after_m_step("mean", WRONG, "where it was")
def frozen_means(self, X, resp, old):
    self.means_ = old


@after_m_step("mean", WRONG, "lowers Q")
def overshooting_means(self, X, resp, old):
    self.means_ += 1.5 * (self.means_ - old)


@after_m_step("covariance of", WRONG)
def shrunken_correlations(self, X, resp, old):
    self.covariances_ *= 1 - 1e-4 * (1 - np.eye(X.shape[1]))


@after_m_step("variance", WRONG, kind="spherical")
def spherical_sums_its_dimensions(self, X, resp, old):
    self.covariances_ *= X.shape[1]


@after_m_step("weight", WRONG)
def smoothed_weights(self, X, resp, old):
    counts = resp.sum(axis=0) + 1e-3
    self.weights_ = counts / counts.sum()


@after_m_step("weight", kind="diag")
def weight_floor(self, X, resp, old):
    floored = np.maximum(self.weights_, 2e-3)
    self.weights_ = floored / floored.sum()


@after_m_step("weight", WRONG)
def weights_from_hard_labels(self, X, resp, old):
    self.weights_ = np.bincount(resp.argmax(axis=1), minlength=len(old)) / len(X)


@after_m_step("component 3", WRONG)
def third_component_only(self, X, resp, old):
    self.covariances_[2:3] *= 1 + 1e-4


@after_m_step("x5")
def fifth_column_only(self, X, resp, old):
    self.means_[:, 4:5] *= 1 + 1e-4


@after_m_step("mean", kind="diag")
def large_samples_lose_a_row(self, X, resp, old):
    if len(X) > 10_000:
        self.means_ = resp[:-1].T @ X[:-1] / resp[:-1].sum(axis=0)[:, None]


@after_m_step("variance", WRONG, kind="diag")
def variance_ceiling(self, X, resp, old):
    self.covariances_ = np.minimum(self.covariances_, 1e8)


@after_m_step("variance", WRONG, kind="spherical")
def variance_floor(self, X, resp, old):
    self.covariances_ = np.maximum(self.covariances_, 1e-10)


@after_m_step("variance", WRONG)
def ridge_added_twice(self, X, resp, old):
    self.covariances_ += self.reg_covar * np.eye(X.shape[1])


@after_m_step("mean")
def single_precision_means(self, X, resp, old):
    self.means_ = self.means_.astype(np.float32).astype(float)


@after_m_step("mean")
def repeated_rows_count_once(self, X, resp, old):
    keep = np.unique(X, axis=0, return_index=True)[1]
    self.means_ = resp[keep].T @ X[keep] / resp[keep].sum(axis=0)[:, None]


@after_m_step("before a step", law="ascent")
def inflated_covariances(self, X, resp, old):
    self.covariances_ *= 1.01


@after_m_step("moves away", law="fixed-point")
def drifting_means(self, X, resp, old):
    self.means_ += 1e-6


@after_m_step("derivative", law="rate")
def slightly_slow_means(self, X, resp, old):
    self.means_ += 1e-2 * (old - self.means_)


@after_m_step("farther from the truth", law="consistency")
def biased_covariances(self, X, resp, old):
    self.covariances_ *= 1.4


@after_m_step("sum to one", law="domain")
def unnormalised_weights(self, X, resp, old):
    self.weights_ *= 1 + 1e-4


@after_m_step("relabelled", law="equivariance")
def first_component_is_special(self, X, resp, old):
    self.means_[0] += 1e-4 * (old[0] - self.means_[0]) * (len(old) > 1)


@after_m_step("doubled", law="equivariance")
def depends_on_the_sample_size(self, X, resp, old):
    self.covariances_ *= 1 + 1 / len(X)


@planted("e-step", "not the posterior")
class TemperedInFitOnly(GaussianMixture):
    def _e_step(self, X, xp=None):
        height, log_resp = super()._e_step(X)
        log_resp = 0.9999 * log_resp
        return height, log_resp - np.logaddexp.reduce(log_resp, axis=1, keepdims=True)


@planted("e-step", "not the posterior", kind="tied")
class IgnoresTheWeights(GaussianMixture):
    def _estimate_log_weights(self, xp=None):
        return np.full(self.n_components, -np.log(self.n_components))


@planted("e-step", "not the posterior")
class TransposedCholesky(GaussianMixture):
    def _m_step(self, X, log_resp, xp=None):
        super()._m_step(X, log_resp)
        self.precisions_cholesky_ = self.precisions_cholesky_.swapaxes(-1, -2).copy()


@planted("e-step", kind=None)
class Underflows(GaussianMixture):
    def _estimate_log_prob_resp(self, X, xp=None):
        joint = np.exp(self._estimate_weighted_log_prob(X)) + 1e-300
        total = joint.sum(axis=1)
        return np.log(total), np.log(joint / total[:, None])


@planted("e-step", "label", kind="spherical")
class LabelsIgnoreTheWeights(GaussianMixture):
    def predict(self, X):
        return self._estimate_log_prob(X).argmax(axis=1)


@planted("likelihood", "log-likelihood is not")
class ScoreSlightlyOff(GaussianMixture):
    def score(self, X, y=None):
        return super().score(X) * (1 + 1e-4)


@planted("likelihood", "lower bound", kind="diag")
class LowerBoundSlightlyOff(GaussianMixture):
    def _compute_lower_bound(self, _, log_prob_norm):
        return log_prob_norm + 1e-4


@planted("likelihood", "lower bound is above", kind=None)
class ReturnsTheLastStart(GaussianMixture):
    def _set_parameters(self, params, xp=None):
        super()._set_parameters(self._get_parameters())


@planted("domain", "precisions")
class PrecisionsInTheWrongOrder(GaussianMixture):
    def _set_parameters(self, params, xp=None):
        super()._set_parameters(params)
        self.precisions_ = self.precisions_cholesky_.swapaxes(1, 2) @ self.precisions_cholesky_


@planted("domain", "is not positive", kind="diag")
class NeverRefuses(GaussianMixture):
    def _m_step(self, X, log_resp, xp=None):
        counts, self.means_, self.covariances_ = internals._estimate_gaussian_parameters(
            X, np.exp(log_resp), self.reg_covar, "diag"
        )
        self.weights_ = counts / counts.sum()
        self.precisions_cholesky_ = 1 / np.sqrt(np.maximum(self.covariances_, 1e-12))


@planted("restart", "resumed")
class WarmStartBeginsAgain(GaussianMixture):
    def fit(self, X, y=None):
        vars(self).pop("converged_", None)
        return super().fit(X)


@planted("restart", "restarted")
class FreezesItsWeightsLate(GaussianMixture):
    def _m_step(self, X, log_resp, xp=None):
        self.calls_, old = getattr(self, "calls_", 0) + 1, self.weights_
        super()._m_step(X, log_resp)
        self.weights_ = old if self.calls_ > 10 else self.weights_


@planted("converged/rule", "iteration limit")
class AlwaysConverged(GaussianMixture):
    def fit(self, X, y=None):
        super().fit(X).converged_ = True
        return self


@planted("converged/rule", "stopped short")
class NeverConverged(GaussianMixture):
    def fit(self, X, y=None):
        super().fit(X).converged_ = False
        return self


@planted("converged/rule", "more log-likelihood than its tolerance")
class LooserThanItSays(GaussianMixture):
    def fit(self, X, y=None):
        tol, self.tol = self.tol, 10 * self.tol
        super().fit(X).tol = tol
        return self


@planted("starts", "steps is not that of the best")
class CountsTheStepsOfAllStarts(GaussianMixture):
    def fit(self, X, y=None):
        super().fit(X).n_iter_ *= self.n_init
        return self


@planted("starts", "is worse than", kind="diag")
class KeepsTheWorstStart(GaussianMixture):
    def _compute_lower_bound(self, _, log_prob_norm):
        return -log_prob_norm

    def fit(self, X, y=None):
        super().fit(X).lower_bound_ *= -1
        return self


@planted("labels", "label of row", kind="tied")
class LabelsComeFromTheStepBefore(GaussianMixture):
    def _m_step(self, X, log_resp, xp=None):
        self.stale_ = log_resp.argmax(axis=1)
        super()._m_step(X, log_resp)

    def fit_predict(self, X, y=None):
        super().fit_predict(X)
        return self.stale_


@planted("criteria", "bic counts")
class CountsBothTriangles(GaussianMixture):
    def _n_parameters(self):
        k, d = self.means_.shape
        return k * (1 + d + d * d) - 1


@planted("sample", "variance", kind="diag")
class DrawsWithTheVariance(GaussianMixture):
    def sample(self, n_samples=1):
        rows, labels = super().sample(n_samples)
        if self.covariance_type == "diag":
            means = self.means_[labels]
            rows = means + (rows - means) * np.sqrt(self.covariances_[labels])
        return rows, labels


@planted("sample", "variance", kind="spherical")
class DrawsALittleWide(GaussianMixture):
    def sample(self, n_samples=1):
        rows, labels = super().sample(n_samples)
        return rows + 0.05 * (rows - self.means_[labels]), labels


@planted("likelihood", "underflows", kind="tied")
class ScoreUnderflows(GaussianMixture):
    def score(self, X, y=None):
        return np.log(np.exp(self.score_samples(X))).mean()


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param(name, seed, marks=() if seed == 1 else pytest.mark.slow)
        for name in FAULTS
        for seed in (1, 2, 3)
    ],
)
def test_a_planted_fault_is_refuted(name, seed):
    estimator, law, kind, words = FAULTS[name]
    claim = next(claim for claim in laws(estimator) if claim.id == law)
    for model in [kind] if kind else claim.models:
        if (result := ec.check(claim, model=model, seed=seed)).verdict == "refuted":
            break
    assert result.verdict == "refuted", result
    assert all(word in result.witness.part for word in words), result
