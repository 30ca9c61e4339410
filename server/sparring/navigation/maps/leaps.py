"""Jumps and drops from ledges, across the strip where a body does not fit beside them. Each gets an area of its own."""

from collections import defaultdict
from dataclasses import replace
from itertools import product
from math import dist
from typing import NamedTuple, Self

import numpy as np

from sparring.arrays import Array
from sparring.navigation.maps.joins import HEADROOM_M, blocks, floors_at
from sparring.navigation.maps.mesh import CRACK_M, Mesh

HALF_WIDTH_M = 0.3
STRIDE_M = 0.05
_SPACING_M = 0.25
_MOST_LEAPS = 1000


class Leaps(NamedTuple):
    """From the side of an area, straight out and down to another."""

    upper: Array
    lower: Array
    start: Array
    """(n, 3)"""
    outward: Array
    """(n, 2)"""
    gap_m: Array
    """How far out the lower floor starts: 0 if it runs on under the ledge."""
    span_m: Array
    """How far out the body lands."""
    fall_m: Array

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))

    def at(self, out_m: Array | float, aside_m: float = 0) -> Array:
        """Points (n, 3) level with the ledge."""
        points = self.start.copy()
        points[:, :2] += self.outward * np.reshape(out_m, (-1, 1)) + self.outward[:, ::-1] * (-aside_m, aside_m)
        return points


def _highest(mesh: Mesh, points: Array, drop_m: float) -> tuple[Array, Array]:
    """The highest area (n,) between head height and a drop below each point (n, 3), or -1, and its rise."""
    areas, rises_m = np.full(len(points), -1), np.full(len(points), -np.inf)
    for block in blocks(mesh, points):
        row, area, height_m = floors_at(mesh, points[block])
        rise_m = height_m - points[block[row], 2]
        order = np.argsort(rise_m, kind="stable")
        order = order[(rise_m[order] >= -drop_m) & (rise_m[order] < HEADROOM_M)]
        areas[block[row[order]]], rises_m[block[row[order]]] = area[order], rise_m[order]
    return areas, rises_m


def find_leaps(mesh: Mesh, reach_m: float, landing_m: float = 0) -> Leaps:
    """From points along the open sides, the first floor within reach. The body lands at least `landing_m` out."""
    step_m, _, drop_m = mesh.limits_m
    upper, flat, outward = mesh.rim(_SPACING_M)
    start, none = np.column_stack([flat, mesh.height_m(upper, flat)]), np.zeros(len(upper))
    leaps = Leaps(upper, upper.copy(), start, outward, none, none.copy(), none.copy())
    under_m = _highest(mesh, leaps.at(1.5 * CRACK_M), drop_m)[1]
    leaps, under_m = leaps.take(under_m < -step_m), under_m[under_m < -step_m]
    leaps.fall_m[:] = -under_m
    going = np.arange(len(under_m))
    for out_m in np.arange(2 * STRIDE_M, reach_m + 1e-6, STRIDE_M):
        area, rise_m = _highest(mesh, leaps.take(going).at(out_m), drop_m)
        # A floor under the ledge gives way to a higher one further out.
        higher = rise_m > under_m[going] + step_m
        lands = higher | ((area >= 0) & (leaps.span_m[going] == 0) & (out_m >= landing_m))
        rows = going[lands]
        leaps.lower[rows], leaps.fall_m[rows] = area[lands], -rise_m[lands]
        leaps.span_m[rows] = max(out_m + STRIDE_M, landing_m)
        leaps.gap_m[going[higher]] = out_m
        going = going[~higher & ((leaps.span_m[going] == 0) | (landing_m == 0))]
    return leaps.take((leaps.span_m > 0) & (leaps.fall_m >= 0))


def spaced(leaps: Leaps, island: Array, jump_m: float, apart_m: float = 3.0) -> Leaps:
    """The shortest leaps, with no two close together that do the same."""
    kept: list[int] = []
    taken: dict[tuple[int, ...], list[list[float]]] = defaultdict(list)
    kinds = np.column_stack([island[leaps.upper], island[leaps.lower], leaps.fall_m <= jump_m]).tolist()
    places = (np.column_stack([leaps.start[:, :2], 3 * leaps.start[:, 2], 3 * leaps.fall_m]) / apart_m).tolist()
    for row in np.lexsort((leaps.fall_m.round(1), leaps.span_m)).tolist():
        x, y = int(places[row][0] // 1), int(places[row][1] // 1)
        around = (taken.get((*kinds[row], x + i, y + j), ()) for i, j in product((-1, 0, 1), repeat=2))
        if all(dist(places[row], other) >= 1 for others in around for other in others):
            taken[(*kinds[row], x, y)].append(places[row])
            kept.append(row)
    leaps = leaps.take(np.array(kept, int))
    return spaced(leaps, island, jump_m, 2 * apart_m) if len(kept) > _MOST_LEAPS and apart_m < 50 else leaps


def with_leaps(mesh: Mesh, leaps: Leaps, island: Array) -> Mesh:
    """The mesh with a gap area for each leap, level with its ledge."""
    count, jump_m = len(leaps.upper), mesh.limits_m[1]
    if not count:
        return mesh
    back_m = np.full(count, -CRACK_M)
    ends = [(back_m, -1), (leaps.span_m, -1), (leaps.span_m, 1), *[(back_m, 1)] * (mesh.corners.shape[1] - 3)]
    corners = np.stack([leaps.at(out_m, side * HALF_WIDTH_M) for out_m, side in ends], axis=1)
    gap = len(mesh.corners) + np.arange(count)
    tops, feet = [np.column_stack([gap, leaps.upper])], [np.column_stack([gap, leaps.lower])]
    for share, aside_m in product(np.linspace(0, 1, 7), np.linspace(-HALF_WIDTH_M, HALF_WIDTH_M, 5)):
        row, area, height_m = floors_at(mesh, leaps.at(share * leaps.span_m, aside_m))
        below_m, pairs = leaps.start[row, 2] - height_m, np.column_stack([gap[row], area])
        if share == 0:
            tops.append(pairs[(np.abs(below_m) < 0.3) & (island[area] == island[leaps.upper[row]])])
        else:
            feet.append(pairs[(np.abs(below_m - leaps.fall_m[row]) < 0.3) & (island[area] == island[leaps.lower[row]])])
    up, down = np.vstack(tops), np.vstack(feet)
    jumps = down[leaps.fall_m[down[:, 0] - len(mesh.corners)] <= jump_m]
    return replace(
        mesh,
        corners=np.concatenate([mesh.corners, corners]),
        region=np.append(mesh.region, np.full(count, -1)),
        gap=np.append(mesh.gap, np.ones(count, bool)),
        crouch=np.append(mesh.crouch, np.zeros(count, bool)),
        links=np.unique(np.vstack([mesh.links, up, up[:, ::-1], down, jumps[:, ::-1]]), axis=0),
    )
