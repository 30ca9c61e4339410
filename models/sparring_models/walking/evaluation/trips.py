"""People's trips, and the walks that are compared with them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.arrays import Array, length
from sparring_models.recordings.episode import runs
from sparring_models.walking.rounds import UNIT_M, Round

TRIP_S, SHORTEST_M, MOST_WINDING = 13.0, 900 * UNIT_M, 1.8
"""A trip is so long with no shot, damage or blindness, ends so far from its start, and winds at most so much."""
FOOTSTEPS = round(TRIP_S / _core.FOOTSTEP_S)


class Walk(NamedTuple):
    """A person's or a bot's, every footstep from its start until it has arrived or is given up."""

    poses: Array
    """(footsteps, 4) canonical feet and yaw."""
    arrived_s: float = TRIP_S
    """NaN if it did not."""

    def held(self, footsteps: int) -> Array:
        """So many poses. One that has arrived stays as it was."""
        poses: Array = self.poses[np.minimum(np.arange(footsteps), len(self.poses) - 1)]
        return poses


class Party(NamedTuple):
    """Teammates over one TRIP_S. The first is on a trip, and the others are in no fight."""

    map: str
    walks: list[Walk]
    player: str
    """The first."""


def find_parties(rounds: Sequence[Round]) -> list[Party]:
    """One for each trip. A player's do not overlap."""
    parties = []
    for walk in rounds:
        for player, name in enumerate(walk.players):
            for first in _trip_starts(walk.poses[:, player], walk.quiet[:, player]):
                during = slice(first, first + FOOTSTEPS + 1)
                mates = [mate for mate in np.flatnonzero(walk.quiet[during].all(axis=0)).tolist() if mate != player]
                parties.append(Party(walk.map, [Walk(walk.poses[during, each]) for each in (player, *mates)], name))
    return parties


def _trip_starts(poses: Array, quiet: Array) -> Iterator[int]:
    along_m = np.append(0, np.cumsum(np.nan_to_num(length(np.diff(poses[:, :2], axis=0)))))
    for first, stop in runs(quiet):
        while first + FOOTSTEPS < stop:
            last = first + FOOTSTEPS
            apart_m = length(poses[last, :2] - poses[first, :2])
            if apart_m >= SHORTEST_M and along_m[last] - along_m[first] <= MOST_WINDING * apart_m:
                yield first
            first = last


def at_footsteps(poses: Array, step_s: float, phase_s: float = 0) -> Array:
    """Poses (n, 4) that are `step_s` apart, at each footstep from `phase_s` on."""
    time_s = np.arange(len(poses)) * step_s
    at_s = np.arange(phase_s, max(time_s[-1], phase_s) + 1e-9, _core.FOOTSTEP_S)
    columns = (*poses[:, :3].T, np.unwrap(poses[:, 3], period=360))
    return np.column_stack([np.interp(at_s, time_s, column) for column in columns])
