"""Put the theory of the EM algorithm, your own bounds, EM code and fits to the test."""

# Each name loads on first use, since pytest imports this package in every run.
lazy from .claims.axes import among, depending, directions, integers, reals, vectors
lazy from .claims.claim import Claim, Family, about, family
lazy from .claims.comparisons import Comparison, all_of, at_most, below, close, fails
lazy from .claims.expectations import mean
lazy from .claims.paper import Paper
lazy from .claims.premises import require
lazy from .contraction.api import rates
lazy from .contraction.result import Rates
lazy from .diagnosis.api import diagnose, diagnose_data
lazy from .diagnosis.result import Diagnosis
lazy from .engine.em import Trajectory, run_em
lazy from .engine.fixed_point import fixed_point
lazy from .engine.setting import Setting, population_em
lazy from .errors import EmcheckError, InputError
lazy from .families.categorical_hmm.model import CategoricalHMM
lazy from .families.gaussian_hmm.model import GaussianHMM
lazy from .families.gaussian_mixture.model import GaussianMixture
lazy from .families.incomplete_normal.model import IncompleteNormal
lazy from .families.latent_class.model import LatentClass
lazy from .families.poisson_hmm.model import PoissonHMM
lazy from .families.poisson_mixture.model import PoissonMixture
lazy from .families.regression_mixture.model import RegressionMixture
lazy from .judge.api import check
lazy from .judge.kinds.always import always
lazy from .judge.kinds.sometimes import sometimes
lazy from .judge.kinds.up_to_constant import up_to_constant
lazy from .judge.kinds.with_probability import with_probability
lazy from .models.missing_covariates import MissingCovariates
lazy from .models.protocol import Model
lazy from .models.symmetric import SymmetricMixture, SymmetricRegression
lazy from .models.two_normals import TwoNormals
lazy from .results import Result, Verdict, Witness
lazy from .results.outline import Cause, Section
lazy from .tables import read_table

__all__ = [
    "CategoricalHMM",
    "Cause",
    "Claim",
    "Comparison",
    "Diagnosis",
    "EmcheckError",
    "Family",
    "GaussianHMM",
    "GaussianMixture",
    "IncompleteNormal",
    "InputError",
    "LatentClass",
    "MissingCovariates",
    "Model",
    "Paper",
    "PoissonHMM",
    "PoissonMixture",
    "Rates",
    "RegressionMixture",
    "Result",
    "Section",
    "Setting",
    "SymmetricMixture",
    "SymmetricRegression",
    "Trajectory",
    "TwoNormals",
    "Verdict",
    "Witness",
    "about",
    "all_of",
    "always",
    "among",
    "at_most",
    "below",
    "check",
    "close",
    "depending",
    "diagnose",
    "diagnose_data",
    "directions",
    "fails",
    "family",
    "fixed_point",
    "integers",
    "mean",
    "population_em",
    "rates",
    "read_table",
    "reals",
    "require",
    "run_em",
    "sometimes",
    "up_to_constant",
    "vectors",
    "with_probability",
]
