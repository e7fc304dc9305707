"""Builders for the plain data that describes a figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Data = dict[str, Any]
#: Colours for sample sizes, from the smallest.
COLOURS = ("blue", "orange", "green", "purple")


def numbers(values: ArrayLike) -> list[float]:
    """Four digits are finer than a plot can show, and keep ``results.json`` small."""
    return [float(f"{value:.4g}") for value in np.ravel(values)]


def series(x: ArrayLike, y: ArrayLike, colour: str, label: str = "", **more: str) -> Data:
    return {"x": numbers(x), "y": numbers(y), "colour": colour, "label": label, **more}


def band(
    x: ArrayLike, base: ArrayLike, top: ArrayLike, colour: str, label: str = "", style: str = ""
) -> Data:
    floor = numbers(np.broadcast_to(base, np.shape(x)))
    return series(x, top, colour, label, mark="band", style=style) | {"base": floor}


def axis(label: str, scale: str = "linear", **more: Any) -> Data:
    return {"label": label, "scale": scale, **more}


def panel(title: str, x: Data, y: Data, drawn: Sequence[Data], **more: Any) -> Data:
    return {"title": title, "x": x, "y": y, "series": list(drawn), **more}


def figure(title: str, caption: str, panels: Sequence[Data]) -> Data:
    return {"title": title, "caption": caption, "panels": list(panels)}
