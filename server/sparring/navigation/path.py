"""A smooth line on the floor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sparring.arrays import Array, length
from sparring.navigation.maps import Map

SPACING_M = 0.3
_BLURS = (5.0, 4.0, 2.0)
_PAD = 15


def distances_along(points: Array) -> Array:
    """(n,) from the first of these points (n, 2+), as seen from above."""
    return np.concatenate([[0], np.cumsum(length(np.diff(points[:, :2], axis=0)))])


def interpolate(at: Array, along: Array, values: Array) -> Array:
    """np.interp for each column of `values` (n, k)."""
    return np.column_stack([np.interp(at, along, column) for column in values.T])


@dataclass(frozen=True)
class Path:
    points: Array
    """(n, 3)"""
    area: Array
    room_m: Array
    """(n,) how far each point can move without meeting a wall."""

    @cached_property
    def along_m(self) -> Array:
        return distances_along(self.points)

    def __getitem__(self, part: slice) -> "Path":
        return Path(self.points[part], self.area[part], self.room_m[part])

    def through(self, level: Map, chain: Array) -> "Path":
        """This path, and then these cells."""
        cells = level.cells
        return Path(
            np.vstack([self.points, cells.points[chain]]),
            np.concatenate([self.area, cells.area[chain]]),
            np.concatenate([self.room_m, np.maximum(cells.clearance_m[chain], 0)]),
        )

    def at(self, level: Map, along_m: Array) -> Array:
        """The points (n, 3) this far along."""
        before = np.maximum(self.along_m.searchsorted(along_m, "right") - 1, 0)
        return self._reach(level, before, interpolate(along_m, self.along_m, self.points[:, :2]))[0]

    def _reach(self, level: Map, start: Array, wanted: Array) -> tuple[Array, Array]:
        """Walk from the path's points toward others (n, 2), so that each lands on the right floor, and its area."""
        trace = level.mesh.trace(self.area[start], self.points[start], wanted)
        reached = wanted + (self.points[start, :2] - wanted) * (1 - trace.share[:, None])
        return level.mesh.on_floor(trace.area, reached), trace.area

    def smoothed(self, level: Map) -> "Path":
        """Evenly spaced and blurred, with the same ends. A point gives up only a part of its room."""
        along_m = np.linspace(0, self.along_m[-1], int(self.along_m[-1] / SPACING_M) + 2)
        points = anchors = interpolate(along_m, self.along_m, self.points[:, :2])
        room_m = np.interp(along_m, self.along_m, self.room_m)
        play_m = 0.5 * room_m + 0.02
        for blur in _BLURS:
            moved = _blurred(points, blur) - anchors
            points = anchors + moved * np.minimum(play_m / np.maximum(length(moved), 1e-9), 1)[:, None]
        points = _blurred(points, 1.0)
        before = np.maximum(self.along_m.searchsorted(along_m + 1e-9, "right") - 1, 0)
        return Path(*self._reach(level, before, points), np.maximum(room_m - length(points - anchors), 0))


def standing(point: Array, area: int) -> Path:
    return Path(point[None], np.array([area]), np.zeros(1))


def _blurred(points: Array, blur: float) -> Array:
    """Mirroring the line through each end keeps that end in place."""
    padded = np.pad(points, ((_PAD, _PAD), (0, 0)), "reflect", reflect_type="odd")
    blurred: Array = gaussian_filter1d(padded, blur, axis=0, radius=_PAD)[_PAD:-_PAD]
    return blurred
