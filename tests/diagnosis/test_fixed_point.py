"""The generic fixed point, on models written the way a user would write them."""

import numpy as np
import pytest
from scipy.special import gammaln

import emcheck as ec
from emcheck.engine.fixed_point import fixed_point

# Rao (1973), as used by Dempster, Laird and Rubin (1977); and Hasselblad (1969).
LINKAGE = np.array([125.0, 18, 20, 34])
DEATHS = np.array([162.0, 267, 271, 185, 111, 61, 27, 8, 3, 1])


class Unsampled(ec.Model):
    def sample(self, rng, theta, n, size):
        raise NotImplementedError


class Linkage(Unsampled):
    def log_likelihood(self, theta, data):
        cells = np.hstack([2 + theta, 1 - theta, 1 - theta, theta]) / 4
        return (data * np.log(cells)).sum(1) / data.sum(1)

    def e_step(self, theta, data):
        shares = data / data.sum(1, keepdims=True)
        hidden = shares[:, :1] * theta / (2 + theta)
        return hidden + shares[:, 3:], shares[:, 1:2] + shares[:, 2:3]

    def m_step(self, expectations):
        return expectations[0] / sum(expectations)

    def q(self, theta, expectations):
        return (expectations[0] * np.log(theta) + expectations[1] * np.log1p(-theta))[:, 0]


class TwoPoissons(Unsampled):
    counts = np.arange(10.0)

    def joint(self, theta):
        weights = np.stack([theta[:, 0], 1 - theta[:, 0]], 1)[..., None]
        means = theta[:, 1:, None]
        return np.log(weights) + self.counts * np.log(means) - means - gammaln(self.counts + 1)

    def log_likelihood(self, theta, data):
        return (data * np.log(np.exp(self.joint(theta)).sum(1))).sum(1) / data.sum(1)

    def e_step(self, theta, data):
        joint = np.exp(self.joint(theta))
        return joint / joint.sum(1, keepdims=True) * (data / data.sum(1, keepdims=True))[:, None]

    def m_step(self, mass):
        return np.hstack([mass[:, :1].sum(2), mass @ self.counts / mass.sum(2)])

    def q(self, theta, mass):
        return (mass * self.joint(theta)).sum((1, 2))


def test_linkage_reaches_the_exact_root_and_published_rate():
    found = fixed_point(Linkage(), LINKAGE, np.array([0.5]))
    assert found.status == "converged"
    assert found.theta[0] == pytest.approx((15 + np.sqrt(53809)) / 394, rel=1e-14)
    assert found.rate == pytest.approx(0.13277873, abs=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_slow_poisson_mixture_takes_a_fraction_of_plain_em(seed):
    start = np.random.default_rng(seed).uniform([0.1, 2.5, 0.3], [0.9, 6, 2])
    found = fixed_point(TwoPoissons(), DEATHS, start)
    assert found.theta == pytest.approx([0.640114603, 2.6634043567, 1.2560951013], rel=1e-9)
    assert found.rate == pytest.approx(0.9956662, abs=1e-6)
    assert found.evaluations < 300


def test_the_step_limit_is_a_named_status_without_a_rate():
    found = fixed_point(TwoPoissons(), DEATHS, np.array([0.4, 5, 1]), max_steps=5)
    assert (found.status, found.rate) == ("step-limit", None)


def test_a_start_outside_the_parameter_space_is_refused():
    with pytest.raises(ec.InputError, match="parameter space"):
        fixed_point(Linkage(), LINKAGE, np.array([np.nan]))


@pytest.mark.parametrize(("shift", "scale"), [(1e8, 1), (0, 1e6), (0, 1e-6), (1e4, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_huge_coordinate_does_not_hide_the_others(shift, scale, seed):
    model, theta = ec.GaussianMixture(2), np.array([0.7, 0, 2.2, 1, 1])
    data = model.sample(np.random.default_rng(seed), theta, 1000, 1)[0]
    shifts, scales = shift * np.array([0, 1, 1, 0, 0]), scale ** np.array([0.0, 1, 1, 2, 2])
    plain = fixed_point(model, data, theta)
    found = fixed_point(model, shift + scale * data, shifts + scales * theta)
    assert found.status == "converged"
    assert (found.theta - shifts) / scales == pytest.approx(plain.theta, abs=1e-9 + 1e-12 * shift)
    assert found.rate == pytest.approx(plain.rate, abs=1e-7 + 1e-11 * shift)
