import numpy as np
import pytest

from emcheck.judge.normals import NormalSource
from emcheck.kernels.drawing import standard_normal


@pytest.mark.parametrize("bits", [np.random.SFC64, np.random.PCG64, np.random.MT19937])
def test_the_draws_and_the_stream_after_them_are_numpys(bits):
    ours, theirs = np.random.Generator(bits(3)), np.random.Generator(bits(3))
    # Enough to reach the ziggurat's wedges and its tail.
    shape = (5, 40, 1000)
    np.testing.assert_allclose(standard_normal(ours, shape), theirs.standard_normal(shape), 1e-15)
    assert ours.random() == theirs.random()


def test_splitting_keeps_its_hold_on_the_draws():
    source = NormalSource(lambda shape: np.full(shape, 7.0))
    assert (standard_normal(source, (10, 1000)) == 7).all()


def test_a_coin_under_splitting_follows_the_sign():
    source = NormalSource(lambda shape: np.array([-9, -0.01, 0.01, 9]))
    assert source.integers(2, size=4).tolist() == [0, 0, 1, 1]
    assert source.integers(3, 4, size=4, endpoint=True).tolist() == [3, 3, 4, 4]
    assert source.integers(3, size=4).tolist() == [0, 1, 1, 2]
