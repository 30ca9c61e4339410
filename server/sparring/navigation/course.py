"""The way to one goal from everywhere on the map, as one seed sees it. Teammates who set out together share it."""

import zlib
from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.danger import COMMITTED_M
from sparring.navigation.maps import OFF_MAP_M, Map

_AROUND_POINT_M = 2.5
_WALL_M, _WALL_COST = 1.3, 2.5
_LANES = (9.0, 0.45)
_ROUTES = (45.0, 0.2)
_OWN_LANES = (7.0, 0.12)
"""Each is a wavelength in metres, and the spread of the logarithm of the cost."""


class Ripple:
    """A smooth random field over the ground."""

    def __init__(self, rng: np.random.Generator, wavelength_m: float, spread: float, waves: int = 12) -> None:
        angle, size = rng.uniform(0, 2 * np.pi, waves), 2 * np.pi / wavelength_m * rng.uniform(0.5, 1.3, waves)
        self._waves = np.stack([size * np.cos(angle), size * np.sin(angle)])
        self._phases = rng.uniform(0, 2 * np.pi, waves)
        self._scale = spread * (2 / waves) ** 0.5

    def __call__(self, points: Array) -> Array:
        field: Array = np.cos((points[:, :2] @ self._waves + self._phases).astype(np.float32)).sum(axis=1) * self._scale
        return field


class Style:
    """What sets one bot apart. Habits come from its identity alone, and the lie of the land from its seed too."""

    def __init__(self, seed: int, identity: str) -> None:
        name = zlib.crc32(identity.encode(errors="replace"))
        self.caution, self.cruise = np.random.default_rng(name).uniform((0.85, 0.84), (1.15, 0.9)).tolist()
        rng = np.random.default_rng([seed % 2**64, name])
        self.lanes, self.routes, self.own_lanes = (Ripple(rng, *shape) for shape in (_LANES, _ROUTES, _OWN_LANES))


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


class Course:
    def __init__(self, level: Map, goal: Goal, style: Style, start: int) -> None:
        cells, self.goal = level.cells, goal
        crowded = np.maximum(1 - cells.clearance_m / (_WALL_M * style.caution), 0)
        self.cell_cost = np.exp(style.lanes(cells.points) + style.routes(cells.points))
        self.cell_cost *= 1 + _WALL_COST * crowded**2 + 50 * (cells.clearance_m < 0)
        """(cells,) the cost of a metre."""
        costs = cells.length_m * (self.cell_cost[cells.origin] + self.cell_cost[cells.onto]) / 2 + 1.5 * cells.toll_m
        inside = np.flatnonzero(goal.inside)
        # Make for a part with room for a team, and not for a stray sliver that has the region's name.
        room = np.bincount(level.patches.of_cell[inside])[level.patches.of_cell[inside]]
        for ends in (inside[room >= min(room.max() / 2, 8)], inside):
            self.to_go, self.following = cells.toward(ends, costs)
            if np.isfinite(self.to_go[start]):
                break
        self.to_goal_m = cells.toward(inside, cells.length_m, COMMITTED_M)[0]
        """(cells,) on foot; infinite where it is too far to matter."""
