"""Quake 3's `.aas` files: which floors are walked between, and the links between the rest."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.aas_floors import cut_floors
from sparring.navigation.maps.aas_tables import Tables, read_tables
from sparring.navigation.maps.areas import build_mesh, with_crouching
from sparring.navigation.maps.convex import depths, height_at, point_inside
from sparring.navigation.maps.file_leaps import leap_links
from sparring.navigation.maps.file_links import FileLink, canonical_links
from sparring.navigation.maps.gaps import Pair, nearest_points, touches
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.spec import Frame
from sparring.protocol.navigation import LinkKind

_STEP, _JUMP, _DROP = 19.5, 33, 400
_RUN_UP = 8
_WATER, _LAVA, _SLIME, _DO_NOT_ENTER = 1, 2, 4, 256
_GROUNDED, _STANDING = 1, 2
_TRAVEL_MASK, _WALK, _CROUCH, _SWIM = 0xFFFFFF, 2, 3, 8
_KINDS: dict[int, LinkKind] = {
    4: "jump",  # onto a ledge
    5: "jump",  # over a gap
    6: "ladder",
    7: "drop",
    9: "jump",  # out of water
    10: "teleporter",
    11: "lift",
    18: "jump_pad",
    19: "lift",  # a platform that never stops
}
"""By the type of travel. Rocket jumps, grappling hooks and the like are left out."""
_CARRYING = ("ladder", "teleporter", "lift", "jump_pad")
_MOST_AREAS_IN_AIR = 64


class _Exit(NamedTuple):
    onto: int
    travel: int
    start: Array
    """At the height of the feet."""
    end: Array


def _usable_exits(tables: Tables) -> dict[int, list[_Exit]]:
    """Those of each area that does no harm, into other such areas."""
    safe = tables.areas["contents"] & (_LAVA | _SLIME | _DO_NOT_ENTER) == 0
    safe[0] = False
    onto, travel = tables.exits["area"], tables.exits["travel"] & _TRAVEL_MASK
    usable = safe[onto] & np.isin(travel, [_WALK, _CROUCH, _SWIM, *_KINDS])
    ends = tables.exits["ends"].astype(float) - (0, 0, tables.origin_height)
    exits: dict[int, list[_Exit]] = {}
    for area, (first, count) in enumerate(tables.areas[["first_exit", "exits"]].tolist()):
        if safe[area] and (own := [row for row in range(first, first + count) if usable[row]]):
            exits[area] = [_Exit(int(onto[row]), int(travel[row]), *ends[row]) for row in own]
    return exits


class _Ways:
    """Turns exits between areas, which are volumes, into walks and links between floors."""

    def __init__(self, tables: Tables) -> None:
        self._exits = _usable_exits(tables)
        self._wet = tables.areas["contents"] & _WATER != 0
        visited = np.unique([*self._exits, *(way.onto for ways in self._exits.values() for way in ways)]).astype(int)
        self.polygons: list[Array] = []
        self.floors: dict[int, range] = {}
        """Each area's indices into `polygons`."""
        for area, polygons in cut_floors(tables, visited[tables.areas["flags"][visited] & _GROUNDED != 0]).items():
            self.floors[area] = range(len(self.polygons), len(self.polygons) + len(polygons))
            self.polygons += polygons
        self._beds = [floor for area, floors in self.floors.items() if self._wet[area] for floor in floors]
        self._bed_boxes = np.array([(*p.min(axis=0), *p.max(axis=0)) for p in (self.polygons[b] for b in self._beds)])
        self.walks: list[Pair] = []
        self.links: list[FileLink] = []
        for floors in self.floors.values():
            self.walks += filter(self._touch, permutations(floors, 2))
        for area, ways in self._exits.items():
            for way in ways:
                self._add(area, way)

    def _touch(self, pair: Pair) -> bool:
        return touches(self.polygons[pair[0]], self.polygons[pair[1]])

    def _floor_at(self, area: int, point: Array) -> int | None:
        """The area's nearest floor. A swimmer's is the bed under the water."""
        if floors := self.floors.get(area):
            if len(floors) == 1:
                return floors[0]
            return min(floors, key=lambda floor: float(length(point_inside(self.polygons[floor], point) - point)))
        if not self._wet[area] or not self._beds:
            return None
        low, high = self._bed_boxes[:, :3] - 1, self._bed_boxes[:, 3:5] + 1
        near = np.flatnonzero((low <= point).all(axis=1) & (point[:2] <= high).all(axis=1))
        under = [self._beds[bed] for bed in near if depths(self.polygons[self._beds[bed]], point[None]).min() > -1]
        return max(under, key=lambda floor: height_at(self.polygons[floor], point), default=None)

    def _add(self, area: int, way: _Exit) -> None:
        on_foot = way.travel not in _KINDS
        if on_foot and area in self.floors and way.onto in self.floors:
            self._add_walk(area, way)
            return
        if way.travel == _SWIM and (area not in self.floors or not self._carries(way.onto)):
            return
        if (floor := self._floor_at(area, way.start)) is None:
            return
        for kind, landing, end in self._landings(way):
            if landing != floor:
                self._add_link(kind, floor, way.start, landing, end)

    def _add_walk(self, area: int, way: _Exit) -> None:
        pairs = list(product(self.floors[area], self.floors[way.onto]))
        if len(pairs) > 1:
            ends = self._floor_at(area, way.start), self._floor_at(way.onto, way.end)
            pairs = list(filter(self._touch, pairs)) or [pair for pair in pairs if pair == ends]
        if way.travel == _SWIM:
            one, other = pairs[0]
            start, end = nearest_points(self.polygons[one], self.polygons[other])
            if np.abs(end - start).max() > _STEP:
                self._add_link(None, one, way.start, other, way.end)
                return
        self.walks += pairs

    def _carries(self, area: int) -> bool:
        return any(_KINDS.get(way.travel) in _CARRYING for way in self._exits.get(area, ()))

    def _landings(self, first: _Exit) -> Iterator[tuple[LinkKind | None, int, Array]]:
        """The kind, floor and place of each end of a way, which may go on through areas with no floor."""
        going, seen = [(_KINDS.get(first.travel), first)], {first.onto}
        for kind, way in going:
            carried = way.onto not in self.floors and self._carries(way.onto)
            if not carried and (floor := self._floor_at(way.onto, way.end)) is not None:
                yield kind, floor, way.end
            elif carried and len(seen) < _MOST_AREAS_IN_AIR:
                for onward in self._exits[way.onto]:
                    if onward.onto not in seen and onward.travel != _SWIM:
                        seen.add(onward.onto)
                        going.append((kind if kind in _CARRYING else _KINDS.get(onward.travel, kind), onward))

    def _add_link(self, kind: LinkKind | None, one: int, start: Array, other: int, end: Array) -> None:
        if kind not in _CARRYING:
            # The file's ends are often one over the other. Apart, they show which way to face.
            ahead = (end - start) * (1, 1, 0) * _RUN_UP / max(float(length((end - start)[:2])), 1e-3)
            start, end = start - ahead, end + ahead
        start, end = point_inside(self.polygons[one], start), point_inside(self.polygons[other], end)
        self.links.append((kind or ("drop" if end[2] < start[2] else "jump"), start, end))


def read_quake_aas(content: bytes, frame: Frame) -> MapFile:
    tables = read_tables(content)
    ways = _Ways(tables)
    crouch = [not tables.areas["presence"][area] & _STANDING for area, floors in ways.floors.items() for _ in floors]
    mesh = with_crouching(build_mesh(ways.polygons, ways.walks, frame, (_STEP, _JUMP, _DROP)), crouch)
    links = ways.links + leap_links(mesh, ways.polygons, ways.walks)
    return MapFile(mesh, np.empty((0, 2), np.int64), canonical_links(links, frame))
