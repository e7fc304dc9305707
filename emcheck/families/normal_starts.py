"""Random starts for normal components."""

import numpy as np

from ..numerics.arrays import dot
from .covariances import Covariances
from .free import Dataset
from .normal import Moments


def random_moments(rng: np.random.Generator, data: Dataset, form: Covariances) -> Moments:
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
