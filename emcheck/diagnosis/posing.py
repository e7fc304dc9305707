"""From what a user hands over to a `Fit` and a `Problem`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families import family_named, family_names
from ..families.free import FreeModel, Units
from ..families.frequencies import refuse_unnamed_counts
from ..families.inputs import as_floats
from ..families.observations import Observations, Response
from ..families.own import OwnModel
from ..families.protocol import Fit, ModelFamily
from ..models.protocol import Model
from ..tables import Table, find_column
from .fits import OPTIONS, Document, named_parameters, read_estimator
from .model_adapter import ModelAdapter, theta_of
from .problem import Problem

#: The information is a dense matrix of this order, and its eigenvectors are needed.
MAX_PARAMETERS = 5_000
_MOST_REPEATED_CELLS = 10**8


@dataclass(frozen=True)
class Inputs:
    """A user's data, and what they said about them."""

    X: Any
    columns: Sequence[str] | None
    response: Response
    counts: str | ArrayLike | None
    lengths: str | ArrayLike | None
    drop_incomplete: bool

    def observations(self, family: ModelFamily) -> Observations:
        for name in ("response", "counts", "lengths"):
            if getattr(self, name) is not None and name not in family.accepts:
                raise InputError(f"{family.model_class.name} has no {name}")
        said = self.columns, self.response, self.counts, self.lengths
        return Observations.of(self.X, *said, categorical="categories" in family.accepts)

    def with_counts_apart(self) -> Inputs:
        """A frame's column of counts as an array, which a pipeline then does not transform."""
        if not (isinstance(self.counts, str) and hasattr(self.X, "iloc")):
            return self
        name = self.X.columns[find_column(tuple(map(str, self.X.columns)), self.counts)]
        return replace(self, X=self.X.drop(columns=name), counts=self.X[name])


def pose(fit: Any, model: Any, options: dict[str, Any], inputs: Inputs) -> tuple[Fit, Problem]:
    """``fit`` is None if the data are still to be fitted. ``options`` are those that were given."""
    model = _instance(model)
    if _is_of_a_family(model):
        options = {name: getattr(model, name) for name in OPTIONS if hasattr(model, name)} | options
        if fit is not None and not isinstance(fit, Mapping):
            fit = model.unpack(theta_of(model, fit))
        if inputs.response is None and model.modelled_columns != slice(None):
            inputs = replace(inputs, response=0)
        model = model.name
    if not isinstance(model, str | None):
        return _pose_own(fit, model, options, inputs)
    if fit is None and model is None:
        raise InputError("give a fit, or a model to fit")
    if isinstance(fit, Mapping | None):
        document = Document.of(fit or {}, model)
        unsaid = {k: role for k, role in document.roles.items() if getattr(inputs, k) is None}
        inputs = replace(inputs, **unsaid)
        given, observations = _read_document(document, options, inputs)
    elif model or options:
        raise InputError("model, components, covariance_type and reg_covar are for a dict only")
    else:
        rest = inputs.with_counts_apart() if hasattr(fit, "named_steps") else inputs
        given, data = read_estimator(fit, rest.X)
        own_names = replace(rest, X=data, columns=None).observations(given.family)
        observations = given.matched(own_names, own_names.named)
        if inputs.columns is not None:
            observations = replace(rest, X=data).observations(given.family)
        observations = observations.without_row_numbers(fitted=True)
    problem = _standardised(given, observations, inputs.drop_incomplete)
    counts, lengths = (r if isinstance(r, str) else None for r in (inputs.counts, inputs.lengths))
    return given, replace(problem, counts_column=counts, sequence_column=lengths)


def _read_document(
    document: Document, options: dict[str, Any], inputs: Inputs
) -> tuple[Fit, Observations]:
    family, fitted = document.family, bool(document.parameters)
    observations = document.matched(inputs.observations(family))
    if not fitted:
        observations = observations.without_empty_columns()
    if not fitted and "counts" in family.accepts:
        refuse_unnamed_counts(observations)
    observations = observations.without_row_numbers(fitted)
    # With a model of the user's choosing, the fit is only a start.
    trace = None if options.get("covariance_type") or options.get("reg_covar") else document.trace
    options = {**document.options, **options}
    if options.get("reg_covar") == 0:  # which is true of every family
        del options["reg_covar"]
    fit = family.fit_of(document.parameters, observations.values, **options)
    return replace(fit, rows=document.rows, trace=trace), observations


def _standardised(fit: Fit, observations: Observations, drop_incomplete: bool) -> Problem:
    family, width = fit.family, len(observations.columns)
    if observations.response is not None and width < 2:
        raise InputError("a regression needs a covariate beside the response")
    options = {**family.options_from(observations), **fit.options}
    model = family.model(width, observations.response, **options)
    if model.size > MAX_PARAMETERS:
        raise InputError(
            f"this model has {model.size:,} parameters, and the limit is {MAX_PARAMETERS:,}; "
            "use fewer columns or components, or a simpler covariance type"
        )
    if "missing cells" not in family.accepts:
        observations = observations.complete(model.name, drop_incomplete)
    used, z, units = family.prepare(model, observations, bool(fit.parameters))
    named = used.columns, used.response, used.notes
    return Problem(
        model.for_units(units), z, units, *named, counts=used.counts, lengths=used.lengths
    )


def _instance(model: Any) -> Any:
    try:
        return model() if isinstance(model, type) else model
    except TypeError as error:
        raise InputError(f"give an instance of {model.__name__}: {error}") from error


def _is_of_a_family(model: Any) -> bool:
    """A subclass may step in its own way, so it is measured as a user's own model."""
    known = isinstance(model, FreeModel) and getattr(model, "name", None) in family_names()
    return known and type(model) is family_named(model.name).model_class


def _pose_own(
    fit: Any, adapter: Any, options: dict[str, Any], inputs: Inputs
) -> tuple[Fit, Problem]:
    said = {"response": inputs.response, "lengths": inputs.lengths, **options}
    if unused := [name for name, value in said.items() if value is not None]:
        raise InputError(f"{unused[0]} is not for a model of your own, which gets X as it is")
    data, finish, free_count = inputs.X, None, None
    notes = data.notes if isinstance(data, Table) else ()
    if inputs.counts is not None:
        data = _repeated(inputs)
    elif isinstance(data, Table):
        data = data.values
    start = named_parameters(fit) if isinstance(fit, Mapping) else fit
    given = getattr(inputs.X, "columns", ()) if inputs.columns is None else inputs.columns
    columns = tuple(map(str, given))
    saved = fit.get("columns") if start is not fit else None
    if columns and isinstance(saved, list) and saved not in ([], list(columns)):
        raise InputError(f"the fit was made on the columns {saved}, and X has {list(columns)}")
    if start is None:
        raise InputError("a model of your own needs a fit, or a rough start, to begin from")
    if isinstance(adapter, Model):
        theta, data = theta_of(adapter, start), as_floats(data, "X")
        adapter = ModelAdapter(adapter, theta, data)
        free_count = adapter.free_count
        start, finish = adapter.unpack(theta), None if isinstance(fit, Mapping) else adapter.pack
    elif not isinstance(start, Mapping):
        raise InputError(f"your parameters must be a dict of arrays, not {type(fit).__name__}")
    with np.errstate(all="ignore"):
        model = OwnModel(adapter, data, start, free_count)
    problem = Problem(model, model.whole.rows, Units(np.zeros(1), np.ones(1)), columns, None, notes)
    return Fit(ModelFamily(), {}, model.start, finish=finish), problem


def _repeated(inputs: Inputs) -> Any:
    """A user's functions know nothing of counts, so they get each row as often as it was seen."""
    found = Observations.of(inputs.X, inputs.columns, None, inputs.counts)
    assert found.counts is not None
    if found.counts.sum() * len(found.columns) > _MOST_REPEATED_CELLS:
        raise InputError(
            f"repeating rows by these counts would pass {_MOST_REPEATED_CELLS:,} cells; put the "
            "counts in X, and weigh by them in step and log_likelihood"
        )
    if isinstance(inputs.X, Table) or isinstance(inputs.counts, str):
        return np.repeat(found.values, found.counts.astype(int), axis=0)
    data = inputs.X if hasattr(inputs.X, "shape") else np.asarray(inputs.X)
    rows = np.repeat(np.arange(len(data)), np.asarray(inputs.counts, dtype=int).ravel())
    return getattr(data, "iloc", data)[rows]
