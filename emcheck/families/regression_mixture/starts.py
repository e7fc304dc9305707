"""Random starts for a mixture of regressions."""

import numpy as np

from ...numerics.arrays import Array

_MOST_ROWS = 2_000
# Added to each variance of standardised data, to keep a start away from a collapse.
_FLOOR = 1e-9


def random_lines(rng: np.random.Generator, rows: Array, count: int) -> tuple[Array, Array, Array]:
    """Weights, lines (the intercept first) and variances. Half the starts seek narrow lines."""
    if len(rows) > _MOST_ROWS:
        rows = rows[rng.integers(len(rows), size=_MOST_ROWS)]
    y, design = rows[:, 0], np.column_stack([np.ones(len(rows)), rows[:, 1:]])
    lines, variances = (_narrow if rng.random() < 0.5 else _wide)(rng, y, design, count)
    return np.full(count, 1 / count), lines, variances + _FLOOR


def _wide(rng: np.random.Generator, y: Array, design: Array, count: int) -> tuple[Array, Array]:
    """Lines through a few random rows each, all as wide as the rows nearest to them."""
    size = min(len(y), design.shape[1] * int(rng.integers(1, 4)) + 1)
    picks = (rng.choice(len(y), size, replace=False) for _ in range(count))
    lines = np.array([np.linalg.lstsq(design[rows], y[rows])[0] for rows in picks])
    return lines, np.full(count, ((y - lines @ design.T) ** 2).min(axis=0).mean() + 1e-6)


def _narrow(rng: np.random.Generator, y: Array, design: Array, count: int) -> tuple[Array, Array]:
    """Each line in turn is the tightest of some exact fits, and takes its nearest rows away.

    The last line is as wide as all that remain, so that no row is far from every line.
    """
    lines, variances, width = [], [], design.shape[1]
    for _ in range(count - 1):
        near = min(len(y), max(3 * width + 3, int(len(y) * rng.choice([0.05, 0.1, 0.25, 0.5]))))
        picks = rng.integers(len(y), size=(int(rng.choice([1, 10, 100])), width))
        trials = (np.linalg.pinv(design[picks]) @ y[picks][..., None])[..., 0]
        spreads = np.partition(np.abs(y - trials @ design.T), near - 1, axis=1)[:, near - 1]
        line = trials[spreads.argmin()]
        for _ in range(3):  # a refit to the nearest rows can only tighten it
            order = np.argsort(np.abs(y - design @ line))
            line = np.linalg.lstsq(design[order[:near]], y[order[:near]])[0]
        lines.append(line)
        variances.append(((y - design @ line)[order[:near]] ** 2).max())
        if len(y) > near + 2 * width:
            y, design = y[order[near:]], design[order[near:]]
    lines.append(np.linalg.lstsq(design, y)[0])
    variances.append(((y - design @ lines[-1]) ** 2).mean())
    return np.array(lines), np.array(variances)
