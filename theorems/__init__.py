"""The catalogue. Each folder is one paper: its claims, and the `Paper` that describes them."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from emcheck.claims.claim import Claim, Family
from emcheck.claims.paper import Collection
from emcheck.errors import InputError

DEFAULT_PAPER = "wu2016"


def papers() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]


@cache
def collection(name: str = DEFAULT_PAPER) -> Collection:
    """Everything at the top level of the modules in one paper's folder."""
    if name not in papers():
        raise InputError(f"there is no paper {name!r}; choose from {', '.join(papers())}")
    package = importlib.import_module(f".{name}", __name__)
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return Collection.of([package, *(importlib.import_module(each.name) for each in found)], name)


def catalogue() -> list[Claim]:
    """The claims of the default paper."""
    return list(collection().claims)


def published_bounds() -> ModuleType:
    """The default paper's closed-form bounds, which `emcheck.rates` prints beside its own."""
    return importlib.import_module(f".{DEFAULT_PAPER}.bounds", __name__)


def general_claims(*models: Family) -> list[Claim]:
    """The statements of §2 and §3 that need only the model protocol, on your own ``models``.

    Each family must build an `emcheck.Setting`. Lemma 3.2 and Proposition 3.4 come repaired.
    Theorems 3.2 to 3.4 come as printed, from a start in the ball, where only a contrived model
    breaks them. The sharp forms are included for models whose Q is quadratic.
    """
    from .capabilities import capabilities

    offered = [(model, capabilities(model)) for model in models]
    chosen = [
        claim.on(*(model for model, has in offered if claim.needs in has)) for claim in catalogue()
    ]
    return [claim for claim in chosen if claim.models]
