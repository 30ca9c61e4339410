"""One convex polygon (k, 3) at a time, anticlockwise from above. Lengths are in a game's units, of about an inch."""

import numpy as np

from sparring.arrays import Array, length

_FURTHEST = 131_072
_INSET = 4


def in_world(points: Array) -> bool:
    """Whether every coordinate is a number that a game's map could hold."""
    return bool((np.abs(points) <= _FURTHEST).all())


def sides_of(polygon: Array) -> Array:
    sides: Array = np.concatenate([polygon[1:], polygon[:1]]) - polygon
    return sides


def left_of(vectors: Array) -> Array:
    """Vectors (..., 2+) turned a quarter to the left, as (..., 2)."""
    left: Array = vectors[..., 1::-1] * (-1, 1)
    return left


def plan_area(polygon: Array) -> float:
    """Seen from above; negative if the corners go clockwise."""
    return float(np.vecdot(left_of(polygon - polygon[0]), sides_of(polygon)[:, :2]).sum() / 2)


def depths(polygon: Array, points: Array) -> Array:
    """(n, k) how far each point (n, 2+) is inside each side, seen from above."""
    inward = left_of(sides_of(polygon))
    inward = inward / np.maximum(length(inward), 1e-9)[:, None]
    inside: Array = np.vecdot(points[:, None, :2] - polygon[:, :2], inward)
    return inside


def nearest_on_rim(polygon: Array, points: Array) -> Array:
    """The point (n, 3) of the polygon's sides that is nearest from above to each point (n, 2+)."""
    sides, offsets = sides_of(polygon), points[:, None, :2] - polygon[:, :2]
    share = np.clip(np.vecdot(offsets, sides[:, :2]) / (length(sides[:, :2]) ** 2 + 1e-12), 0, 1)
    rim = polygon + sides * share[..., None]
    nearest: Array = rim[np.arange(len(rim)), length(rim[..., :2] - points[:, None, :2]).argmin(axis=1)]
    return nearest


def clipped(polygon: Array, beyond: Array) -> Array:
    """The part of a convex polygon that is behind a plane, given how far each corner is beyond it."""
    kept = []
    for corner in range(len(polygon)):
        before, here = beyond[corner - 1], beyond[corner]
        if before * here < 0:
            kept.append(polygon[corner - 1] + (polygon[corner] - polygon[corner - 1]) * before / (before - here))
        if here <= 0:
            kept.append(polygon[corner])
    return np.array(kept).reshape(-1, 3)


def point_inside(polygon: Array, point: Array) -> Array:
    """The point (3,) of the polygon that is nearest from above to this one, moved a little toward its middle."""
    centre = polygon.mean(axis=0)
    if depths(polygon, point[None]).min() < 0:
        point = nearest_on_rim(polygon, point[None])[0]
    inward = (centre - point)[:2]
    flat = point[:2] + inward * _INSET / max(float(length(inward)), _INSET)
    return np.append(flat, height_at(polygon, flat))


def height_at(polygon: Array, point: Array) -> float:
    """That of the plane that fits the corners best."""
    centre = polygon.mean(axis=0)
    normal = np.cross(polygon - centre, sides_of(polygon)).sum(axis=0)
    return float(centre[2] - (point[:2] - centre[:2]) @ normal[:2] / normal[2])
