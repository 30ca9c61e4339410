"""Areas added between convex polygons that a file links, but that do not touch. Lengths are in the file's units."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.convex import clipped, depths, left_of, nearest_on_rim, sides_of

NARROWEST_GAP = 16
_SLACK, _SHORTEST_DOOR = 0.5, 3
_DEPTH = 8
"""How far a gap may reach into the polygons on either side."""

Pair = tuple[int, int]


def touches(one: Array, other: Array) -> bool:
    """Whether, seen from above, a stretch of one polygon's rim is on or in the other."""
    start = depths(other, one) + _SLACK
    change = sides_of(start)
    crossing = -start / np.where(np.abs(change) < 1e-9, 1e-9, change)
    first = np.where(change > -1e-9, crossing, 0).max(axis=1).clip(0)
    last = np.where(change <= -1e-9, crossing, 1).min(axis=1).clip(max=1)
    return bool(((last - first) * length(sides_of(one)[:, :2])).max() > _SHORTEST_DOOR)


def nearest_points(one: Array, other: Array) -> tuple[Array, Array]:
    starts = np.vstack([one, nearest_on_rim(one, other)])
    ends = np.vstack([nearest_on_rim(other, one), other])
    best = length((ends - starts)[:, :2]).argmin()
    return starts[best], ends[best]


def _between_sides(one: Array, other: Array, start: Array, end: Array) -> Array | None:
    """The corners (4, 2) of the strip in which two polygons face one another; None if it is too narrow."""
    apart = length((end - start)[:2])
    if apart < _SLACK:
        return None
    ahead = (end - start)[:2] / apart
    left = left_of(ahead)
    front = clipped(one, (start - one)[:, :2] @ ahead - _DEPTH)[:, :2] @ left
    back = clipped(other, (other - end)[:, :2] @ ahead - _DEPTH)[:, :2] @ left
    low, high = max(front.min(), back.min()) + 0.01, min(front.max(), back.max()) - 0.01
    if high - low < NARROWEST_GAP:
        return None

    def corner(polygon: Array, aside: float, toward: Array) -> Array:
        cut = clipped(polygon, polygon[:, :2] @ left - aside)[:, :2]
        cut = cut[cut @ left > aside - 1e-6]
        furthest: Array = cut[(cut @ toward).argmax()]
        return furthest

    return np.array(
        [corner(one, low, ahead), corner(other, low, -ahead), corner(other, high, -ahead), corner(one, high, ahead)]
    )


def _just_inside(polygon: Array, point: Array) -> Array:
    inward = (polygon.mean(axis=0) - point)[:2]
    inside: Array = point[:2] + inward * _DEPTH / max(float(length(inward)), _DEPTH)
    return inside


def _between_corners(one: Array, other: Array, start: Array, end: Array) -> Array | None:
    start, end = _just_inside(one, start), _just_inside(other, end)
    if length(end - start) < _SLACK:
        return None
    aside = left_of(end - start) * NARROWEST_GAP / 2 / length(end - start)
    return np.array([start - aside, end - aside, end + aside, start + aside])


def _span(one: Array, other: Array) -> Array | None:
    """Four corners over the gap, level with the higher side."""
    start, end = nearest_points(one, other)
    span = _between_sides(one, other, start, end)
    if span is None:
        span = _between_corners(one, other, start, end)
    if span is None:
        return None
    return np.column_stack([span, np.maximum(nearest_on_rim(one, span)[:, 2], nearest_on_rim(other, span)[:, 2])])


def _walks_round(one: int, other: int, around: set[int], onward: dict[int, set[int]]) -> bool:
    """Whether one can walk between two areas without leaving those around a corner."""
    reached, going = {one}, [one]
    while going:
        fresh = (onward[going.pop()] & around) - reached
        reached |= fresh
        going += fresh
    return other in reached


def span_gaps(polygons: Sequence[Array], pairs: Sequence[Pair]) -> tuple[list[Array], list[Pair]]:
    """The areas to add after these anticlockwise polygons, and the one-way links that then stand for `pairs`."""
    corners = [set(map(tuple, polygon.tolist())) for polygon in polygons]
    around: dict[tuple[float, ...], set[int]] = defaultdict(set)
    for number, own in enumerate(corners):
        for corner in own:
            around[corner].add(number)
    onward: dict[int, set[int]] = defaultdict(set)
    for one, other in pairs:
        if len(corners[one] & corners[other]) > 1 or touches(polygons[one], polygons[other]):
            onward[one].add(other)

    links = [(one, other) for one, others in onward.items() for other in others]
    spans: list[Array] = []
    numbers: dict[Pair, int] = {}
    for one, other in pairs:
        shared = corners[one] & corners[other]
        if other in onward[one] or any(_walks_round(one, other, around[corner], onward) for corner in shared):
            continue
        key = min(one, other), max(one, other)
        if key not in numbers:
            if (span := _span(polygons[one], polygons[other])) is None:
                continue
            numbers[key] = len(polygons) + len(spans)
            spans.append(span)
        links += [(one, numbers[key]), (numbers[key], other)]
    return spans, links
