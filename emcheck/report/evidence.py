"""The evidence for one result: its parameters, its scripts, and a command."""

import re
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from ..results import Result, Run
from ..results.commands import replay_command, shell_command
from ..results.merging import short_source
from ..results.text import case_of, format_value
from .scales import number
from .summary import listed
from .typesetting import copied, plain

_POWER = re.compile(r"\^(-?[0-9]+(?:\.[0-9]+)?)")
_EXPONENTIAL = re.compile(r"(?<![\w.])([0-9](?:\.[0-9]{1,13})?)e[+-][0-9]{2,3}\b")


def parameter_rows(result: Result) -> list[tuple[str, str, str]]:
    """Each parameter, the range searched, and its value in the case of `case_of`."""
    _, case = case_of(result)
    return [
        (name, result.ranges.get(name, ""), format_value(case[name]) if name in case else "")
        for name in {**result.ranges, **case}
    ]


def rests_on_splitting(result: Result) -> bool:
    on_curve = any(point.estimated for point in result.coverage_curve or ())
    return on_curve or bool(result.coverage and result.coverage.estimated)


def scaling(result: Result) -> str:
    """How the left side alone varied along the upward rays."""
    powers = [
        f"{ray.axis}^{round(ray.statistic_slope, 2) + 0.0:g}"
        + (f" (in {ray.part})" if ray.part else "")
        for ray in result.rays
        if ray.direction == "up" and ray.statistic_slope is not None
        # Anything steeper is an exponential, for which a power would mislead.
        if abs(ray.statistic_slope) < 6
    ]
    return f"the left side varies like {listed(powers)} at the upper end" if powers else ""


def with_powers(text: str) -> Markup:
    """The text, with "n^-0.5" and "2e-09" set as powers."""
    text = _EXPONENTIAL.sub(lambda found: number(float(found[0]), len(found[1])), text)
    html = _POWER.sub(
        lambda power: f"{copied('^')}<sup>{power[1].replace('-', '−')}</sup>", str(plain(text))
    )
    return Markup(html)


class Script(NamedTuple):
    """A file beside the report that bears out a refutation."""

    name: str
    path: str
    purpose: str

    @property
    def command(self) -> str:
        return shell_command(["python", self.path])


def scripts_of(result: Result) -> list[Script]:
    scripts = [
        ("Certificate", result.certificate, "It confirms the refutation without emcheck"),
        ("Reproducer", result.reproducer, "It fails for as long as the fault is there"),
    ]
    return [Script(name, path, purpose) for name, path, purpose in scripts if path]


def audited(origin: str) -> str:
    """What ``emcheck audit`` was given, as seen from the report's folder."""
    return origin.removeprefix("audit:")


def command_for(result: Result, run: Run) -> tuple[str, str]:
    """A heading, and the command that reproduces the result from the report's own folder."""
    origin, id = run.origins.get(result.id), run.renamed.get(result.id, result.id)
    options = ["--seed", str(run.seed)]
    if result.witness:
        source = short_source(origin or result.paper)
        options += [f"--from={source}"] if source else []
        # Where the folder may hold the id more than once, say which is meant.
        narrowing = options if run.others or id != result.id else []
        return "Replay the witness", replay_command(replace(result, id=id), ".", narrowing)
    options += ["--profile", run.profile] if run.profile != "default" else []
    options += ["--out", "rerun"]
    if run.scope == "audit":
        command, targets, options = "audit", [audited(origin or "")], ["--law", id, *options]
    elif origin or not result.paper:
        command, targets = "verify", [*filter(None, [origin]), id]
    else:
        command, targets, options = "verify", [id], ["--paper", result.paper, *options]
    dashed = any(target.startswith("-") for target in targets)
    words = [*options, "--", *targets] if dashed else [*targets, *options]
    return "Run the check again", shell_command(["emcheck", command, *words])
