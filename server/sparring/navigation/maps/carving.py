"""Cutting out of a level's floors every place where a body does not fit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.limits import MAX_AREAS, MAX_NEAR_FACES, check_count
from sparring.navigation.maps.pieces import fanned
from sparring.navigation.maps.polygons import MAX_CORNERS, boxes, clip_all, meeting, normals, sides, stacked

_FLUSH_M = 0.02
"""Floors this near in height are one surface, and a ceiling may be this much too low."""
_THIN_M = 0.04
"""What is kept from a stair's next riser but one: enough that the floors on its two sides do not join."""
_STAIR_SLOPE = 1.3
_HAIR_M = 1e-3
_OCTAGON = np.radians([90, 270, 0, 180, 45, 135, 225, 315])
_CROWD, _TILE_M = 48, 4.0

Outline = list[tuple[float, float]]


class Body(NamedTuple):
    radius_m: float
    step_m: float
    height_m: float


class _Cutters(NamedTuple):
    """Convex shapes as seen from above, each to be taken from one floor."""

    floor: Array
    lines: Array
    """(n, m, 3) terms in x, y and 1, all negative inside."""
    size_m: Array
    crouch: Array
    """True if the floor inside stays, for those who crouch."""


def _planes(floors: Array) -> Array:
    """(n, 4) terms in x, y, z and 1 that give a point's height over each floor."""
    up = normals(floors)
    up /= up[:, 2:]
    return np.column_stack([up, -np.vecdot(up, floors.mean(axis=1))])


def _between(faces: Array, planes: Array, low_m: Array | float, high_m: Array | float) -> tuple[Array, Array]:
    """The rows of the faces that reach between these heights over their planes, and those parts of them."""
    bounds = np.stack([-planes, planes], axis=1)
    bounds[:, 0, 3] += low_m
    bounds[:, 1, 3] -= high_m
    return clip_all(faces, bounds)


def _cutters(floors: Array, floor: Array, shapes: Array, radius_m: Array | float, crouch: bool = False) -> _Cutters:
    """Shapes (n, k, 3) grown by a radius, with bevelled corners, less those that then miss their floors."""
    flat, radius_m = shapes[..., :2], np.broadcast_to(radius_m, len(floor))[:, None]
    along = sides(flat)
    size_m, heading = length(along), np.arctan2(along[..., 1], along[..., 0])
    main = np.take_along_axis(heading, size_m.argmax(axis=1)[:, None], axis=1)
    outward = np.where(size_m > _HAIR_M, heading, main) + np.where(normals(shapes)[:, 2:] < 0, 1, -1) * np.pi / 2
    angles = np.hstack([outward, main + _OCTAGON])
    across = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    reach_m = (across @ flat.mT).max(axis=2) + radius_m
    own = floors[floor, :, :2]
    meets = ((across @ own.mT).min(axis=2) < reach_m - _HAIR_M).all(axis=1)
    inward = sides(own)[..., ::-1] * (-1, 1)
    depth = (inward @ flat.mT).max(axis=2) - np.vecdot(inward, own)
    meets &= (depth >= (_HAIR_M - 1.1 * radius_m) * length(inward)).all(axis=1)
    lines = np.concatenate([across, -reach_m[..., None]], axis=-1)
    size_m = size_m.sum(axis=1) + 6 * radius_m[:, 0]
    return _Cutters(floor[meets], lines[meets], size_m[meets], np.full(meets.sum(), crouch))


def _obstacles(floors: Array, faces: Array, floor: Array, face: Array, body: Body, lowest_m: Array) -> _Cutters:
    """What these faces take from these floors. `faces` starts with `floors`, the first of which wins an overlap."""
    planes, shapes = _planes(floors[floor]), faces[face]
    over_m = np.vecdot(shapes, planes[:, None, :3]) + planes[:, 3:]
    flush = (np.abs(over_m) <= _FLUSH_M).all(axis=1) & (face < floor)
    knee_m = np.minimum(body.step_m + _STAIR_SLOPE * body.radius_m, lowest_m[floor] - 2 * _FLUSH_M)

    # A step or a ramp takes just the floor that it covers, so that the two touch.
    rows, treads = _between(shapes, planes, np.where(flush, -1, _FLUSH_M), body.step_m + _HAIR_M)
    rows, treads = rows[face[rows] < len(floors)], treads[face[rows] < len(floors)]
    found = [_cutters(floors, floor[rows], treads, 0)]
    tread_floor, treads = floor[rows[~flush[rows]]], treads[~flush[rows]]

    # What is knee-high is kept at a distance, unless a lower step leads up to it.
    rows, parts = _between(shapes, planes, body.step_m + _HAIR_M, knee_m)
    low, high = boxes(parts)
    around, stair = np.array([body.radius_m, body.radius_m, 1e9]), np.zeros(len(rows), bool)
    for part, tread in meeting((low - around, high + around), boxes(treads)):
        stair[part[floor[rows[part]] == tread_floor[tread]]] = True
    found.append(_cutters(floors, floor[rows], parts, np.where(stair, _THIN_M, body.radius_m)))

    rows, parts = _between(shapes, planes, knee_m - _HAIR_M, lowest_m[floor] - _FLUSH_M)
    found.append(_cutters(floors, floor[rows], parts, body.radius_m))
    low = np.flatnonzero(lowest_m[floor] < body.height_m)
    rows, parts = _between(shapes[low], planes[low], lowest_m[floor[low]] - 2 * _FLUSH_M, body.height_m - _FLUSH_M)
    found.append(_cutters(floors, floor[low[rows]], parts, body.radius_m, crouch=True))
    return _Cutters(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _split(outline: Outline, x: float, y: float, offset: float) -> tuple[Outline, Outline]:
    """The parts behind and beyond a line. One that would be a mere hair is empty."""
    beyond = [x * px + y * py + offset for px, py in outline]
    if max(beyond) <= _HAIR_M:
        return outline, []
    if min(beyond) >= -_HAIR_M:
        return [], outline
    inner, outer = [], []
    (ax, ay), before = outline[-1], beyond[-1]
    for (bx, by), here in zip(outline, beyond, strict=True):
        if min(before, here) < -_HAIR_M and max(before, here) > _HAIR_M:
            share = before / (before - here)
            inner.append(crossing := (ax + (bx - ax) * share, ay + (by - ay) * share))
            outer.append(crossing)
        if here <= _HAIR_M:
            inner.append((bx, by))
        if here >= -_HAIR_M:
            outer.append((bx, by))
        ax, ay, before = bx, by, here
    return inner, outer


def _remains(whole: Outline, lines: Array, soft: Array) -> Iterator[tuple[Outline, bool]]:
    """What these cutters leave of an outline, in convex parts, and whether a `soft` one, which come last, has each."""
    waiting = [(whole, np.arange(len(lines)))]
    while waiting:
        outline, near = waiting.pop()
        corners = np.array(outline)
        beyond = lines[near, :, :2] @ corners.T + lines[near, :, 2:]
        if ((beyond.max(axis=(1, 2)) <= _HAIR_M) & ~soft[near]).any():
            continue
        near = near[beyond.min(axis=2).max(axis=1) < -_HAIR_M]
        if len(near) > _CROWD and (span := np.ptp(corners, axis=0)).max() > _TILE_M:
            axis = int(span.argmax())
            halves = _split(outline, 1 - axis, axis, -float(corners[:, axis].min() + span[axis] / 2))
            waiting += [(half, near) for half in halves]
            continue
        for at, cutter in enumerate(near.tolist()):
            inner, outside = outline, []
            for line in lines[cutter].tolist():
                inner, outer = _split(inner, *line)
                if not inner:
                    break
                if outer:
                    outside.append((outer, near[at + 1 :]))
            if inner:
                waiting += outside
                if soft[cutter]:
                    yield inner, True
                break
        else:
            yield outline, False


def carve(floors: Array, walls: Array, body: Body, lowest_m: Array) -> tuple[Array, Array, Array]:
    """Where a body fits on anticlockwise floors, each of which may have a ceiling as low as its `lowest_m`.

    Returns polygons, the floor that each is part of, and whether there is only room to crouch on it.
    """
    faces, planes = np.concatenate([floors, walls]), _planes(floors)
    low, high = boxes(floors)
    around = np.array([1.1 * body.radius_m, 1.1 * body.radius_m, _FLUSH_M])
    reach, pairs = (low - around, high + around + (0, 0, body.height_m)), 0
    for floor, _ in meeting(reach, boxes(faces)):
        check_count(pairs := pairs + len(floor), MAX_NEAR_FACES, "or more pairs of faces close together")
    whole, parts, origin, crouch = np.ones(len(floors), bool), [], [], []
    for floor, face in meeting(reach, boxes(faces)):
        cutters = _obstacles(floors, faces, floor[floor != face], face[floor != face], body, lowest_m)
        order = np.lexsort((-cutters.size_m, cutters.crouch, cutters.floor))
        for own in np.split(order, np.flatnonzero(np.diff(cutters.floor[order])) + 1) if len(order) else ():
            number = cutters.floor[own[0]]
            whole[number] = False
            outline = list(dict.fromkeys((x, y) for x, y, _ in floors[number].tolist()))
            for left, is_low in _remains(outline, cutters.lines[own], cutters.crouch[own]):
                flat = np.array(left)
                corners = np.column_stack([flat, -flat @ planes[number, :2] - planes[number, 3]])
                for part in [corners] if len(corners) <= MAX_CORNERS else fanned(corners):
                    parts.append(part)
                    origin.append(number)
                    crouch.append(is_low)
                check_count(len(parts), MAX_AREAS, "or more pieces of floor")
    polygons = np.concatenate([floors[whole], stacked(parts)])
    kept = normals(polygons)[:, 2] > _HAIR_M * length(sides(polygons)).max(axis=1)
    return (
        polygons[kept],
        np.concatenate([np.flatnonzero(whole), np.array(origin, int)])[kept],
        np.concatenate([np.zeros(whole.sum(), bool), np.array(crouch, bool)])[kept],
    )
