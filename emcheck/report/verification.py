"""The verification report: one run as one HTML file."""

from pathlib import Path

from ..files import write_atomically
from ..results import Run, text
from ..results.outline import front_matter
from . import evidence, summary
from .entries import SIGNS, Contents, anchor, distinct
from .errata import errata_of
from .evidence_plots import plots_of
from .graph import NODE_HEIGHT, graph_of, in_one_column
from .page import render_page

REPORT_FILE = "index.html"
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
        findings=summary.findings(contents),
        partial=summary.partial_notice(run, contents),
        errata=errata_of(contents),
        contents=contents,
        graphs=graphs if any(graph.nodes for _, graph in graphs) else [],
        overview=summary.overview(contents, everything=not paper.outline.title),
        models=sorted(distinct(result.model or "" for result in run.results)),
        few=len(run.results) <= _FEW,
        summary=summary,
        evidence=evidence,
        plots_of=plots_of,
        text=text,
        in_one_column=in_one_column,
        anchor=anchor,
        signs=SIGNS,
        node_height=NODE_HEIGHT,
    )


def write_report(run: Run, folder: Path) -> Path:
    """Draw ``folder/index.html``, and give its path."""
    write_atomically(folder / REPORT_FILE, render_report(run))
    return folder / REPORT_FILE


def _own_title(run: Run) -> str:
    origins = distinct(run.origins.values())
    if run.scope == "audit":
        subject = Path(evidence.audited(origins[0])).name if origins else "an EM implementation"
        return f"Audit of {subject}"
    if run.scope == "claims" and 0 < len(origins) <= 3:
        return "Claims in " + summary.listed(distinct(Path(origin).name for origin in origins))
    return "Claims" if run.scope == "claims" else "The catalogue"
