"""Many convex polygons at once, as an array (n, k, 3). One with fewer than k corners repeats its last."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.ragged import spread

MAX_CORNERS = 6
_BLOCK = 40_000

Boxes = tuple[Array, Array]
"""The lowest and highest corners, both (n, 3)."""


def stacked(polygons: Sequence[Array]) -> Array:
    """(n, MAX_CORNERS, 3). Any further corners are left out."""
    if not len(polygons):
        return np.empty((0, MAX_CORNERS, 3))
    counts = np.array([len(polygon) for polygon in polygons])
    index = (np.cumsum(counts) - counts)[:, None] + np.minimum(np.arange(MAX_CORNERS), counts[:, None] - 1)
    corners: Array = np.concatenate(polygons)[index]
    return corners


def normals(polygons: Array) -> Array:
    """(..., 3) each as long as its polygon's area, and on the side from which the corners go anticlockwise."""
    spokes = polygons[..., 1:, :] - polygons[..., :1, :]
    summed: Array = np.cross(spokes[..., :-1, :], spokes[..., 1:, :]).sum(axis=-2) / 2
    return summed


def ragged_normals(polygons: Sequence[Array]) -> Array:
    """`normals` for polygons with any number of corners."""
    counts = np.array([len(polygon) for polygon in polygons])
    first, corners = np.cumsum(counts) - counts, np.concatenate(polygons)
    spokes = corners - np.repeat(corners[first], counts, axis=0)
    summed: Array = np.add.reduceat(np.cross(spokes, np.roll(spokes, -1, axis=0)), first) / 2
    return summed


def sides(polygons: Array) -> Array:
    along: Array = np.roll(polygons, -1, axis=-2) - polygons
    return along


def corner_counts(polygons: Array) -> Array:
    differs = (polygons != polygons[:, -1:]).any(axis=2)
    counts: Array = (differs * np.arange(polygons.shape[1])).max(axis=1) + 2
    return counts


def facing_up(polygons: Array) -> Array:
    """The same polygons, all anticlockwise from above."""
    places = np.arange(polygons.shape[1])
    backward = np.maximum(corner_counts(polygons)[:, None] - 1 - places, 0)
    order = np.where(normals(polygons)[:, 2:] < 0, backward, places)
    return np.take_along_axis(polygons, order[..., None], axis=1)


def is_gentle(normal: Array, steepest_deg: float) -> Array:
    """Whether polygons with these normals (..., 3) have an area, and slope less than this, whichever way they face."""
    gentle: Array = np.abs(normal[..., 2]) > np.maximum(1e-6, length(normal) * np.cos(np.radians(steepest_deg)))
    return gentle


def clip(polygons: Array, beyond: Array) -> tuple[Array, Array]:
    """Cut off what is beyond a plane, given how far (n, k) each corner is: the rows with something left, and that."""
    left = np.flatnonzero(beyond.min(axis=1) < 0)
    polygons, beyond = polygons[left], beyond[left]
    after = np.roll(beyond, -1, axis=1)
    crosses = (beyond < 0) != (after < 0)
    crossings = polygons + sides(polygons) * (beyond / np.where(crosses, beyond - after, 1))[..., None]
    count = 2 * polygons.shape[1]
    points = np.stack([polygons, crossings], axis=2).reshape(-1, count, 3)
    kept = np.stack([beyond < 0, crosses], axis=2).reshape(-1, count)
    places = np.minimum(np.arange(polygons.shape[1] + 1), kept.sum(axis=1, keepdims=True) - 1)
    order = np.take_along_axis(np.argsort(~kept, axis=1, kind="stable"), places, axis=1)
    return left, np.take_along_axis(points, order[..., None], axis=1)


def clip_all(polygons: Array, planes: Array) -> tuple[Array, Array]:
    """`clip` each polygon to where all its planes (n, m, 4), as terms in x, y, z and 1, are negative."""
    rows = np.arange(len(polygons))
    for plane in np.moveaxis(planes, 1, 0):
        left, polygons = clip(polygons, np.vecdot(polygons, plane[rows, None, :3]) + plane[rows, 3:])
        rows = rows[left]
    return rows, polygons


def boxes(polygons: Array) -> Boxes:
    return polygons.min(axis=1), polygons.max(axis=1)


def meeting(one: Boxes, other: Boxes) -> Iterator[tuple[Array, Array]]:
    """The indices of every two boxes that meet, in blocks. All those of a box in `one` are in the same block."""
    (low, high), (other_low, other_high) = one, other
    waiting = [(np.arange(len(low)), np.arange(len(other_low)))] if len(low) else []
    while waiting:
        own, near = waiting.pop()
        near = near[((other_low[near] <= high[own].max(axis=0)) & (other_high[near] >= low[own].min(axis=0))).all(1)]
        if len(own) > 1 and len(own) * len(near) > _BLOCK:
            centres = low[own] + high[own]
            order = own[np.argsort(centres[:, np.ptp(centres, axis=0).argmax()], kind="stable")]
            waiting += [(half, near) for half in np.array_split(order, 2)]
        elif len(near):
            row, column = ((other_low[near] <= high[own, None]) & (other_high[near] >= low[own, None])).all(2).nonzero()
            yield own[row], near[column]


def samples(polygons: Array, spacing: float) -> Iterator[Array]:
    """Points (m, 3) in blocks, which cover the polygons no further apart than this."""
    blades = np.concatenate([polygons[:, [0, at, at + 1]] for at in range(1, polygons.shape[1] - 1)])
    blades = blades[length(normals(blades)) > 1e-9]
    # Rows lie along each triangle's longest side, so that a sliver takes few.
    order = (length(sides(blades)).argmax(axis=1)[:, None] + np.arange(3)) % 3
    first, second, tip = np.moveaxis(np.take_along_axis(blades, order[..., None], axis=1), 1, 0)
    rows = np.ceil(2 * length(normals(blades)) / length(second - first) / spacing).astype(int) + 1
    blade, place = spread(rows)
    share = (place / (rows[blade] - 1))[:, None]
    start, along = first[blade] + (tip - first)[blade] * share, (second - first)[blade] * (1 - share)
    counts = np.ceil(length(along) / spacing).astype(int) + 1
    for block in np.array_split(np.arange(len(counts)), counts.sum() // (10 * _BLOCK) + 1):
        row, place = spread(counts[block])
        row = block[row]
        yield start[row] + along[row] * (place / np.maximum(counts[row] - 1, 1))[:, None]
