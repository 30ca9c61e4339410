"""The model's inputs over arrays, for training and evaluation. server/core/features.cpp defines them.

The last axis of each array is the bots.
"""

from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.arrays import Array

FRAME_RATE = _core.FRAME_RATE
"""Turns are measured in degrees per frame at this rate, whatever a frame's real duration."""
STILL_DEG, TURN_KNEE_DEG = _core.STILL_DEG, _core.TURN_KNEE_DEG
FEATURES = _core.FEATURES
ACTION_FEATURES = FEATURES[: FEATURES.index("error_yaw")]
"""Those of the bot's last action, which the paper's model takes as a token of its own."""

MEMORY = SimpleNamespace(count=_core.MEMORY_CELLS)
"""A bot carries `count` float64 cells from one frame to the next, which only the core reads. Zeros are a fresh bot."""


class Frame(NamedTuple):
    """One model frame for n bots."""

    states: Array
    """(WIDTH, n) canonical, with the applied inputs filled in."""
    view: Array
    """(2, n) the view that the model acts from: the real one, plus the turns in flight."""
    elapsed_s: Array
    """(n,) since the last frame's state."""
    turning_s: Array
    """(n,) since the last frame's `view`. It differs from `elapsed_s` when the lag changes."""
    lead_s: Array
    """(n,) how far `view` is ahead of the state."""
    lift: Array
    """(n,) the aim point, in target heights above the target's centre."""


class Sight(NamedTuple):
    """The model's input for n bots, and the plain geometry behind it."""

    features: Array
    """(FEATURES, n)"""
    turn_deg: Array
    """(2, n) the last turn, per frame at FRAME_RATE."""
    error_deg: Array
    """(2, n) the turn that would put the weapon on the aim point."""
    height_deg: Array
    """(n,) the target's angular height."""
    has_target: Array
    visible: Array
    projectile: Array


def observe(memory: Array, frame: Frame) -> Sight:
    """Compute one frame's features, and advance `memory` (MEMORY.count, n) to it."""
    memory.T[:], sights = _core.observe(memory.T, np.vstack(frame).T)
    features, turn_deg, error_deg, (height_deg, *flags) = np.split(sights.T, np.cumsum([len(FEATURES), 2, 2]))
    return Sight(features, turn_deg, error_deg, height_deg, *(flag > 0 for flag in flags))


def squash_turn(turn_deg: Array) -> Array:
    """A turn on the logarithmic scale on which the model sees and draws it."""
    return _core.squash_turn(np.ravel(turn_deg)).reshape(np.shape(turn_deg))


def encode_intent(error_deg: Array, has_target: Array) -> Array:
    """The model's intent input, for the mean yaw and pitch error of the moments to come."""
    intent: Array = _core.encode_intent(error_deg.ravel()).reshape(error_deg.shape) * has_target
    return intent
