"""Where bots are in their games' time, for `Pool.act`. server/core/plan.cpp makes the plans."""

from typing import NamedTuple

from sparring import _core
from sparring.arrays import Array

MAX_PITCH_DEG = _core.MAX_PITCH_DEG


class Timing(NamedTuple):
    """Each of n bots' place in its game's time. All arrays are (n,)."""

    tick: Array
    time_s: Array
    tick_s: Array
    """From 0.001 to 0.1."""
    free_running: Array
    """Whether the game has no fixed tick, so that `tick_s` is only a first guess."""
    lag: Array
    """How many of the coming ticks' views are already in flight. At most `plan_ticks`."""
    applied_tick: Array
    """The reply that the game was following; it matters only where `lag` is above 0."""
    plan_ticks: Array
