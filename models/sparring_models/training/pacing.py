"""The tick rate of each training clip, and the moments in the recording at which its frames and steps fall."""

from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array
from sparring_models.recordings.timeline import Timeline

MAX_STEPS = _core.MAX_STEPS
STEP_RATES = (20, 105)
"""A faster game's step is several of its ticks."""
SHORTEST_FRAME_S = 1 / 45
NATIVE_SHARE, FRAME_RATE_SHARE = 0.55, 0.25
"""The shares of clips that keep the recording's own rows, and that are at exactly FRAME_RATE."""
NEAR = 0.22
"""Interpolation smooths a hand, so a rate this near the recording's, in log units, is had by stretching time."""
MAX_STRETCH = 0.16


class Pacing(NamedTuple):
    """Arrays of (clips, ...)."""

    native: Array
    """Whether its steps are the recording's own rows, and not interpolated between them."""
    steps: Array
    """In each frame."""
    step_s: Array
    stretch: Array
    """How long the clip is said to last, over how long it did."""
    step_time_s: Array
    """(clips, frames, 1 + MAX_STEPS) on the timeline: each frame's state, then the end of each of its steps."""
    elapsed_s: Array
    """(clips, frames) since the frame before, which is longer where a tick was dropped."""
    real: Array
    """(clips, frames) false once the episode has ended."""

    @property
    def time_s(self) -> Array:
        return self.step_time_s[..., 0]

    def step_turns(self, timeline: Timeline) -> Array:
        """(clips, frames, MAX_STEPS, 2) in degrees, and zero for a step that the frame does not have."""
        return np.diff(timeline.views_at(self.step_time_s), axis=2)


def draw_pacing(timeline: Timeline, rows: Array, frames: int, rng: np.random.Generator) -> Pacing:
    """For clips that start at these rows."""
    count, episode = len(rows), timeline.episode[rows]
    rows_a_step = np.ceil(1 / (timeline.tick_s[episode] * STEP_RATES[1])).astype(int)
    recorded_s = timeline.tick_s[episode] * rows_a_step
    kind = rng.random(count)
    slowest, fastest = STEP_RATES
    wanted_s = 1 / np.where(kind < FRAME_RATE_SHARE, FRAME_RATE, slowest * (fastest / slowest) ** rng.random(count))
    native = (kind > 1 - NATIVE_SHARE) | (np.abs(np.log(wanted_s / recorded_s)) < NEAR)
    stretch = np.exp(rng.uniform(-MAX_STRETCH, MAX_STRETCH, count) * native * (rng.random(count) < 0.5))
    step_s = np.where(native, recorded_s * stretch, wanted_s)
    steps = np.rint(1 / (step_s * FRAME_RATE)).clip(1, MAX_STEPS).astype(int)

    dropped = (rng.random((count, frames)) < 0.08) & (rng.random((count, 1)) < 0.15)
    since_last = steps[:, None] + dropped
    first_step = np.cumsum(since_last, axis=1) - since_last[:, :1]
    step = first_step[..., None] + np.minimum(np.arange(1 + MAX_STEPS), steps[:, None, None])
    row = rows[:, None, None] + step * rows_a_step[:, None, None]
    time_s = np.where(
        native[:, None, None],
        timeline.time_s[np.minimum(row, len(timeline.time_s) - 1)],
        timeline.time_s[rows, None, None] + step * step_s[:, None, None],
    )
    end_s = timeline.end_s[episode, None]
    real = time_s[..., 0] < end_s
    return Pacing(
        native, steps, step_s, stretch, np.minimum(time_s, end_s[..., None]), since_last * step_s[:, None], real
    )
