"""Checks on the numbers that users give, and words for what is wrong with them."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..numerics.arrays import Array
from ..tables.names import quoted
from .constraints import SIMPLEX
from .free import Parameters, ParametricModel


def checked_parameters(
    model: ParametricModel, given: Mapping[str, ArrayLike], exact: bool = False
) -> Parameters:
    """A user's named parameters as float64, or `InputError` naming what is wrong with them.

    Unless they must be ``exact``, they may have been rounded for printing.
    """
    named, slack = {}, 1e-6 if exact else 2e-3
    for name, parameter in model.parameters.items():
        if name not in given:
            raise InputError(f"{model.name} needs the parameters {', '.join(model.parameters)}")
        values, shape, constraint = as_floats(given[name], name), parameter.shape, parameter.space
        if values.squeeze().shape != tuple(length for length in shape if length != 1):
            raise InputError(f"{name} has shape {values.shape}; these data need {shape}")
        if not np.isfinite(values).all():
            raise InputError(f"{name} holds a value that is not finite")
        values = values.reshape(shape)
        if parameter.constraint is SIMPLEX:
            if values.min() < 0 or np.abs(values.sum(axis=-1) - 1).max() > slack:
                raise InputError(f"{name} must be {constraint.requirement}")
            # An emptied component must survive packing, to be reported as a collapse.
            values = values if parameter.closed else np.maximum(values, 1e-14)
            values = values / values.sum(axis=-1, keepdims=True)
        # Packing drops what the constraint implies, so the round trip shows whether that held.
        kept = constraint.unpack(constraint.pack(values))
        agrees = np.allclose(kept, values, rtol=slack, atol=slack / 100 * np.abs(kept).max())
        if not (agrees and constraint.holds(kept).all()):
            raise InputError(f"{name} must be {constraint.requirement}")
        named[name] = values
    return named


def looks_estimated(values: Array) -> bool:
    """Whether any value has more digits than someone would type for a rough start."""
    return any(float(f"{value:.2g}") != value for value in values.ravel()[:100].tolist())


def as_floats(values: ArrayLike, name: str) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a dense array of real numbers: {error}") from error


def listed(columns: Sequence[str], positions: Sequence[int]) -> str:
    names = [quoted(columns[i]) for i in positions[:6]]
    if len(positions) > 6:
        names.append(f"{len(positions) - 6} more")
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
