"""A file's faces, of any shape, as flat convex polygons of few corners."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.limits import MAX_INTRICATE_CORNERS, MAX_ODD_CORNERS, check_count
from sparring.navigation.maps.mesh import CRACK_M
from sparring.navigation.maps.polygons import MAX_CORNERS, is_gentle, normals, sides, stacked

STEEPEST_DEG = 65
MAX_CONCAVE_CORNERS = 1000
_MANY_CORNERS = 32
_STRAIGHT_M = CRACK_M / 4


class Pieces(NamedTuple):
    corners: Array
    """(n, MAX_CORNERS, 3), wound as their faces are."""
    face: Array
    failed: list[int]
    """The concave faces that gave no pieces, because they cross themselves or have too many corners."""


def _turn(one: Array, other: Array) -> Array:
    turn: Array = one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]
    return turn


def _outlines(faces: Array) -> Array:
    """Faces (n, k, 3) as anticlockwise (n, k, 2): a floor as seen from above, and a wall from the side."""
    normal = normals(faces)
    axis = np.where(is_gentle(normal, STEEPEST_DEG), 2, np.abs(normal).argmax(axis=1))
    flat: Array = np.take_along_axis(faces, (axis[:, None, None] + np.array([1, 2])) % 3, axis=2)
    flat[normal[np.arange(len(axis)), axis] < 0, :, 1] *= -1
    return flat


def _are_convex(faces: Array) -> Array:
    flat = _outlines(faces)
    inward = _turn(sides(flat)[:, None], flat[:, :, None] - flat[:, None])
    return np.asarray((inward >= -CRACK_M * length(sides(flat))[:, None]).all(axis=(1, 2)))


def _are_flat(faces: Array) -> Array:
    normal = normals(faces)
    flat: Array = np.ptp(np.vecdot(faces - faces[:, :1], normal[:, None]), axis=1) <= CRACK_M * length(normal)
    return flat


def simplified(face: Array) -> Array:
    """Without the corners that are nearly in line with the rest (Douglas and Peucker's method)."""
    ring, far = np.vstack([face, face[:1]]), int(length(face - face[0]).argmax())
    kept, waiting = [0, far], [(0, far), (far, len(face))]
    while waiting and len(kept) <= MAX_CONCAVE_CORNERS:
        first, last = waiting.pop()
        if last - first > 1:
            along, offsets = ring[last] - ring[first], ring[first + 1 : last] - ring[first]
            aside_m = length(offsets - np.clip(offsets @ along / (along @ along + 1e-18), 0, 1)[:, None] * along)
            if aside_m.max() > _STRAIGHT_M:
                kept.append(middle := first + 1 + int(aside_m.argmax()))
                waiting += [(first, middle), (middle, last)]
    return face if waiting else face[sorted(kept)]


def _ears(face: Array) -> list[Array]:
    """A concave face as triangles; none if it crosses itself."""
    flat, left, ears = _outlines(face[None])[0], list(range(len(face))), []
    at = misses = 0
    while len(left) > 2 and misses <= len(left):
        at %= len(left)
        ear = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        corners, others = flat[ear], flat[left]
        size = _turn(corners[1] - corners[0], corners[2] - corners[0])
        inside = (_turn(sides(corners), others[:, None] - corners) >= -1e-12).all(axis=1)
        inside &= ~(others[:, None] == corners).all(axis=2).any(axis=1)
        if abs(size) < 1e-12 or (size > 0 and not inside.any()):
            ears.append(face[ear])
            del left[at]
            misses = 0
        else:
            at, misses = at + 1, misses + 1
    return ears if len(left) == 2 else []


def fanned(face: Array) -> list[Array]:
    """A convex face as flat polygons of at most MAX_CORNERS."""
    fan = MAX_CORNERS - 2 if _are_flat(face[None])[0] else 1
    return [np.vstack([face[:1], face[at : at + fan + 1]]) for at in range(1, len(face) - 1, fan)]


def split_faces(faces: Sequence[Array]) -> Pieces:
    """Faces with no area are left out."""
    padded = stacked(faces)
    few = np.array([len(face) <= MAX_CORNERS for face in faces])
    blocks = np.array_split(padded, len(padded) // 20_000 + 1)
    convex = few & np.concatenate([_are_convex(block) for block in blocks])
    whole = convex & _are_flat(padded)
    twisted = np.flatnonzero(convex & ~whole)
    blades = np.stack([padded[twisted][:, [0, at, *[at + 1] * 4]] for at in range(1, MAX_CORNERS - 1)], axis=1)
    parts, owners, failed, odd = [], [], [], np.flatnonzero(~convex).tolist()
    check_count(sum(len(faces[number]) for number in odd), MAX_ODD_CORNERS, "corners of concave or many-sided faces")
    intricate = 0
    for number in odd:
        face = simplified(faces[number]) if len(faces[number]) > _MANY_CORNERS else faces[number]
        if len(face) < 3 or length(normals(face)) < 1e-9:
            continue
        if len(face) > MAX_CONCAVE_CORNERS:
            own = []
        else:
            intricate += len(face) * (len(face) > _MANY_CORNERS)
            check_count(intricate, MAX_INTRICATE_CORNERS, f"or more corners of faces with over {_MANY_CORNERS} sides")
            own = fanned(face) if _are_convex(face[None])[0] else _ears(face)
            if not own and not is_gentle(normals(face), STEEPEST_DEG):  # a tangled wall still stands in the way
                own = fanned(face)
        failed += [] if own else [number]
        parts += own
        owners += [number] * len(own)
    corners = np.concatenate([padded[whole], blades.reshape(-1, MAX_CORNERS, 3), stacked(parts)])
    owner = np.concatenate([np.flatnonzero(whole), twisted.repeat(MAX_CORNERS - 2), np.array(owners, int)])
    order = np.argsort(owner, kind="stable")
    order = order[length(normals(corners))[order] > 1e-9]
    return Pieces(corners[order], owner[order], failed)
