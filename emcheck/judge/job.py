"""One claim on one model: the unit that gets a verdict."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

from ..claims.claim import Claim, Family
from ..claims.space import Space
from ..errors import ClaimError
from ..signatures import parameters_of
from .rules import Rules

#: Parameters that the judge supplies to a claim that asks for them.
SUPPLIED = ("rng", "size", "calibrate", "setting", "model")


@dataclass(frozen=True)
class Job:
    """One claim on one model."""

    claim: Claim
    family: Family | None = None

    @property
    def model(self) -> str | None:
        return self.family.name if self.family else None

    @property
    def label(self) -> str:
        return f"{self.claim.id}[{self.model}]" if self.model else self.claim.id

    def space(self, rules: Rules) -> Space:
        """The family's axes and then the claim's. Raises `ClaimError` if they miss a parameter."""
        claim, family = self.claim, self.family or Family("")
        built_from = parameters_of(family.build) if family.build else {}
        asked = parameters_of(claim.function)
        every_axis = [*family.axes.values(), *claim.axes.values()]
        needed = {name for axis in every_axis for name in getattr(axis, "needs", ())}
        # A family's other axes are there to replace those of a claim that has them.
        used = {*built_from, *asked, *needed}
        axes = {name: axis for name, axis in family.axes.items() if name in used}
        axes |= {name: family.axes.get(name, axis) for name, axis in claim.axes.items()}
        if taken := set(axes) & set(SUPPLIED):
            raise ClaimError(f"an axis cannot be called {min(taken)}: the judge supplies that")
        judged = {"delta"} if rules.smallest_plain_delta else set()
        if "setting" in asked and not family.build:
            raise ClaimError("the parameter setting needs models=[...] made with @ec.family")
        for name, parameter in (built_from | asked).items():
            if name not in [*axes, *SUPPLIED] and parameter.default is parameter.empty:
                raise ClaimError(
                    f"the parameter {name} has no axis" + _hint(name, [*axes, *SUPPLIED])
                )
        for name in claim.axes:
            if name not in used | judged:
                raise ClaimError(f"the axis {name} is not a parameter" + _hint(name, asked))
        if rules.needs_delta and "delta" not in axes:
            raise ClaimError(f"{claim.kind} needs an axis called delta, such as ec.among(0.05)")
        return Space(axes)


def _hint(name: str, known: Iterable[str]) -> str:
    matches = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"; is it a misspelling of {matches[0]}, or the other way round?" if matches else ""


def jobs_of(claims: Iterable[Claim], profile: str) -> list[Job]:
    """Each claim on each of its models that this profile runs."""
    return [
        Job(claim, family)
        for claim in claims
        for family in claim.models or [None]
        if family is None or profile == "thorough" or not family.thorough_only
    ]
