"""Which family a user's fit is of."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..families import family_named, family_names
from ..families.protocol import Fit, ModelFamily
from ..numerics.arrays import Array


def read_fit(fit: Any, model: str | None, options: Mapping[str, Any], rows: Array) -> Fit:
    """An estimator, named parameters or None, with the options that the user gave."""
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(fit, Mapping | None):
        parameters = fit or {}
        family = family_named(model) if model else _family_of(parameters)
        return Fit(family, family.options_of(parameters, rows, **given), parameters)
    if model or given:
        raise InputError("model, components, covariance_type and reg_covar are for a dict only")
    return _read_estimator(fit)


def _read_estimator(estimator: Any) -> Fit:
    if hasattr(estimator, "named_steps"):
        raise InputError("for a pipeline, use diagnose(pipeline[-1], pipeline[:-1].transform(X))")
    for name in family_names():
        if fit := family_named(name).read(estimator):
            return fit
    raise InputError(
        "the fit must be a dict of parameters, or an estimator of a family that emcheck knows "
        f"({', '.join(family_names())}), not {type(estimator).__name__}"
    )


def _family_of(parameters: Mapping[str, Any]) -> ModelFamily:
    """The family that has the most of these names, and lacks the fewest of its own."""
    families = [family_named(name) for name in family_names()]
    names = [set(family.parameter_names) for family in families]
    scores = [(len(own & parameters.keys()), own <= parameters.keys()) for own in names]
    if scores.count(max(scores)) > 1:
        choices = (f"{', '.join(f.parameter_names)} for {f.model_class.name}" for f in families)
        raise InputError(f"name the parameters {'; or '.join(choices)}")
    return families[scores.index(max(scores))]
