"""The laws that hold for any model. They compare the step with the adapter's own likelihood."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from ... import about, always, among, integers, require, with_probability
from ...families.free import Parameters
from ..calling import call
from ..checks.domain import membership
from ..law import laws_on
from ..transcript import Assertion, Recorded, record
from .case import ExampleCase

law = laws_on(ExampleCase)
_ANYWHERE = {"rows": integers(100, 3_000, log=True), "offset": among(0.3, 0.0, 1.0)}
_SETTLING = {"rows": among(200, 1_000), "offset": among(0.1, 0.0)}


def _membership(case: ExampleCase, end: Parameters) -> Iterator[Assertion]:
    yield from membership(case, end)
    if case.has("admits") and not case.adapter.admits(end):
        yield Assertion.broken("the step leaves the parameter space", "not adapter.admits({})", end)


def _path(case: ExampleCase) -> Iterator[tuple[Parameters, Parameters]]:
    """Each step's start and end. A collapse may end it, but not at its first step."""
    start, end = case.start, case.step_unless_refused(case.start)
    for _ in range(case.recipe.steps):
        yield start, end
        start, end = end, case.measure("step", end).value
        if not case.inside(end):
            return
        case.keep("stepped", Recorded(end, "{}.step({})", case.likelihood, start))


def _slack(case: ExampleCase, end: Parameters) -> Parameters:
    share = 1e-8 + 1e3 * case.epsilon
    return {n: np.full_like(v, share * (np.abs(v).max() or 1.0)) for n, v in end.items()}


@about(id="m-step", title="The step maximises Q", cases=12)
@always(**_ANYWHERE)
@law
def m_step(case: ExampleCase) -> Iterator[Assertion]:
    r"""No point near the end of a step from $\theta$ has a higher $Q(\cdot \mid \theta)$, by the
    model's own $Q$."""
    start, end = case.start, case.step_unless_refused(case.start)
    yield from (each for each in _membership(case, end) if not each.holds)

    def q(point: Parameters) -> Recorded:
        value = call(case.adapter.q, case.data, start, point, **case.options)
        return Recorded(value, "call(adapter.q, {}, {}, {}, **options)", case.data, start, point)

    better, entry = case.around(end, lambda point: q(point).value).ascend()
    complaint = f"Q is higher at another {case.words(*entry)} than at the end of the step"
    yield Assertion(complaint, q(better), "≤", q(end), case.slack)


@about(id="ascent", title="The likelihood never falls", cases=20)
@always(**_ANYWHERE, steps=among(1, 40))
@law
def ascent(case: ExampleCase) -> Iterator[Assertion]:
    """No step lowers the adapter's own log-likelihood."""
    for start, end in _path(case):
        yield from (each for each in _membership(case, end) if not each.holds)
        before, after = case.measure("at", start), case.measure("at", end)
        require(start is case.start or bool(np.isfinite(after.value)), "EM does not collapse")
        complaint = "the log-likelihood before a step is above that after it"
        yield Assertion(complaint, before, "≤", after, case.slack)


@about(id="fixed-point", title="The fixed points are the likelihood's stationary points", cases=8)
@always(**_SETTLING)
@law
def fixed_point(case: ExampleCase) -> Iterator[Assertion]:
    """Where the step comes to rest, the likelihood rises in no direction that the constraints
    allow. A step from a maximum of the likelihood, found without the step, stays there."""
    if rest := case.fixed_point(case.start):
        better, (name, index) = case.around(rest).ascend()
        complaint = (
            "the step's fixed point is not a stationary point: the log-likelihood is higher at "
            f"another {case.words(name, index)}"
        )
        if np.array_equal(rest[name], case.start[name]):
            complaint += f", which the step never changes; if {name} is known, declare it 'fixed'"
        yield Assertion(
            complaint, case.measure("at", better), "≤", case.measure("at", rest), case.slack
        )
    top = case.around(case.truth).ascend()[0]
    before, after = case.measure("at", top), case.measure("at", case.step_unless_refused(top))
    complaint = "a step moves away from a maximum, and lowers the log-likelihood"
    yield Assertion(complaint, before, "≤", after, case.slack)


@about(id="restart", title="The same call gives the same step", cases=10)
@always(**_ANYWHERE)
@law
def restart(case: ExampleCase) -> Iterator[Assertion]:
    """A step depends on its data and its start alone: it keeps no state, and is not random."""
    first = case.step_unless_refused(case.start)
    case.step_unless_refused(first)
    complaint = "{} differs when a step is repeated, after another"
    yield from case.agreement(case.step(case.start), record(first), _slack(case, first), complaint)


@about(id="rate", title="The rate is a fraction of missing information", cases=6)
@always(**_SETTLING)
@law
def rate(case: ExampleCase) -> Iterator[Assertion]:
    r"""At a fixed point, with $J$ the step's Jacobian and $I$ the observed information, $IJ$ is
    the symmetric matrix $I - I I_c^{-1} I$, so the eigenvalues of $J$ are real and not negative.
    That holds for an exact M-step, and need not for a generalised one."""
    rest = case.fixed_point(case.start)
    require(rest is not None, "the step comes to rest")
    assert rest is not None
    near, slack = case.around(rest), max(1e-3, case.width)

    def anywhere() -> Parameters:
        draws = case.rng.normal(size=len(near.axes))
        return near.direction(case.width * draws / np.linalg.norm(draws))

    def coupling(first: Parameters, second: Parameters) -> Recorded:
        # Too little curvature is rounding: the data do not determine that direction.
        sizes = [case.measure("information", rest, each, each).value for each in (first, second)]
        require(bool(np.min(sizes) > 1e-3 * case.width**2), "the data determine the parameters")
        share = case.measure("coupling", rest, first, second)
        require(bool(np.isfinite(share.value)), "the fixed point is not at an edge")
        return share

    for _ in range(3):
        first, second = anywhere(), anywhere()
        complaint = "the M-step is not exact: at the fixed point, I·J is not symmetric"
        yield Assertion(complaint, coupling(first, second), "≈", coupling(second, first), slack)
    # Powers of I − J, which lead to J's lowest eigenvalue.
    for _ in range(12):
        first = case.likelihood.moved(first, case.measure("response", rest, first).value, -1)
        size = case.measure("information", rest, first, first).value
        require(bool(size > 0), "the data determine the parameters")
        first = {name: values * case.width / np.sqrt(size) for name, values in first.items()}
    complaint = "the step overshoots: at the fixed point, its Jacobian has a negative eigenvalue"
    yield Assertion(complaint, 0.0, "≤", coupling(first, first), slack)


@about(id="consistency", title="The estimate is near the truth", cases=1)
@with_probability(rows=among(1_000), delta=among(0.5))
@law
def consistency(case: ExampleCase) -> Iterator[Assertion]:
    r"""Steps from the parameters that drew the data gain no more log-likelihood than sampling
    explains, with probability $1 - \delta$: twice the gain is at most the $\chi^2$ quantile at
    0.999. It fails if the likelihood is not that of the data."""
    end = case.keep("stepped", case.measure("settled", case.truth, 20))
    require(case.inside(end), "EM does not collapse")
    gain = case.measure("at", end) - case.measure("at", case.truth)
    complaint = "the estimate is more likely than the truth, by more than sampling explains"
    yield Assertion(complaint, gain, "≤", chdtri(case.free_count, 0.001) / 2)


@about(id="domain", title="A step keeps the constraints", cases=20)
@always(**_ANYWHERE)
@law
def domain(case: ExampleCase) -> Iterator[Assertion]:
    """A step gives finite parameters of the same shapes, which meet the declared constraints."""
    end = case.step_unless_refused(case.start)
    yield from _membership(case, end)
    known = {name: case.start[name] for name in end if case.layout[name].fixed}
    yield from case.agreement(end, end | known, _slack(case, end), "{} is fixed, but has changed")


@about(id="equivariance", title="The order and number of rows do not matter", cases=10)
@always(**_ANYWHERE)
@law
def equivariance(case: ExampleCase) -> Iterator[Assertion]:
    """Reordering the rows or doubling the data changes no step. Each is asked only if the
    adapter's likelihood has that symmetry."""
    end = case.step_unless_refused(case.start)
    for change, other in case.rearrangements().items():
        again, complaint = case.step(case.start, other), f"{{}} changes when {change}"
        yield from case.agreement(again, record(end), _slack(case, end), complaint)


LAWS = (m_step, ascent, fixed_point, restart, rate, consistency, domain, equivariance)
NEEDS = {m_step.id: ("q",), equivariance.id: ("independent rows",)}
REASONS = {equivariance.id: "the likelihood is not a sum over the rows of a numeric array"}
