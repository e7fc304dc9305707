"""Put the theory of the EM algorithm, your own bounds, EM code and fits to the test.

Names load on first use: pytest imports this package in every run of the environment.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .claims.axes import among as among
    from .claims.axes import depending as depending
    from .claims.axes import directions as directions
    from .claims.axes import integers as integers
    from .claims.axes import reals as reals
    from .claims.axes import vectors as vectors
    from .claims.claim import Claim as Claim
    from .claims.claim import Family as Family
    from .claims.claim import about as about
    from .claims.claim import always as always
    from .claims.claim import family as family
    from .claims.claim import sometimes as sometimes
    from .claims.claim import up_to_constant as up_to_constant
    from .claims.claim import with_probability as with_probability
    from .claims.comparisons import Comparison as Comparison
    from .claims.comparisons import all_of as all_of
    from .claims.comparisons import at_most as at_most
    from .claims.comparisons import below as below
    from .claims.comparisons import close as close
    from .claims.paper import Paper as Paper
    from .claims.premises import require as require
    from .contraction.api import rates as rates
    from .contraction.result import Rates as Rates
    from .diagnosis.api import diagnose as diagnose
    from .diagnosis.api import diagnose_data as diagnose_data
    from .diagnosis.result import Diagnosis as Diagnosis
    from .engine.em import Trajectory as Trajectory
    from .engine.em import run_em as run_em
    from .engine.fixed_point import fixed_point as fixed_point
    from .engine.setting import Setting as Setting
    from .errors import EmcheckError as EmcheckError
    from .errors import InputError as InputError
    from .families.gaussian_mixture.model import GaussianMixture as GaussianMixture
    from .families.incomplete_normal.model import IncompleteNormal as IncompleteNormal
    from .families.regression_mixture.model import RegressionMixture as RegressionMixture
    from .judge.api import check as check
    from .models.missing_covariates import MissingCovariates as MissingCovariates
    from .models.protocol import Model as Model
    from .models.symmetric import SymmetricMixture as SymmetricMixture
    from .models.symmetric import SymmetricRegression as SymmetricRegression
    from .models.two_normals import TwoNormals as TwoNormals
    from .results import Result as Result
    from .results import Verdict as Verdict
    from .results import Witness as Witness
    from .results.outline import Section as Section
    from .tables import read_table as read_table

_EXPORTS = {
    "contraction.api": ["rates"],
    "contraction.result": ["Rates"],
    "claims.axes": ["among", "depending", "directions", "integers", "reals", "vectors"],
    "claims.claim": [
        "Claim",
        "Family",
        "about",
        "always",
        "family",
        "sometimes",
        "up_to_constant",
        "with_probability",
    ],
    "claims.comparisons": ["Comparison", "all_of", "at_most", "below", "close"],
    "claims.paper": ["Paper"],
    "results.outline": ["Section"],
    "claims.premises": ["require"],
    "diagnosis.api": ["diagnose", "diagnose_data"],
    "diagnosis.result": ["Diagnosis"],
    "families.gaussian_mixture.model": ["GaussianMixture"],
    "families.incomplete_normal.model": ["IncompleteNormal"],
    "families.regression_mixture.model": ["RegressionMixture"],
    "tables": ["read_table"],
    "engine.em": ["Trajectory", "run_em"],
    "engine.fixed_point": ["fixed_point"],
    "engine.setting": ["Setting"],
    "judge.api": ["check"],
    "models.missing_covariates": ["MissingCovariates"],
    "models.symmetric": ["SymmetricMixture", "SymmetricRegression"],
    "models.two_normals": ["TwoNormals"],
    "results": ["Result", "Verdict", "Witness"],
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
