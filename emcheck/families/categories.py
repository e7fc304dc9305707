"""How latent classes and categorical chains take users' categories."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..models.named import build_model
from ..numerics.arrays import Array
from .categorical_emissions import CategoricalEmissions
from .free import FreeModel
from .inputs import as_floats
from .observations import Observations
from .protocol import Fit, ModelFamily


class CategoricalFamily(ModelFamily):
    """A column's categories are its distinct values, in order.

    Where a fit has more categories than a column has values, those values are codes from 0.
    """

    def model(self, width: int, response: int | None = None, **options: Any) -> FreeModel:
        sizes = {name: options.pop(name) for name in ("values", "level_names") if name in options}
        levels = tuple(map(len, sizes["values"]))
        if len(levels) != width:
            raise InputError(f"the fit has {len(levels)} columns, and X has {width}")
        return build_model(self.model_class.name, self.model_class, options, levels=levels, **sizes)

    def fit_of(self, parameters: Mapping[str, Any], rows: Array, **given: Any) -> Fit:
        values = [np.unique(column[~np.isnan(column)]) for column in rows.T]
        if "probabilities" in parameters:
            probabilities = _by_column(parameters["probabilities"], len(values))
            parameters = {**parameters, "probabilities": probabilities}
            values = _as_the_fit_has_them(values, probabilities)
        fit = super().fit_of(parameters, rows, **given)
        return replace(fit, options={**fit.options, "values": tuple(map(tuple, values))})

    def options_from(self, observations: Observations) -> dict[str, Any]:
        for name, column in zip(observations.columns, observations.values.T, strict=True):
            for row in np.flatnonzero(column % 1 > 0)[:1]:
                raise InputError(
                    f"{self.model_class.name} needs categories, as text or whole numbers, but row "
                    f"{row + 1} of column {name!r} is {column[row]:.15g}"
                )
            distinct = len(np.unique(column[~np.isnan(column)]))
            found = f"column {name!r} has {distinct:,} categories in {len(column):,} rows"
            if observations.counts is not None:
                continue
            if "counts" in self.accepts and distinct > max(5, len(column) / 2):
                raise InputError(
                    f"{found}, too many for an item; if it says how often each row was seen, give "
                    "it as the counts (--counts), and otherwise leave it out (--columns)"
                )
            if distinct > max(20, 0.9 * len(column)):
                raise InputError(f"{found}, so it seems to name them; leave it out (--columns)")
        return {"level_names": tuple(observations.levels.get(c, ()) for c in observations.columns)}


def coded(model: CategoricalEmissions, observations: Observations) -> Observations:
    """The data with each category replaced by its code."""
    codes = observations.values.copy()
    for column, name, values in zip(codes.T, observations.columns, model.values, strict=True):
        names, seen = observations.levels.get(name), ~np.isnan(column)
        if not seen.any():
            raise InputError(f"there are no values in {name!r}")
        if names and (len(names) < len(values) or not np.isin(column[seen], values).all()):
            raise InputError(
                f"the fit has {len(values)} categories of {name!r}; X has {len(names)}"
            )
        for row in np.flatnonzero(seen & ~np.isin(column, values))[:1]:
            raise InputError(
                f"the fit has the categories 0 to {len(values) - 1}, but row {row + 1} of column "
                f"{name!r} is {column[row]:.15g}"
            )
        column[seen] = np.searchsorted(values, column[seen])
    labels = dict(zip(observations.columns, model.labels, strict=True))
    return replace(observations, values=codes, levels=labels)


def _by_column(given: Any, width: int) -> Array:
    """K × columns × categories. K × columns is the chance of each column's second category."""
    probabilities = as_floats(given, "probabilities")
    if probabilities.ndim == 2 and probabilities.shape[1] == width:
        return np.stack([1 - probabilities, probabilities], axis=-1)
    if probabilities.ndim == 2 and width == 1:
        return probabilities[:, None]
    if probabilities.ndim != 3 or probabilities.shape[1] != width or not probabilities.size:
        raise InputError(
            f"probabilities has shape {probabilities.shape}; these data need (K, {width}, "
            f"categories), or (K, {width}) for items with two"
        )
    return probabilities


def _as_the_fit_has_them(distinct: list[Array], probabilities: Array) -> list[Array]:
    most = probabilities.shape[2]
    used = most - np.flip(probabilities.any(axis=0), axis=1).argmax(axis=1)
    pairs = zip(distinct, used, strict=True)
    values = [own if size <= len(own) <= most else np.arange(float(size)) for own, size in pairs]
    return values if max(map(len, values)) == most else [np.arange(float(most))] * len(values)
