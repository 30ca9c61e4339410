"""Danger areas, the corners that an enemy may step out from, and who watches which."""

import math
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.patches import Patches
from sparring.navigation.planner.enemies import EnemyPredictor

_HALF_VIEW_DEG = 55.0
_HEARING_M = 2.5
_SAME_CORNER_M = 3.0
_GLANCE_S = 0.8
EXPOSED_M = 8.0
"""A bot with a danger area this near may need to retreat."""
COMMITTED_M = 10.0
"""A bot this near its goal, on foot, will not turn back."""


class Stance(Enum):
    CLEAR = "clear"
    WARY = "may need to retreat"
    COMMITTED = "committed"


class Pose(NamedTuple):
    """Where a bot is, for a DangerTracker."""

    point: Array
    patch: int
    yaw_deg: float
    heading: Array
    """(2,) the unit direction that it is going in, or zero."""


class DangerAssignment(NamedTuple):
    """A bot's part of the team's danger. Each is a patch."""

    in_view: Array
    """The danger areas whose corner it can see."""
    owned: Array
    """Those that no teammate is nearer to."""
    watch: int
    """The one to look at, or -1."""
    nearest_m: float

    def stance(self, to_goal_m: float, fighting: bool = False) -> Stance:
        if fighting or to_goal_m <= COMMITTED_M:
            return Stance.COMMITTED
        return Stance.WARY if self.nearest_m <= EXPOSED_M else Stance.CLEAR


class DangerTracker:
    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self.enemies = EnemyPredictor(patches)
        self._watching: dict[int, tuple[int, float]] = {}

    def update(
        self, time_s: float, poses: Mapping[int, Pose], sightings: Mapping[int, int]
    ) -> dict[int, DangerAssignment]:
        """Earlier `poses` have the first choice of a corner. `sightings` is the patch of each enemy in sight."""
        patches = self._patches
        sight: Array = patches.sight[[pose.patch for pose in poses.values()]]
        seen = np.zeros(len(patches.points), bool)
        for pose, row in zip(poses.values(), sight, strict=True):
            seen[self._looked_at(pose, np.flatnonzero(row))] = True
        self.enemies.update(time_s, seen, sightings)

        exposed = np.logical_or.reduce(sight)
        hidden = (self.enemies.chance > 0) & ~exposed
        join = np.flatnonzero(hidden.take(patches.origin) & exposed.take(patches.onto))
        danger, corner = np.unique(patches.origin[join], return_inverse=True)
        bot, crossing = np.nonzero(sight[:, patches.onto[join]])
        offsets = patches.points[danger] - np.array([pose.point for pose in poses.values()])[:, None]
        distance_m = np.full(offsets.shape[:2], np.inf)
        distance_m[bot, corner[crossing]] = length(offsets)[bot, corner[crossing]]
        owner = distance_m.argmin(axis=0)

        # Per square metre, and against the team's other corners: a fresh sighting's outweighs a nearer one.
        density = np.log(self.enemies.chance[danger] / patches.cell_count[danger])
        assignments, watching, taken = {}, {}, np.zeros(len(danger))
        for number, (name, pose) in enumerate(poses.items()):
            in_view, mine = np.isfinite(distance_m[number]), owner == number
            watch = -1
            if in_view.any():
                ahead = offsets[number, :, :2] @ pose.heading / np.maximum(distance_m[number], 0.1)
                appeal = 1.5 * ahead - np.log(distance_m[number] + 3) + 0.6 * density + 0.4 * mine - taken
                before, since_s = self._watching.get(name, (-1, -math.inf))
                if before >= 0:
                    loyalty = 0.6 if time_s - since_s > _GLANCE_S else 1.5
                    appeal += loyalty * (1 + 0.3 * (danger == before)) * self._same_corner(danger, before)
                watch = int(danger[appeal.argmax()])
                kept = before >= 0 and self._same_corner(np.array(watch), before)
                watching[name] = watch, since_s if kept else time_s
                taken += 3 * self._same_corner(danger, watch)
            assignments[name] = DangerAssignment(
                danger[in_view], danger[mine], watch, distance_m[number].min(initial=np.inf)
            )
        self._watching = watching
        return assignments

    def _same_corner(self, danger: Array, patch: int) -> Array:
        same: Array = length(self._patches.points[danger] - self._patches.points[patch]) < _SAME_CORNER_M
        return same

    def _looked_at(self, pose: Pose, in_sight: Array) -> Array:
        offsets, yaw = self._patches.points[in_sight, :2] - pose.point[:2], math.radians(pose.yaw_deg)
        distance_m = length(offsets)
        in_front = offsets @ (math.cos(yaw), math.sin(yaw)) >= distance_m * math.cos(math.radians(_HALF_VIEW_DEG))
        looked_at: Array = in_sight[in_front | (distance_m < _HEARING_M)]
        return looked_at
