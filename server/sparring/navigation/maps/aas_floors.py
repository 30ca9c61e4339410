"""The floors of an `.aas` file's areas: where each has solid right under it.

Most files are shipped with their faces stripped, so floors are cut out of the planes of the tree, which all files have.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.aas_tables import Tables
from sparring.navigation.maps.areas import MOST_CORNERS
from sparring.navigation.maps.convex import left_of, plan_area

_LEAST_UPWARD = 0.7
"""A plane whose normal has less Z is too steep to stand on."""
_WORLD, _ON_PLANE, _LEAST_AREA = 65_536.0, 0.01, 0.5
_MOST_CUTS_A_NODE = 200

# Tuples, since hundreds of thousands of small polygons are cut, one at a time.
Outline = list[tuple[float, float, float]]


def _in_front(outline: Outline, distances: list[float]) -> Outline:
    kept = []
    (x0, y0, z0), before = outline[-1], distances[-1]
    for (x, y, z), here in zip(outline, distances, strict=True):
        if (before > _ON_PLANE and here < -_ON_PLANE) or (before < -_ON_PLANE and here > _ON_PLANE):
            share = before / (before - here)
            kept.append((x0 + (x - x0) * share, y0 + (y - y0) * share, z0 + (z - z0) * share))
        if here >= -_ON_PLANE:
            kept.append((x, y, z))
        x0, y0, z0, before = x, y, z, here
    return kept


class _Tree:
    def __init__(self, tables: Tables) -> None:
        self.planes: list[list[float]] = tables.planes[tables.nodes["plane"]].tolist()
        self.children: list[list[int]] = tables.nodes["children"].tolist()
        self.parent: dict[int, tuple[int, int]] = {}
        """Each node's parent, and which of its children it is."""
        order = [1]
        for node in order:
            for side, child in enumerate(self.children[node]):
                if child > 0:
                    self.parent[child] = node, side
                    order.append(child)
        self.order = order
        self._cuts_left = _MOST_CUTS_A_NODE * len(order)

    def over(self, leaves: set[int]) -> set[int]:
        """These leaves, and the nodes that have one of them beneath."""
        found = set(leaves)
        for node in reversed(self.order):
            if not found.isdisjoint(self.children[node]):
                found.add(node)
        return found

    def _part(self, outline: Outline, node: int, side: int, facing: float) -> Outline:
        """What is on one side of a node's plane. An outline in the plane counts as a hair up or down, by `facing`."""
        self._cuts_left -= 1
        if self._cuts_left < 0:
            raise SparringError("the file is damaged: its tree is far too deep")
        a, b, c, offset = self.planes[node]
        if side:
            a, b, c, offset = -a, -b, -c, -offset
        distances = [a * x + b * y + c * z - offset for x, y, z in outline]
        behind, ahead = min(distances) < -_ON_PLANE, max(distances) > _ON_PLANE
        if behind and ahead:
            return _in_front(outline, distances)
        return outline if ahead or (not behind and c * facing > 0) else []

    def outline(self, node: int) -> Outline:
        """The part of a node's plane, which must not be upright, that lies in the node's space."""
        a, b, c, offset = self.planes[node]
        square = (-_WORLD, -_WORLD), (_WORLD, -_WORLD), (_WORLD, _WORLD), (-_WORLD, _WORLD)
        outline = [(x, y, (offset - a * x - b * y) / c) for x, y in square]
        while outline and node in self.parent:
            node, side = self.parent[node]
            outline = self._part(outline, node, side, 1)
        return outline

    def pieces(self, outline: Outline, top: int, wanted: set[int], facing: float) -> Iterator[tuple[int, Outline]]:
        """The wanted leaves that the outline passes through, each with its piece."""
        going = [(top, outline)] if outline and top in wanted else []
        while going:
            node, outline = going.pop()
            if node <= 0:
                yield node, outline
                continue
            for side, child in enumerate(self.children[node]):
                if child in wanted and (part := self._part(outline, node, side, facing)):
                    going.append((child, part))


def _simplified(polygon: Array) -> Array:
    """Without the corners at which it hardly turns."""
    while len(polygon) > 3:
        before, after = np.roll(polygon, 1, axis=0), np.roll(polygon, -1, axis=0)
        bulge = np.vecdot(left_of(after - before), (before - polygon)[:, :2]) / (length(after - before) + 1e-9)
        if bulge.min() > 0.05 and len(polygon) <= MOST_CORNERS:
            break
        polygon = np.delete(polygon, bulge.argmin(), axis=0)
    return polygon


def _joined(outlines: list[Outline]) -> list[Array]:
    """Pieces of one plane, as one polygon if together they are convex."""
    pieces = [np.array(outline) for outline in outlines]
    if len(pieces) > 1:
        corners = np.vstack(pieces)
        with suppress(QhullError):  # they are all in a line
            hull = ConvexHull(corners[:, :2])
            if hull.volume < sum(map(plan_area, pieces)) + 0.1 * hull.area:
                pieces = [corners[hull.vertices]]
    return [piece for piece in map(_simplified, pieces) if plan_area(piece) > _LEAST_AREA]


def cut_floors(tables: Tables, areas: Array) -> dict[int, list[Array]]:
    """The anticlockwise polygons (k, 3), at the height of the feet, of those of these areas that have any."""
    tree = _Tree(tables)
    wanted, solid = tree.over(set((-areas).tolist())), tree.over({0})
    outlines: dict[tuple[int, int], list[Outline]] = defaultdict(list)
    for node in tree.order:
        upward = tree.planes[node][2]
        above, below = tree.children[node][:: 1 if upward > 0 else -1]
        if abs(upward) < _LEAST_UPWARD or above not in wanted or below not in solid:
            continue
        plane = int(tables.nodes["plane"][node]) // 2  # planes come in opposite pairs
        for leaf, piece in tree.pieces(tree.outline(node), above, wanted, 1):
            outlines[-leaf, plane] += [floor for _, floor in tree.pieces(piece, below, solid, -1)]
    floors: dict[int, list[Array]] = {}
    for (area, _), pieces in sorted(outlines.items()):
        for polygon in _joined(pieces):
            floors.setdefault(area, []).append(polygon - (0, 0, tables.origin_height))
    return floors
