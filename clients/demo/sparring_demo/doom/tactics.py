"""The scripted part of the bot: whom to fight, and where to walk. It never turns the view or pulls the trigger."""

import math
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring_demo.doom.floor import Floor
from sparring_demo.doom.game import PLAYER_HEIGHT, TICK_RATE, Enemy, Sight

MEMORY_TICKS = TICK_RATE
"""How long the bot watches the place where it last saw its enemy."""
PATIENCE_TICKS = 12 * TICK_RATE
"""A goal that takes longer is given up."""
FEW_ROCKETS = 4
STEER_CELLS, WATCH_CELLS = 3, 14
"""How far along its route the bot walks toward, and is told to watch."""
PATH_ID = 2**31 - 1
"""The `target_id` of a place on the route, which no object of Doom's has."""


class Order(NamedTuple):
    target: Enemy
    visible: bool
    move: tuple[float, float] | None
    """Forward and right, or None in a fight, where the model moves."""


class Tactics:
    """For one life."""

    def __init__(self, floor: Floor, ammunition: Array, rng: np.random.Generator) -> None:
        self._floor, self._ammunition, self._rng = floor, ammunition, rng
        self._enemy: Enemy | None = None
        self._goal: Array | None = None
        self._unseen_ticks = self._walked_ticks = 0
        self._unvisited = np.ones(len(ammunition), bool)

    def order(self, sight: Sight) -> Order:
        if sight.enemies and sight.rockets:
            self._enemy, self._unseen_ticks = self._choose(sight), 0
            return Order(self._enemy, True, None)
        route = self._route(sight)
        move = _toward(sight, route[: STEER_CELLS + 1][-1])
        self._unseen_ticks += 1
        if self._enemy and self._unseen_ticks <= MEMORY_TICKS:
            return Order(self._enemy._replace(velocity=np.zeros(3)), False, move)
        ahead = route[: WATCH_CELLS + 1][-1]
        place = np.append(ahead, self._floor.height_at(ahead) + PLAYER_HEIGHT / 2)
        return Order(Enemy(PATH_ID, place, np.zeros(3)), False, move)

    def _choose(self, sight: Sight) -> Enemy:
        """The same enemy while it stays in sight, and otherwise the one nearest the crosshair."""

        def rank(enemy: Enemy) -> tuple[bool, float]:
            aside_deg = abs(wrap_deg(bearing_deg(enemy.centre - sight.eye)[0] - sight.yaw))
            return self._enemy is None or enemy.id != self._enemy.id, float(aside_deg)

        return min(sight.enemies, key=rank)

    def _route(self, sight: Sight) -> Array:
        self._walked_ticks += 1
        route = np.empty((0, 2)) if self._goal is None else self._floor.route(sight.eye, self._goal)
        if self._goal is None or len(route) <= 1 or self._walked_ticks > PATIENCE_TICKS:
            self._goal, self._walked_ticks = self._next_goal(sight), 0
            route = self._floor.route(sight.eye, self._goal)
        return route if len(route) else self._goal[None]

    def _next_goal(self, sight: Sight) -> Array:
        """A place where rockets lay at the start: any, or when short of them the nearest that has not been tried."""
        if not self._unvisited.any():
            self._unvisited[:] = True
        places = np.flatnonzero(self._unvisited)
        nearest = places[length(self._ammunition[places] - sight.eye[:2]).argmin()]
        chosen = nearest if sight.rockets <= FEW_ROCKETS else self._rng.choice(places)
        self._unvisited[chosen] = False
        goal: Array = self._ammunition[chosen]
        return goal


def _toward(sight: Sight, place: Array) -> tuple[float, float]:
    """The movement axes that walk to a place, wherever the bot is looking."""
    east, north = place - sight.eye[:2]
    left_rad = math.atan2(north, east) - math.radians(sight.yaw)
    return math.cos(left_rad), -math.sin(left_rad)
