"""The two ways in: diagnose a fit that you have, or fit the data first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..families import family_named
from ..families.observations import Observations, Response
from ..families.protocol import Fit
from ..numerics.arrays import Array
from .findings import Findings
from .fits import family_of, read_estimator
from .intervals import bootstrap
from .limit import Limit
from .path import Path, follow, settle
from .problem import Problem
from .result import Diagnosis, Status
from .search import Progress, Survey, survey

MAX_REPEATS = 100_000
_FEWEST_REPLICATES = 40


def diagnose(
    fit: Any,
    X: Any,
    *,
    response: Response = None,
    columns: Sequence[str] | None = None,
    model: str | None = None,
    components: int | None = None,
    covariance_type: str | None = None,
    reg_covar: float | None = None,
    drop_incomplete: bool = False,
    starts: int = 0,
    bootstrap: int = 0,
    seed: int = 1,
    max_steps: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Has this fit converged? Follow EM to its fixed point, and measure from there.

    Parameters
    ----------
    fit
        A fitted scikit-learn ``GaussianMixture``, or a dict of a free model's named parameters.
        It is never changed.
    X
        The data it was fitted to: an array, a data frame or a `Table`. ``columns`` names them.
    response
        For a regression: a column of X by name or number, or a separate array.
    model, components, covariance_type, reg_covar
        For a dict only. The first three are read from its names and shapes where possible.
    starts, bootstrap
        How many random starts look for other maxima, and how many resamples are refitted.
    max_steps
        Accelerated EM steps after which the status is ``undetermined``.
    """
    procedure = _Procedure(starts, bootstrap, seed, max_steps, progress or _silent)
    wanted = _given(components, covariance_type, reg_covar)
    observations = Observations.of(X, columns, response)
    if isinstance(fit, Mapping):
        family = family_named(model) if model else family_of(fit)
        given = Fit(family, family.options_of(fit, observations.values, **wanted), fit)
    else:
        given = read_estimator(fit)
        if model or wanted:
            raise InputError("model, components, covariance_type and reg_covar are for a dict only")
        matched = given.matched(Observations.of(X, None, response), named=hasattr(X, "columns"))
        observations = matched if columns is None else observations
    problem = Problem.pose(observations, given, drop_incomplete)
    theta = problem.standardise(given.parameters)
    with np.errstate(all="ignore"):  # trouble ends in a named status, not in a warning
        procedure.progress("Following EM", 0, 1)
        limit, path = settle(problem, theta, procedure.steps(problem))
        return procedure.conclude(limit, path, given, theta, procedure.survey(problem, starts))


def diagnose_data(
    X: Any,
    model: str,
    *,
    components: int | None = None,
    response: Response = None,
    columns: Sequence[str] | None = None,
    covariance_type: str | None = None,
    reg_covar: float | None = None,
    drop_incomplete: bool = False,
    starts: int | None = None,
    bootstrap: int = 0,
    seed: int = 1,
    max_steps: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Fit ``model`` from several random starts, and diagnose the best maximum that they reach.

    A mixture has two components unless told otherwise. The other arguments are `diagnose`'s.
    """
    procedure = _Procedure(starts, bootstrap, seed, max_steps, progress or _silent)
    if starts == 0:
        raise InputError("without a fit to begin from, at least one start is needed")
    family, wanted = family_named(model), _given(components, covariance_type, reg_covar)
    observations = Observations.of(X, columns, response).without_empty_columns()
    unfitted = Fit(family, family.options_of({}, observations.values, **wanted), {})
    problem = Problem.pose(observations, unfitted, drop_incomplete)
    with np.errstate(all="ignore"):
        found = procedure.survey(problem, starts or family.default_starts(problem.model, problem.n))
        path = Path(np.empty(0), np.empty(0))
        if found.maxima:
            limit = found.maxima[0].limit
            procedure.progress("Following plain EM", 0, 1)
            path = follow(limit, found.maxima[0].start)
        else:
            # "Collapsed" is said only if no start might still have been on its way to a maximum.
            kinds = (Status.UNDETERMINED, Status.SADDLE, Status.COLLAPSED)
            limit = next(found.examples[kind].limit for kind in kinds if kind in found.examples)
        return procedure.conclude(limit, path, unfitted, None, found)


def _given(components: int | None, kind: str | None, reg_covar: float | None) -> dict[str, Any]:
    options = {"components": components, "covariance_type": kind, "reg_covar": reg_covar or None}
    return {name: value for name, value in options.items() if value is not None}


def _silent(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class _Procedure:
    """How much work a diagnosis does, and the steps that both ways in share."""

    starts: int | None
    replicates: int
    seed: int
    max_steps: int | None
    progress: Progress

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("starts", self.starts, 0, MAX_REPEATS),
            ("bootstrap", self.replicates or None, _FEWEST_REPLICATES, MAX_REPEATS),
            ("seed", self.seed, 0, 2**64),
            ("max_steps", self.max_steps, 1, 10**9),
        ):
            whole = isinstance(value, int | np.integer)
            if value is not None and not (whole and low <= value <= high):
                raise InputError(f"{name} must be a whole number from {low} to {high:,}: {value!r}")

    def steps(self, problem: Problem) -> int:
        return self.max_steps or problem.affordable_steps(2e11, 1_000, 20_000)

    def survey(self, problem: Problem, starts: int) -> Survey:
        if not starts:
            return Survey()
        rng = np.random.default_rng([0, self.seed])
        return survey(problem, starts, rng, self.steps(problem), self.progress)

    def conclude(
        self, limit: Limit, path: Path, fit: Fit, given: Array | None, found: Survey
    ) -> Diagnosis:
        resampled = None
        if self.replicates and limit.failure is None:
            rng, steps = np.random.default_rng([1, self.seed]), self.steps(limit.problem)
            resampled = bootstrap(limit, self.replicates, rng, steps, self.progress)
        elif self.replicates:
            found.notes.append("There is no bootstrap, because there is no maximum to refit from.")
        return Findings(limit, path, fit, given, found, resampled, self.seed).diagnosis()
