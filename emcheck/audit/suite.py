"""The laws as ordinary claims about one implementation."""

import difflib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..claims.axes import Among, Dependent, among
from ..claims.claim import Claim, Family
from ..errors import InputError
from ..results import Verdict
from ..results.run import Unchecked
from . import checks
from .any_model import laws as any_model
from .any_model.case import ExampleCase
from .case import Scenario
from .implementation import OPTIONAL_METHODS, Implementation, implementations_in
from .targets import adapter_for
from .textbook_case import TextbookCase


def laws(implementation: Any, *, known: Mapping[str, str] | None = None) -> list[Claim]:
    """The laws of EM as claims. Assigned to a name in a test file, they are its tests.

    Parameters
    ----------
    implementation
        An adapter, an `emcheck.Model`, a class with the interface of scikit-learn's
        ``GaussianMixture``, one of hmmlearn's classes, or one of ``"sklearn"``,
        ``"hmmlearn"`` and ``"emcheck"``.
    known
        Failures to expect, each with its reason: ``{"converged": "...", "m-step[tied]": "..."}``.
        Such a law passes only by being refuted again, so a repair does not go unnoticed.
    """
    return plan(implementation, known)[0]


def plan(
    implementation: Any, known: Mapping[str, str] | None
) -> tuple[list[Claim], list[Unchecked]]:
    """The laws that apply, and each other one with the reason that it does not."""
    variants = implementations_in(adapter_for(implementation))
    audited = [(each, _abilities(each)) for each in variants]
    catalogue = checks if variants[0].family else any_model
    applicable, claims, unchecked = {law.id: law for law in catalogue.LAWS}, [], []
    for id, title in ((law.id, law.title) for law in checks.LAWS):
        if not (law := applicable.get(id)):
            unchecked.append(Unchecked(id, title, "it needs the textbook of a known family"))
            continue
        needs = catalogue.NEEDS.get(id, ("step",))
        able = [each for each, has in audited if any(set(n.split(" and ")) <= has for n in needs)]
        if able:
            # Each model gets the law's axes in its own way. Only δ stays with the claim.
            claim = law.on(*(_family(law, each) for each in able))
            delta = {name: axis for name, axis in law.axes.items() if name == "delta"}
            claims.append(replace(claim, axes=delta, replicates=law.replicates or 1))
        else:
            reason = catalogue.REASONS.get(id, f"it needs the adapter's {' or '.join(needs)}")
            unchecked.append(Unchecked(id, law.title, reason))
    return _expecting(claims, known or {}), unchecked


def _abilities(audited: Implementation) -> set[str]:
    """The methods that an adapter has, and whatever else a first case shows that it can do."""
    kind = TextbookCase if audited.family else ExampleCase
    with np.errstate(all="ignore"):
        shown = kind.abilities_of(Scenario(audited))
    return {"step", *filter(audited.has, OPTIONAL_METHODS), *shown}


def _family(law: Claim, audited: Implementation) -> Family:
    axes: dict[str, Any] = {}
    # A statistical law costs hundreds of fits for each case, and keeps to the first options.
    if len(audited.options) > 1 and "delta" not in law.axes:
        axes["options"] = among(*audited.options)
    searched = dict(law.axes)
    if family := audited.family:
        for name, values in family.axes.items():
            searched[name] = among(*values[-1 if "delta" in law.axes else 0 :])
        searched = {name: axis for name, axis in searched.items() if name not in family.unused}
        if "flaw" in searched:
            searched["flaw"] = among(*searched["flaw"].values, *family.flaws)
    searched.pop("delta", None)
    axes |= {name: _within(audited, name, axis) for name, axis in searched.items()}
    return Family(audited.name, partial(Scenario, audited), axes)


def _within(audited: Implementation, name: str, axis: Any) -> Any:
    """The part of an axis that the implementation accepts."""
    if name not in audited.ranges:
        return axis
    if isinstance(axis, Dependent):
        low, high = audited.ranges[name]
        words = f"{axis.description}, within {low:,} to {high:,}"
        return replace(
            axis, build=lambda *v: _within(audited, name, axis.build(*v)), description=words
        )
    if isinstance(axis, Among):
        return among(*dict.fromkeys(audited.clip(name, value) for value in axis.values))
    return replace(axis, low=audited.clip(name, axis.low), high=audited.clip(name, axis.high))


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
