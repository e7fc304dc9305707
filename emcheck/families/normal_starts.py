"""Random starts for normal components."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array, dot
from .covariances import Covariances
from .free import Dataset
from .normal import Moments

_MOST_ROWS = 2_000


def random_moments(rng: np.random.Generator, data: Dataset, form: Covariances) -> Moments:
    """Components that share the rows out. In a third of the starts, one is a tight clump."""
    if form.components == 1 or form.kind == "tied" or rng.random() > 1 / 3:
        return _clusters(rng, data, form)
    mass, means, scatters = _clusters(rng, data, replace(form, components=form.components - 1))
    share, mean, scatter = _clump(rng, data.rows, form)
    mass = np.append(mass * (1 - share), share)
    return Moments(mass, np.vstack([means, mean]), np.concatenate([scatters, scatter[None]]))


def _clump(rng: np.random.Generator, rows: Array, form: Covariances) -> tuple[float, Array, Array]:
    """The share, mean and scatter of the tightest of some random rows' neighbourhoods."""
    if len(rows) > _MOST_ROWS:
        rows = rows[rng.integers(len(rows), size=_MOST_ROWS)]
    near = min(len(rows), max(4 * form.d + 6, int(len(rows) * rng.choice([0.02, 0.05, 0.15]))))
    centres = rows[rng.integers(len(rows), size=int(rng.choice([5, 50])))]
    squares = dot(centres, centres)[:, None] - 2 * centres @ rows.T + dot(rows, rows)
    tightest = np.partition(squares, near - 1, axis=1)[:, near - 1].argmin()
    clump = rows[np.argsort(squares[tightest])[:near]]
    offsets = clump - clump.mean(axis=0)
    scatter = offsets.T @ offsets / near + 1e-9 * np.eye(form.d)
    return (
        min(0.5, near / len(rows)),
        clump.mean(axis=0),
        scatter.diagonal() if form.diagonal else scatter,
    )


def _clusters(rng: np.random.Generator, data: Dataset, form: Covariances) -> Moments:
    """Means by k-means++ or at random rows; about half the starts then take k-means steps."""
    rows, components = data.rows, form.components
    spread_out, polish = rng.random() < 0.75, rng.random() < 0.5
    means = rows[rng.integers(len(rows), size=components)]
    nearest = np.full(len(rows), np.inf)
    for k in range(components):
        odds = nearest if spread_out else (nearest > 0).astype(float)
        if k and odds.any():
            means[k] = rows[rng.choice(len(rows), p=odds / odds.sum())]
        nearest = np.minimum(nearest, ((rows - means[k]) ** 2).sum(axis=1))
    for _ in range(10 if polish else 1):
        labels = (dot(means, means) - 2 * rows @ means.T).argmin(axis=1)
        for k in np.unique(labels):
            means[k] = rows[labels == k].mean(axis=0)
    # One pooled covariance, widened a little, keeps every start away from a collapse.
    residuals = rows - means[labels]
    if form.diagonal:
        scatter = (residuals**2).mean(axis=0) + 1e-3
    else:
        scatter = residuals.T @ residuals / len(rows) + 1e-3 * np.eye(form.d)
    counts = np.bincount(labels, minlength=components) + 1.0
    each = np.repeat(scatter[None], components, axis=0)
    return Moments(counts / counts.sum(), means, each)
