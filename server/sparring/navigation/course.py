"""The way to one goal from everywhere on the map, as one seed sees it. Teammates who set out together share it."""

import zlib
from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.cells import CELL_M
from sparring.navigation.maps import OFF_MAP_M, Map
from sparring.navigation.ragged import ranges

_AROUND_POINT_M, _MERGE_M = 2.5, 15.0
_WALL_M, _WALL_COST = 1.3, 2.5
_DETOUR, _WHIMS = 1.2, (1.0, 0.4, 0.1)
"""While a course is this much longer than the shortest, taste counts for less."""
_LANES = (10.0, 1.0)
_ROUTES = (45.0, 0.2)
_OWN_LANES = (7.0, 0.1)
"""Each is a wavelength in metres, and the spread of the logarithm of the cost."""


class Ripple:
    """A smooth random field over the ground."""

    def __init__(self, rng: np.random.Generator, wavelength_m: float, spread: float, waves: int = 12) -> None:
        angle, size = rng.uniform(0, 2 * np.pi, waves), 2 * np.pi / wavelength_m * rng.uniform(0.5, 1.3, waves)
        self._waves = np.stack([size * np.cos(angle), size * np.sin(angle)])
        self._phases = rng.uniform(0, 2 * np.pi, waves)
        self._scale = spread * (2 / waves) ** 0.5

    def __call__(self, points: Array) -> Array:
        # Not a matrix product: that would wake BLAS's threads, which then spin for longer than the work takes.
        angles = self._waves[0, :, None] * points[:, 0] + self._waves[1, :, None] * points[:, 1] + self._phases[:, None]
        field: Array = np.cos(angles.astype(np.float32)).sum(axis=0) * self._scale
        return field


class Style:
    """What sets one bot apart. Habits come from its identity alone, and the lie of the land from its seed too."""

    def __init__(self, seed: int, identity: str) -> None:
        name = zlib.crc32(identity.encode(errors="replace"))
        self.caution, self.cruise = np.random.default_rng(name).uniform((0.85, 0.95), (1.15, 0.99)).tolist()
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
        cells, inside = level.cells, np.flatnonzero(goal.inside)
        self.goal, self._level = goal, level
        self.to_goal_m = cells.toward(inside, cells.length_m)[0]
        """(cells,) by the shortest path."""
        self.threshold = np.zeros(len(cells.area), bool)
        """(cells,) true beside the goal's outside, where a bot that stops a little short has not arrived."""
        self.threshold[cells.onto[(cells.length_m < 1.1 * CELL_M) & ~goal.inside[cells.origin]]] = True
        crowded = np.maximum(1 - cells.clearance_m / (_WALL_M * style.caution), 0)
        self.cell_cost = np.exp(style.lanes(cells.points)) * (1 + _WALL_COST * crowded**2)
        """(cells,) the cost of a metre."""
        taste, tight = self.cell_cost * np.exp(style.routes(cells.points)), 1 + 50 * (cells.clearance_m < 0)
        self.cell_cost *= tight

        # Make for a part with room for a team, and not for a stray sliver that has the region's name.
        room = np.bincount(level.patches.of_cell[inside])[level.patches.of_cell[inside]]
        self._ends = inside[room >= min(room.max() / 2, 8)]
        for whim in _WHIMS:
            cost = (taste**whim * tight).astype(np.float32)
            self._costs = (
                cells.length_m * (cost.take(cells.origin) + cost.take(cells.onto)) / 2 + (0.5 + whim) * cells.toll_m
            )
            self._solve()
            if np.isinf(self.to_go_m[start]):
                self._ends = inside
            elif self.to_go_m[start] <= _DETOUR * self.to_goal_m[start] + 2:
                break
        self._trail = cells.chain(self.following, start)

    def _solve(self) -> None:
        points = self._level.cells.points
        cost, self.following = self._level.cells.toward(self._ends, self._costs)
        # Sum the steps to the goal for every cell at once, by jumping twice as far each time.
        hop = np.where(self.following < 0, np.arange(len(cost)), self.following)
        to_go_m = length(points[hop, :2] - points[:, :2])
        while (self.following[hop] >= 0).any():
            to_go_m, hop = to_go_m + to_go_m[hop], hop[hop]
        self.to_go_m = np.where(np.isfinite(cost), to_go_m, np.inf)
        """(cells,) by this course; infinite where the goal is out of reach."""

    def admit(self, start: int) -> None:
        """Bring a teammate along. If from here it would take another way, the first bot's trail is made a magnet."""
        cells = self._level.cells
        own = cells.chain(self.following, start, _MERGE_M)
        if self.following[own[-1]] >= 0 and length(cells.points[self._trail] - cells.points[own[-1]]).min() > 4:
            _, moves = ranges(cells.first_move[self._trail], cells.first_move[self._trail + 1])
            self._costs[moves[np.isin(cells.onto[moves], self._trail)]] *= 0.5
            self._solve()
