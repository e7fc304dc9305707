"""The one path from a claim to its result."""

import linecache
from concurrent.futures import Executor
from pathlib import Path

from ..claims.claim import Claim, Family
from ..errors import InputError, WorkerLostError
from ..results import Fault, Result, Verdict, Witness
from .check import Check, ClaimRaisedError, OutOfBudgetError
from .evaluator import Evaluator
from .evidence import Evidence
from .exploration import explore
from .independence import require_independent_draws
from .job import Job
from .kind import Kind, kind_named
from .options import DEFAULT_SEED, Options
from .runners import runner_for
from .tally import Raised, capture

_JUDGE = Path(__file__).parent


def check(
    claim: Claim,
    *,
    model: str | Family | None = None,
    seed: int = DEFAULT_SEED,
    profile: str = "default",
    max_seconds: float | None = None,
    max_replicates: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Judge one claim. One seed gives one result, whatever the executor.

    Parameters
    ----------
    model
        The name of one of the claim's models, if it has several, or any other family.
    profile
        "default", or "thorough" for five times the search.
    max_seconds, max_replicates
        A budget. If it runs out, the verdict is ``inconclusive``, with what was learnt.
    executor
        Any `concurrent.futures.Executor`. By default the work runs in this process.
    """
    if not isinstance(claim, Claim):
        raise InputError(
            f"{claim!r} is not a claim; decorate it with @ec.always(...) or another kind of claim"
        )
    options = Options(seed, profile, max_seconds, max_replicates)
    return judge(Job(claim, _family(claim, model)), options, executor)


def _family(claim: Claim, model: str | Family | None) -> Family | None:
    if isinstance(model, Family) or (model is None and not claim.models):
        return model
    matches = [family for family in claim.models if model in (None, family.name)]
    if len(matches) != 1:
        names = ", ".join(family.name for family in claim.models) or "no model"
        raise InputError(f"{claim.id} runs on {names}; choose one with model=")
    return matches[0]


def judge(job: Job, options: Options, executor: Executor | None = None) -> Result:
    kind = kind_named(job.claim.kind)
    evidence, check = kind.evidence(), None
    try:
        evaluator = Evaluator(job, options.seed, kind)
        check = Check(evaluator, runner_for(evaluator, executor), options, evidence)
        evidence.ranges = evaluator.space.describe()
        verdict, summary = _decide(kind, check)
    except WorkerLostError:
        raise
    except Exception as error:
        raised = error.raised if isinstance(error, ClaimRaisedError) else capture(error)
        evidence.fault = fault = describe_fault(raised, job)
        if isinstance(error, ClaimRaisedError) and (request := error.request):
            parameters = evaluator.space.to_json(request.case)
            evidence.witness = Witness(
                parameters, stage=request.stage, replicates=request.replicates
            )
        verdict, summary = Verdict.ERROR, f"{fault.location}: {fault.message}"
    if error_share := evidence.simulation_error:
        summary += (
            f" The population is simulated; up to {error_share:.2g} of a side was allowed for that."
        )
    claim = job.claim
    return Result(
        **vars(evidence),
        id=claim.id,
        model=job.model,
        verdict=verdict,
        expected=claim.expected(job.model),
        kind=claim.kind,
        summary=summary,
        statement=claim.statement,
        title=claim.title,
        source=claim.source,
        uses=claim.uses,
        corrected_by=claim.corrected_by,
        impact=claim.impact,
        consequence=claim.consequence,
        note=claim.note,
        replicates=check.replicates if check else 0,
    )


def _decide(kind: Kind[Evidence], check: Check[Evidence]) -> tuple[Verdict, str]:
    evidence = check.evidence
    kind.validate(check)
    try:
        ranked = explore(check)
        require_independent_draws(check, ranked)
        verdict, summary = kind.decide(check, ranked)
    except OutOfBudgetError:
        verdict, summary = None, ""
        if evidence.witness:
            verdict, summary = Verdict.REFUTED, "A witness was confirmed before the budget ran out."
    if evidence.witness and verdict is not None:
        return verdict, summary
    if verdict is None or check.search_cut_short:
        sought = "example" if kind.seeks else "counterexample"
        return Verdict.INCONCLUSIVE, (
            f"The budget ran out before any {sought} was confirmed. "
            f"Cases: {evidence.cases}. Replicates: {check.replicates:,}."
        )
    if 10 * evidence.admitted < evidence.cases and verdict != Verdict.DOUBTFUL:
        strictest = max(evidence.premises, key=lambda premise: premise.excluded_replicates)
        return Verdict.VACUOUS, (
            f"The premises held in {evidence.admitted} of {evidence.cases} cases; "
            f"“{strictest.name}” excluded the most."
        )
    return verdict, summary


def describe_fault(raised: Raised, job: Job) -> Fault:
    """Point at the deepest line in the claim's own file, or else at its definition."""
    code = job.claim.function.__code__
    homes = {code.co_filename}
    if job.family and (build := getattr(job.family.build, "__code__", None)):
        homes.add(build.co_filename)
    frames = [
        frame for frame in raised.frames if Path(frame[0]).parent.parts[-2:] != _JUDGE.parts[-2:]
    ]
    own = [frame for frame in frames if frame[0] in homes]
    definition = (code.co_filename, code.co_firstlineno, code.co_name)
    file, line, _ = own[-1] if own else definition
    # File names alone, so that a result does not depend on where it was computed.
    lines = [
        f"{Path(path).name}:{number} in {name}\n  {linecache.getline(path, number).strip()}".strip()
        for path, number, name in (frames[frames.index(own[0]) :] if own else [definition])[-12:]
    ]
    return Fault(raised.message, f"{Path(file).name}:{line}", "\n".join(lines))
