"""A map from a game's list of convex areas, each of which names those that it leads to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.convex import depths, in_world, plan_area
from sparring.navigation.maps.file_leaps import leap_links
from sparring.navigation.maps.file_links import canonical_links
from sparring.navigation.maps.gaps import Pair, span_gaps
from sparring.navigation.maps.ladders import Climbs, Ladder, ladder_links
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.mesh import Mesh
from sparring.navigation.maps.spec import Frame

SOURCE_LIMITS = 18.5, 66, 400
"""The highest step, jump and drop, in Source's units."""
MOST_CORNERS = 32
_MOST_SQUARE_UNITS, _LONGEST_RIM = 32_768**2, 8e6
_LEAST_AREA, _DEEPEST_DENT = 0.1, 1.0


class Area(NamedTuple):
    id: int
    corners: Array
    """(k, 3) in the file's units."""
    neighbours: Sequence[int]
    crouch: bool = False
    climbs: Climbs = Climbs()


def build_mesh(polygons: Sequence[Array], pairs: Sequence[Pair], frame: Frame, limits: Sequence[float]) -> Mesh:
    """Convex, anticlockwise polygons (k, 3) in the file's units, and the one-way pairs that are walked between."""
    if not polygons:
        raise SparringError("the file has no areas")
    most = max(map(len, polygons))
    corners = np.array([polygon[np.minimum(np.arange(most), len(polygon) - 1)] for polygon in polygons])
    sizes = np.ptp(corners[..., :2], axis=1)
    if sizes.prod(axis=1).sum() > _MOST_SQUARE_UNITS or 2 * sizes.sum() > _LONGEST_RIM:
        raise SparringError(
            f"the file is damaged, or too large: it has {len(polygons):,} areas, "
            f"and the widest spans {sizes.max() / frame.units_per_metre:,.0f} m"
        )
    return Mesh(
        corners=frame.canonical(corners),
        region=np.full(len(polygons), -1),
        region_names=np.array([], str),
        gap=np.zeros(len(polygons), bool),
        crouch=np.zeros(len(polygons), bool),
        links=np.unique(np.array(pairs, np.int64).reshape(-1, 2), axis=0),
        limits_m=np.array(limits) / frame.units_per_metre,
    )


def mesh_from_areas(corners: Sequence[Array], neighbours: Sequence[Sequence[int]], frame: Frame) -> Mesh:
    """Convex polygons (k, 3), anticlockwise and in the file's units, and the indices that each leads to.

    They keep their indices. Areas over the gaps between neighbours come after them.
    """
    spans, links = span_gaps(corners, [(one, other) for one, others in enumerate(neighbours) for other in others])
    mesh = build_mesh([*corners, *spans], links, frame, SOURCE_LIMITS)
    return replace(mesh, gap=np.arange(len(mesh.gap)) >= len(corners))


def _floors(areas: Sequence[Area]) -> list[Area]:
    """Those that have room to stand on, anticlockwise. One that has none passes its neighbours on."""
    floors, upright = [], {}
    for area in areas:
        if not 3 <= len(area.corners) <= MOST_CORNERS or not in_world(area.corners):
            raise SparringError(f"the file is damaged: area {area.id} has impossible corners")
        size = plan_area(area.corners)
        corners = area.corners if size > 0 else area.corners[::-1]
        if abs(size) < _LEAST_AREA:
            upright[area.id] = area.neighbours
        elif depths(corners, corners).min() < -_DEEPEST_DENT:
            raise SparringError(f"the file is damaged: area {area.id} is not convex")
        else:
            floors.append(area._replace(corners=corners))
    return [
        area._replace(neighbours=[onto for other in area.neighbours for onto in upright.get(other, [other])])
        for area in floors
    ]


def with_crouching(mesh: Mesh, crouch: Sequence[bool]) -> Mesh:
    """Mark the file's areas, and the gaps that lead into those that are marked."""
    marked = np.zeros(len(mesh.corners), bool)
    marked[: len(crouch)] = crouch
    one, onto = mesh.links.T
    marked[one[mesh.gap[one] & marked[onto]]] = True
    return replace(mesh, crouch=marked)


def map_from_areas(areas: Sequence[Area], ladders: Mapping[int, Ladder], frame: Frame) -> MapFile:
    floors = _floors(areas)
    index = {area.id: number for number, area in enumerate(floors)}
    polygons = [area.corners for area in floors]
    neighbours = [[index[other] for other in area.neighbours if other in index and other != area.id] for area in floors]
    mesh = with_crouching(mesh_from_areas(polygons, neighbours, frame), [area.crouch for area in floors])
    climbs = ladder_links(ladders, {a.id: a.climbs for a in floors}, {a.id: a.corners for a in floors})
    leaps = leap_links(mesh, polygons, [(one, other) for one, others in enumerate(neighbours) for other in others])
    return MapFile(mesh, np.empty((0, 2), np.int64), canonical_links(climbs + leaps, frame))
