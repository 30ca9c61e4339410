"""The exact floor: convex areas and the one-way links between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.ragged import least, ranges, spread

PLAYER_WIDTH_M = 32 / 39.37
EYE_M = 1.6
CRACK_M = 0.02
"""Areas count as this much larger, so that rounding in a file never opens a hole."""
_BUCKET_M = 1.0
_MOST_TRIES = 1_000_000


class Trace(NamedTuple):
    area: Array
    share: Array
    """How much of the way was walked: 1 unless a wall came first."""
    toll_m: Array
    """The detour that a person would take to be spared the way's jumps, drops and gaps."""


def square_key(squares: Array) -> Array:
    """One sortable number for each grid square (..., 2)."""
    key: Array = (squares[..., 0].astype(np.int64) << 32) + squares[..., 1].astype(np.int64)
    return key


@dataclass(frozen=True)
class Mesh:
    corners: Array
    """(areas, k, 3), anticlockwise from above. A polygon with fewer corners repeats its last."""
    region: Array
    """(areas,) an index into `region_names`, or -1."""
    region_names: Array
    gap: Array
    """(areas,) true for an area added over a gap that the file says can be crossed."""
    crouch: Array
    """(areas,) true where a player must crouch."""
    links: Array
    """(links, 2) from and to, sorted."""
    limits_m: Array
    """The highest step, jump and drop."""

    @cached_property
    def centres(self) -> Array:
        centres: Array = self.corners.mean(axis=1)
        return centres

    @cached_property
    def sides(self) -> tuple[Array, Array, Array]:
        """Each side's outward normal, as x and y, and its offset; all (areas, k). A repeated corner bounds nothing."""
        flat = self.corners[..., :2]
        along = np.roll(flat, -1, axis=1) - flat
        size = length(along)
        x, y = along[..., 1] / np.maximum(size, 1e-9), -along[..., 0] / np.maximum(size, 1e-9)
        return x, y, np.where(size > 1e-6, x * flat[..., 0] + y * flat[..., 1], 1e9)

    @cached_property
    def surface(self) -> Array:
        """(areas, 4) the height's terms in 1, x, y and xy about the centre: Source's areas are twisted rectangles."""
        x, y, z = np.moveaxis(self.corners - self.centres[:, None] * (1, 1, 0), -1, 0)
        terms = np.stack([np.ones_like(x), x, y, x * y], axis=-1)
        upright = (np.abs(self.sides[0] * self.sides[1]) < 1e-9).all(axis=1)
        terms[~upright, :, 3] = 0
        surface: Array = (np.linalg.pinv(terms) @ z[..., None])[..., 0]
        return surface

    @cached_property
    def buckets(self) -> tuple[Array, Array]:
        """The sorted keys of grid squares, and an area that touches each."""
        area, squares = self.squares(_BUCKET_M, 0.75 * _BUCKET_M)
        keys = square_key(squares)
        order = np.argsort(keys, kind="stable")
        return keys[order], area[order]

    @cached_property
    def _first_link(self) -> Array:
        return np.searchsorted(self.links[:, 0], np.arange(len(self.corners) + 1))

    @cached_property
    def _most_links(self) -> int:
        return int(np.diff(self._first_link).max(initial=8))

    def squares(self, size_m: float, slack_m: float = 1e9) -> tuple[Array, Array]:
        """Areas (n,), each beside a grid square (n, 2) of its bounding box whose centre is at most so far outside."""
        low = np.floor((self.corners[..., :2].min(axis=1) - CRACK_M) / size_m).astype(np.int64)
        high = np.floor((self.corners[..., :2].max(axis=1) + CRACK_M) / size_m).astype(np.int64)
        area, column = ranges(low[:, 0], high[:, 0] + 1)
        first, last = low[area, 1].astype(float), high[area, 1].astype(float)
        for x, y, offset in zip(*(part.T for part in self.sides), strict=True):
            room_m = offset[area] + slack_m - x[area] * (column + 0.5) * size_m
            y = np.where(np.abs(y) < 1e-12, 1e-12, y)[area]
            bound = room_m / y / size_m - 0.5
            first = np.where(y < 0, np.maximum(first, np.ceil(bound)), first)
            last = np.where(y > 0, np.minimum(last, np.floor(bound)), last)
        some = np.flatnonzero(first <= last)
        strip, row = ranges(first[some].astype(np.int64), last[some].astype(np.int64) + 1)
        return area[some[strip]], np.column_stack([column[some[strip]], row])

    def rim(self, spacing_m: float) -> tuple[Array, Array, Array]:
        """Points along every side: their areas (n,), places (n, 2) and outward normals (n, 2)."""
        start = self.corners[..., :2].reshape(-1, 2)
        along = np.roll(self.corners[..., :2], -1, axis=1).reshape(-1, 2) - start
        counts = np.ceil(length(along) / spacing_m - 1e-4).astype(int)
        side, place = spread(counts)
        normals = np.stack(self.sides[:2], axis=-1).reshape(-1, 2)[side]
        points = start[side] + along[side] * ((place + 0.5) / counts[side])[:, None]
        return side // self.corners.shape[1], points, normals

    def _beyond_m(self, area: Array, points: Array) -> Array:
        x, y, offset = self.sides
        beyond: Array = x.take(area, 0) * points[:, :1] + y.take(area, 0) * points[:, 1:2] - offset.take(area, 0)
        return beyond

    def outside_m(self, area: Array, points: Array) -> Array:
        """How far each point (n, 2+) is past its area's furthest side; negative inside."""
        outside: Array = self._beyond_m(area, points).max(axis=1)
        return outside

    def height_m(self, area: Array, points: Array) -> Array:
        terms, centres = self.surface.take(area, 0), self.centres.take(area, 0)
        x, y = points[:, 0] - centres[:, 0], points[:, 1] - centres[:, 1]
        height: Array = terms[:, 0] + terms[:, 1] * x + (terms[:, 2] + terms[:, 3] * x) * y
        return height

    def on_floor(self, area: Array, points: Array) -> Array:
        """Points (n, 2+) as (n, 3) on their areas. One that is outside moves to just inside."""
        placed = np.empty((len(area), 3))
        placed[:, :2] = points[:, :2]
        outside = self.outside_m(area, points) > 0
        if outside.any():
            corners = self.corners[area[outside], :, :2]
            sides, offsets = np.roll(corners, -1, axis=1) - corners, points[outside, None, :2] - corners
            share = np.clip(np.vecdot(offsets, sides) / (np.vecdot(sides, sides) + 1e-12), 0, 1)
            misses = offsets - sides * share[..., None]
            edge = points[outside, :2] - misses[np.arange(len(misses)), length(misses).argmin(axis=1)]
            inward = self.centres[area[outside], :2] - edge
            placed[outside, :2] = edge + inward * (1e-3 / (length(inward) + 1e-3))[:, None]
        placed[:, 2] = self.height_m(area, placed)
        return placed

    def _near(self, points: Array) -> tuple[Array, Array]:
        """The range of `buckets` for each point (n, 2+)."""
        keys, wanted = self.buckets[0], square_key(np.floor(points[:, :2] / _BUCKET_M))
        return keys.searchsorted(wanted), keys.searchsorted(wanted, "right")

    def crowding(self, points: Array) -> Array:
        """How many areas (n,) `floors` would try for each point (n, 2+)."""
        first, stop = self._near(points)
        tries: Array = stop - first
        return tries

    def floors(self, points: Array, slack_m: float = CRACK_M) -> tuple[Array, Array, Array]:
        """Every area over or under each point (n, 2+): the point's index, the area and its height there."""
        areas = self.buckets[1]
        row, entry = ranges(*self._near(points))
        inside = self.outside_m(areas[entry], points[row]) <= slack_m
        row, area = row[inside], areas[entry[inside]]
        return row, area, self.height_m(area, points[row])

    def _exit(self, area: Array, start: Array, way: Array) -> Array:
        """The share of each way at which it leaves its area."""
        x, y, _ = self.sides
        closing = x[area] * way[:, :1] + y[area] * way[:, 1:]
        shares = np.where(closing > 1e-12, (CRACK_M - self._beyond_m(area, start)) / np.maximum(closing, 1e-12), 1e9)
        first: Array = shares.min(axis=1)
        return first

    def trace(self, area: Array, start: Array, end: Array) -> Trace:
        """Walk straight from points (n, 2+) in these areas toward others, from link to link."""
        block = max(_MOST_TRIES // self._most_links, 1)
        firsts = range(0, max(len(area), 1), block)
        parts = [self._trace(*(column[first : first + block] for column in (area, start, end))) for first in firsts]
        return parts[0] if len(parts) == 1 else Trace(*map(np.concatenate, zip(*parts, strict=True)))

    def _trace(self, area: Array, start: Array, end: Array) -> Trace:
        step_m, jump_m, drop_m = self.limits_m
        area, start, way = area.copy(), start[:, :2], end[:, :2] - start[:, :2]
        share, toll_m = self._exit(area, start, way), np.zeros(len(area))
        going = np.flatnonzero(share < 1)
        while len(going):
            row, link = ranges(self._first_link[area[going]], self._first_link[area[going] + 1])
            row, onto = going[row], self.links[link, 1]
            door = start[row] + way[row] * share[row, None]
            there = self.outside_m(onto, door) <= 1.5 * CRACK_M
            row, onto, door = row[there], onto[there], door[there]
            further = self._exit(onto, start[row], way[row])
            rise_m = self.height_m(onto, door) - self.height_m(area[row], door)
            tolls = np.where(np.abs(rise_m) > step_m, 3 + 2 * np.abs(rise_m) + 3 * (rise_m > 0), 0) + 4 * self.gap[onto]
            allowed = np.flatnonzero((further > share[row] + 1e-9) & (rise_m <= jump_m) & (rise_m >= -drop_m))
            best = allowed[least(row[allowed], (100 * tolls - np.minimum(further, 2))[allowed])]
            going = row[best]
            area[going], share[going] = onto[best], further[best]
            toll_m[going] += tolls[best]
            going = going[share[going] < 1]
        return Trace(area, np.clip(share, 0, 1), toll_m)
