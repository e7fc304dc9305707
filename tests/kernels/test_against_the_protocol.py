"""The kernels against the five plain methods, on shapes at the edges of their tiles."""

import itertools

import numpy as np
import pytest

import emcheck as ec
from emcheck.models.missing_covariates.patterns import Patterns
from emcheck.numerics.arrays import apply
from emcheck.numerics.spectra import eigenvalue_range, largest_eigenpair, least_eigenpair

MODELS = [
    ec.SymmetricMixture(0.8),
    ec.SymmetricRegression(1.7),
    *(ec.MissingCovariates(0.6, missing) for missing in (0.0, 0.01, 0.3, 0.95)),
]


def slope(model, truth, theta, data):
    _, moment, gram = model.e_step(theta, data)
    return (moment - apply(gram, truth)) / model.sigma**2


def agrees_with_the_protocol(model, truth, data):
    theta = truth + np.random.default_rng(1).normal(0, 0.3, (len(data), len(truth)))
    expected = model.m_step(model.e_step(model.m_step(model.e_step(theta, data)), data))
    np.testing.assert_allclose(ec.run_em(model, data, theta, 2).final, expected, atol=1e-10)

    surface, offsets = model.surface(truth, data), (theta - truth)[:, None]
    error = slope(model, truth, np.tile(truth, (len(data), 1)), data)
    np.testing.assert_allclose(surface.error, error, atol=1e-11)
    gamma = slope(model, truth, theta, data) - error
    np.testing.assert_allclose(surface.gamma(offsets)[:, 0], gamma, atol=1e-11)
    gram = model.e_step(theta, data).gram / model.sigma**2
    np.testing.assert_allclose(surface.curvature(offsets)[:, 0], gram, atol=1e-11)


@pytest.mark.parametrize("model", MODELS, ids=str)
@pytest.mark.parametrize(
    ("n", "p"), [(1, 1), (9, 2), (513, 1), (225, 7), (3000, 9), (700, 30), (300, 70)]
)
def test_every_shape_and_layout(model, n, p):
    rng = np.random.default_rng([n, p])
    truth = rng.standard_normal(p) / np.sqrt(p)
    data = model.sample(rng, truth, n, 3)
    frozen = np.ascontiguousarray(data)
    frozen.flags.writeable = False
    for layout in (data, frozen, np.asfortranarray(data), data[::2, ::-1]):
        agrees_with_the_protocol(model, truth, layout)


def test_a_pattern_whose_rows_are_collinear():
    model, rng, truth = MODELS[-2], np.random.default_rng(2), np.array([1.0, -1.0, 0.5])
    data = model.sample(rng, truth, 200, 1)
    data[0, :60] = rng.integers(3, size=(60, 1)) * [1.0, 2.0, np.nan, -1.0]
    agrees_with_the_protocol(model, truth, data)


@pytest.mark.parametrize("model", MODELS[1:3], ids=str)
def test_data_that_a_kernel_cannot_use_are_refused(model):
    with pytest.raises(ec.InputError, match="collinear"):
        ec.run_em(model, np.ones((5, 3)), [1, 2], 1)
    with pytest.raises(ec.InputError, match="4 columns"):
        model.surface(np.ones(2), np.ones((1, 5, 4)))
    with pytest.raises(ValueError, match="broadcast"):
        model.surface(np.ones(2), np.ones((2, 5, 3))).gamma(np.ones((3, 1, 2)))


@pytest.mark.parametrize("factors", [1, 2, 3])
def test_expectations_over_patterns_against_their_enumeration(factors):
    rng, p, missing = np.random.default_rng(factors), 5, 0.3
    theta, terms = rng.normal(0, 3, p), rng.standard_normal((factors, 2, p))
    tau = np.array(list(itertools.product([False, True], repeat=p)))
    values = np.where(tau, missing, 1 - missing).prod(axis=1) / (1 + tau @ theta**2) ** factors
    values *= np.prod([np.where(tau, *each).sum(axis=1) for each in terms], axis=0)
    patterns = Patterns(theta[None], missing)
    sums = [patterns.sum(*each) for each in terms]
    np.testing.assert_allclose(patterns.where_missing(factors, *sums)[0], values @ tau, atol=1e-12)
    np.testing.assert_allclose(patterns.mean(factors, *sums), values.sum(), atol=1e-12)


@pytest.mark.parametrize("p", [1, 2, 3, 7, 10, 11])
@pytest.mark.parametrize("scale", [1e-250, 1, 1e250])
def test_extreme_eigenvalues_against_lapack(p, scale):
    halves = np.random.default_rng(p).standard_normal((3, 25, p, p))
    halves[0] = np.eye(p) + 1e-9 * halves[0]
    halves[1, 0] = 0
    matrices = halves + halves.swapaxes(2, 3)
    expected = np.linalg.eigvalsh(matrices)
    found = np.array(eigenvalue_range(scale * matrices)) / scale
    np.testing.assert_allclose(found, [expected[..., 0], expected[..., -1]], atol=1e-13, rtol=0)


@pytest.mark.parametrize("spread", [0, 1e-3, 1])
def test_lanczos_against_lapack(spread):
    half = np.random.default_rng(0).standard_normal((150, 150))
    matrix = 1e-150 * (np.eye(150) + spread * (half + half.T))
    (value,), (vector,) = least_eigenpair(matrix[None])
    np.testing.assert_allclose([value, vector @ matrix @ vector], np.linalg.eigvalsh(matrix)[0])
    largest = abs(largest_eigenpair(matrix.dot, 150)[0])
    np.testing.assert_allclose(largest, np.linalg.norm(matrix, 2), rtol=1e-2)
