"""A map as the core takes it, for bots to keep their footing and find cover in a fight."""

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.navigation.maps.prepared import Map
from sparring.navigation.maps.ragged import least


def core_ground(level: Map) -> _core.Ground:
    mesh, edges = level.mesh, level.edges
    sides = np.stack(mesh.sides, axis=-1)
    squares = np.column_stack(mesh.buckets)
    return _core.Ground(
        surfaces=np.hstack([mesh.centres, mesh.surface]),
        sides=np.column_stack([np.arange(len(sides)).repeat(sides.shape[1]), sides.reshape(-1, 3)]),
        walls=np.column_stack([edges.area, edges.ends.reshape(-1, 6)]),
        neighbours=edges.neighbours,
        squares=squares[~mesh.gap[squares[:, 1]]],
        patch_points=level.patches.points,
        area_patches=np.unique(np.column_stack([level.cells.area, level.patches.of_cell]), axis=0),
        joins=_level_joins(level),
        sight=level.patches.sight,
        margin_m=float(edges.margin_m),
    )


def _level_joins(level: Map) -> Array:
    """(n, 5) two patches with no jump or drop between them, and the roomiest place at which to enter the second."""
    cells, of_cell = level.cells, level.patches.of_cell
    crossing = (of_cell[cells.origin] != of_cell[cells.onto]) & (cells.toll_m == 0)
    origin, onto = cells.origin[crossing], cells.onto[crossing]
    room_m = np.minimum(cells.clearance_m[origin], cells.clearance_m[onto])
    best = least(of_cell[origin] * len(of_cell) + of_cell[onto], cells.length_m[crossing] - room_m)
    return np.column_stack([of_cell[origin[best]], of_cell[onto[best]], cells.points[onto[best]]])
