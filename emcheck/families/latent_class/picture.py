"""Each latent class's profile: how likely it is to give each answer."""

import numpy as np

from ...figures import Plot, PlotAxis
from ..pictures import Components, Picture, Scene, marks
from .model import LatentClass

_MOST_ANSWERS = 20


def profiles_picture(model: LatentClass, scene: Scene) -> Picture:
    """An item of two categories is shown by its second alone."""
    probabilities, weights = model.probabilities(scene.theta), model.weights(scene.theta)
    listed = model.exists.copy()
    listed[model.sizes == 2, 0] = False
    items, levels = np.nonzero(listed)
    profiles = probabilities[:, items, levels]
    differing = weights @ (profiles - weights @ profiles) ** 2
    chosen = np.sort(np.argsort(-differing, kind="stable")[:_MOST_ANSWERS])
    items, levels, down = items[chosen], levels[chosen], -np.arange(len(chosen))

    answers, counts = scene.data.rows[:, items], scene.data.counts
    counts = np.ones(len(answers)) if counts is None else counts
    observed = counts @ (answers == levels) / (counts @ ~np.isnan(answers))
    series = [marks(observed, down, "crosses", "grey", "all rows")]
    components = Components(model.components, model.noun)
    for k, profile in enumerate(profiles[:, chosen]):
        series.append(marks(profile, down, "line", components.colour(k), style="thin"))
        label = f"{components.label(k)} ({weights[k]:.0%})"
        series.append(marks(profile, down, "points", components.colour(k), label))

    ticks: dict[str, float] = {}
    for item, level, place in zip(items, levels, down.tolist(), strict=True):
        label = f"{_short(scene.columns[item], 14)} = {_short(model.labels[item][level], 9)}"
        ticks[f"{label} ({item + 1}.{level + 1})" if label in ticks else label] = place
    caption = "Each class's probability of each answer, beside the share of all rows that gave it."
    if len(chosen) < len(differing):
        caption += f" These are the {len(chosen)} of {len(differing)} on which classes differ most."
    axes = PlotAxis("probability", low=0.0, high=1.0), PlotAxis(ticks=ticks)
    height = max(160, 40 + 16 * len(chosen))
    return Picture(
        Plot(*axes, tuple(series), title="The fit over the data", height=height), caption
    )


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
