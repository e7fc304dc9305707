"""A mixture's lines over its data, and which of them collapses."""

import numpy as np

from ...numerics.arrays import Array
from ..pictures import (
    EMPTIED,
    SHRUNK,
    Components,
    Picture,
    Scene,
    fit_picture,
    given_curve,
    how_many_drawn,
    rows_to_draw,
)
from .model import RegressionMixture


def collapsing_line(model: RegressionMixture, scene: Scene) -> int | None:
    """The component whose variance has shrunk to nothing, if one has."""
    if scene.collapsed is None:
        return None
    named = model.unpack(scene.collapsed)
    sound = named["weights"].min() * scene.data.n > EMPTIED
    return int(named["variances"].argmin()) if sound and named["variances"].min() < SHRUNK else None


def rows_on_line(model: RegressionMixture, scene: Scene, k: int) -> int:
    assert scene.collapsed is not None
    named, (rows, counts, _) = model.unpack(scene.collapsed), scene.data
    residuals = rows[:, 0] - named["intercepts"][k] - rows[:, 1:] @ named["slopes"][k]
    on_line = residuals**2 <= 25 * max(named["variances"][k], 1e-15)
    return int(on_line.sum() if counts is None else counts[on_line].sum())


def lines_picture(model: RegressionMixture, scene: Scene) -> Picture:
    """Against the covariate on whose slope the components differ most."""
    named = model.unpack(scene.theta)
    weights, slopes = named["weights"], named["slopes"]
    average = weights @ slopes
    # The steepest slope only settles a tie, as there is with one component.
    j = int((weights @ (slopes - average) ** 2 + 1e-12 * average**2).argmax())
    components = Components(model.components, collapsing=collapsing_line(model, scene))

    labels = model.posterior(scene.theta[None], scene.data.rows[None])[0].argmax(axis=1)
    shown = rows_to_draw(scene, np.asarray(labels == components.collapsing))
    y, covariates, labels = scene.data.rows[shown, 0], scene.data.rows[shown, 1:], labels[shown]
    # Left in, the other covariates' effects would blur the lines.
    y = y - np.delete(slopes[labels] * covariates, j, axis=1).sum(axis=1)
    series = components.dots(scene.restored(covariates[:, j], 1 + j), scene.restored(y, 0), labels)
    ends = np.quantile(covariates[:, j], [0, 1])
    x = scene.restored(ends, 1 + j)

    def lines(theta: Array) -> Array:
        fit = model.unpack(theta)
        return scene.restored(fit["intercepts"][:, None] + fit["slopes"][:, j, None] * ends, 0)

    ahead = scene.collapsed if components.collapsing is not None else None
    fitted = lines(scene.theta if ahead is None else ahead)
    series += [components.curve(k, x, line) for k, line in enumerate(fitted)]
    if scene.given is not None:
        series += [given_curve(x, line) for line in lines(scene.given)]
    response, caption = scene.columns[0], "Each line is a component's regression."
    if model.covariates > 1:
        response += ", adjusted"
        caption = (
            "Each line is a component's regression, on the covariate where they differ most. "
            "Each row is moved along its component's slopes to the other covariates' means."
        )
    if components.collapsing is not None:
        caption += " The red line passes through its rows exactly."
    caption += how_many_drawn(scene, len(shown))
    return fit_picture(scene.columns[1 + j], response, series, caption)
