"""Each engine's axes, angles and units, to the canonical ones and back."""

import math
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.arrays import Array


class Engine(NamedTuple):
    axes: tuple[int, int, int]
    """Which of the engine's axes lie along forward (at yaw 0), left and up."""
    axis_signs: tuple[int, int, int]
    degrees: tuple[float, float]
    """Canonical degrees, left and up, in one of the engine's units of yaw and of pitch."""
    units_per_metre: float


ENGINES = {
    "source": Engine((0, 1, 2), (1, 1, 1), (1, -1), 39.37),
    "unreal": Engine((0, 1, 2), (1, -1, 1), (-1, 1), 100),
    "unity": Engine((2, 0, 1), (1, -1, 1), (-1, -1), 1),
    "godot": Engine((2, 0, 1), (-1, -1, 1), (math.degrees(1), math.degrees(1)), 1),
}


class Convention:
    def __init__(self, engine_name: str, units_per_metre: float | None = None) -> None:
        engine = ENGINES[engine_name]
        self.metres = 1 / (units_per_metre or engine.units_per_metre)
        self._degrees = np.array(engine.degrees, np.float64)
        self._axes, self._axis_metres = np.array(engine.axes), self.metres * np.array(engine.axis_signs)
        self.core = _core.Convention(engine.axes, engine.axis_signs, engine.degrees, self.metres)

    def canonical(self, states: Array) -> Array:
        """A state table (n, WIDTH) in canonical units, from one in the game's."""
        return self.core.canonical(states)

    def game_views(self, views_deg: Array) -> Array:
        """Canonical views (..., 2) in the game's convention."""
        views: Array = views_deg / self._degrees
        return views

    def canonical_points(self, points: Array) -> Array:
        """The game's points (..., 3) in canonical axes and metres."""
        canonical: Array = np.asarray(points)[..., self._axes] * self._axis_metres
        return canonical

    def game_points(self, points: Array) -> Array:
        """The reverse of `canonical_points`."""
        game: Array = (points / self._axis_metres)[..., self._axes.argsort()]
        return game
