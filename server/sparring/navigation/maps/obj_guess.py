"""Which way is up in an OBJ, and its unit, when nobody says."""

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.limits import MAX_FLOOR_M2
from sparring.navigation.maps.obj_text import Faces
from sparring.navigation.maps.polygons import ragged_normals, sides, stacked

INCHES_PER_METRE = 39.37
_SURELY_METRES_M2 = 40_000
_SMALLEST_ARENA_M2 = 30
_STRAY_UNITS = 20_000
_FINE_SIDE_UNITS = 10


def _is_z_up(facing: Array, corners: Array) -> bool:
    """Given the area (3,) that faces each axis. A level's walls may outweigh its floors, but it is wider than high."""
    _, y, z = facing
    if max(y, z) > 4 * min(y, z):
        return bool(z > y)
    _, y_span, z_span = np.ptp(np.percentile(corners, [2, 98], axis=(0, 1)), axis=0)
    return bool(z * y_span > y * z_span)


def guess_engine(faces: Faces) -> tuple[str, float]:
    """An engine whose up axis is the floor's, and a likely unit: metres, unless the floor is vast and coarse."""
    normal = np.abs(ragged_normals(faces.corners))
    corners = stacked(faces.corners)
    side = length(sides(corners))
    kept = side.max(axis=1) <= max(_STRAY_UNITS, 100 * np.percentile(side.max(axis=1), 50, method="lower"))
    facing = normal[kept].sum(axis=0)
    z_up = _is_z_up(facing, corners[kept])
    engine, units = ("source", INCHES_PER_METRE) if z_up else ("unreal-recast", 100)
    floor = facing[2 if z_up else 1]
    fine = side.any() and np.percentile(side[side > 0], 25) < _FINE_SIDE_UNITS
    if floor <= max(_SURELY_METRES_M2, _SMALLEST_ARENA_M2 * units**2) or (fine and floor <= MAX_FLOOR_M2):
        return "source" if z_up else "recast", 1
    return engine, units
