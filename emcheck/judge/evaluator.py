"""Running a claim's own code. This is the part of the judge that travels to workers."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..claims.space import Case
from ..errors import ClaimError
from ..signatures import parameters_of
from .calibration import Calibration, Calibrator, Precision
from .calling import Call, Caller
from .job import Job
from .rules import Rules
from .scoring import score
from .simulation import allow_for
from .streams import batch_sizes, stream, stream_key, words_drawn
from .tally import Tally, capture, combine

#: A stage that begins so draws the same numbers at every case, which makes cases easy to compare.
COMMON = "common"
_SMALLEST_DELTA, _LARGEST_DELTA = 1e-12, 0.99
_SETTINGS_KEPT = 64
_DATA_SETS = 8


@dataclass(frozen=True)
class Request:
    """Replicates of one case, on the streams of one stage."""

    case: Case
    stage: str
    replicates: int = 0
    #: The stage whose streams `calibrate` uses, if it is shared between several.
    calibration_stage: str = ""
    precision: Precision = Precision(12)  # noqa: RUF009
    #: Calibrations that an earlier batch has made.
    calibrated: tuple[Calibration, ...] = ()
    #: Measure a simulated population's error, even if no verdict hangs on it.
    gauge_simulation: bool = False
    #: Whether the tally holds each replicate's ratios.
    keep: bool = False
    #: `Tally.words` of the first batch, which sizes the others.
    words: int = 0
    #: The budget: a time on the clock of `time.time`, and replicates.
    deadline: float | None = None
    allowance: float = math.inf

    def affords(self, replicates: int) -> bool:
        in_time = self.deadline is None or time.time() <= self.deadline
        return in_time and replicates <= self.allowance


@contextmanager
def quietly() -> Iterator[None]:
    """How a claim's code runs. NaN is reported by the judge, and ``assume`` is a premise."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Using `(assume|reject)` outside")
        yield


class Evaluator:
    """Turns requests for replicates of one claim into tallies."""

    def __init__(self, job: Job, seed: int, rules: Rules) -> None:
        self.job, self.seed, self.rules = job, seed, rules
        self.space = job.space(rules)
        self.searched_space = rules.searched(self.space)
        self.asks = set(parameters_of(job.claim.function))
        build = job.family.build if job.family else None
        self._built_from = list(parameters_of(build)) if build else []
        self._settings: dict[int, Any] = {}

    def key(self, *parts: object) -> int:
        return stream_key(self.seed, self.job.claim.id, self.job.model, *parts)

    def stream_of(self, stage: str, case: Case, *index: object) -> int:
        return self.key(
            stage, None if stage.startswith(COMMON) else self.space.to_json(case), *index
        )

    def delta(self, case: Case) -> float | None:
        """The case's failure probability, if the claim has one."""
        if self.rules.smallest_plain_delta is None or "delta" not in case:
            return None
        stored = case["delta"]
        delta = float(stored if isinstance(stored, float) else self.space.realise(case)["delta"])
        if not _SMALLEST_DELTA <= delta <= _LARGEST_DELTA:
            raise ClaimError(
                f"delta = {delta:g} is refused: it must lie between {_SMALLEST_DELTA:g} and "
                f"{_LARGEST_DELTA}"
            )
        return delta

    def replicates(self, case: Case, rare: int) -> int:
        """Enough to expect the rarer outcome ``rare`` times. Without a δ, the claim's data sets."""
        if (delta := self.delta(case)) is not None:
            return round(rare / min(delta, 1 - delta))
        return self.job.claim.replicates or (_DATA_SETS if self.asks & {"rng", "size"} else 1)

    def admits(self, tally: Tally) -> bool:
        """Whether a case tested anything. Under a rare premise, coverage cannot fail."""
        if self.rules.pathwise or tally.hits:
            return tally.admitted > 0
        return tally.admitted >= 0.1 * tally.replicates > 0

    def caller(self, request: Request) -> Caller:
        case, stage = request.case, request.calibration_stage or request.stage
        values = self.space.realise(case)
        arguments = {"setting": self._setting(case, values), "model": self.job.model, **values}
        key = self.stream_of(stage, case, "calibrate") if "calibrate" in self.asks else 0
        return Caller(
            self.job.claim.function,
            self.asks,
            arguments,
            Calibrator(key, request.precision, request.calibrated),
            self.rules,
            has_delta=self.delta(case) is not None,
            deadline=request.deadline,
        )

    def _setting(self, case: Case, values: dict[str, Any]) -> Any:
        """The family's setting. It is kept, so that what it has computed serves every batch."""
        if self.job.family is None or (build := self.job.family.build) is None:
            return None
        names, parameters = [n for n in self._built_from if n in values], self.space.to_json(case)
        key = stream_key([parameters[name] for name in names])
        if key not in self._settings:
            if len(self._settings) >= _SETTINGS_KEPT:
                self._settings.clear()
            self._settings[key] = build(**{name: values[name] for name in names})
        return self._settings[key]

    def measure(self, request: Request) -> Tally:
        """All of a request's batches, here and now."""
        tallies = [first := self.batch(request, 0)]
        request = self.after(request, first)
        for index in range(1, len(batch_sizes(request.replicates, request.words))):
            if tallies[-1].raised or tallies[-1].cut_short:
                break
            tallies.append(self.batch(request, index))
        return combine(tallies)

    def after(self, request: Request, first: Tally) -> Request:
        """The request for the batches that follow the first, which calibrates and sizes them."""
        words = first.words if "size" in self.asks else 0
        return replace(request, calibrated=first.calibrated, words=words)

    def batch(self, request: Request, index: int) -> Tally:
        if not request.affords(request.replicates):
            return Tally(cut_short=True)
        try:
            with quietly():
                return self._batch(request, index)
        except (Exception, SystemExit) as error:
            return Tally(raised=capture(error))

    def _batch(self, request: Request, index: int) -> Tally:
        size = batch_sizes(request.replicates, request.words)[index]
        key, caller = self.stream_of(request.stage, request.case, index), self.caller(request)
        with stream(key) as rng:
            calls = caller(rng, size)
        tally = self.score(calls, request.keep)
        if replicas := replicas_of(caller):
            tally = replace(tally, simulation_error=0.0)
            if tally.admitted and (
                request.gauge_simulation or (tally.hits and self.rules.pathwise)
            ):
                twins = []
                for replica in replicas:
                    with stream(key) as again:
                        twins.append(replica(again, size))
                calls, share, unresolved = allow_for(calls, twins, seeks=self.rules.seeks)
                tally = self.score(calls, request.keep)
                tally = replace(tally, simulation_error=share, unresolved=unresolved)
        return replace(
            tally,
            words=-(-words_drawn(rng) // size),
            calibrated=tuple(caller.calibrator.found),
            cut_short=tally.replicates < size,
        )

    def score(self, calls: list[Call], keep: bool = False) -> Tally:
        return score(calls, seeks=self.rules.seeks, cap=self.rules.cap, keep=keep)


def replicas_of(caller: Caller) -> list[Caller]:
    """The same calls on independent copies of the population, if that is simulated."""
    setting = caller.arguments["setting"]
    return [
        replace(caller, arguments=caller.arguments | {"setting": replica})
        for replica in (setting.replicas() if hasattr(setting, "replicas") else [])
    ]
