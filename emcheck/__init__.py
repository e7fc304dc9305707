"""Put the theory of the EM algorithm, your own bounds, EM code and fits to the test."""

import lazy_loader

# The stub lists the names. They load on first use, since pytest imports this package in every run.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
