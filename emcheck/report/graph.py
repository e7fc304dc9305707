"""The dependency graph of some statements, in columns from premises to conclusions."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from ..results import Verdict
from .entries import Contents, Entry

NODE_HEIGHT = 23
_GAP, _LANE, _MARGIN, _LONGEST_LABEL = 9, 1, 3, 26
#: The widths that a graph may fill.
_PAGE, _PHONE = 1010, 330
#: An edge, from the statement that is used to the one that uses it.
Link = tuple[Entry, Entry]


@dataclass(frozen=True)
class Node:
    entry: Entry
    label: str
    x: int
    y: int
    width: int
    #: Whether it belongs to another section, and whether it rests on a refuted statement.
    visitor: bool
    exposed: bool


@dataclass(frozen=True)
class Edge:
    path: str
    #: "plain", "broken" out of a refuted statement, or "repair" out of its correction.
    kind: str
    ends: tuple[str, str]


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]
    #: Statements of the section that no edge of this graph touches.
    loose: list[Entry]


def graph_of(entries: Sequence[Entry], contents: Contents) -> Graph:
    """Lay out these statements and what they use. A correction sits under what it corrects."""
    links = [(used, entry) for entry in entries for used in contents.uses(entry)]
    linked = list(dict.fromkeys(entry for link in links for entry in link))
    repaired = [entry for entry in entries if contents.corrections(entry)]
    stacks, head = _stacks([*entries, *linked], {*linked, *repaired}, contents)
    if not stacks:
        return Graph(0, 0, [], [], list(entries))
    links = [link for link in links if head[link[0]] is not head[link[1]]]
    column = _columns(list(stacks), [(head[used], head[user]) for used, user in links])

    # An edge that skips a column gets a lane there, which all edges from its source share.
    routes: list[list[Hashable]] = [
        [
            head[used],
            *((used, c) for c in range(column[head[used]] + 1, column[head[user]])),
            head[user],
        ]
        for used, user in links
    ]
    places: dict[Hashable, int] = dict(column.items())
    for route in routes:
        places |= {lane: places[route[0]] + step for step, lane in enumerate(route[1:-1], start=1)}
    heights = dict.fromkeys(places, _LANE) | {
        top: NODE_HEIGHT * len(stack) for top, stack in stacks.items()
    }
    tops = _rows(
        places, heights, list(dict.fromkeys(p for route in routes for p in pairwise(route)))
    )

    labels = {entry: _label(entry, top) for top, stack in stacks.items() for entry in stack}
    widths = [
        max([0, *(_width(labels[e]) for e in head if column[head[e]] == index)])
        for index in range(max(column.values()) + 1)
    ]
    between = min(max((_PAGE - sum(widths)) // max(len(widths) - 1, 1), 36), 90)
    lefts = [_MARGIN + sum(widths[:index]) + between * index for index in range(len(widths))]
    nodes = {
        entry: Node(
            entry,
            labels[entry],
            lefts[column[top]],
            tops[top] + NODE_HEIGHT * place,
            widths[column[top]],
            visitor=entry.present and entry not in entries,
            exposed=entry.verdict != Verdict.REFUTED and bool(contents.refuted_premises(entry)),
        )
        for top, stack in stacks.items()
        for place, entry in enumerate(stack)
    }
    edges = []
    for (used, user), route in zip(links, routes, strict=True):
        lanes = [(lefts[places[lane]], widths[places[lane]], tops[lane]) for lane in route[1:-1]]
        repair = head[used] is not used and used.verdict == Verdict.SUPPORTED
        kind = "broken" if used.verdict == Verdict.REFUTED else "repair" if repair else "plain"
        edges.append(Edge(_path(nodes[used], lanes, nodes[user]), kind, (used.id, user.id)))
    return Graph(
        lefts[-1] + widths[-1] + _MARGIN,
        max(tops[slot] + heights[slot] for slot in tops) + _MARGIN,
        list(nodes.values()),
        sorted(edges, key=lambda edge: edge.kind != "plain"),
        [entry for entry in entries if entry not in nodes],
    )


def in_one_column(graph: Graph) -> Graph:
    """The same graph for a phone: each statement below what it uses, and arcs at the side."""
    by_place = {(node.x, node.y): node for node in graph.nodes}
    by_id = {node.entry.id: node for node in graph.nodes}
    placed: dict[str, Node] = {}
    width = max([0, *(node.width for node in graph.nodes)])
    left, y, started = max(_PHONE - width - _MARGIN, 60), _MARGIN, set()

    def place(node: Node) -> None:
        nonlocal y
        while above := by_place.get((node.x, node.y - NODE_HEIGHT)):
            node = above
        stack = [node]
        while below := by_place.get((node.x, stack[-1].y + NODE_HEIGHT)):
            stack.append(below)
        if node.entry not in started:
            started.add(node.entry)
            ids = [member.entry.id for member in stack]
            used = [by_id[edge.ends[0]] for edge in graph.edges if edge.ends[1] in ids]
            for source in sorted(used, key=lambda each: (each.visitor, -each.x)):
                place(source)
            for member in stack:
                placed[member.entry.id] = replace(member, x=left, y=y, width=width)
                y += NODE_HEIGHT
            y += _GAP - 3

    for node in graph.nodes:
        place(node)
    edges = []
    for edge in graph.edges:
        start, end = (placed[id].y + NODE_HEIGHT // 2 for id in edge.ends)
        reach = round(left - 1.25 * left * (abs(end - start) / y) ** 0.5)
        arc = f"M{left} {start + 5}C{reach} {start + 5} {reach} {end - 4} {left - 8} {end - 4}h2"
        edges.append(replace(edge, path=arc))
    return Graph(left + width + _MARGIN, y, list(placed.values()), edges, graph.loose)


def _stacks(
    candidates: list[Entry], wanted: set[Entry], contents: Contents
) -> tuple[dict[Entry, list[Entry]], dict[Entry, Entry]]:
    """Each statement with its corrections beneath it, and the head of each one's stack."""
    stacks: dict[Entry, list[Entry]] = {}
    head: dict[Entry, Entry] = {}
    for entry in sorted(candidates, key=lambda entry: not contents.corrections(entry)):
        if entry in wanted and entry not in head:
            stacks[entry] = [entry, *(e for e in contents.corrections(entry) if e not in head)]
            head |= dict.fromkeys(stacks[entry], entry)
    return {entry: stacks[entry] for entry in candidates if entry in stacks}, head


def _label(entry: Entry, top: Entry) -> str:
    label = entry.name if entry is top else entry.name.removeprefix(top.name).lstrip(" ,-_")
    label = label or entry.name
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _width(label: str) -> int:
    """Room for the sign, the label in any usual font, and a dagger."""
    letters = (
        12 if ord(c) > 0x2E80 else 9 if c.isupper() or c in "mw" else 3.6 if c in " .,ijlt" else 6.6
        for c in label
    )
    return 42 + round(sum(letters))


def _columns(entries: list[Entry], links: list[Link]) -> dict[Entry, int]:
    """Each statement goes right of all that it uses, except where the links form a circle."""
    column: dict[Entry, int] = {}
    waiting = {entry: {used for used, user in links if user is entry} for entry in entries}
    while waiting:
        entry = min(waiting, key=lambda each: len(waiting[each] - column.keys()))
        column[entry] = max([0, *(column[u] + 1 for u in waiting.pop(entry) if u in column)])
    # A statement that uses less than it serves moves up to its users, which shortens the edges.
    for entry in reversed(list(column)):
        users = [column[user] for used, user in links if used is entry]
        if len(users) >= sum(user is entry for _, user in links) and users:
            column[entry] = max(column[entry], min(users) - 1)
    first = min(column.values())
    return {entry: column[entry] - first for entry in entries}


def _rows(
    places: dict[Hashable, int],
    heights: dict[Hashable, int],
    joins: list[tuple[Hashable, Hashable]],
) -> dict[Hashable, int]:
    """The top of each slot: sweep the columns, drawing each slot level with its neighbours."""
    neighbours, columns = defaultdict(list), defaultdict(list)
    for one, other in joins:
        neighbours[one].append(other)
        neighbours[other].append(one)
    for slot, index in places.items():
        columns[index].append(slot)
    middle: dict[Hashable, float] = {}
    for slots in columns.values():
        middle |= _spread(slots, dict.fromkeys(slots, 0.0), heights)
    order = sorted(columns)
    for sweep in range(24):
        for index in order if sweep % 2 else reversed(order):
            wish = {}
            for slot in columns[index]:
                # Early sweeps look one way only, which untangles more.
                behind = [n for n in neighbours[slot] if (places[n] < index) == bool(sweep % 2)]
                near = behind if behind and sweep < 12 else neighbours[slot]
                wish[slot] = fmean(middle[n] for n in near) if near else fmean(middle.values())
            columns[index].sort(key=wish.__getitem__)
            middle |= _spread(columns[index], wish, heights)
    highest = min(middle[slot] - heights[slot] / 2 for slot in places)
    return {slot: round(middle[slot] - heights[slot] / 2 - highest) + _MARGIN for slot in places}


def _spread(
    slots: list[Hashable], wish: dict[Hashable, float], heights: dict[Hashable, int]
) -> dict[Hashable, float]:
    """Middles as near to the wishes as they can be in this order without overlapping."""
    packed, reach = {}, 0.0
    for slot in slots:
        packed[slot] = reach + heights[slot] / 2
        reach += heights[slot] + _GAP
    # Runs of slots that press on each other move as one, by the mean of their wishes.
    runs: list[list[Hashable]] = []

    def shift(run: list[Hashable]) -> float:
        return fmean(wish[slot] - packed[slot] for slot in run)

    for slot in slots:
        runs.append([slot])
        while len(runs) > 1 and shift(runs[-2]) > shift(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    return {slot: packed[slot] + moved for run in runs for moved in [shift(run)] for slot in run}


def _path(start: Node, lanes: list[tuple[int, int, int]], end: Node) -> str:
    x, y = start.x + start.width, start.y + NODE_HEIGHT // 2
    path = f"M{x} {y}"
    for left, width, level in [*lanes, (end.x - 8, 2, end.y + NODE_HEIGHT // 2)]:
        bend = min(abs(left - x) // 2, 60)
        path += f"C{x + bend} {y} {left - bend} {level} {left} {level}h{width}"
        x, y = left + width, level
    return path
