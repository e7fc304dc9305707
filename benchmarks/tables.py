"""A million rows through `ec.read_table` and through pandas, in CPU time on one thread."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import HEADER, Row, best_time

import emcheck as ec

ROWS = 1_000_000
# Both readers take a few runs to reach their best time, as the allocator warms up.
ATTEMPTS = 7


def cases():
    """A description, a file name, the table, and pandas' options for writing and reading it."""
    rng = np.random.default_rng(0)
    full = pd.DataFrame(rng.normal(50, 10, (ROWS, 4)), columns=list("abcd"))
    short = full.round(2)
    mixed = short.mask(rng.random(full.shape) < 0.1).assign(who=rng.choice(["a b", "c"], ROWS))
    yield "17 digits", "t.csv", full, {}
    yield "4 digits", "t.csv", short, {}
    yield "Whole numbers", "t.csv", full.astype(int), {}
    yield "NA cells and a text column", "t.csv", mixed, {}
    yield "Semicolons and decimal commas", "t.csv", short, {"sep": ";", "decimal": ","}
    yield "Spaces", "t.txt", short, {"sep": " "}
    yield "UTF-16", "t.txt", short, {"sep": "\t", "encoding": "utf-16"}
    yield "gzip", "t.csv.gz", short, {}


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for work, name, frame, options in cases():
            path = Path(folder, name)
            frame.to_csv(path, index=False, na_rep="NA", **options)
            ours, table = best_time(partial(ec.read_table, path), ATTEMPTS)
            theirs, _ = best_time(partial(pd.read_csv, path, **options), ATTEMPTS)
            np.testing.assert_array_equal(table.values, frame[list("abcd")])
            yield Row(work, f"{ROWS:,} × {frame.shape[1]}", ours, {"pandas": theirs}, target=0.5)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
