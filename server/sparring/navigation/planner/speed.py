"""When a bot will be where along its path."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial.distance import cdist

from sparring.arrays import Array, length
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M
from sparring.navigation.planner.path import Path
from sparring.navigation.planner.route import STEP_S

STEPS = 50
_MOVING_SPACE_M, _STANDING_SPACE_M = 1.35 * PLAYER_WIDTH_M, 1.12 * PLAYER_WIDTH_M
_GAP_GAIN = 1.8
_SPEED_UP_S, _BRAKE_S, _TURN_S = 0.5, 0.4, 0.55
"""The time that it takes to gain, lose, or turn by a radian, a full running speed."""


class Traffic(NamedTuple):
    """What teammates ask of a bot's speed."""

    cruise: float
    """The share of full speed with nobody to follow."""
    most: float
    """The share of full speed at which those behind still keep up."""
    leader: Array | None
    """(k, 3) the route of the teammate ahead."""
    gap_m: float
    others: list[Array]
    """Routes to keep out of. One of a single point stays there."""


def speed_limits(path: Path, on_gap: Array, top_m_s: float) -> Array:
    """(n, 2) fast enough to leap where `on_gap` (n,), and slow enough for bends and slopes and to stop at the end."""
    leap = maximum_filter1d(on_gap, 5, origin=-1)
    steps = np.diff(path.points, axis=0)
    size_m = np.maximum(np.diff(path.along_m), 1e-6)
    bend = length(np.diff(steps[:, :2] / size_m[:, None], axis=0)) / size_m[1:]
    slope = np.abs(steps[:, 2]) / size_m
    squared = np.append(top_m_s**2 / (1 + np.where(slope < 1.2, slope, 0) ** 2), 0)  # any steeper is a jump or a drop
    squared[1:-1] = np.minimum(squared[1:-1], np.maximum(top_m_s / _TURN_S / (bend + 1e-9), (top_m_s / 3) ** 2))
    squared[:-1][leap[:-1]] = top_m_s**2
    braking = 2 * top_m_s / _BRAKE_S * path.along_m
    most = np.sqrt(np.maximum(np.minimum.accumulate((squared + braking)[::-1])[::-1] - braking, 0))
    return np.column_stack([most * leap, most])


def _stops(path: Path, others: list[Array]) -> Array:
    """(STEPS,) how far along the bot can be after each step without entering the space of these routes."""
    stops = np.full(STEPS, path.along_m[-1])
    for route in others:
        moving = len(route) > 1
        apart_m2 = cdist(route[moving:], path.points, "sqeuclidean")
        # One who is already too near may still walk away.
        taken = apart_m2 < np.minimum((_MOVING_SPACE_M if moving else _STANDING_SPACE_M) ** 2, apart_m2[:, :1])
        first = path.along_m[taken.argmax(axis=1) - 1]  # the path's end where nothing is taken
        np.minimum(stops, first.take(np.arange(STEPS), mode="clip"), out=stops)
    soonest: Array = np.minimum.accumulate(stops[::-1])[::-1]
    return soonest


def _station(path: Path, leader: Array, gap_m: float) -> Array:
    """(k,) how far along the bot should be to keep its gap; NaN while the leader is on another way."""
    nearest = cdist(leader, path.points[:-1], "sqeuclidean").argmin(axis=1)
    points = path.points[nearest]
    offset, tangent = leader - points, path.points[nearest + 1] - points
    aside_m2, past_m = np.vecdot(offset, offset), np.vecdot(offset, tangent) / (length(tangent) + 1e-6)
    behind_m = np.sqrt(np.maximum(gap_m**2 - aside_m2, 1))
    return np.where(aside_m2 < 5**2, path.along_m[nearest] + past_m - behind_m, np.nan)


def schedule(path: Path, limits: Array, at_m: float, speed: float, top_m_s: float, traffic: Traffic) -> Array:
    """How far along the path (k <= STEPS + 1,) the bot is at each step, from its place and speed now."""
    station = [] if traffic.leader is None else _station(path, traffic.leader, traffic.gap_m).tolist()
    station += [math.nan] * (STEPS + 1 - len(station))
    marks, mark, (needed, allowed) = [*path.along_m[1:-1].tolist(), math.inf], 0, limits.T.tolist()
    gain, brake = top_m_s * STEP_S / _SPEED_UP_S, 2 * top_m_s / _BRAKE_S
    cruise, most, end_m = top_m_s * traffic.cruise, top_m_s * traffic.most, path.along_m.item(-1) - 1e-3
    along = [at_m]
    for stop_m, place_m, next_m in zip(_stops(path, traffic.others).tolist(), station, station[1:], strict=False):
        while marks[mark] <= at_m:
            mark += 1
        wanted = (next_m - place_m) / STEP_S + _GAP_GAIN * (place_m - at_m)
        wanted = min(cruise if math.isnan(wanted) else wanted, most)
        room_m = stop_m - at_m if stop_m > at_m else 0
        speed = min(max(wanted, speed - gain, needed[mark]), speed + gain, allowed[mark])
        speed = min(speed, (brake * room_m) ** 0.5, room_m / STEP_S)
        at_m += speed * STEP_S
        along.append(at_m)
        if at_m >= end_m:
            break
    return np.array(along)
