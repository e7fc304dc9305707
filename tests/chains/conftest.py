import numpy as np
import pytest


@pytest.fixture
def rate_of():
    """The rate that the last errors show. Two modes are fitted, since the second may be close."""

    def leading_root(errors):
        *earlier, last = np.reshape(errors[-3:], (3, -1))
        older, newer = np.linalg.lstsq(np.transpose(earlier), last, rcond=1e-5)[0]
        return np.abs(np.roots([1, -newer, -older])).max()

    return leading_root
