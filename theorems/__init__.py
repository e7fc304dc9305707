"""The catalogue: Wu, Yang, Zhao and Zhu's analysis of EM (arXiv:1611.00519v2), as claims."""

import importlib
import pkgutil

from emcheck.claims.claim import Claim, Family, claims_in
from emcheck.errors import InputError

_TOPICS = (
    "general",
    "symmetric_mixture",
    "symmetric_regression",
    "missing_covariates",
    "two_normals",
    "auxiliary",
)


def claims_of(topic: str) -> list[Claim]:
    """The claims in one folder of the catalogue."""
    package = importlib.import_module(f".{topic}", __name__)
    names = [found.name for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")]
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    return list(dict.fromkeys(claim for value in values for claim in claims_in(value)))


def catalogue() -> list[Claim]:
    """Every claim."""
    return [claim for topic in _TOPICS for claim in claims_of(topic)]


def general_claims(*models: Family) -> list[Claim]:
    """The statements of §2 and §3 that need only the model protocol, on your own ``models``.

    Each family must build an `emcheck.Setting`. Where a statement is misprinted, this is its
    repair. The sharp forms are included for models whose Q is quadratic.
    """
    from .families import is_quadratic, serves_any_model

    for model in models:
        if not isinstance(model, Family) or model.build is None:
            raise InputError(
                f"general_claims needs functions decorated with @ec.family, not {model!r}"
            )
    quadratic = [model for model in models if is_quadratic(model)]
    chosen = [
        claim.on(*(quadratic if "-sharp" in claim.id else models))
        for claim in claims_of("general")
        if serves_any_model(claim)
    ]
    return [claim for claim in chosen if claim.models]
