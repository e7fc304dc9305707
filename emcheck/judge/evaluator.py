"""Running a claim's own code. This is the part of the judge that travels to workers."""

import copy
import itertools
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..claims.comparisons import Comparison, Part
from ..claims.premises import Excluded, Premises, recording
from ..claims.space import Case
from ..errors import ClaimError, EmcheckError
from .calibration import Calibrator, Precision
from .job import Job, parameters_of
from .rules import Rules
from .simulation import allow_for
from .streams import batch_sizes, stream, stream_key
from .tally import Raised, Tally, combine, score

#: The stage that shows whether a claim's draws follow the stream.
INDEPENDENCE = "independence"
_SETTINGS_KEPT = 64
_DATA_SETS = 8
_LARGEST_DELTA = 0.5
_MUTABLE = (np.ndarray, list, dict, set)


@dataclass(frozen=True)
class Request:
    """Replicates of one case, on the streams of one stage."""

    case: Case
    stage: str
    replicates: int
    #: The stage whose streams `calibrate` uses, if it is shared between several.
    calibration_stage: str = ""
    precision: Precision = Precision(12)  # noqa: RUF009
    #: Calibrations that an earlier batch has made.
    calibrated: tuple[Any, ...] = ()
    #: Measure a simulated population's error, even if no verdict hangs on it.
    gauge_simulation: bool = False
    #: On the clock of `time.time`.
    deadline: float | None = None


#: What one call of the claim gave: its parts, or None if it was excluded.
_Call = tuple[Sequence[Part] | None, Premises]


def capture(error: BaseException) -> Raised:
    plain = isinstance(error, EmcheckError)
    frames = traceback.walk_tb(error.__traceback__)
    return Raised(
        str(error) if plain else f"{type(error).__name__}: {error}",
        tuple((frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames),
    )


class Evaluator:
    """Turns requests for replicates of one claim into tallies."""

    def __init__(self, job: Job, seed: int, rules: Rules) -> None:
        self.job, self.seed, self.rules = job, seed, rules
        self.space = job.space(rules)
        self.asks = set(parameters_of(job.claim.function))
        self._settings: dict[int, Any] = {}

    def key(self, *parts: object) -> int:
        return stream_key(self.seed, self.job.claim.id, self.job.model, *parts)

    def delta(self, case: Case) -> float | None:
        """The case's failure probability, if the claim has one."""
        if (least := self.rules.smallest_delta) is None or "delta" not in case:
            return None
        stored = case["delta"]
        delta = float(stored if isinstance(stored, float) else self.space.realise(case)["delta"])
        if not least <= delta <= _LARGEST_DELTA:
            raise ClaimError(
                f"delta = {delta:g} is refused: it must lie between {least:g} and {_LARGEST_DELTA}"
            )
        return delta

    def replicates(self, case: Case, per_delta: int) -> int:
        """``per_delta``/δ replicates. Without a δ, the claim's number of data sets."""
        if (delta := self.delta(case)) is not None:
            return round(per_delta / delta)
        return self.job.claim.replicates or (_DATA_SETS if self.asks & {"rng", "size"} else 1)

    def search_request(self, case: Case, deadline: float | None) -> Request:
        return Request(case, "search", self.replicates(case, 24), deadline=deadline)

    def badness(self, case: Case, tally: Tally) -> float:
        return self.rules.badness(tally, self.delta(case)) if tally.admitted else -2.0

    def admits(self, tally: Tally) -> bool:
        """Whether a case tested anything. Under a rare premise, coverage cannot fail."""
        if self.rules.pathwise or tally.hits:
            return tally.admitted > 0
        return tally.admitted >= 0.1 * tally.replicates > 0

    def measure(self, request: Request) -> Tally:
        """All of a request's batches, here and now."""
        tallies = []
        for index in range(len(batch_sizes(request.replicates))):
            tallies.append(last := self.batch(request, index))
            if last.raised or last.cut_short:
                break
            request = replace(request, calibrated=last.calibrated)
        return combine(tallies)

    def batch(self, request: Request, index: int) -> Tally:
        if request.deadline is not None and time.time() > request.deadline:
            return Tally(cut_short=True)
        try:
            with np.errstate(all="ignore"):
                return self._batch(request, index)
        except (Exception, SystemExit) as error:
            return Tally(raised=capture(error))

    def _batch(self, request: Request, index: int) -> Tally:
        size = batch_sizes(request.replicates)[index]
        parameters = self.space.to_json(request.case)
        calibration_key = self.key(
            "calibrate", request.calibration_stage or request.stage, parameters
        )
        calibrator = Calibrator(calibration_key, request.precision, request.calibrated)
        values = self.space.realise(request.case)
        setting = self._setting(values, parameters)

        def run(setting: Any) -> list[_Call]:
            supplied = {"size": size, "calibrate": calibrator, "setting": setting}
            supplied |= {"model": self.job.model, **values}
            with stream(self.key(request.stage, parameters, index)) as rng:
                arguments = {k: v for k, v in (supplied | {"rng": rng}).items() if k in self.asks}
                return self._calls(arguments, size, calibrator, request.deadline)

        calls = run(setting)
        tally = self._score(calls)
        if request.stage.startswith(INDEPENDENCE):
            tally = replace(tally, pattern=_pattern(calls))
        if replicas := setting.replicas() if hasattr(setting, "replicas") else []:
            tally = replace(tally, simulation_error=0.0)
            settles = tally.hits and self.rules.pathwise
            if tally.admitted and (settles or request.gauge_simulation):
                tally = self._score_with_error(calls, [run(replica) for replica in replicas])
        return replace(
            tally, calibrated=tuple(calibrator.values), cut_short=tally.replicates < size
        )

    def _setting(self, values: dict[str, Any], parameters: dict[str, Any]) -> Any:
        """The family's setting. It is kept, so that what it has computed serves every batch."""
        if self.job.family is None or (build := self.job.family.build) is None:
            return None
        names = [name for name in parameters_of(build) if name in values]
        key = stream_key([parameters[name] for name in names])
        if key not in self._settings:
            if len(self._settings) >= _SETTINGS_KEPT:
                self._settings.clear()
            self._settings[key] = build(**{name: values[name] for name in names})
        return self._settings[key]

    def _calls(
        self, arguments: dict[str, Any], size: int, calibrator: Calibrator, deadline: float | None
    ) -> list[_Call]:
        if "size" in self.asks:
            return [self._call(arguments, size, calibrator)]
        calls = []
        for _ in range(size):
            calls.append(self._call(arguments, 1, calibrator))
            if deadline is not None and time.time() > deadline:
                break
        return calls

    def _call(self, arguments: dict[str, Any], size: int, calibrator: Calibrator) -> _Call:
        premises, calibrator.calls = Premises(size), 0
        # A claim may change its arguments in place, and the next call must not see that.
        fresh = {k: copy.deepcopy(v) for k, v in arguments.items() if isinstance(v, _MUTABLE)}
        try:
            with recording(premises):
                outcome = self.job.claim.function(**arguments | fresh)
        except Excluded:
            return None, premises
        if not isinstance(outcome, Comparison):
            raise ClaimError(
                f"the claim returned {type(outcome).__name__}; it must return ec.at_most(...), "
                "ec.below(...), ec.close(...) or ec.all_of(...)"
            )
        if "size" not in self.asks:
            return outcome.parts, premises
        shapes = [part.left.shape for part in outcome.parts]
        # One value for a whole batch would count as that many independent replicates.
        pooled = not any(shapes) and not self.rules.pathwise
        if pooled or any(shape[:1] not in ((), (size,)) for shape in shapes):
            raise ClaimError(
                f"the claim was given size = {size} but compared shape "
                f"{next((s for s in shapes if s[:1] != (size,)), ())}; the first axis must hold "
                "one entry for each replicate"
            )
        return [_by_replicate(part, size) for part in outcome.parts], premises

    def _score(self, calls: list[_Call]) -> Tally:
        tallies = []
        for layout, run in itertools.groupby(calls, key=lambda call: _layout(call[0])):
            outcomes, premises = zip(*run, strict=True)
            admitted = np.concatenate([each.admitted for each in premises])
            tally = Tally(replicates=len(admitted))
            if layout:
                parts = [_stack(column) for column in zip(*outcomes, strict=True)]
                tally = score(parts, admitted, seeking=self.rules.seeks, cap=self.rules.cap)
            excluded: dict[str, int] = {}
            for name, count in (item for each in premises for item in each.excluded.items()):
                excluded[name] = excluded.get(name, 0) + count
            tallies.append(replace(tally, excluded=excluded))
        return combine(tallies)

    def _score_with_error(self, calls: list[_Call], replicas: list[list[_Call]]) -> Tally:
        widened: list[_Call] = []
        share, unresolved = 0.0, False
        for place, (parts, premises) in enumerate(calls):
            if parts is not None:
                twins = [run[place][0] or () for run in replicas if place < len(run)]
                parts, error, undecided = allow_for(parts, twins, seeking=self.rules.seeks)
                share, unresolved = max(share, error), unresolved or undecided
            widened.append((parts, premises))
        return replace(self._score(widened), simulation_error=share, unresolved=unresolved)


def _by_replicate(part: Part, size: int) -> Part:
    if part.left.ndim:
        return part
    left, right, slack = (np.full(size, side) for side in (part.left, part.right, part.slack))
    return Part(part.relation, left, right, slack, part.name)


def _layout(parts: Sequence[Part] | None) -> list[object]:
    return [(part.relation, part.name, part.left.shape) for part in parts or ()]


def _stack(parts: Sequence[Part]) -> Part:
    """One part from the same part of several calls, scored together for speed."""
    if len(parts) == 1:
        return parts[0]
    sides = zip(*((part.left, part.right, part.slack) for part in parts), strict=True)
    left, right, slack = (np.array(side) for side in sides)
    return Part(parts[0].relation, left, right, slack, parts[0].name)


def _pattern(calls: list[_Call]) -> bytes:
    """A batch's values, if they vary too much to come twice by chance."""
    gaps = [part.left - part.right for part in calls[0][0] or ()]
    varied = [gap for gap in gaps if gap.ndim and len(np.unique(gap, axis=0)) >= 12]
    return b"".join(gap.tobytes() for gap in varied)
