"""When a bot will be where along its path."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from sparring.arrays import Array, length
from sparring.navigation.follow import STEP_S
from sparring.navigation.mesh import PLAYER_WIDTH_M
from sparring.navigation.path import Path

STEPS = 50
_SPACE_M = 1.3 * PLAYER_WIDTH_M
_GAP_GAIN = 1.6
_SPEED_UP_S, _BRAKE_S, _TURN_S = 0.5, 0.4, 0.55
"""The time that it takes to gain, lose, or turn by a radian, a full running speed."""


class Leader(NamedTuple):
    points: Array
    """(k, 3) the route of the teammate ahead."""
    gap_m: float


class Pace(NamedTuple):
    now_m_s: float
    cruise_m_s: float
    top_m_s: float


def _speed_limits(path: Path, top_m_s: float) -> Array:
    """(n,) slow enough for each bend and slope, and to stop at the end."""
    steps = np.diff(path.points, axis=0)
    size_m = np.maximum(length(steps[:, :2]), 1e-6)
    bend = length(np.diff(steps[:, :2] / size_m[:, None], axis=0)) / size_m[1:]
    squared = np.append(top_m_s**2 / (1 + np.minimum((steps[:, 2] / size_m) ** 2, 1)), 0)
    squared[1:-1] = np.minimum(squared[1:-1], np.maximum(top_m_s / _TURN_S / (bend + 1e-9), (top_m_s / 3) ** 2))
    braking = 2 * top_m_s / _BRAKE_S * path.along_m
    limits: Array = np.sqrt(np.maximum(np.minimum.accumulate((squared + braking)[::-1])[::-1] - braking, 0))
    return limits


def _stops(path: Path, others: list[Array]) -> Array:
    """(STEPS,) how far along the bot can be after each step without entering the space of these routes."""
    stops = np.full(STEPS, path.along_m[-1])
    for route in others:
        apart_m = cdist(route[1:] if len(route) > 1 else route, path.points)
        # One who is already too near may still walk away.
        taken = apart_m < np.minimum(_SPACE_M, apart_m[:, :1] - 1e-6)
        first = np.where(taken.any(axis=1), path.along_m[taken.argmax(axis=1) - 1], np.inf)
        stops = np.minimum(stops, np.append(first, np.full(STEPS - len(first), first[-1])))
    soonest: Array = np.minimum.accumulate(stops[::-1])[::-1]
    return soonest


def _station(path: Path, leader: Leader) -> Array:
    """(k,) how far along the bot should be to keep its gap; NaN while the leader is on another way."""
    apart_m = cdist(leader.points, path.points)
    nearest = apart_m.argmin(axis=1)
    aside_m = apart_m.min(axis=1)
    tangent = np.gradient(path.points, axis=0)[nearest]
    past_m = ((leader.points - path.points[nearest]) * tangent).sum(axis=1) / np.maximum(length(tangent), 1e-6)
    behind_m = np.sqrt(np.maximum(leader.gap_m**2 - aside_m**2, 1))
    return np.where(aside_m < 5, path.along_m[nearest] + past_m - behind_m, np.nan)


def schedule(path: Path, start_m: float, pace: Pace, leader: Leader | None, others: list[Array]) -> Array:
    """How far along the path (k <= STEPS + 1,) the bot is every step from now. `others` are routes to keep out of."""
    limits, stops = _speed_limits(path, pace.top_m_s).tolist(), _stops(path, others).tolist()
    station = _station(path, leader).tolist() if leader else []
    marks, mark = path.along_m.tolist(), 0
    gain, brake = pace.top_m_s * STEP_S / _SPEED_UP_S, pace.top_m_s / _BRAKE_S
    along, at_m, speed = [start_m], start_m, pace.now_m_s
    for step, stop_m in enumerate(stops):
        while mark + 2 < len(marks) and marks[mark + 1] <= at_m:
            mark += 1
        wanted = pace.cruise_m_s
        if step + 1 < len(station) and not math.isnan(moving := station[step + 1] - station[step]):
            wanted = max(moving / STEP_S + _GAP_GAIN * (station[step] - at_m), 0)
        room_m = max(stop_m - at_m, 0)
        speed = min(
            max(wanted, speed - gain), speed + gain, limits[mark], math.sqrt(2 * brake * room_m), room_m / STEP_S
        )
        at_m += speed * STEP_S
        along.append(at_m)
        if at_m >= marks[-1] - 1e-3:
            break
    return np.array(along)
