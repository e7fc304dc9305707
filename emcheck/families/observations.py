"""A user's data, checked and named."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..numerics.arrays import Array, Mask, norm
from ..tables import Categorical, find_column
from ..tables.names import quoted
from .covariances import dependent_columns
from .free import Units
from .inputs import listed
from .sources import as_table, group_sequences, whole_numbers
from .suspect_columns import is_named_as_identifier, keeps_time, numbers_the_rows, rounding_note

Response = str | int | ArrayLike | None

# Variances, and their standard errors, must stay inside the range of float64.
_LARGEST, _SMALLEST_SPREAD = 1e100, 1e-100


@dataclass(frozen=True)
class Observations:
    """Rows of numbers, with what is known about their columns and what was left out."""

    values: Array
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    response: int | None = None
    #: How many times each row was seen, and the lengths of the sequences that the rows form.
    counts: Array | None = None
    lengths: NDArray[np.intp] | None = None
    #: The categories of each categorical column, whose values are positions among them.
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Whether the columns have names of the user's, and whether the user asked for them by name.
    named: bool = False
    chosen: bool = False

    @classmethod
    def of(
        cls,
        data: Any,
        columns: Sequence[str] | None,
        response: Response,
        counts: str | ArrayLike | None = None,
        lengths: str | ArrayLike | None = None,
        categorical: Categorical = False,
    ) -> Observations:
        """From an array, a data frame or a `Table`. A response given as an array goes first.

        ``counts`` may name a column, and ``lengths`` a column that labels each row's sequence.
        """
        if isinstance(lengths, str) and categorical is not True:
            categorical = [*(categorical or ()), lengths]
        table = as_table(data, columns, categorical)
        found = cls(table.values, table.columns, table.notes, levels=table.levels)
        found = replace(found, named=table.has_header, chosen=table.chosen)._with_response(response)
        if repeated := [name for name, count in Counter(found.columns).items() if count > 1]:
            raise InputError(f"more than one column is named {quoted(repeated[0])}")
        if len(huge := np.argwhere((found.values > _LARGEST) | (found.values < -_LARGEST))):
            row, column = huge[0]
            what = "infinite" if np.isinf(found.values[row, column]) else f"beyond ±{_LARGEST:g}"
            raise InputError(f"row {row + 1} of column {quoted(found.columns[column])} is {what}")
        if counts is not None and lengths is not None:
            raise InputError("rows can have counts or form sequences, but not both")
        if counts is not None:
            return found._with_counts(counts)
        return found if lengths is None else found._with_lengths(lengths)

    def _with_response(self, response: Response) -> Observations:
        n, width = self.values.shape
        if response is None:
            return self
        if isinstance(response, str):
            return replace(self, response=find_column(self.columns, response))
        if isinstance(response, int | np.integer):
            if not -width <= response < width:
                raise InputError(f"the response is column {response}, but X has {width}")
            return replace(self, response=int(response) % width)
        y = as_table(response, None, False, "the response").values
        if y.shape != (n, 1):
            raise InputError(f"the response has shape {np.shape(response)}, and X has {n} rows")
        columns = str(getattr(response, "name", None) or "y"), *self.columns
        return replace(self, values=np.hstack([y, self.values]), columns=columns, response=0)

    def _with_counts(self, counts: str | ArrayLike) -> Observations:
        rest, given = self._split_off(counts) if isinstance(counts, str) else (self, counts)
        seen = whole_numbers(given, "counts", least=0)
        if len(seen) != len(self.values):
            raise InputError(f"there are {len(seen):,} counts for {len(self.values):,} rows")
        if np.count_nonzero(seen) < 2:
            raise InputError("fewer than two rows have a count above zero")
        return replace(rest, values=rest.values[seen > 0], counts=seen[seen > 0])

    def _with_lengths(self, lengths: str | ArrayLike) -> Observations:
        if isinstance(lengths, str):
            rest, labels = self._split_off(lengths)
            order, grouped = group_sequences(labels, lengths)
            if (np.diff(order) < 0).any():
                rest = rest.noting(
                    f"Gathered the rows of each {quoted(lengths)}, keeping their order."
                )
            return replace(rest, values=rest.values[order], lengths=grouped)
        given = whole_numbers(lengths, "lengths", least=1).astype(np.intp)
        if given.sum() != len(self.values):
            raise InputError(f"lengths add up to {given.sum():,}, not to {len(self.values):,} rows")
        return replace(self, lengths=given)

    def _split_off(self, name: str) -> tuple[Observations, Array]:
        position = find_column(self.columns, name)
        others = [i for i in range(len(self.columns)) if i != position]
        if not others or position == self.response:
            raise InputError(f"column {quoted(name)} cannot be the data too")
        return self.keeping(others), self.values[:, position]

    def keeping(self, positions: Sequence[int]) -> Observations:
        response = None if self.response is None else list(positions).index(self.response)
        columns = tuple(self.columns[i] for i in positions)
        levels = {name: self.levels[name] for name in columns if name in self.levels}
        values = self.values[:, positions]
        return replace(self, values=values, columns=columns, response=response, levels=levels)

    def noting(self, note: str) -> Observations:
        return replace(self, notes=(*self.notes, note))

    def without_rows(self, unwanted: Mask, why: str) -> Observations:
        if not (count := int(unwanted.sum())):
            return self
        if len(unwanted) - count < 2:
            raise InputError(f"fewer than two rows are left after those {why}")
        note = f"Left out {count:,} of {len(unwanted):,} rows, {why}."
        counts, lengths = None if self.counts is None else self.counts[~unwanted], self.lengths
        if lengths is not None:
            lengths = np.add.reduceat(~unwanted, lengths.cumsum() - lengths, dtype=np.intp)
            lengths = lengths[lengths > 0]
        kept = replace(self, values=self.values[~unwanted], counts=counts, lengths=lengths)
        return kept.noting(note)

    def without_row_numbers(self, fitted: bool) -> Observations:
        """Leave out columns that number the rows. Where they may be meant, only warn of them."""
        if self.counts is not None:  # a table of frequencies lists each value once
            return self
        width, found = len(self.columns), self
        suspects = [
            i
            for i, column in enumerate(self.values.T)
            if numbers_the_rows(column, self.columns[i])
            or (self.response is None and keeps_time(column, self.lengths))
        ]
        # A covariate that counts the rows may well be time.
        unwanted = [
            i
            for i in suspects
            if self.response is None
            or (i != self.response and is_named_as_identifier(self.columns[i]))
        ]
        if fitted or self.chosen or width - len(unwanted) <= (self.response is not None):
            unwanted = []
        for i in [] if self.chosen else suspects:
            name = quoted(self.columns[i])
            found = found.noting(
                f"Left out {name}, which numbers the rows. To use it, name the columns (--columns)."
                if i in unwanted
                else f"Column {name} looks like row numbers, and is used as data."
            )
        return found.keeping([i for i in range(width) if i not in unwanted]) if unwanted else found

    def noting_rounding(self, modelled: slice = slice(None)) -> Observations:
        """For a family that takes the ``modelled`` columns to be continuous."""
        pairs = zip(self.values.T[modelled], self.columns[modelled], strict=True)
        notes = [
            note for column, name in pairs if (note := rounding_note(column, name, self.counts))
        ]
        if len(notes) > 3:
            notes[2:] = [f"{len(notes) - 2} more columns are rounded or discrete too."]
        return replace(self, notes=(*self.notes, *notes))

    def without_empty_columns(self) -> Observations:
        empty = np.asarray(np.isnan(self.values).all(axis=0))
        if not empty.any():
            return self
        names = listed(self.columns, np.flatnonzero(empty).tolist())
        if empty.all() or (self.response is not None and empty[self.response]):
            raise InputError(f"there are no values in {names}")
        return self.keeping(np.flatnonzero(~empty).tolist()).noting(f"Left out {names}: no values.")

    def complete(self, model: str, drop: bool) -> Observations:
        """For a mixture, which cannot use a row with a missing cell."""
        missing = np.isnan(self.values)
        if missing.any() and not drop:
            row, column = np.argwhere(missing)[0]
            raise InputError(
                f"{model} needs complete rows, but a cell is missing in "
                f"{missing.any(axis=1).sum():,} of them, first in row {row + 1} of column "
                f"{quoted(self.columns[column])}; leave those rows out (--drop-incomplete) or use "
                "incomplete-normal"
            )
        return self.without_rows(np.asarray(missing.any(axis=1)), "with a missing cell")

    def overlapping(self) -> Observations:
        """For an incomplete normal, which must see every pair of columns together."""
        seen = ~np.isnan(self.values)
        together = seen.T.astype(np.float32) @ seen
        if len(sparse := np.flatnonzero(together.diagonal() < 2)):
            raise InputError(f"column {quoted(self.columns[sparse[0]])} has fewer than two values")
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
                raise InputError(f"column {quoted(self.columns[i])} varies by less than 1e-100")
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
