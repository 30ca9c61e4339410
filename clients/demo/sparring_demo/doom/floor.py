"""Where a Doom player can walk: a grid over the map's sectors, and the way from any cell to a goal."""

import heapq
import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length

CELL, STEP_UP, HEADROOM, OBSTACLE_RADIUS = 16, 24, 56, 32
"""In map units."""
_AROUND = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
Cell = tuple[int, int]


class Room(NamedTuple):
    """One of Doom's sectors."""

    floor: float
    ceiling: float
    outline: Array
    """(lines, 2 ends, 2), in any order."""

    def contains(self, points: Array) -> Array:
        """Which of the points (n, 2) have an odd number of the outline's lines to their east."""
        (x1, y1), (x2, y2) = self.outline[self.outline[:, 0, 1] != self.outline[:, 1, 1]].transpose(1, 2, 0)
        x, y = points[:, :1], points[:, 1:]
        crossed = ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        inside: Array = crossed.sum(axis=1) % 2 == 1
        return inside


class Floor:
    def __init__(self, rooms: Sequence[Room], obstacles: Array) -> None:
        corners = np.concatenate([room.outline for room in rooms]).reshape(-1, 2) // CELL
        cells = np.array(list(product(*(range(int(axis.min()), int(axis.max()) + 1) for axis in corners.T))))
        centres = (cells + 0.5) * CELL
        clear = (length(centres[:, None] - obstacles.reshape(-1, 2)) > OBSTACLE_RADIUS).all(axis=1)
        heights = {
            (x, y): room.floor
            for room in rooms
            if room.ceiling - room.floor >= HEADROOM
            for x, y in cells[room.contains(centres) & clear].tolist()
        }
        # A player is two cells wide, so keeps a cell away from walls and from ledges too high to step onto.
        self._heights = {
            (x, y): height
            for (x, y), height in heights.items()
            if all(heights.get((x + dx, y + dy), math.inf) - height <= STEP_UP for dx, dy in _AROUND)
        }
        self._cells = np.array(list(self._heights))
        self._ways: dict[Cell, dict[Cell, Cell]] = {}

    def route(self, start: Array, goal: Array) -> Array:
        """(n, 2) the centres of the cells on the shortest walk between two places. Empty if there is none."""
        cell, end = self._nearest(start), self._nearest(goal)
        if end not in self._ways:
            self._ways[end] = self._ways_to(end)
        onward = self._ways[end]
        cells = [cell] if cell in onward else []
        while cells and cells[-1] != end:
            cells.append(onward[cells[-1]])
        centres: Array = (np.array(cells).reshape(-1, 2) + 0.5) * CELL
        return centres

    def height_at(self, place: Array) -> float:
        return self._heights[self._nearest(place)]

    def _nearest(self, place: Array) -> Cell:
        x, y = int(place[0] // CELL), int(place[1] // CELL)
        if (x, y) not in self._heights:
            x, y = self._cells[length((self._cells + 0.5) * CELL - place[:2]).argmin()].tolist()
        return x, y

    def _ways_to(self, goal: Cell) -> dict[Cell, Cell]:
        """Each cell's next one. Searched from the goal, so that one search serves every start."""
        onward: dict[Cell, Cell] = {}
        frontier = [(0.0, goal, goal)]
        while frontier:
            distance, cell, following = heapq.heappop(frontier)
            if cell in onward:
                continue
            onward[cell] = following
            for dx, dy in _AROUND:
                before = cell[0] + dx, cell[1] + dy
                if before not in onward and self._heights[cell] - self._heights.get(before, -math.inf) <= STEP_UP:
                    heapq.heappush(frontier, (distance + math.hypot(dx, dy), before, cell))
        return onward
