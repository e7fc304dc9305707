"""The laws of EM, as claims about anyone's implementation."""

from ..families.gaussian_mixture.sklearn_driver import MixtureClass
from ..families.hmmlearn_driver import ChainClass
from .implementation import Adapter
from .suite import laws

__all__ = ["Adapter", "ChainClass", "MixtureClass", "laws"]
