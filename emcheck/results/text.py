"""Results in words, for terminals, test failures and notebooks."""

import re
from html import escape
from typing import Any

from .records import Coverage, CoveragePoint, ResultRecord, Slack, Witness
from .wording import chance, counted, describe_ray

_NEGATIONS = {"≤": ">", "<": "≥", "≈": "≠"}


def format_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        shown = ", ".join(format_value(item) for item in value[:8])
        return f"({shown}, … {len(value)} in all)" if len(value) > 8 else f"({shown})"
    if isinstance(value, dict) and "type" in value and "value" in value:
        return format_value(value["value"])
    return str(value)


def format_case(parameters: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in parameters.items())


def format_sides(witness: Witness) -> str:
    """Both sides, with as many digits as it takes to tell them apart."""
    if witness.left is None or witness.right is None:
        return witness.part
    digits = next(
        (d for d in range(6, 18) if f"{witness.left:.{d}g}" != f"{witness.right:.{d}g}"), 6
    )
    relation = witness.relation if witness.holds else _NEGATIONS.get(witness.relation, "against")
    sides = f"{witness.left:.{digits}g} {relation} {witness.right:.{digits}g}"
    return f"{sides} ({witness.part})" if witness.part else sides


def _failures(seen: Coverage | CoveragePoint) -> str:
    rate = chance((seen.trials - seen.successes) / seen.trials)
    source = "estimated by splitting" if seen.estimated else f"{seen.trials:,} draws"
    return f"fails {rate} ({source}), interval [{chance(1 - seen.high)}, {chance(1 - seen.low)}]"


def _slack(slack: Slack, up_to_constant: bool) -> str:
    if up_to_constant:
        text = f"needs the constant {1 / slack.factor:.3g}"
    elif slack.factor < 1.005:
        text = "could be no smaller"
    else:
        text = f"could be {slack.factor:.3g} times smaller"
    return f"the bound{f' in {slack.part}' if slack.part else ''} {text}"


def format_coverage(coverage: Coverage) -> str:
    if coverage.estimated or coverage.target > 0.9999:
        return _failures(coverage) + f", against a claimed {chance(1 - coverage.target)}"
    return (
        f"{coverage.rate:.4f} ({coverage.successes:,} of {coverage.trials:,}), interval "
        f"[{coverage.low:.4f}, {coverage.high:.4f}], against a claimed {coverage.target:.6g}"
    )


def case_of(result: ResultRecord) -> tuple[str, dict[str, Any]]:
    """What to call the one case most worth showing, and its parameters."""
    if result.witness:
        return "case", result.witness.parameters
    closest = result.constant or result.coverage or result.mean or result.closest
    return "closest case", closest.parameters if closest else {}


def evidence_rows(result: ResultRecord) -> list[tuple[str, str]]:
    """Whatever evidence the record holds, as (heading, text) pairs, for terminals and pages."""
    rows = []
    constant, coverage = result.constant, result.coverage
    if sides := result.witness or (None if constant or coverage or result.mean else result.closest):
        heading = "worst draw" if coverage else "sides"
        rows.append((heading if sides.left is not None else "failure", format_sides(sides)))
    if constant:
        text = f"{constant.value:.3g}, interval [{constant.low:.3g}, {constant.high:.3g}]"
        if constant.parameters != case_of(result)[1]:
            text += f", at {format_case(constant.parameters)}"
        rows.append(("constant", text))
    if coverage and coverage.trials:
        remark = ", with the upper end of that constant" if constant and not result.witness else ""
        rows.append(("coverage", format_coverage(coverage) + remark))
        names = coverage.calibrated_names or [
            f"quantile {k + 1}" for k in range(len(coverage.calibrated))
        ]
        named = zip(names, coverage.calibrated, strict=False)
        rows.append(("calibrated", ", ".join(f"{name} = {value:.3g}" for name, value in named)))
    if len(curve := result.coverage_curve or ()) > 1:
        rows += [("curve", f"at δ = {point.delta:g} it {_failures(point)}") for point in curve]
    if mean := result.mean:
        test = "an exact test" if mean.exact else "a normal approximation"
        text = f"{mean.left:.6g} against {mean.right:.6g}, standard error {mean.standard_error:.2g}"
        rows.append(("expectations", f"{text}, on {counted(mean.draws, 'draw')}; {test}"))
    rows += [("ray", describe_ray(ray)) for ray in result.rays]
    rows.append(("no ray along", ", ".join(result.unfollowed)))
    if not constant or len(result.slack) > 1:
        rows += [("slack", _slack(slack, constant is not None)) for slack in result.slack]
    if result.tightness is not None and not (result.slack or result.witness or coverage):
        rows.append(("tightness", f"left ÷ right reached {result.tightness:.3g} in the search"))
    for premise in result.premises:
        excluded = f"{premise.excluded_cases:,} of {counted(result.cases, 'case')}"
        share = premise.excluded_replicates / max(result.searched_replicates, 1)
        rows.append(("premise", f"{premise.name} excluded {excluded} ({share:.0%} of draws)"))
    if result.cases:
        text = f"{counted(result.cases, 'case')}, {result.admitted:,} within the premises"
        rows.append(("search", f"{text}; {counted(result.replicates, 'evaluation')} in all"))
    if result.false_alarm:
        bound = "nominally" if result.mean and not result.mean.exact else "at most"
        rows.append(("false alarm", f"chance {bound} {result.false_alarm:.2g}"))
    return [(heading, text) for heading, text in rows if text]


def _rows_with_case(result: ResultRecord) -> list[tuple[str, str]]:
    heading, case = case_of(result)
    traceback = result.fault.traceback if result.fault else ""
    rows = [(heading, format_case(case)), *evidence_rows(result), ("traceback", traceback)]
    return [(heading, text) for heading, text in rows if text]


def headline(result: ResultRecord) -> str:
    surprise = "" if result.as_expected else f" (expected {result.expected})"
    return f"{result.label}: {result.verdict}{surprise}"


def describe(result: ResultRecord) -> str:
    lines = [headline(result), f"  {result.summary}"]
    for heading, text in _rows_with_case(result):
        lines.append(f"  {heading + ':':<14}" + text.replace("\n", "\n" + " " * 16))
    return "\n".join(lines)


def describe_as_html(result: ResultRecord) -> str:
    cell = 'style="text-align:left;vertical-align:top;white-space:pre-wrap"'
    rows = "".join(
        f"<tr><th {cell}>{escape(heading)}</th><td {cell}>{escape(text)}</td></tr>"
        for heading, text in [("statement", result.statement), *_rows_with_case(result)]
        if text
    )
    return (
        f"<div><p><strong>{escape(headline(result))}</strong><br>{escape(result.summary)}</p>"
        f"<table>{rows}</table></div>"
    )


def natural_order(id: str) -> list[tuple[int, str]]:
    """A sort key under which lemma-4.9 comes before lemma-4.10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"([0-9]{1,9})|([^0-9]+)", id)]
