"""What a person or a controller did, in the one shape that every metric reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring.protocol import columns as c


@dataclass(frozen=True)
class Trace:
    states: Array
    """(clips, frames, WIDTH) at 30 frames a second, with the inputs that were applied."""
    live: Array
    """(clips, frames) false once a clip has ended."""

    @cached_property
    def turn_deg(self) -> Array:
        """(clips, frames - 1, 2)"""
        return wrap_deg(np.diff(self.states[..., c.VIEW], axis=1))

    @cached_property
    def error_deg(self) -> Array:
        """(clips, frames, 2) the turn that would put the weapon on the target's centre."""
        return aim_error_deg(self.states)

    @cached_property
    def distance_m(self) -> Array:
        return length(self.states[..., c.TARGET] - self.states[..., c.EYE])

    @cached_property
    def visible(self) -> Array:
        visible: Array = self.live & (self.states[..., c.VISIBLE] > 0)
        return visible


def aim_error_deg(states: Array) -> Array:
    weapon = states[..., c.VIEW] + c.sent_or(states[..., c.RECOIL], 0.0)
    return wrap_deg(bearing_deg(states[..., c.TARGET] - states[..., c.EYE]) - weapon)


def whole(states: Array) -> Trace:
    """A trace whose clips all run to its end."""
    return Trace(states, np.ones(states.shape[:2], bool))
