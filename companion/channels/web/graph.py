"""Lays the graph out as rings around the user, or around one card. Each branch has a wedge to itself."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from companion.memory.graph import Tie

WIDTH, HEIGHT, MARGIN = 980, 720, 55
RINGS = ((0, 0), (245, 185), (405, 315))  # Their half widths and half heights.
NEAR, IN_ALL = 12, 28  # The most cards on the first ring, and on both. More would overlap.

Node = int | None  # A card, or the user.
Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    tie: Tie
    start: Point
    end: Point
    is_branch: bool  # Otherwise it runs across the wedges.


@dataclass(frozen=True)
class Picture:
    places: dict[Node, Point]
    lines: list[Line]
    beyond: list[int]  # The cards with ties that have no place in it.
    middle = HEIGHT / 2

    @property
    def frame(self) -> tuple[float, float, float, float]:
        """Its left, top, width and height. The width is fixed, so that the lettering keeps its size."""
        heights = [y for _, y in self.places.values()]
        return 0, min(heights) - MARGIN, WIDTH, max(heights) - min(heights) + 2 * MARGIN


def picture(ties: Sequence[Tie], centre: Node) -> Picture:
    """`ties` come weightiest first."""
    neighbours: dict[Node, dict[Node, Tie]] = defaultdict(dict)
    for tie in (tie for tie in ties if tie.source != tie.target):
        neighbours[tie.source].setdefault(tie.target, tie)
        neighbours[tie.target].setdefault(tie.source, tie)
    branches = _branches(neighbours, centre)
    places: dict[Node, Point] = {centre: _point(0, 0)}
    turn, whole = 0.0, sum(map(_share, branches.values()))
    for near, far in branches.items():
        wedge = _share(far) / whole
        places[near] = _point(1, turn + wedge / 2)
        spread = min(wedge / max(len(far), 1), 1 / NEAR)
        for place, each in enumerate(far):
            places[each] = _point(2, turn + wedge / 2 + spread * (place - (len(far) - 1) / 2))
        turn += wedge
    stems = {neighbours[centre][near] for near in branches}
    stems |= {neighbours[near][each] for near, far in branches.items() for each in far}
    drawn = dict.fromkeys(tie for a in places for b, tie in neighbours[a].items() if b in places)
    return Picture(
        places,
        [Line(tie, places[tie.source], places[tie.target], tie in stems) for tie in drawn],
        [card for card in neighbours if card and card not in places],
    )


def _branches(neighbours: dict[Node, dict[Node, Tie]], centre: Node) -> dict[Node, list[Node]]:
    branches: dict[Node, list[Node]] = {near: [] for near in [*neighbours[centre]][:NEAR]}
    taken = {centre, *neighbours[centre]}
    # One from each in turn, so that a well-connected card leaves room for the others.
    further = sorted(
        ((rank, near, far) for near in branches for rank, far in enumerate(neighbours[near])),
        key=lambda found: found[0],
    )
    room = IN_ALL - len(branches)
    for _, near, far in further:
        if room and far not in taken:
            branches[near].append(far)
            taken.add(far)
            room -= 1
    return branches


def _share(far: Sequence[Node]) -> float:
    return max(len(far), 1.5)


def _point(ring: int, turn: float) -> Point:
    angle, (across, down) = math.tau * turn, RINGS[ring]
    return round(WIDTH / 2 - across * math.cos(angle), 1), round(HEIGHT / 2 - down * math.sin(angle), 1)
