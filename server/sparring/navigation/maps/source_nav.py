"""Source engine `.nav` files."""

import struct
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.areas import SOURCE_LIMITS, build_mesh, with_crouching
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.convex import in_world
from sparring.navigation.maps.file_leaps import leap_links
from sparring.navigation.maps.file_links import canonical_links
from sparring.navigation.maps.gaps import NARROWEST_GAP
from sparring.navigation.maps.ladders import Climbs, Ladder, ladder_links, read_ladders
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.mesh import CRACK_M, Mesh
from sparring.navigation.maps.nav_versions import read_version
from sparring.navigation.maps.spec import Frame

_CROUCH = 0x1
_LEAST_AREA_BYTES = 103
_MOST_SIGHT_PAIRS = 10_000_000
"""Areas inherit one another's lists, so a file of 1 MB can describe more."""


class _Area(NamedTuple):
    id: int
    box: tuple[float, ...]
    """The north-west and south-east corners, then the heights of the north-east and south-west ones."""
    neighbours: list[int]
    crouch: bool
    climbs: Climbs
    place: int
    sees: dict[int, int]
    sees_like: int


def _read_area(reader: Reader, sub_version: int) -> _Area:
    area_id, flags, *box = reader.read("II8f")
    neighbours = [other for _ in range(4) for other in reader.ids()]
    reader.counted("B", 17)  # hiding spots
    for _ in range(reader.count("I", 11)):  # encounter paths
        reader.take(10)
        reader.counted("B", 5)
    (place,) = reader.read("H")
    climbs = Climbs(reader.ids(), reader.ids())
    reader.take(24)  # times of first occupation, and light
    sees = dict(struct.iter_unpack("<IB", reader.counted("I", 5)))
    (sees_like,) = reader.read("I")
    if sub_version == 1:
        reader.counted("B", 14)  # Counter-Strike's approaches
    elif sub_version == 2:
        reader.take(4)  # Team Fortress 2's flags
    return _Area(area_id, tuple(box), neighbours, bool(flags & _CROUCH), climbs, place, sees, sees_like)


def _read(content: bytes) -> tuple[list[str], list[_Area], dict[int, Ladder]]:
    reader = Reader(content)
    _, sub_version = read_version(reader)
    reader.take(5)  # the size of the BSP, and whether it was analysed
    places = [reader.counted("H", 1).rstrip(b"\0").decode(errors="replace") for _ in range(reader.read("H")[0])]
    reader.take(1)
    areas = [_read_area(reader, sub_version) for _ in range(reader.count("I", _LEAST_AREA_BYTES))]
    ladders = read_ladders(reader, bottom_areas=1)
    for area in areas:
        x0, y0, _, x1, y1, *_ = area.box
        if not in_world(np.array(area.box)) or x0 > x1 or y0 > y1 or area.place > len(places):
            raise SparringError(f"the file is damaged: area {area.id} has impossible corners or an unlisted place")
    floors = [area for area in areas if min(area.box[3] - area.box[0], area.box[4] - area.box[1]) > 1e-3]
    return places, floors, ladders


def _rectangle(x0: float, y0: float, x1: float, y1: float, heights: Any) -> Array:
    return np.column_stack([(x0, x1, x1, x0), (y0, y0, y1, y1), heights])


def _heights(corners: Array, points: Array) -> Array:
    """A rectangle's height where it is nearest to each point (n, 2+)."""
    u, v = np.clip((points[:, :2] - corners[0, :2]) / (corners[2, :2] - corners[0, :2]), 0, 1).T
    heights: Array = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1) @ corners[:, 2]
    return heights


def _span(one: Array, other: Array, crack: float) -> Array | None:
    """A rectangle over the gap between two linked areas, level with the higher; None if they touch along a side."""
    low, high = np.maximum(one[0, :2], other[0, :2]), np.minimum(one[2, :2], other[2, :2])
    if (high - low).min() >= -crack and (high - low).max() > crack:
        return None
    across = np.argmax(high - low)
    half = np.abs(high - low) / 2
    if high[across] - low[across] <= crack:  # they meet only corner to corner
        half += NARROWEST_GAP / 2
    (x0, y0), (x1, y1) = (low + high) / 2 - half, (low + high) / 2 + half
    span = _rectangle(x0, y0, x1, y1, np.zeros(4))
    span[:, 2] = np.maximum(_heights(one, span), _heights(other, span))
    return span


def _sight(areas: list[_Area], index: dict[int, int]) -> Array:
    """The pairs (n, 2) that see one another; none if there are too many to hold."""
    inherited = [areas[index[area.sees_like]].sees if area.sees_like in index else {} for area in areas]
    pairs = [np.empty((0, 2), np.int64)]
    if sum(map(len, inherited)) + sum(len(area.sees) for area in areas) > _MOST_SIGHT_PAIRS:
        return pairs[0]
    for number, area in enumerate(areas):
        # An area's own list amends the one that it inherits, and a flag of 0 withdraws an entry.
        listed = inherited[number] | area.sees
        seen = np.array([index[other] for other, flag in listed.items() if flag and other in index], np.int64)
        pairs.append(np.column_stack([np.full(len(seen), number), seen]))
    return np.concatenate(pairs)


def read_source_nav(content: bytes, frame: Frame) -> MapFile:
    places, areas, ladders = _read(content)
    index = {area.id: number for number, area in enumerate(areas)}
    corners = [
        _rectangle(x0, y0, x1, y1, (nw, ne, se, sw)) for x0, y0, nw, x1, y1, se, ne, sw in (a.box for a in areas)
    ]
    pairs = [(one, index[other]) for one, area in enumerate(areas) for other in area.neighbours if other in index]
    links: list[tuple[int, int]] = []
    spans: dict[tuple[int, int], int] = {}
    for one, other in pairs:
        span = _span(corners[one], corners[other], CRACK_M * frame.units_per_metre)
        if span is None:
            links.append((one, other))
            continue
        over = spans.setdefault((min(one, other), max(one, other)), len(corners))
        if over == len(corners):
            corners.append(span)
        links += [(one, over), (over, other)]
    mesh = replace(
        build_mesh(corners, links, frame, SOURCE_LIMITS),
        region=np.array([area.place - 1 for area in areas] + [-1] * len(spans)),
        region_names=np.array(places, str),
        gap=np.arange(len(corners)) >= len(areas),
    )
    mesh = with_crouching(mesh, [area.crouch for area in areas])
    climbs = ladder_links(ladders, {a.id: a.climbs for a in areas}, {a.id: corners[index[a.id]] for a in areas})
    return MapFile(mesh, _sight(areas, index), canonical_links(climbs + leap_links(mesh, corners, pairs), frame))


def read_nav(content: bytes, frame: Frame) -> tuple[Mesh, Array]:
    """The mesh, and the pairs of areas (n, 2) that the file says see one another: none if it was not analysed."""
    mesh, sight, _ = read_source_nav(content, frame)
    return mesh, sight
