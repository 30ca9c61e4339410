"""Doom's sectors as a navigation mesh, for `sparring serve --map`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring_demo.grid import rectangles

UNITS_PER_METRE = 32
SQUARE, HEADROOM, OBSTACLE_RADIUS = 16, 56, 24
"""In map units."""
MAP_NAME = "doom"
MAP_SETTINGS = f"name={MAP_NAME}&engine=source&units_per_metre=1&step_m=0.75&margin_m=0.5"
"""A player steps up 24 units, and has a radius of 16."""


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


def floor_obj(rooms: Sequence[Room], obstacles: Array) -> str:
    """OBJ text with the floor as rectangles, less low ceilings and obstacles (n, 2). The server finds steps and drops.

    It is in metres with Z up, which is what the server takes a file to be when it is not given MAP_SETTINGS.
    """
    corners = np.concatenate([room.outline for room in rooms]).reshape(-1, 2) // SQUARE
    low, high = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int) + 1
    squares = np.mgrid[low[0] : high[0], low[1] : high[1]]
    centres = (squares.reshape(2, -1).T + 0.5) * SQUARE
    heights = np.full(len(centres), np.inf)
    for room in rooms:
        if room.ceiling - room.floor >= HEADROOM:
            heights[room.contains(centres)] = room.floor
    heights[(length(centres[:, None] - obstacles.reshape(-1, 2)) < OBSTACLE_RADIUS).any(axis=1)] = np.inf

    lines = []
    for west, east, south, north, height in rectangles(heights.reshape(high - low)):
        for corner in (west, south), (east, south), (east, north), (west, north):
            x, y, z = np.append((low + corner) * SQUARE, height) / UNITS_PER_METRE
            lines.append(f"v {x:g} {y:g} {z:g}")
        lines.append("f -4 -3 -2 -1")
    return "\n".join([*lines, ""])
