"""Boosted trees that try to tell bots' walks from people's, by their feet or by their eyes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from sparring import _core
from sparring.arrays import Array, length, wrap_deg
from sparring.navigation.maps import Map
from sparring_models.evaluation.judge import Evidence, by_tables
from sparring_models.walking.evaluation.trips import Walk
from sparring_models.walking.rounds import UNIT_M

JUDGED = slice(round(1.5 / _core.FOOTSTEP_S), round(9.5 / _core.FOOTSTEP_S) + 1)
PERCENTILES = (10, 25, 50, 75, 90)
STILL_M_S, MOVING_M_S, SLOW_M_S = 10 * UNIT_M, 40 * UNIT_M, 140 * UNIT_M
_EDGE_SPACING_M = 0.05

Statistics = dict[str, Array]


class Floor:
    """How far points are from a mesh's edge."""

    def __init__(self, level: Map) -> None:
        starts, ends = level.edges.ends.swapaxes(0, 1)
        counts = (length(ends - starts) / _EDGE_SPACING_M).astype(int) + 2
        self._level, self._tree = level, KDTree(np.concatenate([*map(np.linspace, starts, ends, counts)]))

    def room_m(self, points: Array) -> Array:
        """People stand a little outside a mesh, where a stand-in cannot, and that counts as on its edge."""
        room_m: Array = self._tree.query(self._level.locate(points)[1])[0]
        return room_m


def statistics(walks: Sequence[Walk], floor: Floor) -> dict[str, Statistics]:
    """Of each walk's feet and eyes, once it is rounded as the Counter-Strike rounds are."""
    poses = np.array([walk.held(JUDGED.stop)[JUDGED] for walk in walks])
    feet, yaw = np.rint(poses[..., :3] / UNIT_M) * UNIT_M, np.rint(poses[..., 3])
    velocity = np.diff(feet[..., :2], axis=1) / _core.FOOTSTEP_S
    speed, heading = length(velocity), np.degrees(np.arctan2(velocity[..., 1], velocity[..., 0]))
    moving, turn = speed > MOVING_M_S, wrap_deg(np.diff(yaw))
    of_feet = (
        _percentiles("speed", speed)
        | _percentiles("change of speed", np.abs(np.diff(speed)))
        | _percentiles("change of heading", np.abs(wrap_deg(np.diff(heading))), moving[:, 1:] & moving[:, :-1])
        | _percentiles("distance to the edge", floor.room_m(feet.reshape(-1, 3)).reshape(len(walks), -1))
        | {"still share": (speed < STILL_M_S).mean(axis=1), "slow share": (speed < SLOW_M_S).mean(axis=1)}
    )
    of_eyes = (
        _percentiles("turn", np.abs(turn))
        | _percentiles("angle from the heading", np.abs(wrap_deg(yaw[:, 1:] - heading)), moving)
        | {"still share": (turn == 0).mean(axis=1), "reversals": (turn[:, 1:] * turn[:, :-1] < 0).mean(axis=1)}
    )
    return {"feet": of_feet, "eyes": of_eyes}


def _percentiles(name: str, values: Array, counted: Array | None = None) -> Statistics:
    if counted is not None:
        values = np.where(counted.any(axis=1, keepdims=True), np.where(counted, values, np.nan), 0)
    marks = np.nanpercentile(values, PERCENTILES, axis=1)
    return {f"{name}, {share}th percentile": mark for share, mark in zip(PERCENTILES, marks, strict=True)}


def verdict(people: Statistics, others: Statistics, seed: int) -> dict[str, Any]:
    return by_tables([Evidence(people, others, np.arange(len(people["still share"])), seed)])
