"""Fewer, larger floors: neighbours in one plane become one polygon, wherever that is convex."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.limits import MAX_UNMERGED_AREAS, check_count
from sparring.navigation.maps.mesh import CRACK_M
from sparring.navigation.maps.pieces import fanned, simplified
from sparring.navigation.maps.polygons import MAX_CORNERS, corner_counts, normals, stacked

_WELD_M = 1e-4
_DENT_M = CRACK_M / 4

Ring = list[int]


def welded(polygons: Array) -> tuple[Array, Array]:
    """The distinct corners (m, 3), and each polygon's (n, k) as indices into them."""
    corners = polygons.reshape(-1, 3)
    _, first, index = np.unique(np.rint(corners / _WELD_M).astype(np.int64), True, True, axis=0)
    return corners[first], index.reshape(polygons.shape[:2])


def _sides(ring: Ring) -> list[tuple[int, int]]:
    return list(zip(ring, ring[1:] + ring[:1], strict=True))


class _Merger:
    def __init__(self, polygons: Array, kind: Array) -> None:
        self.points, index = welded(polygons)
        self.rings = {number: list(dict.fromkeys(ring)) for number, ring in enumerate(index.tolist())}
        self.grown: set[int] = set()
        self._plan, self._kind = self.points[:, :2].tolist(), kind.tolist()
        self._normal = normals(polygons)
        self._owner = {side: number for number, ring in self.rings.items() for side in _sides(ring)}

    def _turn(self, before: int, corner: int, after: int) -> float:
        (x0, y0), (x1, y1), (x2, y2) = self._plan[before], self._plan[corner], self._plan[after]
        size = math.hypot(x1 - x0, y1 - y0) * math.hypot(x2 - x1, y2 - y1)
        return float((x1 - x0) * (y2 - y1) - (y1 - y0) * (x2 - x1)) / (size + 1e-18)

    def _bounds(self, start: int, end: int, corners: Iterable[int]) -> bool:
        """Whether all these corners are to the left of a side."""
        (x0, y0), (x1, y1) = self._plan[start], self._plan[end]
        least = -_DENT_M * math.hypot(x1 - x0, y1 - y0)
        return all((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) >= least for x, y in (self._plan[at] for at in corners))

    def _neighbours(self, number: int) -> list[int]:
        """Those of its kind, from the one with which it shares most."""
        shared_m: dict[int, float] = defaultdict(float)
        for start, end in _sides(self.rings[number]):
            other = self._owner.get((end, start), number)
            if other != number and other in self.rings and self._kind[other] == self._kind[number]:
                shared_m[other] += round(math.dist(self._plan[start], self._plan[end]), 4)
        return sorted(shared_m, key=lambda other: -shared_m[other])

    def _union(self, one: int, other: int) -> Ring | None:
        both = set(_sides(self.rings[one]) + _sides(self.rings[other]))
        outer = [(start, end) for start, end in both if (end, start) not in both]
        following, before = dict(outer), {end: start for start, end in outer}
        if len(outer) < 3 or len(following) != len(outer):
            return None
        joints = set(self.rings[one]).intersection(self.rings[other], following)
        meeting = [side for at in joints for side in ((before[at], at), (at, following[at]))]
        if len(joints) != 2 or not all(self._bounds(start, end, following) for start, end in meeting):
            return None
        ring = [min(following)]
        while len(ring) < len(outer):
            ring.append(following[ring[-1]])
        normal = self._normal[one] + self._normal[other]
        return ring if np.ptp(self.points[ring] @ normal) <= 0.75 * CRACK_M * length(normal) else None

    def merge_pairs(self, numbers: list[int]) -> list[int]:
        """Merge each of these at most once, which keeps the polygons compact. Returns those that grew."""
        grown: set[int] = set()
        for one in numbers:
            for other in self._neighbours(one) if one in self.rings else ():
                if other not in grown and (ring := self._union(one, other)):
                    self.rings[one] = ring
                    self._normal[one] += self._normal[other]
                    self._owner.update(dict.fromkeys(_sides(ring), one))
                    del self.rings[other]
                    grown.add(one)
                    break
        self.grown |= grown
        return sorted(grown & self.rings.keys())

    def corners(self, ring: Ring) -> Array:
        turns = zip(ring[-1:] + ring[:-1], ring, ring[1:] + ring[:1], strict=True)
        sharpest = int(np.argmax([self._turn(*turn) for turn in turns]))
        return simplified(self.points[ring[sharpest:] + ring[:sharpest]])


def merge_floors(polygons: Array, kind: Array) -> tuple[Array, Array]:
    """Merge anticlockwise polygons that have the same `kind` (n,). Returns the new ones, and an old one in each."""
    if not len(polygons):
        return polygons, np.empty(0, int)
    check_count(len(polygons), MAX_UNMERGED_AREAS, "pieces of floor")
    merger = _Merger(polygons, kind)
    numbers = list(merger.rings)
    while numbers:
        numbers = merger.merge_pairs(numbers)
    counts, parts, origin = corner_counts(polygons), [], []
    for number, ring in merger.rings.items():
        corners = merger.corners(ring) if number in merger.grown else polygons[number, : counts[number]]
        own = [corners] if len(corners) <= MAX_CORNERS else fanned(corners)
        parts += own
        origin += [number] * len(own)
    merged = stacked(parts)
    kept = normals(merged)[:, 2] > 1e-7
    return merged[kept], np.array(origin, int)[kept]
