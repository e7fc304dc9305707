"""Rewrite the tables of docs/findings.md from a run: python docs/update_findings.py reports"""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from emcheck.theorems import catalogue, collection

from emcheck.judge.job import jobs_of
from emcheck.results import Ray, Result, Run, Verdict, load_run
from emcheck.results.outline import Outline
from emcheck.results.text import natural_order
from emcheck.results.wording import describe_growth

_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_MODELS = {
    "symmetric-mixture": "mixture",
    "symmetric-regression": "regression",
    "missing-covariates": "missing covariates",
    "two-normals": "two normals",
    "random-completeness": "random completeness",
}
_SYMBOLS = {"snr": "η", "sigma": "σ", "omega": "ω", "delta": "δ", "sample_size": "n"}
_COVERED = ("theorem-3.2", "theorem-3.3", "theorem-3.4", "lemma-3.2")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(c.replace('|', '∣') for c in line)} |\n" for line in lines)


def statement(result: Result) -> str:
    return result.id.partition("/")[0]


def model(result: Result) -> str:
    return _MODELS.get(result.model or "", result.model or "")


def symbol(axis: str) -> str:
    return _SYMBOLS.get(axis, axis)


def how_it_fails(result: Result) -> str:
    if growing := [ray for ray in result.rays if ray.trend == "grows"]:
        growth = describe_growth(max(growing, key=lambda ray: ray.points[-1].value))
        return f"C grows like {re.sub(r'^[a-z_]+', lambda name: symbol(name[0]), growth)}"
    if seen := result.coverage:
        return f"Coverage {seen.rate:.3f} for a claimed {seen.target:.3g}"
    assert result.witness is not None
    witness = result.witness
    return f"{witness.left:.3g} {witness.relation} {witness.right:.3g} is false"


def errata(results: Sequence[Result], outline: Outline) -> str:
    causes = {id: cause.title for cause in outline.causes for id in cause.ids}
    refuted: dict[str, Result] = {}
    for result in results:
        if result.verdict == Verdict.REFUTED:
            refuted.setdefault(statement(result), result)

    def repair(id: str) -> str:
        verdicts = sorted({r.verdict.value for r in results if statement(r) == id})
        return ", ".join(verdicts) or ("not run" if id else "none")

    def evidence(id: str) -> list[str]:
        if first := refuted.get(id):
            return [model(first), how_it_fails(first), repair(first.corrected_by)]
        ran = any(statement(result) == id for result in results)
        return ["", "not refuted in this run" if ran else "not run", ""]

    rows = [[f"`{id}`", causes.get(id, ""), *evidence(id)] for id in {**causes, **refuted}]
    return table(["Statement", "Cause", "Model", "Evidence", "Repair"], rows)


def supported(results: Sequence[Result], outline: Outline) -> str:
    def holds(id: str) -> bool:
        own = [result for result in results if statement(result) == id]
        whole = {result.id for result in own} >= set(outline.parts.get(id, ()))
        return whole and {result.verdict for result in own} == {Verdict.SUPPORTED}

    rows = [
        (", ".join(f"`{id}`" for id in section.ids if holds(id)), section.title)
        for section in outline.sections
    ]
    return table(["Statements", "Topic"], (row for row in rows if row[0]))


def coverage(results: Sequence[Result], _: Outline) -> str:
    deltas, rows = (0.2, 0.05, 0.01), []
    for result in results:
        if result.coverage_curve and statement(result).removesuffix("-corrected") in _COVERED:
            cells = {
                p.delta: f"{p.trials - p.successes:,} of {p.trials:,}"
                for p in result.coverage_curve
            }
            least = f"{min(each.factor for each in result.slack):.2f}" if result.slack else ""
            rows.append([result.id, model(result), *(cells.get(d, "") for d in deltas), least])
    return table(["Claim", "Model", *(f"Failures at δ = {d}" for d in deltas), "Slack"], rows)


def exponent(ray: Ray) -> str:
    name = "log(1/δ)" if ray.axis == "delta" else symbol(ray.axis)
    # Where the shape is random, only the constant's own exponent is known.
    own = "" if ray.statistic_slope is None else f" ({ray.statistic_slope:+z.2f})"
    toward = "↓" if ray.direction == "down" and ray.axis != "delta" else ""
    return f"{name}{toward} {ray.slope:+z.2f}{own}"


def constants(results: Sequence[Result], _: Outline) -> str:
    rows = [
        [
            result.id,
            model(result),
            f"{found.value:.2g}",
            f"{found.low:.2g} to {found.high:.2g}",
            "; ".join(exponent(ray) for ray in result.rays if ray.slope is not None),
        ]
        for result in results
        if result.verdict == Verdict.SUPPORTED and (found := result.constant)
    ]
    return table(["Claim", "Model", "C", "Interval", "Exponents of C (and of the statistic)"], rows)


def slack(results: Sequence[Result], _: Outline) -> str:
    least: dict[str, dict[str, float]] = {}
    for result in results:
        if result.kind == "always" and result.verdict == Verdict.SUPPORTED:
            for each in result.slack:
                parts = least.setdefault(result.id, {})
                parts[each.part] = min(each.factor, parts.get(each.part, each.factor))
    rows = [
        [id, "; ".join(f"{part} {factor:.3g}".strip() for part, factor in parts.items())]
        for id, parts in least.items()
    ]
    return table(["Claim", "Slack"], rows)


TABLES: dict[str, Callable[[Sequence[Result], Outline], str]] = {
    make.__name__: make for make in (errata, supported, coverage, constants, slack)
}


def updated(page: str, run: Run) -> str:
    results = sorted(run.results, key=lambda result: natural_order(result.id))
    source, checked = collection(), jobs_of(catalogue(), run.profile)
    assert source.paper is not None
    outline = source.paper.outline([job.claim for job in checked])
    return _TABLE.sub(lambda old: old[1] + TABLES[old[2]](results, outline) + old[3], page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where `emcheck verify` wrote its results")
    run = load_run(parser.parse_args().folder)
    if run.scope != "catalogue" or not run.complete:
        print("This run is partial, so the tables will be too.")
    page = Path(__file__).with_name("findings.md")
    page.write_text(updated(page.read_text(encoding="utf-8"), run), encoding="utf-8")


if __name__ == "__main__":
    main()
