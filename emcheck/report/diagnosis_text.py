"""A diagnosis in words and tables, for the terminal and for the page."""

import math
import textwrap
from typing import NamedTuple

from ..diagnosis.result import CLOSE_ENOUGH, Candidate, Diagnosis, Mode, ParameterRow, Status
from ..tables.names import printable

_WIDTH = 96
_TERMINAL_ROWS = 40
_ENDINGS = {
    Status.CONVERGED: "reached a maximum",
    Status.COLLAPSED: "collapsed",
    Status.SADDLE: "stopped at a saddle",
    Status.UNDETERMINED: "did not settle on a strict maximum",
}


class Grid(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def diagnosis_text(found: Diagnosis) -> str:
    lines = [*_wrapped(found.verdict), *_wrapped(found.advice or ""), ""]
    for name, value in facts(found):
        lines += _wrapped(value, f"{name:<16}")
    if found.notes:
        lines += ["", "Notes", *(line for note in found.notes for line in _wrapped(note, "- "))]
    for title, header, rows in grids(found):
        shown = [[printable(cell) for cell in row] for row in [header, *rows[:_TERMINAL_ROWS]]]
        first, *widths = (max(map(len, column)) for column in zip(*shown, strict=True))
        lines += ["", title]
        for label, *cells in shown:
            lines.append(
                "  ".join(["", label.ljust(first), *map(str.rjust, cells, widths, strict=True)])
            )
        if len(rows) > _TERMINAL_ROWS:
            lines.append(f"  ... and {len(rows) - _TERMINAL_ROWS:,} more in --json and --html")
    return "\n".join(line.rstrip() for line in lines)


def facts(found: Diagnosis) -> list[tuple[str, str]]:
    """The headline figures, each with what it means."""
    model = found.model
    if found.components:
        model += f", K = {found.components}"
    if found.covariance_type:
        model += f", {found.covariance_type} covariance"
    if found.response:
        model += f", response {found.response}"
    more = f" and {len(found.columns) - 12} more" if len(found.columns) > 12 else ""
    names = f" of {', '.join(found.columns[:12])}{more}" if found.columns else ""
    listed = [
        ("Model", model),
        ("Data", f"{found.rows:,} rows{names}"),
    ]
    if found.rate is not None:
        listed.append(("Rate", f"{found.rate:.6f}{_pace(found.rate)}"))
    if found.bootstrap and (spread := found.bootstrap.rate_interval):
        share = f"95% of {len(found.bootstrap.rates):,} bootstrap refits"
        listed.append(("Rate's spread", f"{spread[0]:.4f} to {spread[1]:.4f} in {share}"))
    if found.given_loglik is not None and found.distance is not None:
        limit = f"converged is under {CLOSE_ENOUGH}"
        listed.append(("Distance", f"{found.distance:.3g} standard errors ({limit})"))
    if found.slow_direction:
        parts = (f"{label} ({size:+.2f})" for label, size in [*found.slow_direction.items()][:4])
        listed.append(("Slow direction", "; ".join(parts)))
    if found.loglik is not None:
        given = "" if found.given_loglik is None else f" (the given fit: {found.given_loglik:.4f})"
        listed.append(("Log-likelihood", f"{found.loglik:.4f}{given}"))
    if found.starts:
        ends = ", ".join(f"{count} {_ENDINGS[kind]}" for kind, count in found.starts.items())
        listed.append(("Random starts", ends))
    return [*listed, ("Seed", str(found.seed))]


def _pace(rate: float) -> str:
    if rate >= 1 - 1e-6:
        return ""
    if rate < 0.1:
        return " (each step gains a digit or more)"
    steps = math.log(0.1) / math.log(rate)
    return f" (EM gains a digit every {steps:,.{int(steps < 10)}f} steps)"


def grids(found: Diagnosis) -> list[Grid]:
    interval = "95% bootstrap" if found.bootstrap else "95% interval"
    header = ["Parameter", "Estimate", "Std. error", interval, "Given fit", "Off by (s.e.)"]
    rows = [_cells(estimate) for estimate in found.estimates]
    used = [i for i in range(len(header)) if any(row[i] for row in rows)]
    title = "Parameters at the fixed point" if found.rate is not None else "Where EM got to"
    tables = [Grid(title, [header[i] for i in used], [[row[i] for i in used] for row in rows])]
    if found.comparison:
        header = ["Components", "Parameters", "Log-likelihood", "BIC"]
        rows = [_candidate_cells(candidate, found) for candidate in found.comparison]
        tables.insert(0, Grid("Numbers of components, each at its best maximum", header, rows))
    if len(found.modes) > 1 or (found.modes and not found.modes[0].is_this_fit):
        tables.append(_modes_grid("Local maxima", found.modes))
    if found.spurious_modes:
        tables.append(_modes_grid("Maxima with a component on very few rows", found.spurious_modes))
    return tables


def _candidate_cells(candidate: Candidate, found: Diagnosis) -> list[str]:
    chosen = " (this fit)" if candidate.components == found.components else ""
    missing = "spurious" if candidate.status is Status.CONVERGED else candidate.status
    return [
        f"{candidate.components}{chosen}",
        str(candidate.free_parameters),
        "" if candidate.loglik is None else f"{candidate.loglik:.4f}",
        missing if candidate.bic is None else f"{candidate.bic:.2f}",
    ]


def _modes_grid(title: str, modes: tuple[Mode, ...]) -> Grid:
    rows = []
    for rank, mode in enumerate(modes, start=1):
        name = f"{rank} (this fit)" if mode.is_this_fit else str(rank)
        rows.append([name, f"{mode.loglik:.4f}", f"{mode.rate:.6f}", str(mode.starts)])
    return Grid(title, ["Rank", "Log-likelihood", "Rate", "Starts"], rows)


def _cells(estimate: ParameterRow) -> list[str]:
    error = estimate.standard_error

    def shown(value: float | None) -> str:
        """Down to the third digit of the standard error, however large the value."""
        if value is None:
            return ""
        if not error or not value:
            return f"{value:.6g}"
        digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 3
        return _significant(value, min(16, max(1, digits)))

    return [
        estimate.label,
        shown(estimate.value),
        "" if error is None else _significant(error, 3),
        "" if estimate.interval is None else " to ".join(map(shown, estimate.interval)),
        shown(estimate.given),
        "" if estimate.offset is None else f"{estimate.offset:+.2f}",
    ]


def _significant(value: float, digits: int) -> str:
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".removesuffix(".").replace(".e", "e")


def _wrapped(text: str, lead: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(_WIDTH, lead, " " * len(lead), break_on_hyphens=False)
    return wrapper.wrap(printable(text))
