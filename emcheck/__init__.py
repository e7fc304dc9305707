"""Put the theory of the EM algorithm, your own bounds, EM code and fits to the test.

Names load on first use: pytest imports this package in every run of the environment.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .errors import EmcheckError as EmcheckError
    from .errors import InputError as InputError
    from .models.protocol import Model as Model

_EXPORTS = {
    "errors": ["EmcheckError", "InputError"],
    "models.protocol": ["Model"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'emcheck' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]
