"""Bring a results file of an earlier format up to date."""

import re
from typing import Any

from .run import OWN_CLAIMS

Document = dict[str, Any]

#: The only paper in the catalogue of format 1.
_FIRST_PAPER = "wu2016"


def _from_format_1(run: Document) -> Document:
    origins = run.get("origins", {})
    for result in run["results"]:
        # pytest put a file's name after an id that two files shared, and kept one origin for both.
        if shared := re.fullmatch(r"(.+) \((.+\.py)\)", result["id"]):
            run.setdefault("renamed", {})[result["id"]] = shared[1]
            origins.setdefault(result["id"], _beside(origins.get(shared[1], ""), shared[2], run))
        result["paper"] = "" if result["id"] in origins else _FIRST_PAPER
        for ray in result.get("rays", ()):
            # These allowed growth that today's "level" does not.
            if ray["trend"] in ("flat", "slowing"):
                ray["trend"] = "passed the old rule"
    scope = run.get("scope", "claims")
    subjects = {"claims": OWN_CLAIMS, "audit": next(iter(origins.values()), "audit")}
    return run | {"format": 2, "subject": subjects.get(scope, _FIRST_PAPER)}


def _beside(origin: str, test_file: str, run: Document) -> str:
    """The origin of ``test_file``, given that of another file which pytest named from its root."""
    named = [result["id"].rpartition(" (")[2][:-1] for result in run["results"]]
    known = max((name for name in named if origin.endswith(name)), key=len, default="")
    return origin.removesuffix(known) + test_file


#: By format, the step to the next one.
_STEPS = {1: _from_format_1}


def migrated(document: Document) -> Document:
    while step := _STEPS.get(document["format"]):
        document = step(document)
    return document
