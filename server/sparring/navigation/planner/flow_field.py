"""The way to one goal from everywhere on the map, as one seed sees it. Teammates who set out together share it."""

import numpy as np

from sparring.arrays import length
from sparring.navigation.maps import Map
from sparring.navigation.maps.cells import CELL_M
from sparring.navigation.maps.ragged import ranges
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.style import Style

_MERGE_M = 15.0
_WALL_M, _WALL_COST = 1.3, 2.5
_DETOUR, _PREFERENCE_WEIGHTS = 1.2, (1.0, 0.4, 0.1)
"""While the way is this much longer than the shortest, a bot's preferences count for less."""


class FlowField:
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
        preference, tight = self.cell_cost * np.exp(style.routes(cells.points)), 1 + 50 * (cells.clearance_m < 0)
        self.cell_cost *= tight

        # Make for a part with room for a team, and not for a stray sliver that has the region's name.
        room = np.bincount(level.patches.of_cell[inside])[level.patches.of_cell[inside]]
        self._ends = inside[room >= min(room.max() / 2, 8)]
        for weight in _PREFERENCE_WEIGHTS:
            cost = (preference**weight * tight).astype(np.float32)
            self._costs = (
                cells.length_m * (cost.take(cells.origin) + cost.take(cells.onto)) / 2 + (0.5 + weight) * cells.toll_m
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
        """(cells,) by this field; infinite where the goal is out of reach."""

    def admit(self, start: int) -> None:
        """Bring a teammate along. If from here it would take another way, the first bot's trail is made a magnet."""
        cells = self._level.cells
        own = cells.chain(self.following, start, _MERGE_M)
        if self.following[own[-1]] >= 0 and length(cells.points[self._trail] - cells.points[own[-1]]).min() > 4:
            _, moves = ranges(cells.first_move[self._trail], cells.first_move[self._trail + 1])
            self._costs[moves[np.isin(cells.onto[moves], self._trail)]] *= 0.5
            self._solve()
