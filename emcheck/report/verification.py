"""The verification report: one run as one HTML file."""

from pathlib import Path
from urllib.parse import quote

from ..results import Run, text
from ..results.outline import front_matter
from . import evidence, summary
from .entries import SIGNS, Contents, anchor, distinct
from .errata import errata_of
from .evidence_plots import plots_of
from .graph import NODE_HEIGHT, graph_of, in_one_column
from .page import render_page

#: Up to this many results, all the evidence is open from the start.
_FEW = 6


def render_report(run: Run) -> str:
    paper = front_matter(run)
    contents = Contents(run.results, paper.outline)
    graphs = [(section, graph_of(entries, contents)) for section, entries in contents.sections]
    return render_page(
        "verification.html",
        run=run,
        title=paper.outline.title or _own_title(run),
        outline=paper.outline,
        figures=sorted(paper.figures, key=lambda figure: not figure.opening),
        findings=summary.audit_findings(run, contents)
        if run.scope == "audit"
        else summary.findings(contents),
        partial=summary.partial_notice(run, contents),
        errata=[] if run.scope == "audit" else errata_of(contents),
        contents=contents,
        graphs=graphs if any(graph.nodes for _, graph in graphs) else [],
        overview=summary.overview(contents, everything=not paper.outline.title),
        models=sorted(distinct(result.model or "" for result in run.results)),
        estimates=any(map(evidence.rests_on_splitting, run.results)),
        few=len(run.results) <= _FEW,
        summary=summary,
        evidence=evidence,
        plots_of=plots_of,
        text=text,
        in_one_column=in_one_column,
        anchor=anchor,
        beside=_beside,
        signs=SIGNS,
        node_height=NODE_HEIGHT,
    )


def _beside(path: str) -> str:
    """The address of a file in the report's folder. It stays there, whatever the path holds."""
    return f"./{quote(path, errors='replace')}"


def _own_title(run: Run) -> str:
    origins = distinct(run.origins.values())
    if run.scope == "audit":
        subject = Path(evidence.audited(origins[0])).name if origins else "an EM implementation"
        return f"Audit of {subject}"
    if run.scope == "claims" and 0 < len(origins) <= 3:
        return "Claims in " + summary.listed(distinct(Path(origin).name for origin in origins))
    return "Claims" if run.scope == "claims" else "The catalogue"
