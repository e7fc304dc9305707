"""The symmetric mixture (§4.1) and the symmetric mixture of regressions (§4.2).

Both see an observation only through one vector u, which is y or y·x, and give the sign +1 the
posterior probability (1 + tanh(θ·u/σ²))/2. So they share their kernels.
"""

from .models import SymmetricMixture, SymmetricRegression

__all__ = ["SymmetricMixture", "SymmetricRegression"]
