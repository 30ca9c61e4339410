"""A smooth line on the floor."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sparring.arrays import Array, length
from sparring.navigation.maps import Map

SPACING_M = 0.3
_BLURS = (5.0, 4.0, 2.0)
_PAD = 15


def distances_along(points: Array) -> Array:
    """(n,) from the first of these points (n, 2+), as seen from above."""
    return np.concatenate([[0], np.cumsum(length(points[1:, :2] - points[:-1, :2]))])


@dataclass(frozen=True)
class Path:
    points: Array
    """(n, 3)"""
    area: Array
    room_m: Array
    """(n,) how far each point can move without meeting a wall."""
    along_m: Array
    """(n,) A part of a path keeps the whole one's figures."""

    def __getitem__(self, part: slice) -> "Path":
        return Path(self.points[part], self.area[part], self.room_m[part], self.along_m[part])

    def through(self, level: Map, chain: Array) -> "Path":
        """This path, and then these cells."""
        cells = level.cells
        points = np.concatenate([self.points, cells.points[chain]])
        room_m = np.concatenate([self.room_m, np.maximum(cells.clearance_m[chain], 0)])
        return Path(points, np.concatenate([self.area, cells.area[chain]]), room_m, distances_along(points))

    def _flat(self, along_m: Array) -> Array:
        flat = np.empty((len(along_m), 2))
        for axis in (0, 1):
            flat[:, axis] = np.interp(along_m, self.along_m, self.points[:, axis])
        return flat

    def at(self, level: Map, along_m: Array) -> Array:
        """The points (n, 3) this far along."""
        flat, before = self._flat(along_m), self.along_m[1:-1].searchsorted(along_m)
        area, following = self.area[before], self.area[before + 1]
        return level.mesh.on_floor(np.where(level.mesh.outside_m(area, flat) > 0, following, area), flat)

    def straight_m(self, level: Map, area: int, point: Array) -> float:
        """How far along a bot can head straight for. It is infinite unless the next few points pass a wall."""
        near = self[1:6]
        if near.room_m.min() > 0.1:
            return np.inf
        trace = level.mesh.trace(np.full(len(near.area), area), np.tile(point, (len(near.area), 1)), near.points)
        astray = (trace.share < 1) | (np.abs(level.mesh.height_m(trace.area, near.points) - near.points[:, 2]) > 0.4)
        return float(near.along_m[~astray].max(initial=near.along_m[0])) if astray[-1] else np.inf

    def smoothed(self, level: Map) -> "Path":
        """Evenly spaced and blurred, with the same ends. A point gives up only a part of its room."""
        along_m = np.linspace(0, self.along_m[-1], int(self.along_m[-1] / SPACING_M) + 2)
        # A jump or a drop may be open at just one place, so the points on each side of it stay where they are.
        leaps = np.flatnonzero(
            np.abs(np.diff(self.points[:, 2])) > level.mesh.limits_m[0] + 0.4 * np.diff(self.along_m)
        )
        pins_m = self.along_m[np.concatenate([leaps, leaps + 1])]
        if len(leaps):
            apart = np.abs(along_m[:, None] - pins_m).min(axis=1) > SPACING_M / 2
            along_m = np.unique(np.concatenate([along_m[apart], along_m[[0, -1]], pins_m]))
        free = ~np.isin(along_m, pins_m)[:, None]
        points = anchors = self._flat(along_m)
        room_m = np.interp(along_m, self.along_m, self.room_m)
        play_m = (0.5 * room_m + 0.02) * free[:, 0]
        for blur in _BLURS:
            moved = _blurred(points, blur) - anchors
            points = anchors + moved * np.minimum(play_m / np.maximum(length(moved), 1e-9), 1)[:, None]
        points = np.where(free, _blurred(points, 1.0), anchors)

        # Walking to a new point from an old one puts it on the right floor, and on this side of every wall and ledge.
        before = self.along_m[1:].searchsorted(along_m + 1e-9)
        start_area, start = self.area[before], self.points[before]
        area, share, toll_m = level.mesh.trace(start_area, start, points)
        if (blocked := (share < 1) | (toll_m > 0)).any():
            points[blocked] = anchors[blocked]
            area[blocked] = level.mesh.trace(start_area[blocked], start[blocked], anchors[blocked]).area
        points, room_m = level.mesh.on_floor(area, points), np.maximum(room_m - length(points - anchors), 0)
        return Path(points, area, room_m, distances_along(points))


def standing(point: Array, area: int) -> Path:
    return Path(point[None], np.array([area]), np.zeros(1), np.zeros(1))


def _blurred(points: Array, blur: float) -> Array:
    """Mirroring the line through each end keeps that end in place."""
    before, after = 2 * points[0] - points[_PAD:0:-1], 2 * points[-1] - points[-2 : -_PAD - 2 : -1]
    blurred: Array = gaussian_filter1d(np.concatenate([before, points, after]), blur, axis=0, radius=len(before))
    return blurred[len(before) : -len(after)]
