"""Find out a claim whose replicates are not independent draws from the judge's streams.

Such a claim would have one draw counted as many. The tests here look at how far the generators
advance, which is exact for discrete draws too, and at whether batches resemble each other as much
as the replicates within them do.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from scipy.special import chdtrc

from ..claims.comparisons import Values
from ..errors import ClaimError
from .calling import Caller
from .check import Check
from .evaluator import Evaluator, Request, quietly
from .evidence import Evidence
from .observation import Observation
from .scoring import stacked
from .streams import global_positions, stream, words_drawn
from .tally import Tally, capture

_OWN_CODE = str(Path(__file__).parents[1])
_SEEDS_ITSELF = (
    "the claim seeds a generator itself, so every call repeats the same draws; remove the seed, "
    "and draw its data from `rng`"
)
_OWN_GENERATOR = (
    "the claim draws from a generator of its own, which each worker would repeat and no replay "
    "could; draw its data from `rng`"
)
_REPEATS = (
    "the replicates of a batch share a draw, so they are not independent; draw `size` of "
    "everything from `rng`"
)


def require_independent_draws(check: Check[Evidence], ranked: list[Observation]) -> None:
    """Examine the worst case and a typical one. Raises as if the claim had."""
    if check.search_cut_short:
        return
    chosen = {id(seen): seen for seen in (ranked[:1] + ranked[len(ranked) // 2 :][:1])}
    for seen in chosen.values():
        # One call after another that each take from `rng` cannot repeat.
        if "size" in check.evaluator.asks or not seen.tally.words:
            statistical = seen.averages or check.evaluator.delta(seen.case) is not None
            request = Request(seen.case, "independence", calibrated=seen.tally.calibrated)
            check.run(examine, [request], statistical)


def examine(evaluator: Evaluator, request: Request, statistical: bool) -> Observation:
    examination = _Examination(evaluator, request)
    try:
        with quietly():
            examination.run(statistical)
        tally = Tally()
    except _UnaffordableError:
        tally = Tally(cut_short=True)
    except (Exception, SystemExit) as error:
        tally = Tally(raised=capture(error))
    return Observation(request.case, tally, spent=examination.spent)


class _UnaffordableError(Exception):
    pass


@dataclass(frozen=True)
class _Batch:
    """Each side's total on each replicate, and where the generators stood before and after."""

    columns: dict[tuple[str, int], Values]
    words: int
    before: tuple[int, int]
    after: tuple[int, int]

    @property
    def constant(self) -> bool:
        return all(len(np.unique(column)) == 1 for column in self.columns.values())

    def equals(self, other: _Batch) -> bool:
        return self.columns.keys() == other.columns.keys() and all(
            np.allclose(column, other.columns[name], rtol=1e-7, atol=0, equal_nan=True)
            for name, column in self.columns.items()
        )


class _Examination:
    def __init__(self, evaluator: Evaluator, request: Request) -> None:
        self.evaluator, self.request, self.spent = evaluator, request, 0
        self.batched = "size" in evaluator.asks

    def batch(self, index: int, size: int) -> _Batch:
        if not self.request.affords(self.spent + size):
            raise _UnaffordableError
        self.spent += size
        with stream(self.evaluator.stream_of(self.request.stage, self.request.case, index)) as rng:
            before, calls = global_positions(), self.caller(rng, size)
            after = global_positions()
        columns: dict[tuple[str, int], Values] = {}
        start = 0
        for parts, admitted in stacked(calls):
            rows, start = start + np.flatnonzero(admitted), start + len(admitted)
            for (name, part), given in zip(parts.items(), calls[0].parts, strict=False):
                # Where one replicate settles the verdict, a summary of the batch is harmless.
                if self.caller.has_delta or given.left.strides != (0,):
                    for side, values in enumerate((part.left, part.right)):
                        columns.setdefault((name, side), np.full(size, np.inf))[rows] = values.sum(
                            1
                        )
        return _Batch(columns, words_drawn(rng), before, after)

    def run(self, statistical: bool) -> None:
        self.caller: Caller = replace(self.evaluator.caller(self.request), deadline=None)
        size = 8 if statistical else 2 if self.batched else 1
        # The first call also fills the caches, which may use fixed seeds of their own.
        first = self.batch(0, size)
        with _watching_for_seeds() as seeds:
            second = self.batch(1, size)
        uses_globals = first.before != first.after
        if not first.words:
            if any(a == b for a, b in zip(first.after, second.after, strict=True)):
                raise ClaimError(_SEEDS_ITSELF)
            if not uses_globals and not self.batch(0, size).equals(first):
                raise ClaimError(_OWN_GENERATOR)
            if not uses_globals and first.equals(second) and self._seeds_matter(seeds, statistical):
                raise ClaimError(_SEEDS_ITSELF)
        if self.batched and (statistical or (first.constant and (first.words or uses_globals))):
            larger = self.batch(0, 32)
            same_draws = (larger.words, larger.after) == (first.words, first.after)
            if (first.words or uses_globals) and same_draws and larger.constant:
                raise ClaimError(_REPEATS)
            self._compare_batches([larger, *(self.batch(k, 32) for k in range(1, 8))], statistical)

    def _seeds_matter(self, seeds: list[tuple[Any, str]], statistical: bool) -> bool:
        """Whether these generators stand in for the data. A seed that is an axis is a parameter."""
        case = self.request.case
        if statistical:
            return bool(seeds)
        home = self.evaluator.job.claim.function.__code__.co_filename
        if any("seed" in name.lower() for name in case):
            return False
        return any(
            (file == home or "rng" in self.evaluator.asks)
            and not (isinstance(seed, int) and seed in case.values())
            for seed, file in seeds
        )

    def _compare_batches(self, batches: list[_Batch], statistical: bool) -> None:
        if not statistical:
            if all(b.constant for b in batches) and not all(b.equals(batches[0]) for b in batches):
                raise ClaimError(_REPEATS)
            return
        tables = _tables(batches)
        if (
            tables
            and all(batch.equals(batches[0]) for batch in batches)
            and not batches[0].constant
        ):
            raise ClaimError(_SEEDS_ITSELF)
        if any(_repeats_within_rows(table) for table in tables):
            raise ClaimError(_REPEATS)
        if any(_chance_of_rows(table) < 1e-3 for table in tables):
            # The approximation is poor for rare events, so a fresh sample must be overwhelming.
            again = _tables([self.batch(index, 64) for index in range(8, 72)])
            if any(_chance_of_rows(table) < 1e-40 for table in again):
                raise ClaimError(_REPEATS)


def _tables(batches: list[_Batch]) -> list[Values]:
    """For each side that every batch has, a row of its values for each batch."""
    shared = [name for name in batches[0].columns if all(name in b.columns for b in batches)]
    return [np.array([batch.columns[name] for batch in batches]) for name in shared]


def _repeats_within_rows(table: Values) -> bool:
    """Whether many values come twice, and none of them in two rows."""
    distinct = len(np.unique(table))
    return table.size - distinct >= 24 and distinct == sum(len(np.unique(row)) for row in table)


def _chance_of_rows(table: Values) -> float:
    """Kruskal and Wallis's p-value, for rows that differ as much as these if all are alike."""
    _, places, counts = np.unique(table, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[places].reshape(table.shape)
    if len(counts) == 1:
        return 1.0
    return float(chdtrc(len(table) - 1, (table.size - 1) * ranks.mean(axis=1).var() / ranks.var()))


@contextmanager
def _watching_for_seeds() -> Iterator[list[tuple[Any, str]]]:
    """The generators that code other than emcheck's makes meanwhile, each with its caller's file.

    No output can tell ``default_rng(0).normal()`` from a constant. numpy asks whether each seed is
    an ``ISeedSequence``, and a profiler hears that. If it stops asking, nothing is reported.
    """
    seeds: list[tuple[Any, str]] = []

    def listen(frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event != "call" or code.co_name not in ("__instancecheck__", "seed"):
            return
        names = frame.f_locals
        if code is random.Random.seed.__code__:
            seed = names["a"]
        elif names.get("cls") is np.random.bit_generator.ISeedSequence:
            seed = names["instance"]
        else:
            return
        maker: FrameType | None = frame.f_back
        while maker and maker.f_code.co_filename == random.__file__:
            maker = maker.f_back
        if maker and not maker.f_code.co_filename.startswith(_OWN_CODE):
            seeds.append((seed, maker.f_code.co_filename))

    if sys.getprofile() is not None:
        yield seeds
        return
    sys.setprofile(listen)
    try:
        yield seeds
    finally:
        sys.setprofile(None)
