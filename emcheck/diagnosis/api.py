"""The two ways in: diagnose a fit that you have, or fit the data first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.observations import Observations, Response
from . import intervals
from .findings import Findings
from .fits import read_fit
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
        A fitted scikit-learn ``GaussianMixture``, or a dict of a free model's named parameters.
        It is never changed. With None, ``model`` is fitted first: see `diagnose_data`.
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
    _check_effort(starts, bootstrap, seed, max_steps)
    options = {
        "components": components,
        "covariance_type": covariance_type,
        "reg_covar": reg_covar or None,
    }
    observations = Observations.of(X, columns, response)
    if fit is None:
        observations = observations.without_empty_columns()
    observations = observations.without_row_numbers(fitted=fit is not None)
    given = read_fit(fit, model, options, observations.values)
    matched = given.matched(observations, named=hasattr(X, "columns") and columns is None)
    problem = Problem.pose(matched if columns is None else observations, given, drop_incomplete)
    if fit is None and starts == 0:
        raise InputError("without a fit to begin from, at least one start is needed")
    if fit is None and starts is None:
        starts = given.family.default_starts(problem.model, problem.n)
    theta = None if fit is None else problem.standardise(given.parameters)
    steps = max_steps or problem.affordable_steps(2e11, 1_000, 20_000)
    progress = progress or (lambda stage, done, total: None)

    with np.errstate(all="ignore"):  # trouble ends in a named status, not in a warning
        found, resampled = Survey(), None
        if starts:
            found = survey(problem, starts, np.random.default_rng([0, seed]), steps, progress)
        progress("Following EM", 0, 1)
        limit, path = _best(found) if theta is None else settle(problem, theta, steps)
        if bootstrap and limit.failure is None:
            rng = np.random.default_rng([1, seed])
            resampled = intervals.bootstrap(limit, bootstrap, rng, steps, progress)
        elif bootstrap:
            found.notes.append("There is no bootstrap, because there is no maximum to refit from.")
        return Findings(limit, path, given, theta, found, resampled, seed).diagnosis()


def diagnose_data(X: Any, model: str, **options: Any) -> Diagnosis:
    """Fit ``model`` from several random starts, and diagnose the best maximum that they reach.

    A mixture has two components unless told otherwise. The ``options`` are `diagnose`'s.
    """
    return diagnose(None, X, model=model, **options)


def _best(found: Survey) -> tuple[Limit, Path]:
    if found.maxima:
        return found.maxima[0].limit, follow(found.maxima[0].limit, found.maxima[0].start)
    # "Collapsed" is said only if no start might still have been on its way to a maximum.
    kinds = (Status.UNDETERMINED, Status.SADDLE, Status.COLLAPSED)
    limit = next(found.examples[kind].limit for kind in kinds if kind in found.examples)
    return limit, Path(np.empty(0), limit.theta)


def _check_effort(starts: int | None, replicates: int, seed: int, max_steps: int | None) -> None:
    for name, value, low, high in (
        ("starts", starts, 0, MAX_REPEATS),
        ("bootstrap", replicates or None, _FEWEST_REPLICATES, MAX_REPEATS),
        ("seed", seed, 0, 2**64),
        ("max_steps", max_steps, 1, 10**9),
    ):
        if value is not None and not (isinstance(value, int | np.integer) and low <= value <= high):
            raise InputError(f"{name} must be a whole number from {low} to {high:,}: {value!r}")
