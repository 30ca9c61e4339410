"""Where a team's enemies may be."""

from collections.abc import Mapping

import numpy as np

from sparring.arrays import Array
from sparring.navigation.maps.patches import Patches

ENEMY_SPEED_M_S = 250 / 39.37
_TRACK_S = 8.0
_MOST_TRACKS = 8


class EnemyPredictor:
    """Fronts that spread over the patches at running speed: one from the spawns, and one from each last sighting."""

    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self._spawns = np.empty(0, int)
        self._from_spawns = np.full(len(patches.points), np.inf)
        """When an enemy can first be on each patch."""
        self._tracks: dict[int, tuple[float, Array]] = {}
        self._cleared_s = np.full(len(patches.points), -np.inf)
        self.chance = np.zeros(len(patches.points))
        """(patches,) the distribution of an enemy's position; all zero if the team sees everywhere it could be."""

    def set_spawns(self, spawns: Array) -> None:
        """The patches that enemies come from. With none, they start anywhere out of sight."""
        self._spawns = spawns

    def update(self, time_s: float, seen: Array, sightings: Mapping[int, int]) -> None:
        """`seen` (patches,) is true where a teammate is looking; `sightings` is the patch of each enemy in sight."""
        self._cleared_s[seen] = time_s
        if not len(self._spawns) and np.isinf(self._from_spawns).all():  # at first, and when the whole map is cleared
            self._from_spawns[:] = time_s
        self._from_spawns[self._spawns] = np.minimum(self._from_spawns[self._spawns], time_s)
        self._spread(self._from_spawns, time_s, seen)
        for _, reached_s in self._tracks.values():
            self._spread(reached_s, time_s, seen)
        for enemy, patch in sightings.items():
            self._tracks.pop(enemy, None)
            self._tracks[enemy] = time_s, np.where(np.arange(len(seen)) == patch, time_s, np.inf)
        for number, (enemy, (since_s, reached_s)) in enumerate(reversed(list(self._tracks.items()))):
            if time_s - since_s > _TRACK_S or number >= _MOST_TRACKS:
                np.minimum(self._from_spawns, reached_s, out=self._from_spawns)
                del self._tracks[enemy]
        self.chance = np.zeros(len(seen))
        for reached_s in (self._from_spawns, *(track for _, track in self._tracks.values())):
            floor = (reached_s <= time_s) * self._patches.cell_count
            self.chance += floor / max(floor.sum(), 1)
        self.chance /= max(self.chance.sum(), 1)

    def _spread(self, reached_s: Array, time_s: float, seen: Array) -> None:
        patches = self._patches
        while True:
            reached = reached_s <= time_s
            join = np.flatnonzero(reached.take(patches.origin) > (reached | seen).take(patches.onto))
            onto = patches.onto[join]
            # Nobody slips in while a patch is watched, so the crossing starts when the team last looked.
            leave_s = np.maximum(reached_s[patches.origin[join]], self._cleared_s[onto])
            np.minimum.at(reached_s, onto, leave_s + patches.join_m[join] / ENEMY_SPEED_M_S)
            if not (reached_s[onto] <= time_s).any():
                break
        reached_s[seen] = np.inf
