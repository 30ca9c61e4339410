"""Where a bot is sent: a region, or the floor around a point."""

from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps import OFF_MAP_M, Map

_AROUND_POINT_M = 2.5


@dataclass(frozen=True)
class Goal:
    name: str
    inside: Array
    """(cells,) true where a bot has arrived."""
    point: Array | None = None

    @classmethod
    def on(cls, level: Map, goal: str | Array) -> "Goal":
        if isinstance(goal, str):
            return cls(goal, level.region_cells(goal))
        name = "({:g}, {:g}, {:g})".format(*level.frame.native(goal))
        _, (point,), cell = level.locate(goal[None])
        if not length(point - np.clip(goal, -1e8, 1e8)) <= OFF_MAP_M:
            raise SparringError(f"{name} is not on {level.name}: no floor is within {OFF_MAP_M:g} m of it")
        cells = level.cells
        return cls(name, np.isfinite(cells.toward(cell, cells.length_m + cells.toll_m, _AROUND_POINT_M)[0]), point)
