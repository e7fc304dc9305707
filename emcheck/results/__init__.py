"""Verdicts and their evidence, as frozen records, JSON and text. Standard library only."""

from .records import (
    FORMAT,
    Constant,
    Coverage,
    Fault,
    Kind,
    Premise,
    Ray,
    RayPoint,
    Result,
    Run,
    Verdict,
    Witness,
)
from .storage import RESULTS_FILE, from_json, load_run, save_run, to_json

__all__ = [
    "FORMAT",
    "RESULTS_FILE",
    "Constant",
    "Coverage",
    "Fault",
    "Kind",
    "Premise",
    "Ray",
    "RayPoint",
    "Result",
    "Run",
    "Verdict",
    "Witness",
    "from_json",
    "load_run",
    "save_run",
    "to_json",
]
