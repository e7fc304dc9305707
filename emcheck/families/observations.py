"""A user's data, checked and named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..numerics.arrays import Array, Mask, norm
from ..tables import Table, find_column
from .covariances import dependent_columns
from .free import Units
from .inputs import as_floats, listed

Response = str | int | ArrayLike | None

# Variances, and their standard errors, must stay inside the range of float64.
_LARGEST, _SMALLEST_SPREAD = 1e100, 1e-100


@dataclass(frozen=True)
class Observations:
    values: Array
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    response: int | None = None

    @classmethod
    def of(cls, data: Any, columns: Sequence[str] | None, response: Response) -> "Observations":
        """From an array, a data frame or a `Table`. A response given as an array goes first."""
        values, notes = _values(data, "X"), data.notes if isinstance(data, Table) else ()
        values = values[:, None] if values.ndim == 1 else values
        if values.ndim != 2 or not values.shape[1] or len(values) < 2:
            raise InputError(f"X needs at least two rows and a column; its shape is {values.shape}")
        if columns is None:
            columns = getattr(data, "columns", [f"x{i}" for i in range(values.shape[1])])
        names = tuple(map(str, columns))
        if len(names) != values.shape[1]:
            raise InputError(f"there are {len(names)} names for {values.shape[1]} columns")

        position = None
        if isinstance(response, str):
            position = find_column(names, response)
        elif isinstance(response, int | np.integer):
            if not -len(names) <= response < len(names):
                raise InputError(f"the response is column {response}, but X has {len(names)}")
            position = int(response) % len(names)
        elif response is not None:
            y = _values(response, "the response")
            if y.shape not in ((len(values),), (len(values), 1)):
                raise InputError(f"the response has shape {y.shape}, and X has {len(values)} rows")
            name = str(getattr(response, "name", None) or "y")
            values, names, position = np.column_stack([y, values]), (name, *names), 0

        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"more than one column is named {repeated[0]!r}")
        if len(huge := np.argwhere((values > _LARGEST) | (values < -_LARGEST))):
            row, column = huge[0]
            what = "infinite" if np.isinf(values[row, column]) else f"beyond ±{_LARGEST:g}"
            raise InputError(f"row {row + 1} of column {names[column]!r} is {what}")
        return cls(values, names, notes, position)

    def keeping(self, positions: Sequence[int]) -> "Observations":
        response = None if self.response is None else list(positions).index(self.response)
        columns = tuple(self.columns[i] for i in positions)
        return replace(self, values=self.values[:, positions], columns=columns, response=response)

    def noting(self, note: str) -> "Observations":
        return replace(self, notes=(*self.notes, note))

    def without_rows(self, unwanted: Mask, why: str) -> "Observations":
        if not (count := int(unwanted.sum())):
            return self
        if len(unwanted) - count < 2:
            raise InputError(f"fewer than two rows are left after those {why}")
        note = f"Left out {count:,} of {len(unwanted):,} rows, {why}."
        return replace(self, values=self.values[~unwanted]).noting(note)

    def without_empty_columns(self) -> "Observations":
        empty = np.asarray(np.isnan(self.values).all(axis=0))
        if not empty.any():
            return self
        names = listed(self.columns, np.flatnonzero(empty).tolist())
        if empty.all() or (self.response is not None and empty[self.response]):
            raise InputError(f"there are no values in {names}")
        return self.keeping(np.flatnonzero(~empty).tolist()).noting(f"Left out {names}: no values.")

    def complete(self, model: str, drop: bool) -> "Observations":
        """For a mixture, which cannot use a row with a missing cell."""
        missing = np.isnan(self.values)
        if missing.any() and not drop:
            row, column = np.argwhere(missing)[0]
            raise InputError(
                f"{model} needs complete rows, but a cell is missing in "
                f"{missing.any(axis=1).sum():,} of them, first in row {row + 1} of column "
                f"{self.columns[column]!r}; leave those rows out (--drop-incomplete) or use "
                "incomplete-normal"
            )
        return self.without_rows(np.asarray(missing.any(axis=1)), "with a missing cell")

    def overlapping(self) -> "Observations":
        """For an incomplete normal, which must see every pair of columns together."""
        seen = ~np.isnan(self.values)
        together = seen.T.astype(np.float32) @ seen
        if len(sparse := np.flatnonzero(together.diagonal() < 2)):
            raise InputError(f"column {self.columns[sparse[0]]!r} has fewer than two values")
        if len(apart := np.argwhere(together == 0)):
            raise InputError(
                f"{listed(self.columns, apart[0].tolist())} are never observed in the same row, "
                "so their covariance cannot be estimated"
            )
        return self.without_rows(~np.asarray(seen.any(axis=1)), "with every cell missing")

    def constant_columns(self) -> list[int]:
        spans = np.nanmax(self.values, axis=0) - np.nanmin(self.values, axis=0)
        return np.flatnonzero(spans == 0).tolist()

    def standardised(self, common_scale: bool) -> tuple[Array, Units]:
        """The data about zero with unit spread, stored by columns, and the way back."""
        z = np.array(self.values, order="F")
        shift, scale = np.empty((2, len(self.columns)))
        for i, column in enumerate(z.T):
            lowest = np.nanmin(column)  # about this, a constant column's mean is exact
            shift[i] = lowest + np.nanmean(column - lowest)
            column -= shift[i]
            if 0 < np.nanmax(np.abs(column)) < _SMALLEST_SPREAD:
                raise InputError(f"column {self.columns[i]!r} varies by less than 1e-100")
            scale[i] = np.sqrt(np.nanmean(column**2))
        if common_scale:
            scale[:] = scale.max()
        scale[scale == 0] = 1.0
        z /= scale
        return z, Units(shift, scale)

    def refuse_constant(self) -> None:
        if constant := self.constant_columns():
            raise InputError(
                f"there is only one value in {listed(self.columns, constant)}, so the likelihood "
                "has no maximum; choose other columns"
            )

    def refuse_collinear(self, z: Array, regression: bool) -> None:
        """Among the columns, or a regression's covariates, of which none is constant."""
        z, names = z[:, regression:], self.columns[regression:]
        if len(z) <= len(names):
            raise InputError(f"{len(z)} rows are too few for {len(names)} columns")
        if not (dependent := dependent_columns(z.T @ z)):
            return
        if not _only_far_apart(z):
            raise InputError(
                f"{listed(names, dependent)} are collinear: one is a linear function of the rest, "
                "to five digits or more; leave one out"
            )
        if regression:  # a normal can cover one group alone, but a line spans them all
            raise InputError(
                f"some values of {listed(names, dependent)} lie so far from the rest that slopes "
                f"cannot be computed; see row {norm(z).argmax() + 1} for a missing-value code"
            )

    def refuse_few_distinct_rows(self, components: int) -> None:
        for rows in (self.values[: 100 * components], self.values):
            if (distinct := len(np.unique(rows, axis=0))) >= components:
                return
        raise InputError(f"{components} components are more than the {distinct} distinct rows")


def _only_far_apart(z: Array) -> bool:
    """Whether rows look flat only from afar: across, they spread as much as near rows differ."""
    across = np.linalg.svd(z, compute_uv=False)[-1] / np.sqrt(len(z))
    gaps = norm(np.diff(z[np.random.default_rng(0).integers(len(z), size=2_000)], axis=0))
    return bool(gaps.any() and across > 1e-3 * np.quantile(gaps[gaps > 0], 0.02))


def _values(data: Any, name: str) -> Array:
    if isinstance(data, Table):
        return data.values
    if isinstance(data, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(data.astype(float), np.nan))
    if hasattr(data, "iloc"):  # pandas, whose own NA numpy cannot convert
        frame = data.to_frame() if data.ndim == 1 else data
        if other := [column for column, kind in frame.dtypes.items() if kind.kind not in "biuf"]:
            raise InputError(f"column {other[0]!r} of {name} is not numeric; leave it out")
        data = data.to_numpy(dtype=float, na_value=np.nan)
    return as_floats(data, name)
