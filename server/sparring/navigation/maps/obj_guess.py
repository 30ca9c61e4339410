"""Which way is up in an OBJ, and its unit, when nobody says."""

import numpy as np

from sparring.arrays import length
from sparring.navigation.maps.limits import MAX_FLOOR_M2
from sparring.navigation.maps.obj_text import Faces
from sparring.navigation.maps.polygons import ragged_normals, sides, stacked

INCHES_PER_METRE = 39.37
_SURELY_METRES_M2 = 40_000
_SMALLEST_ARENA_M2 = 30
_STRAY_UNITS = 20_000
_FINE_SIDE_UNITS = 10


def guess_engine(faces: Faces) -> tuple[str, float]:
    """An engine whose up axis is the floor's, and a likely unit: metres, unless the floor is vast and coarse."""
    normal = np.abs(ragged_normals(faces.corners))
    side = length(sides(stacked(faces.corners)))
    longest = side.max(axis=1)
    normal = normal[longest <= max(_STRAY_UNITS, 100 * np.median(longest))]
    _, y, z = normal.sum(axis=0)
    engine, units = ("source", INCHES_PER_METRE) if z > y else ("unreal-recast", 100)
    floor = max(y, z)
    fine = side.any() and np.percentile(side[side > 0], 25) < _FINE_SIDE_UNITS
    if floor <= max(_SURELY_METRES_M2, _SMALLEST_ARENA_M2 * units**2) or (fine and floor <= MAX_FLOOR_M2):
        return "source" if z > y else "recast", 1
    return engine, units
