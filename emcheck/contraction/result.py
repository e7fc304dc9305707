"""What `emcheck.rates` returns, and how it reads in words."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..results import to_json
from ..results.text import format_value
from .records import ROUNDING, ErrorBound, Guarantee, Guarantees, OracleRates, SampleRates


@dataclass(frozen=True, repr=False)
class Rates:
    """What `rates` finds. Print it for the numbers with their meaning.

    ``oracle`` holds the population's quantities, ``sample`` those of the data if there are any,
    and ``guarantees`` the sample sizes for a given δ.
    """

    model: str
    theta_star: tuple[float, ...]
    radius: float
    #: R, or None if it is infinite.
    outer_radius: float | None
    quadratic: bool
    oracle: OracleRates
    sample: SampleRates | None
    guarantees: Guarantees | None
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. `sample` and `guarantees` are left out unless they were asked for."""
        optional = ("sample", "guarantees")
        return {key: value for key, value in to_json(self).items() if value or key not in optional}

    def __repr__(self) -> str:
        return describe(self)


def describe(rates: Rates) -> str:
    outer = "∞" if rates.outer_radius is None else f"{rates.outer_radius:g}"
    sections = {
        "The population": _population(rates.oracle, rates),
        "This data set": _data_set(rates.sample, rates) if rates.sample else (),
        "How much data": _guarantees(rates.guarantees, rates) if rates.guarantees else (),
        "Notes": rates.notes,
    }
    lines = [
        f"{rates.model} at θ* = {format_value(list(rates.theta_star))}, with r = {rates.radius:g} "
        f"and R = {outer}"
    ]
    for heading, sentences in sections.items():
        body = [
            textwrap.fill(sentence, 96, initial_indent="  ", subsequent_indent="    ")
            for sentence in sentences
        ]
        lines += ["", heading, *body] if body else []
    return "\n".join(lines)


def _population(oracle: OracleRates, rates: Rates) -> Iterator[str]:
    kappa = oracle.kappa
    if kappa is None:
        yield "Q is not strongly concave on these balls (ν̄ ≤ 0), so Theorem 3.1 does not apply."
    elif kappa < 1 - ROUNDING:
        yield (
            f"κ̄ = {kappa:.6g}, found by search, is below 1. Unless the search missed a larger "
            "value, EM contracts at that rate by Theorem 3.1."
        )
    else:
        yield f"κ̄ = {kappa:.6g} is not below 1, so Theorem 3.1 promises nothing on this ball."
        if rates.quadratic and kappa < 2 * (1 - ROUNDING):
            yield f"Its sharp form, for exact M-steps, needs only κ̄/2 < 1. That is {kappa / 2:.6g}."
    yield f"γ̄ = {oracle.gamma:.6g} is how fast Q's gradient at θ* moves with θ, found by search."
    if oracle.gamma == 0:
        yield "A zero there is exact if nothing is hidden, and otherwise a value below 1e-308."
    yield f"ν̄ = {oracle.nu:.6g} is how sharply Q bends. κ̄ is γ̄/ν̄."
    if errors := oracle.standard_errors:
        yield (
            f"The population is simulated. Standard errors: {errors['gamma']:.2g} for γ̄, "
            f"{errors['nu']:.2g} for ν̄ and {errors['kappa']:.2g} for κ̄."
        )
    yield (
        f"The worst EM step that the search found multiplies the error by {oracle.worst_step:.6g}. "
        f"Near θ* the factor is {oracle.local_rate:.6g}."
    )
    if paper := oracle.paper:
        bound = "no bound on κ̄ here" if paper.kappa is None else f"κ̄ ≤ {paper.kappa:.4g}"
        useless = ", which does not show contraction" if (paper.kappa or 0) >= 1 else ""
        yield f"The paper ({paper.source}) gives {bound}{useless}."
    same = "" if rates.quadratic else ", with R = r"
    if oracle.largest_radius == 0:
        yield "No radius, however small, has κ̄ < 1."
    elif oracle.largest_radius_limit == "none":
        yield f"The search finds κ̄ below 1 as far as it went, to r = {oracle.largest_radius:.4g}."
    else:
        edge = (
            ""
            if oracle.largest_radius_limit == "contraction"
            else ", where the parameter space ends"
        )
        yield f"The search finds κ̄ below 1 up to r = {oracle.largest_radius:.4g}{same}{edge}."


def _bound(bound: ErrorBound, enclosed: bool) -> str:
    """A bound that rests on a search or a simulation is only an estimate."""
    formula = f"{bound.rate:.4g}ᵗ·(first error) + {bound.floor:.4g}"
    if enclosed:
        return f"the error after t steps is at most {formula}"
    return f"the bound on the error after t steps is estimated as {formula}"


def _data_set(sample: SampleRates, rates: Rates) -> Iterator[str]:
    if sample.fixed_point is None:
        yield f"EM from θ* reaches no fixed point on these data: it ends as {sample.status}."
    else:
        yield (
            f"EM ends at {format_value(list(sample.fixed_point))}, {sample.distance:.4g} from θ*. "
            f"Near there each step multiplies its distance by {sample.rate:.6g}."
        )
    if not (enclosed := sample.gamma_upper is not None):
        yield f"A search finds Γ̄ₙ = {sample.gamma:.6g}. Γ̄ₙ may be larger, and V̄ₙ smaller."
    else:
        yield (
            f"Γ̄ₙ is enclosed: {sample.gamma:.6g} is attained at a point, and "
            f"{sample.gamma_upper:.6g} is a floating-point bound from above."
        )
    ratio = "" if sample.kappa is None else f", so Γ̄ₙ/V̄ₙ = {sample.kappa:.6g} is the sample's κ̄"
    yield f"V̄ₙ = {sample.nu:.6g}{ratio}."
    yield f"Ēₙ = {sample.error:.6g} is how hard the sample's noise pulls EM away from θ*."
    if sample.error_bound:
        yield f"By Theorem 3.2, {_bound(sample.error_bound, enclosed)}."
    else:
        yield "Theorem 3.2 is not known to apply: it needs Ēₙ < r(V̄ₙ − Γ̄ₙ)."
    if sample.sharp_error_bound:
        yield f"By its sharp form, {_bound(sample.sharp_error_bound, enclosed)}."
    elif rates.quadratic:
        yield "Nor is its sharp form, which needs Ēₙ < r(2V̄ₙ − Γ̄ₙ)."


def _guarantee(name: str, guarantee: Guarantee | None, limit: int) -> Iterator[str]:
    if guarantee is None:
        yield f"{name} applies at no sample size, because it needs κ̄ < {limit}."
        return
    start = f"{name} applies from about n = {guarantee.sample_size:,}."
    if guarantee.bound is None:
        yield f"{start} n = {guarantee.n:,} is too few."
    else:
        yield (
            f"{start} At n = {guarantee.n:,}, {_bound(guarantee.bound, enclosed=False)}, and "
            f"{guarantee.iterations} "
            f"step{'s reach' if guarantee.iterations != 1 else ' reaches'} that statistical floor."
        )


def _guarantees(found: Guarantees, rates: Rates) -> Iterator[str]:
    yield from _guarantee("Theorem 3.2", found.theorem, 1)
    if rates.quadratic:
        yield from _guarantee("The sharp form", found.sharp, 2)
    if stated := [each for each in (found.theorem, found.sharp) if each]:
        extrapolated = any(each.extrapolated for each in stated)
        scaled = ", and scaled like 1/√n to larger samples" if extrapolated else ""
        yield (
            f"These are estimates. ε₁, ε₂ and ε_s were simulated at δ = {found.delta:g} "
            f"(seed {found.seed}) on a fixed set of points{scaled}."
        )
