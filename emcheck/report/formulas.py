"""LaTeX to positioned glyphs, by ziamath.

Only outlines and numbers leave this module. ziamath copies text and colours from a formula into
its markup without escaping them, so its own SVG is not used.
"""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ziamath.drawable import Glyph, HLine, VLine
from ziamath.nodes.mnode import Mnode
from ziamath.zmath import Math

from .mathml import CLOSING, OPENING, RELATIONS, SIZE, linear, sign_of, to_mathml

#: Lengths are whole thousandths of an em.
EM = 1000
# ziamath lays out every row twice, so its time doubles with each level of nesting.
_MOST_WORK = 40_000
# A row is broken at its relations, and at its sums only where it would not fit a phone.
_SHORT, _LONG = 7 * EM, 15 * EM
_outlines: dict[tuple[Any, ...], str] = {}


@dataclass(frozen=True)
class Piece:
    """A part of a formula that stays on one line. y runs down from the baseline."""

    #: (outline, x, y)
    glyphs: tuple[tuple[str, int, int], ...]
    #: (x, y, width, height) of bars and rules.
    bars: tuple[tuple[int, int, int, int], ...]
    left: int
    width: int
    ascent: int
    descent: int


@dataclass(frozen=True)
class Formula:
    pieces: tuple[Piece, ...]
    #: As one would type it in a search, with a letter's two scripts in either order.
    text: str


@lru_cache(maxsize=4096)
def lay_out(latex: str, inline: bool) -> Formula | None:
    """The formula in pieces between which a line may break, or None if it cannot be typeset."""
    try:
        root = to_mathml(latex, inline)
        text = " ".join(dict.fromkeys([linear(root), linear(root, upper_first=True)]))
        # An unknown command comes through as its own name.
        if re.search(r"\\[A-Za-z]", "".join(root.itertext())) or _work(root) > _MOST_WORK:
            return None
        row: Any = Math(root, size=SIZE).node
        while len(row.nodes) == 1 and row.nodes[0].mtag == "mrow":
            row = row.nodes[0]
        return Formula(tuple(_pieces(row)), text)
    except Exception:  # Both parsers raise anything from AssertionError to StopIteration.
        return None


def _work(element: ET.Element) -> int:
    return 1 + sum(map(_work, element)) * (2 if element.tag in ("math", "mrow", "mtd") else 1)


def _pieces(row: Any) -> Iterator[Piece]:
    end = max(row.xadvance(), row.bbox.xmax)
    starts = [x for x, _ in row.nodexy] + [end]
    stacked = any(y for _, y in row.nodexy)
    cuts = [0, *([] if stacked else _breaks(row.nodes, starts)), len(row.nodes)]
    for first, last in pairwise(cuts):
        placed = list(zip(row.nodexy[first:last], row.nodes[first:last], strict=True))
        leaves = [leaf for (x, y), node in placed for leaf in _leaves(node, x, y)]
        glyphs = [(leaf, x, y) for leaf, x, y in leaves if isinstance(leaf, Glyph)]
        bars = [_bar(*entry) for entry in leaves if not isinstance(entry[0], Glyph)]
        tops = [_units(leaf.bbox.ymax - y) for leaf, _, y in glyphs] + [-y for _, y, _, _ in bars]
        bottoms = [_units(y - leaf.bbox.ymin) for leaf, _, y in glyphs]
        left = 0.0 if first == 0 else starts[first]
        yield Piece(
            tuple((_outline(leaf), _units(x), _units(y)) for leaf, x, y in glyphs),
            tuple(bars),
            _units(left),
            max(_units(starts[last] - left), 1),
            max([1, *tops]),
            max([0, *bottoms]),
        )


def _breaks(nodes: list[Any], starts: list[float]) -> list[int]:
    """The places in a row before which a line may break."""
    strong, weak, depth = [], [], 0
    for place, node in enumerate(nodes[:-1], start=1):
        sign = sign_of(node.element)
        depth += (sign in OPENING) - (sign in CLOSING)
        if (node.mtag == "mspace" and node.width >= SIZE * 0.9) or (
            depth <= 0 and sign in RELATIONS - {"∈", "∣"}
        ):
            strong.append(place)
        elif sign in ("+", "−", ",") and place > 1:
            weak.append(place)
    if _units(starts[-1]) < _SHORT:
        return []
    edges = [0, *strong, len(nodes)]
    return sorted(
        strong
        + [
            place
            for first, last in pairwise(edges)
            if _units(starts[last] - starts[first]) > _LONG
            for place in weak
            if first + 1 < place < last
        ]
    )


def _leaves(node: Any, x: float, y: float) -> Iterator[tuple[Any, float, float]]:
    if isinstance(node, Mnode):
        for (across, down), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _leaves(child, x + across, y + down)
    elif not node.phantom and not (isinstance(node, Glyph) and node.char.isspace()):
        yield node, x, y


def _bar(line: Any, x: float, y: float) -> tuple[int, int, int, int]:
    if isinstance(line, HLine):
        return _units(x), _units(y), _units(line.length), _units(line.lw)
    if isinstance(line, VLine):
        return _units(x - line.lw / 2), _units(y), _units(line.lw), _units(line.height)
    raise ValueError(f"cannot draw {line!r}")


def _outline(leaf: Glyph) -> str:
    glyph = leaf.glyph
    key = (glyph.id, leaf.size, leaf.bbox)
    if key not in _outlines:
        if glyph.index == 0:
            raise ValueError(f"the font has no {leaf.char!r}")
        path = glyph.svgpath(scale_factor=leaf.size / SIZE * EM / glyph.DFLT_SIZE_PT)
        # A tall bracket is assembled from several paths.
        commands = "" if path is None else "".join(each.attrib["d"] for each in path.iter("path"))
        whole = re.sub(r"-?[0-9.]+", lambda number: str(round(float(number[0]))), commands)
        _outlines[key] = re.sub(r" ?([A-Z]) ?| (-)", r"\1\2", whole)
    return _outlines[key]


def _units(length: float) -> int:
    return round(length * EM / SIZE)
