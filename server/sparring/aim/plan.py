"""Where each bot's view is to be on the coming ticks.

A model frame sets a course: a steady turn from some tick on, fading once the frame is over. When replies are late the
game will show the views already promised whatever is decided now, so a new course starts where those promises end.
Plans that disagreed instead would look to the model like turns of its own, which it would amplify.
"""

from typing import NamedTuple

import numpy as np

from sparring.arrays import ONE, ZERO, Array, Rows, clamp, wrap_deg
from sparring.protocol.messages import MAX_PLAN_TICKS

MAX_PITCH_DEG = 88.999
"""Under the contract's 89 even after rounding to float32 radians."""
FOLLOWED_DEG = 0.05
"""A view this close to the promised one is that view, as the game's number format holds it."""
FADE_FRAMES = 3.0
_SPARE_REPLIES = 4
"""Replies are kept for this many ticks after their plan has run out."""

_AHEAD = np.arange(MAX_PLAN_TICKS + 2.0)[:, None]
_PITCH_LIMITS = np.array(-MAX_PITCH_DEG), np.array(MAX_PITCH_DEG)

COURSE = Rows()
START_TICK, STRIDE, START_VIEW, TURN = COURSE.one(), COURSE.one(), COURSE.some(2), COURSE.some(2)
"""TURN degrees over STRIDE ticks, from START_VIEW at START_TICK."""
_LAST_TICK = COURSE.one()
"""The newest one answered."""


class Timing(NamedTuple):
    """Each of n bots' place in its game's time. All arrays are (n,), and quickest as float64."""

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
        # The slot comes last, so that the memory for longer plans than are asked stays untouched.
        self._capacity, places = capacity, (MAX_PLAN_TICKS + _SPARE_REPLIES) * capacity
        self._sent, self._sent_tick = np.zeros((2, MAX_PLAN_TICKS + 1, places)), np.zeros(places)

    def forget(self, slots: Array) -> None:
        self._sent_tick.reshape(-1, self._capacity)[:, slots] = -np.inf

    def anchor(self, slots: Array, course: Array, view: Array, timing: Timing) -> tuple[Array, Array]:
        """Move each course onto the game's real view (2, n), unless the game is just following a late reply.

        Returns the views (2, 2 + the longest plan, n) from this tick on, and how far (2, n) each was moved.
        """
        ticks = timing.tick + _AHEAD[: 2 + int(np.maximum.reduce(timing.plan_ticks))]
        views = _follow(course, ticks)
        if np.count_nonzero(timing.tick < course[START_TICK]):
            last = course[_LAST_TICK]
            promised = self._promised(self._kept(slots, last, timing), ticks - last, timing)
            np.copyto(views, promised, where=ticks < course[START_TICK])
        moved = wrap_deg(view - views[:, 0])
        if np.count_nonzero(timing.lag):
            moved *= self._strayed(slots, view, timing)
        course[START_VIEW] += moved
        views += moved[:, None]
        return _limit_pitch(views), moved

    def promise(self, slots: Array, course: Array, views: Array, timing: Timing, new_course: bool) -> Array:
        """The reply's views (2, 1 + the longest plan, n): `anchor`'s up to each course's start, then the course."""
        reply = views[:, 1:]
        if new_course:
            ticks = timing.tick + _AHEAD[1 : views.shape[1]]
            np.copyto(reply, _follow(course, ticks), where=ticks > course[START_TICK])
        reply, kept = wrap_deg(reply), self._kept(slots, timing.tick, timing)
        self._sent[:, : reply.shape[1], kept] = reply
        self._sent_tick[kept] = course[_LAST_TICK] = timing.tick
        return reply

    def _promised(self, kept: Array, ticks_later: Array, timing: Timing) -> Array:
        """The views that the replies kept there gave for so many ticks later."""
        views: Array = self._sent[:, np.minimum(ticks_later - ONE, timing.plan_ticks).astype(np.intp), kept]
        return views

    def _strayed(self, slots: Array, view: Array, timing: Timing) -> Array:
        kept = self._kept(slots, timing.applied_tick, timing)
        apart = np.abs(wrap_deg(view - self._promised(kept, timing.tick - timing.applied_tick, timing)))
        far = np.maximum(apart[0], apart[1]) >= FOLLOWED_DEG
        strayed: Array = far | (timing.lag == ZERO) | (self._sent_tick[kept] != timing.applied_tick)
        return strayed

    def _kept(self, slots: Array, tick: Array, timing: Timing) -> Array:
        """Where each slot's reply to that tick is kept."""
        places: Array = (tick % (timing.plan_ticks + _SPARE_REPLIES)).astype(np.intp) * self._capacity + slots
        return places


def _follow(course: Array, ticks: Array) -> Array:
    """Each course's views (2, k, n) at `ticks` (k, n)."""
    frames = np.maximum(ticks - course[START_TICK], ZERO) / course[STRIDE]
    within = np.minimum(frames, ONE)
    share = within - FADE_FRAMES * np.expm1((within - frames) / FADE_FRAMES)
    return _limit_pitch(course[START_VIEW, None] + course[TURN, None] * share)


def _limit_pitch(views: Array) -> Array:
    views[1] = clamp(views[1], *_PITCH_LIMITS)
    return views
