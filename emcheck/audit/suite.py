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
from ..claims.comparisons import Comparison
from ..errors import InputError
from ..families.incomplete_normal.model import IncompleteNormal
from ..results import Verdict
from .bench import Bench, BreakdownError, examine
from .catalogue import LAWS, Law
from .problems import Recipe
from .subject import OPTIONAL_METHODS, Subject, Variant
from .targets import adapter_for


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
    subject = Subject.of(adapter_for(implementation))
    able = {variant.name: _abilities(subject, variant) for variant in subject.variants}
    claims = []
    for law in LAWS:
        variants = [
            variant
            for variant in subject.variants
            if any(able[variant.name].issuperset(needs) for needs in law.needs)
        ]
        claims += [_claim(law, subject, variants)] if variants else []
    return _expecting(claims, known or {})


def _abilities(subject: Subject, variant: Variant) -> set[str]:
    """The optional methods that an adapter has, and as ``fit.KEY`` what its fit reports."""
    able = {method for method in OPTIONAL_METHODS if subject.has(method)}
    try:
        with np.errstate(all="ignore"):
            bench = Bench(Recipe(subject, variant), np.random.default_rng(0))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the adapter's objective is unusable: {error!r}") from error
    with suppress(BreakdownError):
        bench.step(bench.start)
    # An answer in another form is a mistake in the adapter, and no finding about EM.
    answer, names = bench.transcript.values.get("stepped", bench.start), bench.start.keys()
    if not (isinstance(answer, Mapping) and names <= answer.keys()):
        raise InputError(f"the adapter's step must return a dict with {', '.join(names)}")
    if "fit" in able:
        try:
            able |= {f"fit.{key}" for key in bench.ask("fit", bench.start, 1)}
        except BreakdownError:
            # The laws then report the breakdown, with its input.
            able |= {
                ability
                for law in LAWS
                for needs in law.needs
                for ability in needs
                if "." in ability
            }
    return able


def _claim(law: Law, subject: Subject, variants: list[Variant]) -> Claim:
    examination = law.examination

    def statement(setting: Recipe, rng: np.random.Generator) -> Comparison:
        return examine(examination, setting, rng)

    statement.__doc__ = examination.__doc__
    return Claim(
        statement,
        law.kind,
        law.axes,
        law.id,
        models=tuple(_family(law, subject, variant) for variant in variants),
        title=law.title,
        cases=law.cases,
        replicates=law.replicates,
    )


def _family(law: Law, subject: Subject, variant: Variant) -> Family:
    axes: dict[str, Any] = {}
    # A statistical law costs hundreds of fits for each case, and keeps to the first options.
    if len(variant.options) > 1 and law.kind == "always":
        axes["options"] = among(*variant.options)
    if variant.model == IncompleteNormal.name:
        axes["components"] = among(1)
    return Family(variant.name, partial(Recipe, subject, variant), axes)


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
