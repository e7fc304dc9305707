"""The laws of EM, as claims about anyone's implementation."""

from .adapters.mixture_class import MixtureClass
from .subject import Adapter
from .suite import laws

__all__ = ["Adapter", "MixtureClass", "laws"]
