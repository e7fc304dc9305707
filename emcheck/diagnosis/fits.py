"""The forms in which users hand over a fit, and the family that each is of."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral, Real
from typing import Any

from ..errors import InputError
from ..families import family_named, family_names
from ..families.inputs import as_floats
from ..families.observations import Observations
from ..families.protocol import Fit, ModelFamily
from ..numerics.arrays import Array
from ..tables import Table, find_column

#: What a document may say about its model, beside the parameters.
OPTIONS: dict[str, type] = {"components": Integral, "covariance_type": str, "reg_covar": Real}
_ROLES: dict[str, Any] = {"response": str, "counts": str, "lengths": str | list}
_NUMBERED_COLUMN = re.compile(r"x\d+|column \d+|y")


@dataclass(frozen=True)
class Document:
    """A fit as a dict: bare parameters, another library's names for them, or a saved diagnosis."""

    family: ModelFamily
    parameters: Mapping[str, Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    #: What it says of the data, under `diagnose`'s keywords.
    roles: Mapping[str, Any] = field(default_factory=dict)
    rows: int | None = None
    #: See `Fit.trace`.
    trace: Array | None = None

    @classmethod
    def of(cls, stored: Mapping[str, Any], model: str | None) -> Document:
        parameters = named_parameters(stored)
        saved = stored.get("model")
        if model and saved in family_names() and saved != model:
            raise InputError(f"the fit is of {saved}, not of {model}")
        families = [family_named(name) for name in ([model] if model else family_names())]
        trace = None
        for family in families:
            if translated := family.translate(parameters):
                trace = translated.pop("trace", None)
                stored, parameters = {**translated, **stored}, translated
                break
        else:
            family = families[0] if model else _family_of(parameters, families, saved)
        columns = stored.get("columns") or ()
        if isinstance(columns, str):  # as R writes a vector of one
            columns = [columns]
        if not isinstance(columns, list | tuple):
            raise InputError(f"the fit's columns must be a list of names, not {columns!r}")
        for name, kind in (OPTIONS | _ROLES | {"rows": Integral}).items():
            if stored.get(name) is not None and not isinstance(stored[name], kind):
                raise InputError(f"the fit's {name} cannot be {stored[name]!r}")
        options = {name: stored[name] for name in OPTIONS if stored.get(name)}
        roles = {name: stored[name] for name in _ROLES if stored.get(name)}
        names = tuple(map(str, columns))
        return cls(family, parameters, options, names, roles, stored.get("rows"), trace)

    def matched(self, observations: Observations) -> Observations:
        """The columns that the fit was made on, in its order."""
        numbered = all(map(_NUMBERED_COLUMN.fullmatch, self.columns))
        if not self.columns or not observations.named:
            return observations
        try:
            order = [find_column(observations.columns, name) for name in self.columns]
        except InputError as error:
            if numbered:
                return observations
            raise InputError(f"the fit was made on {list(self.columns)}, but {error}") from None
        if observations.response not in (None, *order):
            raise InputError(f"the response is not among the fit's columns, {list(self.columns)}")
        return replace(observations.keeping(order), chosen=True)


def named_parameters(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    inner = stored.get("parameters")
    return inner if isinstance(inner, Mapping) else stored


def _family_of(
    parameters: Mapping[str, Any], families: list[ModelFamily], saved: Any
) -> ModelFamily:
    """The family that has the most of these names, and lacks the fewest of its own."""
    if saved in family_names():
        return family_named(saved)
    names = [set(family.parameter_names) for family in families]
    scores = [(len(own & parameters.keys()), -len(own - parameters.keys())) for own in names]
    if scores.count(max(scores)) > 1 or not max(scores)[0]:
        choices = (f"{', '.join(f.parameter_names)} for {f.model_class.name}" for f in families)
        raise InputError(
            f"name the parameters {'; or '.join(choices)}; or give a model of your own (model=)"
        )
    return families[scores.index(max(scores))]


def read_estimator(estimator: Any, data: Any) -> tuple[Fit, Any]:
    """Also the data as the estimator saw them, which in a pipeline are the transformed ones."""
    if hasattr(estimator, "named_steps"):
        return _read_pipeline(estimator, data)
    for name in family_names():
        if fit := family_named(name).read(estimator):
            return fit, data
    raise InputError(
        "the fit must be a dict of parameters, or an estimator of a family that emcheck knows "
        f"({', '.join(family_names())}), not {type(estimator).__name__}"
    )


def _read_pipeline(pipeline: Any, data: Any) -> tuple[Fit, Any]:
    pipeline = copy.deepcopy(pipeline)
    earlier = [step for _, step in pipeline.steps[:-1] if step not in (None, "passthrough")]
    for step in earlier:
        try:
            data = step.transform(data)
        except Exception as error:
            raise InputError(f"the pipeline's {type(step).__name__} refused X: {error}") from error
    fit, data = read_estimator(pipeline.steps[-1][1], data)
    if not earlier:
        return replace(fit, finish=partial(_last_step, pipeline, fit.finish)), data
    if not hasattr(data, "columns") and all(hasattr(s, "get_feature_names_out") for s in earlier):
        names = tuple(map(str, pipeline[:-1].get_feature_names_out()))
        data = Table(names, as_floats(data, "the transformed X"))
    steps = " and ".join(type(step).__name__ for step in earlier)
    note = f"Parameters and the log-likelihood are those of the data after {steps}."
    finish = partial(_last_step, pipeline, fit.finish)
    return replace(fit, finish=finish, notes=(note, *fit.notes)), data


def _last_step(pipeline: Any, finish: Any, estimator: Any) -> Any:
    pipeline = copy.deepcopy(pipeline)
    pipeline.steps[-1] = pipeline.steps[-1][0], finish(estimator) if finish else estimator
    return pipeline
