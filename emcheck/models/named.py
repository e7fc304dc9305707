"""The catalogue's four models, by name."""

from ..errors import InputError
from .missing_covariates import MissingCovariates
from .protocol import Model
from .symmetric import SymmetricMixture, SymmetricRegression
from .two_normals import TwoNormals

_MODELS: dict[str, tuple[type[Model], tuple[str, ...]]] = {
    "symmetric-mixture": (SymmetricMixture, ("sigma",)),
    "symmetric-regression": (SymmetricRegression, ("sigma",)),
    "missing-covariates": (MissingCovariates, ("sigma", "missing")),
    "two-normals": (TwoNormals, ("weight",)),
}


def named_model(name: str, **options: float | None) -> Model:
    """The model called ``name``. An option that is None takes the model's default."""
    if name not in _MODELS:
        raise InputError(f"there is no model {name!r}; choose from {', '.join(_MODELS)}")
    kind, accepted = _MODELS[name]
    given = {option: value for option, value in options.items() if value is not None}
    if unused := [option for option in given if option not in accepted]:
        raise InputError(f"{name} has no {unused[0]}; it takes {' and '.join(accepted)}")
    return kind(**given)
