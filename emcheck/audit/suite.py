"""The laws as ordinary claims about one implementation."""

import difflib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..claims.axes import among
from ..claims.claim import Claim, Family
from ..errors import InputError
from ..results import Verdict
from .answers import BreakdownError
from .case import Case, Scenario
from .checks import LAWS, NEEDS
from .implementation import OPTIONAL_METHODS, Implementation, implementations_in
from .targets import adapter_for
from .transcript import value_of


def laws(implementation: Any, *, known: Mapping[str, str] | None = None) -> list[Claim]:
    """The laws of EM as claims. Assigned to a name in a test file, they are its tests.

    Parameters
    ----------
    implementation
        An adapter, a class with the interface of scikit-learn's ``GaussianMixture``, or one of
        ``"sklearn"``, ``"hmmlearn"`` and ``"emcheck"``.
    known
        Failures to expect, each with its reason: ``{"converged": "...", "m-step[tied]": "..."}``.
        Such a law passes only by being refuted again, so a repair does not go unnoticed.
    """
    audited = [(each, _abilities(each)) for each in implementations_in(adapter_for(implementation))]
    claims = []
    for law in LAWS:
        needs = [set(need.split(" and ")) for need in NEEDS.get(law.id, ["step"])]
        models = [_family(law, each) for each, able in audited if any(n <= able for n in needs)]
        claims += [replace(law.on(*models), replicates=law.replicates or 1)] if models else []
    return _expecting(claims, known or {})


def _abilities(implementation: Implementation) -> set[str]:
    """The methods that an adapter has, and as ``fit.KEY`` what its fit reports."""
    able = {"step", *filter(implementation.has, OPTIONAL_METHODS)}
    try:
        with np.errstate(all="ignore"):
            case = Case(Scenario(implementation), np.random.default_rng(0))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the adapter's objective is unusable: {error!r}") from error
    with suppress(BreakdownError):
        case.step(case.start)
    # An answer in another form is a mistake in the adapter, and no finding about EM.
    answer = value_of(case.transcript.variables.get("stepped", case.start))
    if not (isinstance(answer, Mapping) and case.start.keys() <= answer.keys()):
        raise InputError(f"the adapter's step must return a dict with {', '.join(case.start)}")
    if "fit" in able:
        try:
            able |= {f"fit.{key}" for key in case.ask("fit", case.start, 1)}
        except BreakdownError:  # The laws then report the breakdown, with its input.
            needs = (word for each in NEEDS.values() for need in each for word in need.split())
            able |= {need for need in needs if need.startswith("fit.")}
    return able


def _family(law: Claim, audited: Implementation) -> Family:
    axes = {name: among(value) for name, value in audited.family.fixed.items() if name in law.axes}
    # A statistical law costs hundreds of fits for each case, and keeps to the first options.
    if len(audited.options) > 1 and "delta" not in law.axes:
        axes = {"options": among(*audited.options), **axes}
    return Family(audited.name, partial(Scenario, audited), axes)


def _expecting(claims: list[Claim], known: Mapping[str, str]) -> list[Claim]:
    if not isinstance(known, Mapping):
        raise InputError("known is a dict from a law's id to the reason that it fails")
    labels = [f"{claim.id}[{family.name}]" for claim in claims for family in claim.models]
    labels += [claim.id for claim in claims]
    for label, reason in known.items():
        if label not in labels:
            close = difflib.get_close_matches(str(label), labels, n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"the known failure {label!r} is no law of this audit{hint}")
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"the known failure {label!r} needs a reason")
    marked = []
    for claim in claims:
        reasons = {
            family.name: reason
            for family in claim.models
            if (reason := known.get(f"{claim.id}[{family.name}]", known.get(claim.id, "")))
        }
        if reasons:
            note = "A known failure: " + "; ".join(dict.fromkeys(reasons.values()))
            claim = replace(claim, expect=dict.fromkeys(reasons, Verdict.REFUTED), note=note)
        marked.append(claim)
    return marked
