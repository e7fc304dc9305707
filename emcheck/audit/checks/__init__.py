"""The laws of EM, in the order in which to read their verdicts."""

from .consistency import consistency
from .domain import domain
from .limits import converged, rate, stopping_rule
from .outputs import criteria, labels, sample, starts
from .reports import e_step, likelihood
from .steps import ascent, fixed_point, m_step
from .symmetries import equivariance, float32, restart

LAWS = (
    *(e_step, m_step, ascent, fixed_point, restart, rate, consistency, domain, likelihood),
    *(equivariance, float32, converged, stopping_rule, starts, labels, criteria, sample),
)
#: An adapter must have one of a law's needs: a method, ``fit.KEY``, or several joined by "and".
NEEDS = {
    e_step.id: ("responsibilities", "fit.responsibilities"),
    likelihood.id: ("log_likelihood", "fit.log_likelihood", "fit.lower_bound"),
    converged.id: ("fit.converged",),
    stopping_rule.id: ("fit.converged and fit.steps and fit.tolerance",),
    float32.id: ("float32 data",),
    starts.id: ("multistart",),
    labels.id: ("fit_predict",),
    criteria.id: ("fit.bic", "fit.aic"),
    sample.id: ("sample",),
}
REASONS = {float32.id: "it needs a step that takes float32 data, and that commutes with a shift"}
