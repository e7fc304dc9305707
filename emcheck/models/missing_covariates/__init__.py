"""Linear regression with covariates missing completely at random (§4.3).

Throughout, τ marks the missing coordinates, s the observed ones, and S = σ² + ‖θ_τ‖².
"""

from .model import MissingCovariates

__all__ = ["MissingCovariates"]
