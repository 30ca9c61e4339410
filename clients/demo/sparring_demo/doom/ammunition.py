"""The scripted part of the bot: which rockets to go for. The server walks it there."""

import numpy as np

from sparring.arrays import Array, length
from sparring_demo.doom.game import TICK_RATE, Sight

PATIENCE_TICKS = 12 * TICK_RATE
"""A goal that takes longer is given up."""
FEW_ROCKETS = 4


class AmmunitionSearch:
    """For one life."""

    def __init__(self, places: Array, rng: np.random.Generator) -> None:
        self._places, self._rng = places, rng
        self._unvisited = np.ones(len(places), bool)
        self._give_up_tick = 0

    def new_goal(self, tick: int, sight: Sight, arrived: bool) -> Array | None:
        """When one is due, a place where rockets lay at the start: any, or if short of them the nearest untried."""
        if not arrived and tick < self._give_up_tick:
            return None
        if not self._unvisited.any():
            self._unvisited[:] = True
        untried = np.flatnonzero(self._unvisited)
        nearest = untried[length(self._places[untried] - sight.feet).argmin()]
        chosen = nearest if sight.rockets <= FEW_ROCKETS else self._rng.choice(untried)
        self._unvisited[chosen], self._give_up_tick = False, tick + PATIENCE_TICKS
        goal: Array = self._places[chosen]
        return goal
