"""Where the floor ends, and where one area runs on into another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.navigation.maps.mesh import CRACK_M, Mesh

_SPACING_M = 0.1
STEP_OVER_M = 2.5 * CRACK_M


class Survey(NamedTuple):
    """What comes of stepping over every side, at n points along them."""

    area: Array
    points: Array
    normals: Array
    onto: Array
    """The area that is reached, or -1."""
    wall: Array
    """True where none is, or only by a jump or a drop."""


@dataclass(frozen=True)
class Edges:
    area: Array
    """(walls,)"""
    ends: Array
    """(walls, 2, 3) of each wall or ledge. Seen from above, the floor is to its left."""
    neighbours: Array
    """(n, 2) from and to, for areas that join with no jump or drop."""
    margin_m: Array
    """The map's setting."""


def survey_sides(mesh: Mesh) -> Survey:
    area, points, normals = mesh.rim(_SPACING_M)
    trace = mesh.trace(area, points, points + normals * STEP_OVER_M)
    crossed = (trace.share == 1) & (trace.area != area)
    return Survey(area, points, normals, np.where(crossed, trace.area, -1), ~crossed | (trace.toll_m > 0))


def find_edges(mesh: Mesh, survey: Survey, margin_m: float) -> Edges:
    area, points, normals, onto, wall = survey
    goes_on = wall[1:] & wall[:-1] & (area[1:] == area[:-1]) & (normals[1:] == normals[:-1]).all(axis=1)
    first = np.flatnonzero(wall & ~np.append(False, goes_on))
    last = np.flatnonzero(wall & ~np.append(goes_on, False))
    half_step = normals[first, ::-1] * (-1, 1) * _SPACING_M / 2
    ends = [
        np.column_stack([flat, mesh.height_m(area[first], flat)])
        for flat in (points[first] - half_step, points[last] + half_step)
    ]
    neighbours = np.unique(np.column_stack([area, onto])[~wall], axis=0)
    return Edges(area[first], np.stack(ends, axis=1), neighbours, np.array(margin_m))
