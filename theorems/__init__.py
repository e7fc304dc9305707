"""The catalogue: Wu, Yang, Zhao and Zhu's analysis of EM (arXiv:1611.00519v2), as claims."""

import importlib
import pkgutil

from emcheck.claims.claim import Claim, Family, claims_in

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
