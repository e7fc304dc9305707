"""Which family a user's fit is of."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..families import family_named, family_names
from ..families.protocol import Fit, ModelFamily


def read_estimator(estimator: Any) -> Fit:
    if hasattr(estimator, "named_steps"):
        raise InputError("for a pipeline, use diagnose(pipeline[-1], pipeline[:-1].transform(X))")
    for name in family_names():
        if fit := family_named(name).read(estimator):
            return fit
    raise InputError(
        "the fit must be a dict of parameters, or an estimator of a family that emcheck knows "
        f"({', '.join(family_names())}), not {type(estimator).__name__}"
    )


def family_of(parameters: Mapping[str, Any]) -> ModelFamily:
    """The family that has the most of these names, and lacks the fewest of its own."""
    families = [family_named(name) for name in family_names()]
    names = [set(family.parameter_names) for family in families]
    scores = [(len(own & parameters.keys()), own <= parameters.keys()) for own in names]
    if scores.count(max(scores)) > 1:
        choices = (f"{', '.join(f.parameter_names)} for {f.model_class.name}" for f in families)
        raise InputError(f"name the parameters {'; or '.join(choices)}")
    return families[scores.index(max(scores))]
