"""Verdicts and their evidence, as frozen records, JSON and text. Standard library only."""

from .records import (
    Constant,
    Coverage,
    CoveragePoint,
    Expectation,
    Fault,
    Premise,
    Ray,
    RayPoint,
    Slack,
    Verdict,
    Witness,
)
from .result import Result
from .run import FORMAT, Run
from .serialising import from_json, to_json
from .storage import RESULTS_FILE, load_run

__all__ = [
    "FORMAT",
    "RESULTS_FILE",
    "Constant",
    "Coverage",
    "CoveragePoint",
    "Expectation",
    "Fault",
    "Premise",
    "Ray",
    "RayPoint",
    "Result",
    "Run",
    "Slack",
    "Verdict",
    "Witness",
    "from_json",
    "load_run",
    "to_json",
]
