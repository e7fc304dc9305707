"""The one factory of models, and the catalogue's four by name."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Any

from ..errors import InputError
from ..signatures import parameters_of
from .missing_covariates import MissingCovariates
from .protocol import Model
from .symmetric import SymmetricMixture, SymmetricRegression
from .two_normals import TwoNormals

_MODELS: dict[str, type[Model]] = {
    "symmetric-mixture": SymmetricMixture,
    "symmetric-regression": SymmetricRegression,
    "missing-covariates": MissingCovariates,
    "two-normals": TwoNormals,
}


def named_model(name: str, **options: float | None) -> Model:
    if name not in _MODELS:
        raise InputError(f"there is no model {name!r}; choose from {', '.join(_MODELS)}")
    return build_model(name, _MODELS[name], options)


def build_model[AnyModel: Model](
    name: str, kind: type[AnyModel], options: Mapping[str, Any], **sizes: Any
) -> AnyModel:
    """A model with a user's ``options``, of which one that is None takes its default."""
    parameters = parameters_of(kind)
    accepted = [option for option in parameters if option not in sizes]
    given = {option: value for option, value in options.items() if value is not None}
    if unused := [option for option in given if option not in accepted]:
        # A keyword-only option is read from another library's fit, and users do not give it.
        public = ", ".join(
            each for each in accepted if parameters[each].kind != Parameter.KEYWORD_ONLY
        )
        raise InputError(f"{name} has no {unused[0]}; it takes {public or 'none'}")
    return kind(**given, **sizes)
