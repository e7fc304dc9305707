"""The way in: diagnose a fit that you have, or fit the data first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families.observations import Response
from ..families.protocol import Fit
from . import intervals
from .findings import Findings
from .limit import Limit
from .path import Path, follow, settle
from .posing import Inputs, pose
from .problem import Problem
from .provenance import checked_against_its_record, refuse_another_step
from .result import Candidate, Diagnosis, Status
from .search import Progress, Survey, survey

MAX_REPEATS = 100_000
_FEWEST_REPLICATES = 40
_MOST_CANDIDATES = 100


def diagnose(
    fit: Any,
    X: Any,
    *,
    model: Any = None,
    response: Response = None,
    columns: Sequence[str] | None = None,
    counts: str | ArrayLike | None = None,
    lengths: str | ArrayLike | None = None,
    components: int | Iterable[int] | None = None,
    covariance_type: str | None = None,
    reg_covar: float | None = None,
    drop_incomplete: bool = False,
    structural_zeros: bool = False,
    starts: int | None = None,
    bootstrap: int = 0,
    seed: int = 1,
    max_steps: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Has this fit converged? Follow EM to its fixed point, and measure from there.

    Parameters
    ----------
    fit
        A dict of named parameters, or a fitted estimator or pipeline. It is never changed.
        With None, ``model`` is fitted first: see `diagnose_data`.
    X
        The data it was fitted to: an array, a data frame or a `Table`. ``columns`` names them.
    model
        A family's name, which a dict's keys usually imply. Or a model of your own: an `ec.Model`,
        or any object with ``step(data, start)`` and ``log_likelihood(data, parameters)``.
    response, counts
        The column to regress on the others, and how many times each row was seen. Each is a
        column's name or a separate array.
    lengths
        The lengths of the sequences that the rows form, or the column that labels each one's.
    components, covariance_type, reg_covar
        For a dict only. The first two are read from its shapes where possible.
    structural_zeros
        Whether probabilities that are exactly 0 in the fit are part of the model.
    starts, bootstrap
        How many random starts look for other maxima, and how many resamples are refitted.
    max_steps
        Accelerated EM steps after which the status is ``undetermined``.
    """
    work = _Work(starts, bootstrap, seed, max_steps, progress or (lambda stage, done, total: None))
    inputs = Inputs(X, columns, response, counts, lengths, drop_incomplete)
    posed = []
    for k in _candidates(components, fit is not None):
        said = {"components": k, "covariance_type": covariance_type, "reg_covar": reg_covar}
        options = {name: value for name, value in said.items() if value is not None}
        posed.append(pose(fit, model, options, inputs))
    with np.errstate(all="ignore"):  # trouble ends in a named status, not in a warning
        found = work.fitted(posed) if fit is None else work.followed(*posed[0], structural_zeros)
        return work.resampled(found).diagnosis()


def diagnose_data(X: Any, model: Any, **options: Any) -> Diagnosis:
    """Fit ``model`` from several random starts, and diagnose the best maximum that they reach.

    A mixture has two components unless told otherwise. Of several, such as ``range(1, 7)``, the
    number with the lowest BIC is diagnosed. The ``options`` are `diagnose`'s.
    """
    return diagnose(None, X, model=model, **options)


def _candidates(components: int | Iterable[int] | None, fitted: bool) -> list[Any]:
    if not isinstance(components, Iterable) or isinstance(components, str):
        return [components]
    if fitted:
        raise InputError("a fit has one number of components; leave it out to compare several")
    listed = list(islice(components, _MOST_CANDIDATES + 1))
    if not 0 < len(listed) <= _MOST_CANDIDATES:
        raise InputError(f"compare from 1 to {_MOST_CANDIDATES} numbers of components")
    return list(dict.fromkeys(listed))


@dataclass(frozen=True)
class _Work:
    """How much work a diagnosis may do, and its stages."""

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

    def _steps(self, problem: Problem) -> int:
        return self.max_steps or problem.affordable_steps(2e11, 1_000, 20_000)

    def _survey(self, problem: Problem, starts: int | None) -> Survey:
        if not starts:
            return Survey()
        rng = np.random.default_rng([0, self.seed])
        return survey(problem, starts, rng, self._steps(problem), self.progress)

    def followed(self, fit: Fit, problem: Problem, structural_zeros: bool) -> Findings:
        """Where EM leads from the user's fit."""
        theta = problem.standardise(fit.parameters)
        zeros = problem.model.boundary.gaps(theta) == 0
        pinned = replace(problem, zeros=zeros, structural_zeros=structural_zeros)
        self.progress("Following EM", 0, 1)
        if label := problem.zero_weight(fit.parameters):
            loglik = problem.total_log_likelihood(problem.sweep(theta[None])[1][0])
            cause = f"the {label} is 0, which EM never leaves"
            limit = Limit(problem, theta, loglik, Status.COLLAPSED, cause, False, stuck=True)
            limit = replace(limit, remedy="Drop that component, or give it some weight.")
            path = Path(np.empty(0), theta)
        else:
            refuse_another_step(fit, problem, theta)
            fit = checked_against_its_record(fit, problem, theta)
            limit, path = settle(pinned, theta, self._steps(problem))
            if limit.is_fixed_point:
                refuse_another_step(fit, problem, limit.theta)
        return Findings(
            limit, path, fit, theta, self._survey(problem, self.starts), None, self.seed
        )

    def fitted(self, posed: list[tuple[Fit, Problem]]) -> Findings:
        """The best maximum that random starts reach; of several models, the one of lowest BIC."""
        if self.starts == 0:
            raise InputError("without a fit to begin from, at least one start is needed")
        surveys = [
            self._survey(
                problem, self.starts or fit.family.default_starts(problem.model, problem.n)
            )
            for fit, problem in posed
        ]
        limits = [found.best.limit for found in surveys]
        bics = [None if limit.spurious else limit.bic for limit in limits]
        chosen = int(np.argmin([np.inf if bic is None else bic for bic in bics]))
        comparison = tuple(
            Candidate(
                fit.options["components"],
                limit.failure or Status.CONVERGED,
                limit.loglik,
                problem.model.free_count,
                bic,
            )
            for (fit, problem), limit, bic in zip(posed, limits, bics, strict=True)
            if len(posed) > 1
        )
        found, limit = surveys[chosen], limits[chosen]
        self.progress("Following plain EM", 0, 1)
        path = Path(np.empty(0), limit.theta) if limit.failure else follow(limit, found.best.start)
        return Findings(limit, path, posed[chosen][0], None, found, None, self.seed, comparison)

    def resampled(self, found: Findings) -> Findings:
        if self.replicates and found.limit.failure:
            found.survey.notes.append(
                "There is no bootstrap, because there is no maximum to refit from."
            )
        elif self.replicates:
            rng, steps = np.random.default_rng([1, self.seed]), self._steps(found.limit.problem)
            draws = intervals.bootstrap(found.limit, self.replicates, rng, steps, self.progress)
            return replace(found, bootstrap=draws)
        return found
