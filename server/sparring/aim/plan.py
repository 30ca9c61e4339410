"""Where each bot's view is to be on the coming ticks.

A model frame sets a course: a steady turn from some tick on, fading once the frame is over. When replies are late the
game will show the views already promised whatever is decided now, so a new course starts where those promises end.
Plans that disagreed instead would look to the model like turns of its own, which it would amplify.
"""

from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.protocol.messages import MAX_PLAN_TICKS

MAX_PITCH_DEG = 88.999
"""Under the contract's 89 even after rounding to float32 radians."""
FOLLOWED_DEG = 0.05
"""A view this close to the promised one is that view, as the game's number format holds it."""
FADE_FRAMES = 3.0
_KEPT_REPLIES = MAX_PLAN_TICKS + 4

COURSE = np.dtype(
    [("last_tick", "i8"), ("start_tick", "i8"), ("start_view", "f8", 2), ("turn", "f8", 2), ("stride", "f8")],
    align=True,
)
"""`turn` degrees over `stride` ticks, from `start_view` at `start_tick`. `last_tick` is the newest one answered."""


class Timing(NamedTuple):
    """Each of n bots' place in its game's time. All arrays are (n,)."""

    tick: Array
    time_s: Array
    tick_s: Array
    free_running: Array
    """Whether the game has no fixed tick, so that `tick_s` is only a first guess."""
    lag: Array
    """How many of the coming ticks' views are already in flight. At most `plan_ticks`."""
    applied_tick: Array
    """The reply that the game was following; it matters only where `lag` is above 0."""
    plan_ticks: Array


class Planner:
    def __init__(self, capacity: int) -> None:
        self._sent = np.zeros((_KEPT_REPLIES, capacity, MAX_PLAN_TICKS + 1, 2))
        self._sent_tick = np.full((capacity, _KEPT_REPLIES), -1)

    def forget(self, slots: Array) -> None:
        self._sent_tick[slots] = -1

    def anchor(self, slots: Array, course: Array, view: Array, timing: Timing, width: int) -> tuple[Array, Array]:
        """Move each course onto the game's real view (n, 2), unless the game is just following a late reply.

        Returns the views (n, 1 + width, 2) for this tick and the `width` after it, and how far (n, 2) each was moved.
        """
        ticks = timing.tick[:, None] + np.arange(1 + width)
        views = _follow(course, ticks)
        promised = ticks < course["start_tick"][:, None]
        if promised.any():
            last_tick = course["last_tick"][:, None]
            entry = np.minimum(ticks - last_tick - 1, timing.plan_ticks[:, None])
            views = np.where(promised[..., None], self._sent[last_tick % _KEPT_REPLIES, slots[:, None], entry], views)
        _limit_pitch(views)
        moved = wrap_deg(view - views[:, 0])
        if timing.lag.any():
            moved[self._following(slots, view, timing)] = 0
        course["start_view"] += moved
        views += moved[:, None]
        _limit_pitch(views)
        return views, moved

    def promise(self, slots: Array, course: Array, views: Array, timing: Timing) -> Array:
        """The reply's views (n, width, 2): those of `anchor` up to each course's start, and the course after it."""
        ticks = timing.tick[:, None] + np.arange(1, views.shape[1])
        on_course = ticks > course["start_tick"][:, None]
        reply = np.where(on_course[..., None], _follow(course, ticks), views[:, 1:])
        _limit_pitch(reply)  # first, or a long plan's pitch would wrap round
        reply = wrap_deg(reply)
        kept = timing.tick % _KEPT_REPLIES
        self._sent[kept, slots, : reply.shape[1]] = reply
        self._sent_tick[slots, kept] = course["last_tick"] = timing.tick
        return reply

    def _following(self, slots: Array, view: Array, timing: Timing) -> Array:
        kept = timing.applied_tick % _KEPT_REPLIES
        entry = np.minimum(timing.tick - timing.applied_tick - 1, timing.plan_ticks)
        close = (np.abs(wrap_deg(view - self._sent[kept, slots, entry])) < FOLLOWED_DEG).all(axis=1)
        following: Array = close & (timing.lag > 0) & (self._sent_tick[slots, kept] == timing.applied_tick)
        return following


def _follow(course: Array, ticks: Array) -> Array:
    frames = np.maximum(ticks - course["start_tick"][:, None], 0) / course["stride"][:, None]
    within = np.minimum(frames, 1)
    share = within - FADE_FRAMES * np.expm1((within - frames) / FADE_FRAMES)
    views: Array = course["start_view"][:, None] + course["turn"][:, None] * share[..., None]
    return views


def _limit_pitch(views: Array) -> None:
    views[..., 1] = np.minimum(np.maximum(views[..., 1], -MAX_PITCH_DEG), MAX_PITCH_DEG)
