"""The scripted part of the bot: whom to fight, and which place to go to. It neither walks, turns nor fires."""

import numpy as np

from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring_demo.doom.game import TICK_RATE, Enemy, Sight

MEMORY_TICKS = TICK_RATE
"""How long the bot watches the place where it last saw its enemy."""
PATIENCE_TICKS = 12 * TICK_RATE
"""A goal that takes longer is given up."""
FEW_ROCKETS = 4
NOBODY = Enemy(-1, np.zeros(3), np.zeros(3))


class Tactics:
    """For one life."""

    def __init__(self, ammunition: Array, rng: np.random.Generator) -> None:
        self._ammunition, self._rng = ammunition, rng
        self._enemy: Enemy | None = None
        self._unseen_ticks, self._walked_ticks = 0, PATIENCE_TICKS
        self._unvisited = np.ones(len(ammunition), bool)

    def target(self, sight: Sight) -> tuple[Enemy, bool]:
        """Whom to aim at, and whether to fight them. The server walks the bot whenever it is not fighting."""
        if sight.enemies and sight.rockets:
            self._enemy, self._unseen_ticks = self._choose(sight), 0
            return self._enemy, True
        self._unseen_ticks += 1
        self._walked_ticks += 1
        if self._enemy and self._unseen_ticks <= MEMORY_TICKS:
            return self._enemy._replace(velocity=np.zeros(3)), False
        return NOBODY, False

    def new_goal(self, sight: Sight, arrived: bool) -> Array | None:
        """When one is due, a place where rockets lay at the start: any, or if short of them the nearest untried."""
        if not arrived and self._walked_ticks < PATIENCE_TICKS:
            return None
        if not self._unvisited.any():
            self._unvisited[:] = True
        places = np.flatnonzero(self._unvisited)
        nearest = places[length(self._ammunition[places] - sight.eye).argmin()]
        chosen = nearest if sight.rockets <= FEW_ROCKETS else self._rng.choice(places)
        self._unvisited[chosen], self._walked_ticks = False, 0
        goal: Array = self._ammunition[chosen]
        return goal

    def _choose(self, sight: Sight) -> Enemy:
        """The same enemy while it stays in sight, and otherwise the one nearest the crosshair."""

        def rank(enemy: Enemy) -> tuple[bool, float]:
            aside_deg = abs(wrap_deg(bearing_deg(enemy.centre - sight.eye)[0] - sight.yaw))
            return self._enemy is None or enemy.id != self._enemy.id, float(aside_deg)

        return min(sight.enemies, key=rank)
