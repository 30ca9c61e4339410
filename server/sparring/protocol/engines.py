"""Each engine's axes, angles and units, to the canonical ones and back."""

import math
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.protocol import columns as c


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
        metres = 1 / (units_per_metre or engine.units_per_metre)
        self._degrees = np.array(engine.degrees, np.float64)
        self._source, self._scale = np.arange(c.WIDTH), np.ones(c.WIDTH)
        for vector in (c.EYE, c.TARGET, c.VELOCITY, c.TARGET_VELOCITY):
            self._source[vector] = vector.start + np.array(engine.axes)
            self._scale[vector] = metres * np.array(engine.axis_signs)
        self._scale[c.TARGET_HEIGHT] = metres
        self._scale[c.VIEW] = self._scale[c.RECOIL] = self._degrees

    def canonical(self, states: Array) -> Array:
        """A state table (n, WIDTH) in canonical units, from one in the game's."""
        states = states.take(self._source, axis=1)
        states *= self._scale
        states[:, c.VIEW] = wrap_deg(states[:, c.VIEW])
        states[:, c.PITCH] = np.minimum(np.maximum(states[:, c.PITCH], -90), 90)
        return states

    def game_views(self, views_deg: Array) -> Array:
        """Canonical views (..., 2) in the game's convention."""
        views: Array = views_deg / self._degrees
        return views
