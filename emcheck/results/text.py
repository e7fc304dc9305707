"""Results in words, for terminals, test failures and notebooks."""

import re
import shlex
from html import escape
from pathlib import Path
from typing import Any

from .records import Coverage, Kind, Result, Witness

_NEGATIONS = {"≤": ">", "<": "≥", "≈": "≠"}


def format_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        shown = [format_value(item) for item in value[:8]]
        return "(" + ", ".join(shown + [f"… {len(value)} in all"] * (len(value) > 8)) + ")"
    if isinstance(value, dict) and "type" in value and "value" in value:
        return format_value(value["value"])
    return str(value)


def format_case(parameters: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in parameters.items())


def format_sides(witness: Witness) -> str:
    """Both sides, with as many digits as it takes to tell them apart."""
    if witness.left is None or witness.right is None:
        return ""
    digits = next(
        (d for d in range(6, 18) if f"{witness.left:.{d}g}" != f"{witness.right:.{d}g}"), 6
    )
    relation = witness.relation if witness.holds else _NEGATIONS.get(witness.relation, "against")
    sides = f"{witness.left:.{digits}g} {relation} {witness.right:.{digits}g}"
    return f"{sides} ({witness.part})" if witness.part else sides


def format_coverage(coverage: Coverage) -> str:
    return (
        f"{coverage.rate:.4f} ({coverage.successes:,} of {coverage.trials:,}), interval "
        f"[{coverage.low:.4f}, {coverage.high:.4f}], against a claimed {coverage.target:.6g}"
    )


def replay_command(result: Result, folder: str | Path) -> str:
    model = ["--model", result.model] if result.model else []
    return shlex.join(["emcheck", "replay", str(folder), result.id, *model])


def evidence_rows(result: Result) -> list[tuple[str, str]]:
    """The evidence as (heading, text) pairs."""
    rows = []
    if witness := result.witness:
        rows.append(("case", format_case(witness.parameters)))
        sides = format_sides(witness)
        rows.append(("sides" if result.coverage is None else "worst draw", sides))
    elif worst := result.constant or result.coverage or result.closest:
        rows.append(("closest case", format_case(worst.parameters)))
    if constant := result.constant:
        interval = f"{constant.value:.3g}, interval [{constant.low:.3g}, {constant.high:.3g}]"
        if witness and witness.parameters != constant.parameters:
            interval += f", at {format_case(constant.parameters)}"
        rows.append(("constant", interval))
    if result.coverage:
        rows.append(("coverage", format_coverage(result.coverage)))
    if result.kind == Kind.UP_TO_CONSTANT:
        trends = (f"{ray.axis} {ray.direction}: {ray.trend}" for ray in result.rays)
        rows.append(("rays", "; ".join(trends)))
    for premise in result.premises:
        if premise.excluded_replicates:
            excluded = f"{premise.excluded_cases} of {result.cases} cases"
            share = premise.excluded_replicates / max(result.searched_replicates, 1)
            rows.append(("premise", f"{premise.name} excluded {excluded} ({share:.0%} of draws)"))
    if result.fault:
        rows.append(("traceback", result.fault.traceback))
    return [(heading, text) for heading, text in rows if text]


def headline(result: Result) -> str:
    surprise = "" if result.as_expected else f" (expected {result.expected})"
    return f"{result.label}: {result.verdict}{surprise}"


def describe(result: Result) -> str:
    lines = [headline(result), f"  {result.summary}"]
    for heading, text in evidence_rows(result):
        lines.append(f"  {heading + ':':<14}" + text.replace("\n", "\n" + " " * 16))
    return "\n".join(lines)


def describe_as_html(result: Result) -> str:
    cell = 'style="text-align:left;vertical-align:top;white-space:pre-wrap"'
    rows = "".join(
        f"<tr><th {cell}>{escape(heading)}</th><td {cell}>{escape(text)}</td></tr>"
        for heading, text in [("statement", result.statement), *evidence_rows(result)]
        if text
    )
    return (
        f"<div><p><strong>{escape(headline(result))}</strong><br>{escape(result.summary)}</p>"
        f"<table>{rows}</table></div>"
    )


def natural_order(id: str) -> list[tuple[int, str]]:
    """A sort key under which lemma-4.9 comes before lemma-4.10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"([0-9]{1,9})|([^0-9]+)", id)]
