"""Whether a fit came from these data, and by the step that emcheck takes."""

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..families.protocol import Fit
from ..numerics.arrays import Array
from .problem import Problem

# One step of EM never gains this many times what the last did, once a few have been taken.
_LEAP, _FIRST_STEPS = 100, 3
# A trace that was saved to four decimals hides a smaller gain.
_LEAST_GAIN = 2e-4


def checked_against_its_record(fit: Fit, problem: Problem, theta: Array) -> Fit:
    """The fit with a note on any doubt that its own log-likelihoods raise. Worse is refused."""
    image, mean = problem.sweep(theta[None])
    if (loglik := problem.total_log_likelihood(mean[0])) is None:
        return fit
    note = fit.mismatch(loglik, problem.dataset)
    if fit.trace is not None:
        note = _hidden_constraint(fit.trace, problem.n * (problem.sweep(image)[1][0] - mean[0]))
    return replace(fit, notes=(*fit.notes, note)) if note else fit


def _hidden_constraint(trace: Array, gain: float) -> str | None:
    if not gain > _LEAST_GAIN:
        return None
    if len(trace) <= _FIRST_STEPS:
        return (
            "This is the diagnosis of a model without mean.constr or sd.constr. If the fit had "
            "either, it does not apply; save all.loglik with the fit, which shows that."
        )
    if gain > _LEAP * (last := abs(trace[-1] - trace[-2])) + _LEAST_GAIN:
        raise InputError(
            f"by all.loglik this fit's last step gained {last:.2g}, yet one step of plain EM "
            f"gains {gain:.2g}. So it has a constraint (mean.constr or sd.constr), or was saved "
            "without digits = NA, or is of other data. Diagnose a constrained fit as a model of "
            "your own, from its step and log-likelihood"
        )
    return None


def refuse_another_step(fit: Fit, problem: Problem, theta: Array) -> None:
    """A subclass may have changed the step, and then the family's fixed point is not its own."""
    if type(fit).own_step is Fit.own_step:
        return
    model, (shift, scale) = problem.model, problem.units
    data = problem.dataset._replace(rows=shift + scale * problem.data)
    try:
        if (stepped := fit.own_step(problem.parameters(theta), data)) is None:
            return
        theirs = model.pack(model.convert(stepped, problem.units.inverse))
        if np.allclose(theirs, problem.sweep(theta[None])[0][0], 1e-7, 1e-7, equal_nan=True):
            return
        cause = f"takes a step of its own, which is not that of {model.name}"
    except Exception as error:
        cause = f"may take a step of its own, and trying one raised {error!r}"
    raise InputError(
        f"this estimator {cause}; diagnose it as a model of your own, from its step and "
        "log-likelihood (model=)"
    )
