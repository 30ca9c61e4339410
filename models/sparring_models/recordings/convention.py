"""From a game's own numbers to the recording format's, and back."""

from typing import NamedTuple, Self

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.engines import ENGINES, Engine
from sparring_models.recordings.episode import Declared

RECORDING = Engine((0, 1, 2), (1, 1, 1), (1, 1), 1)
"""The recording format's convention, which is the server's canonical one."""


class Frame(NamedTuple):
    """How a log's numbers are to be read."""

    engine: Engine
    units_per_metre: float

    @classmethod
    def of(cls, engine_name: str | None, units_per_metre: float | None) -> Self:
        engine = ENGINES[engine_name] if engine_name else RECORDING
        return cls(engine, units_per_metre or engine.units_per_metre)

    def canonical(self, states: Array) -> Array:
        """As a server would convert them."""
        axes, signs, degrees, _ = self.engine
        return _core.Convention(axes, signs, degrees, 1 / self.units_per_metre).canonical(states)

    def metres(self, points: Array) -> Array:
        """Points (rows, 3) along the canonical axes."""
        canonical: Array = points[:, self.engine.axes] * self.engine.axis_signs / self.units_per_metre
        return canonical


def as_sent(states: Array, hello: Declared | None) -> Array:
    """Undo the server's conversion, but for its wrapping of angles and clamping of pitch."""
    if hello is None:
        return states
    (engine, units), sent = Frame.of(*hello), states.copy()
    for vector in (c.EYE, c.TARGET, c.VELOCITY, c.TARGET_VELOCITY, c.FEET):
        sent[:, vector.start + np.array(engine.axes)] = states[:, vector] * engine.axis_signs * units
    sent[:, c.TARGET_HEIGHT] *= units
    for angles in (c.VIEW, c.RECOIL):
        sent[:, angles] /= engine.degrees
    return sent
