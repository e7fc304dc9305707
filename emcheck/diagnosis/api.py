"""The two ways in: diagnose a fit that you have, or fit the data first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.incomplete_normal.model import IncompleteNormal
from ..numerics.arrays import Array
from .findings import Findings
from .fits import Fit, read_estimator, read_parameters
from .limit import Limit
from .observations import Observations, Response
from .path import Path, follow, settle
from .problem import Problem, Specification
from .result import Diagnosis, Status
from .search import Progress, Survey, bootstrap, survey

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
    options = _Options(starts, bootstrap, seed, max_steps, progress or _silent)
    if isinstance(fit, Mapping):
        observations = Observations.of(X, columns, response)
        wanted = Specification(model or "", components, covariance_type, reg_covar, drop_incomplete)
        given = read_parameters(fit, observations, wanted)
    else:
        given = read_estimator(fit, X, drop_incomplete)
        if (model, components, covariance_type, reg_covar) != (None,) * 4:
            raise InputError("model, components, covariance_type and reg_covar are for a dict only")
        observations = given.matched(Observations.of(X, columns, response), rename=columns is None)
    problem = Problem.pose(observations, given.specification, fitted=True)
    theta = problem.standardise(given.parameters)
    with np.errstate(all="ignore"):  # trouble ends in a named status, not in a warning
        options.progress("Following EM", 0, 1)
        limit, path = settle(problem, theta, options.steps(problem))
        return options.conclude(limit, path, given, theta, options.survey(problem, starts))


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
    options = _Options(starts, bootstrap, seed, max_steps, progress or _silent)
    if starts == 0:
        raise InputError("without a fit to begin from, at least one start is needed")
    wanted = Specification(model, components, covariance_type, reg_covar, drop_incomplete)
    observations = Observations.of(X, columns, response).without_empty_columns()
    problem = Problem.pose(observations, wanted, fitted=False)
    with np.errstate(all="ignore"):
        found = options.survey(problem, starts or _default_starts(problem))
        path = Path(np.empty(0), np.empty(0))
        if found.summits:
            limit = found.summits[0].limit
            options.progress("Following plain EM", 0, 1)
            path = follow(limit, found.summits[0].start)
        else:
            # "Collapsed" is said only if no start might still have been on its way to a maximum.
            kinds = (Status.UNDETERMINED, Status.SADDLE, Status.COLLAPSED)
            limit = next(found.examples[kind].limit for kind in kinds if kind in found.examples)
        return options.conclude(limit, path, Fit(wanted, {}), None, found)


def _default_starts(problem: Problem) -> int:
    if isinstance(problem.model, IncompleteNormal):
        return 5
    return 40 if problem.n * problem.model.size <= 100_000 else 10


def _silent(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class _Options:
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
