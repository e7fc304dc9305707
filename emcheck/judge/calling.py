"""Calling a claim's function, and checking what it returns."""

import copy
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy from hypothesis.errors import UnsatisfiedAssumption

from ..claims.claim import Statement
from ..claims.comparisons import Comparison, Part
from ..claims.premises import Excluded, Premises, recording
from ..errors import ClaimError
from .calibration import Calibrator
from .rules import Rules

_MUTABLE = (np.ndarray, list, dict, set)


class Call(NamedTuple):
    """What one call of the claim gave. It has no parts if every replicate was excluded."""

    parts: Sequence[Part]
    premises: Premises


@dataclass(frozen=True)
class Caller:
    """A claim at one case, with every argument but ``rng`` and ``size``."""

    function: Statement
    asks: set[str]
    arguments: dict[str, Any]
    calibrator: Calibrator
    rules: Rules
    has_delta: bool
    #: On the clock of `time.time`. After it, fewer replicates come back than were asked for.
    deadline: float | None = None

    def __call__(self, rng: np.random.Generator, size: int) -> list[Call]:
        supplied = self.arguments | {"rng": rng, "size": size, "calibrate": self.calibrator}
        arguments = {name: value for name, value in supplied.items() if name in self.asks}
        if "size" in self.asks:
            return [self._call(arguments, size)]
        calls = []
        for _ in range(size):
            calls.append(self._call(arguments, 1))
            if self.deadline is not None and time.time() > self.deadline:
                break
        return calls

    def _call(self, arguments: dict[str, Any], size: int) -> Call:
        premises, self.calibrator.calls = Premises(size), 0
        # A claim may change its arguments in place, and the next call must not see that.
        fresh = {k: copy.deepcopy(v) for k, v in arguments.items() if isinstance(v, _MUTABLE)}
        try:
            with recording(premises):
                outcome = self.function(**arguments | fresh)
        except Excluded:
            return Call((), premises)
        except Exception as error:
            premises.record(_assumption_behind(error), np.array(False))
            return Call((), premises)
        if not isinstance(outcome, Comparison):
            raise ClaimError(
                f"the claim returned {type(outcome).__name__}; it must return ec.at_most(...), "
                "ec.below(...), ec.close(...) or ec.all_of(...)"
            )
        if any(part.averaged for part in outcome.parts):
            self._require_plain_expectation(premises)
        return Call(self._by_replicate(outcome.parts, size), premises)

    def _require_plain_expectation(self, premises: Premises) -> None:
        if self.has_delta or self.rules.seeks:
            raise ClaimError(
                "an expectation is not random, so ec.mean belongs in ec.always, or in "
                "ec.up_to_constant without an axis called delta"
            )
        if "size" not in self.asks:
            raise ClaimError("a claim with ec.mean needs the parameter `size`; draw that many")
        if not premises.admitted.all():
            raise ClaimError(
                "a premise on single replicates would change the expectation; multiply the draws "
                "by its indicator inside ec.mean"
            )

    def _by_replicate(self, parts: Sequence[Part], size: int) -> Sequence[Part]:
        if "size" not in self.asks:
            return parts
        shapes = [part.left.shape for part in parts]
        # One value for a whole batch would count as that many independent replicates.
        pooled = not any(shapes) and not self.rules.pathwise
        if pooled or any(shape[:1] not in ((), (size,)) for shape in shapes):
            raise ClaimError(
                f"the claim was given size = {size} but compared shape "
                f"{next((s for s in shapes if s[:1] != (size,)), ())}; the first axis must hold "
                "one entry for each replicate"
            )
        return [part if part.left.ndim else _repeated(part, size) for part in parts]


def _repeated(part: Part, size: int) -> Part:
    """Views with no stride, which is how a value that the judge repeated is told from a draw."""
    left, right, slack = (np.broadcast_to(x, size) for x in (part.left, part.right, part.slack))
    return replace(part, left=left, right=right, slack=slack)


def _assumption_behind(error: Exception) -> str:
    """A name for the call of Hypothesis's ``assume`` or ``reject`` that raised. Else re-raises."""
    *_, (caller, line), (last, _) = [(None, 0), *traceback.walk_tb(error.__traceback__)]
    if caller and last and last.f_globals.get("__package__") == "hypothesis":
        if isinstance(error, UnsatisfiedAssumption):
            return f"{last.f_code.co_name}() at {Path(caller.f_code.co_filename).name}:{line}"
        if last.f_code.co_name == "assume":
            raise ClaimError("assume() takes one truth value; give a mask to ec.require") from error
    raise error
