"""Run a stored witness again, on the streams that produced it."""

import math
from dataclasses import dataclass

from ..claims.values import OpaqueValueError
from ..errors import ClaimError, InputError
from ..results import Coverage, Fault, Result, Verdict, Witness
from .api import describe_fault, judge
from .check import Check, ClaimRaisedError
from .coverage import confirm
from .evaluator import Evaluator, Request
from .job import Job
from .kind import kind_named
from .means import MEAN, MeanEvidence, confirm_mean
from .options import Options
from .runners import InlineRunner


@dataclass(frozen=True)
class Replay:
    """What the witness does today."""

    #: Whether it still leads to the stored verdict.
    reproduces: bool
    #: Whether its two sides are also the stored ones.
    identical: bool
    witness: Witness | None = None
    coverage: Coverage | None = None
    fault: Fault | None = None


def _judged_again(job: Job, stored: Result, options: Options) -> Replay:
    again = judge(job, options)
    same, identical = again.verdict == stored.verdict, again.witness == stored.witness
    return Replay(same, identical, again.witness, again.coverage, again.fault)


def replay(job: Job, stored: Result, options: Options) -> Replay:
    if stored.witness is None:
        raise InputError(f"{stored.label} is {stored.verdict}, and has no witness to replay")
    try:
        evaluator = Evaluator(job, options.seed, kind_named(job.claim.kind))
        case = evaluator.space.from_json(stored.witness.parameters)
    except OpaqueValueError:
        # JSON cannot hold this value of a strategy, but the same seed draws it again.
        return _judged_again(job, stored, options)
    except (ClaimError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"the axes of {stored.label} have changed since this witness was stored: {error}"
        ) from error

    if stored.verdict == Verdict.ERROR and not stored.witness.replicates:
        # It arose in a stage that is more than one draw of replicates.
        return _judged_again(job, stored, options)
    check = Check(evaluator, InlineRunner(evaluator), options, MeanEvidence())
    stage, coverage = stored.witness.stage, None
    try:
        if stored.verdict == Verdict.REFUTED and stage.startswith("confirm"):
            found = confirm(check, case, stage)
            hit = found is not None and found.verdict == Verdict.REFUTED
            witness, coverage = (found.witness, found.coverage) if found else (None, None)
        elif stored.verdict == Verdict.REFUTED and stage.startswith(MEAN):
            verdict, witness = confirm_mean(check, case, stage)
            hit = verdict == Verdict.REFUTED
        else:
            tally = check.measure(Request(case, stage, stored.witness.replicates))
            hit, witness = tally.hits > 0, check.witness(case, tally, stage)
    except ClaimRaisedError as error:
        fault = describe_fault(error.raised, job)
        return Replay(stored.verdict == Verdict.ERROR, fault == stored.fault, fault=fault)
    identical = witness is not None and all(
        now == then or (now is not None and then is not None and math.isclose(now, then))
        for now, then in [
            (witness.left, stored.witness.left),
            (witness.right, stored.witness.right),
        ]
    )
    return Replay(hit and stored.verdict != Verdict.ERROR, identical, witness, coverage)
