"""Where people walk on one map, and where they look from each place.

A table of habits has a row for each cube of the world that people stood in, so it outlasts small changes to the mesh:
their mean place, the footsteps that they took there on the move, and how many faced each sector.
"""

import numpy as np

from sparring import _core
from sparring.arrays import Array, length
from sparring.navigation.maps import Map

CUBE_M = 1.5
PLACE, MOVING, LOOKS = slice(0, 3), 3, slice(4, None)
HABIT_COLUMNS = 4 + _core.SECTORS
ON_FLOOR_M = 1.0
SAME_MAP_SHARE = 0.8
"""Of people's footsteps, the share that must be on a map's floor for it to be the map that they played."""
_UNUSED_COST = 1.5
"""Of a metre where nobody goes; it is 1 where everybody does."""
_EVEN_LOOKS = 3
"""Footsteps added to each sector, so that a place with few says little."""


def habits_on(level: Map, table: Array) -> _core.Habits | None:
    """None if the table is of another map."""
    _, points, cells = level.locate(table[:, PLACE].astype(np.float64))
    on_floor, footsteps = length(points - table[:, PLACE]) < ON_FLOOR_M, table[:, LOOKS].sum(axis=1)
    if footsteps[on_floor].sum() < SAME_MAP_SHARE * footsteps.sum():
        return None
    sums = np.zeros((len(level.patches.points), HABIT_COLUMNS))
    np.add.at(sums, level.patches.of_cell[cells[on_floor]], table[on_floor])
    # A cube is counted on one patch, though it may cover part of the next.
    moving, cell_count = sums[:, MOVING], level.patches.cell_count
    origin, onto = level.patches.origin, level.patches.onto
    traffic = (4 * moving + np.bincount(origin, moving[onto], len(moving))) / (
        4 * cell_count + np.bincount(origin, cell_count[onto], len(moving))
    )
    costs = 1 + (_UNUSED_COST - 1) / (1 + traffic / max(traffic.mean(), 1e-9))
    looks = sums[:, LOOKS] + _EVEN_LOOKS
    return _core.Habits(costs.astype(np.float32), (looks / looks.sum(axis=1, keepdims=True)).astype(np.float32))
