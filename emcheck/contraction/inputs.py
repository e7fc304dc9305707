"""Check what `emcheck.rates` is given, and name the cause of anything that it cannot use."""

import re
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..engine.setting import Setting
from ..errors import InputError
from ..models.missing_covariates import MissingCovariates
from ..models.protocol import Model
from ..models.quadratic import QuadraticModel
from ..models.two_normals import TwoNormals
from ..numerics.arrays import Array, norm
lazy from ..tables import read_table

_MOST_DIMENSIONS = 500
# The population integrals take nodes in proportion to these, in units of σ.
_LARGEST_SCALE, _SMALLEST_RADIUS = 1e4, 1e-12
_LARGEST_VALUE = 1e100


def check_limits(setting: Setting) -> None:
    if setting.p > _MOST_DIMENSIONS:
        raise InputError(f"θ* has {setting.p} coordinates, and the limit is {_MOST_DIMENSIONS}")
    if isinstance(model := setting.model, QuadraticModel):
        if max(float(norm(setting.theta_star)), setting.radius) > _LARGEST_SCALE * model.sigma:
            raise InputError(f"‖θ*‖ and r may be at most {_LARGEST_SCALE:,.0f} times sigma")
        if setting.radius < _SMALLEST_RADIUS * model.sigma:
            raise InputError(f"r must be at least {_SMALLEST_RADIUS:g} times sigma")


def load(data: ArrayLike | str | PathLike[str], notes: list[str]) -> Array:
    """The data as an array. A file's column y comes first, and numbered columns go in order."""
    if not isinstance(data, str | PathLike):
        try:
            return np.asarray(data, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"the data must be an array of numbers: {error}") from error
    table = read_table(Path(data))
    notes.extend(table.notes)
    names = [name.strip().lower() for name in table.columns]
    numbers = [re.fullmatch(r"[xy]_?(\d+)", name) for name in names if name != "y"]
    if all(numbers) and len({name[0] for name in names if name != "y"}) == 1:
        order = np.argsort(
            [-1 if name == "y" else int(name.lstrip("xy_")) for name in names], kind="stable"
        )
    else:
        order = np.argsort([name != "y" for name in names], kind="stable")
    if (order == np.arange(len(names))).all():
        return table.values
    notes.append(
        f"The columns were read in the order {', '.join(table.columns[i] for i in order)}."
    )
    return table.values[:, order]


def check_data(model: Model, p: int, data: Array) -> Array:
    """``data`` as the catalogue's model needs it. A user's own model takes what it is given."""
    if not isinstance(model, QuadraticModel | TwoNormals):
        return data
    data = data[:, None] if data.ndim == 1 else data
    model.check_layout(p, data.shape)
    gaps = np.isnan(data[:, :1] if isinstance(model, MissingCovariates) else data)
    if gaps.any():
        row, column = np.argwhere(gaps)[0] + 1
        raise InputError(
            f"data row {row}, column {column} is empty; only a covariate of the model "
            "missing-covariates may be"
        )
    if max(np.nanmax(data), -np.nanmin(data)) > _LARGEST_VALUE:
        raise InputError(f"the data hold an infinity, or a value beyond {_LARGEST_VALUE:g}")
    if isinstance(model, MissingCovariates) and model.missing == 0 and np.isnan(data).any():
        raise InputError("the data have empty cells, but the missing probability is 0")
    return data
