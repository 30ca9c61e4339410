"""An OBJ's faces in canonical metres, and whether they are a level or a navmesh."""

from typing import NamedTuple, Self

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.limits import MAX_NEAR_FACES, check_count
from sparring.navigation.maps.marks import is_named
from sparring.navigation.maps.pieces import STEEPEST_DEG
from sparring.navigation.maps.polygons import boxes, is_gentle, meeting, normals, sides

_MOST_PROBES = 2000


class Surfaces(NamedTuple):
    corners: Array
    """(n, k, 3) flat and convex, and wound as in the file."""
    region: Array
    """(n,) an index into `names`, or -1."""
    names: list[str]

    def take(self, rows: Array) -> Self:
        return type(self)(self.corners[rows], self.region[rows], self.names)

    def named_crouch(self, region: Array) -> Array:
        crouch: Array = np.array([*(is_named(name, "crouch") for name in self.names), False])[region]
        return crouch


def next_face(faces: Array, points: Array, upward: bool, within_m: float = 1e9) -> tuple[Array, Array]:
    """The nearest of these faces (n,) straight above or below each point (n, 3), or -1, and how far it is.

    No face may be upright.
    """
    normal, sign = normals(faces), 1 if upward else -1
    nearest, away_m = np.full(len(points), -1), np.full(len(points), np.inf)
    ends, pairs = points + np.array([0, 0, sign * within_m]), 0
    for row, face in meeting((np.minimum(points, ends), np.maximum(points, ends)), boxes(faces)):
        check_count(pairs := pairs + len(row), MAX_NEAR_FACES, "or more pairs of faces above one another")
        offsets, along = points[row, None] - faces[face], sides(faces[face])
        inward = (along[..., 0] * offsets[..., 1] - along[..., 1] * offsets[..., 0]) * np.sign(normal[face, 2:])
        apart_m = -sign * np.vecdot(offsets[:, 0], normal[face]) / normal[face, 2]
        order = np.argsort(-apart_m, kind="stable")
        order = order[((inward >= -1e-9).all(axis=1) & (apart_m > 0.05) & (apart_m <= within_m))[order]]
        nearest[row[order]], away_m[row[order]] = face[order], apart_m[order]
    return nearest, away_m


def _has_walls(corners: Array) -> bool:
    """Baking leaves some steep slivers in a navmesh, but next to none with an upright side, as a built wall has."""
    normal, along = normals(corners), sides(corners)
    size_m2, steep = length(normal), ~is_gentle(normal, STEEPEST_DEG)
    upright = ((np.abs(along[..., 2]) > 0.4) & (length(along[..., :2]) < 0.02 * np.abs(along[..., 2]))).any(axis=1)
    built = upright & (size_m2 > 0.2)
    return bool(size_m2[steep].sum() > 0.05 * size_m2.sum() or size_m2[built].sum() > 0.25 * size_m2[steep].sum())


def _has_low_ceilings(corners: Array, height_m: float) -> bool:
    """Whether level faces lie too close over others for anyone to stand there."""
    flat = corners[is_gentle(normals(corners), 1)]
    up_m2, stride = normals(flat)[:, 2], len(flat) // _MOST_PROBES + 1
    under, away_m = next_face(flat, flat[::stride].mean(axis=1), upward=False, within_m=height_m - 0.05)
    opposed = up_m2[::stride] * up_m2[under] < 0
    low = (under >= 0) & (away_m > 0.5) & (opposed | (away_m < 1.3))
    covered_m2 = np.minimum(np.abs(up_m2[::stride]), np.abs(up_m2[under]))[low].sum() * stride
    return bool(covered_m2 > 0.005 * np.abs(normals(corners)[:, 2]).sum())


def is_level(corners: Array, height_m: float) -> bool:
    """Whether these are a level's own faces, with its walls or ceilings, and not a navmesh baked from them."""
    return _has_walls(corners) or _has_low_ceilings(corners, height_m)
