import json

import pytest

CLAIMS = """
import functools

import numpy as np
from hypothesis import strategies as st

import emcheck as ec
from beside import LIMIT

SCALE = 1.0


@functools.cache
def bound(p):
    return SCALE * (np.sqrt(p) + 3)


@ec.with_probability(p=ec.integers(1, 20), delta=ec.among(0.2))
def holds(rng, size, p, delta):
    return ec.at_most(np.sqrt(rng.chisquare(p, size)), bound(p))


@ec.about(expect="refuted")
@ec.always(values=st.lists(st.floats(0, 100)))
def fails(values):
    return ec.at_most(sum(values), LIMIT)


@ec.about(expect="error")
@ec.always(n=ec.integers(1, 9))
def raises(n):
    return ec.at_most(1 / (n - 4), 1)
"""


@pytest.fixture
def claims(tmp_path):
    """A user's file, which imports a module beside it."""
    (tmp_path / "beside.py").write_text("LIMIT = 50\n")
    (tmp_path / "test_mine.py").write_text(CLAIMS)
    return tmp_path / "test_mine.py"


@pytest.fixture
def saved(tmp_path):
    return lambda folder: json.loads(
        (tmp_path / folder / "results.json").read_text(encoding="utf-8")
    )


@pytest.fixture
def write(tmp_path):
    """Write a claims file. Each keyword is a claim that x ≤ its value, for x from 0 to 3."""

    def write_file(name, text="", **limits):
        for claim, limit in limits.items():
            text += f"\n@ec.always(x=ec.integers(0, 3))\ndef {claim}(x):\n"
            text += f"    return ec.at_most(x, {limit})\n"
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"import emcheck as ec\n{text}", encoding="utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture
def verdicts(saved):
    return lambda folder="reports": {r["id"]: r["verdict"] for r in saved(folder)["results"]}
