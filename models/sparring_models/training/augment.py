"""Changes to recorded clips that cover what games will send and the recordings lack.

Each function works in place, on the clips where `chosen` is true.
"""

from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, bearing_deg, direction, length, wrap_deg
from sparring.protocol import columns as c

FLICK_DEG = 40.0
"""Errors well above this keep their size when a fight is slowed or moved away: a flick is a flick at any range."""
_VELOCITIES = slice(c.VELOCITY.start, c.TARGET_VELOCITY.stop)


class Play(NamedTuple):
    states: Array
    """(clips, frames, WIDTH)"""
    turns: Array
    """(clips, frames, steps, 2) the steps that follow each state, in degrees."""
    count_deg: Array
    """(clips, 2) of the mouse."""


def stretch(states: Array, factor: Array) -> None:
    """Slow the velocities of clips that are said to last `factor` times as long as they did."""
    states[..., _VELOCITIES] /= factor[:, None, None]


def mirror(play: Play, chosen: Array) -> None:
    """Swap left and right."""
    vectors = (c.EYE, c.TARGET, c.VELOCITY, c.TARGET_VELOCITY)
    sign = np.ones(c.WIDTH)
    sign[[c.YAW, c.RECOIL.start, c.MOVE.start + 1, *(vector.start + 1 for vector in vectors)]] = -1
    play.states[chosen] *= sign
    play.turns[chosen, ..., 0] *= -1


def hide_recoil(states: Array, chosen: Array) -> None:
    """Leave out the recoil, and move the target against it so that the error stays as it was."""
    chosen = chosen & (np.abs(states[..., c.RECOIL]) > 0).any(axis=(1, 2))
    clips = states[chosen]
    offset = clips[..., c.TARGET] - clips[..., c.EYE]
    bearing = bearing_deg(offset) - c.sent_or(clips[..., c.RECOIL], 0.0)
    clips[..., c.TARGET] = clips[..., c.EYE] + direction(bearing) * length(offset)[..., None]
    clips[..., c.RECOIL] = clips[..., c.TARGET_VELOCITY] = np.nan
    states[chosen] = clips


def round_to_counts(play: Play, changed: Array) -> None:
    """Make every step whole counts. Where they are `changed` from the recorded ones, the remainder is carried."""
    count = play.count_deg[:, None, None]
    turns = play.turns[changed]
    clips, frames, steps, _ = turns.shape
    exact = np.cumsum(turns.reshape(clips, frames * steps, 2), axis=1)
    rounded = np.rint(exact / count[changed, 0]) * count[changed, 0]
    play.turns[changed] = np.diff(rounded, axis=1, prepend=0).reshape(turns.shape)
    play.states[changed, 1:, c.VIEW] += (rounded - exact)[:, steps - 1 : -1 : steps]
    play.turns[:] = np.rint(play.turns / count) * count


def omit_optional(states: Array, rng: np.random.Generator) -> None:
    """Leave out velocities and shots half of the time, as games may."""
    states[rng.random(len(states)) < 0.5, :, _VELOCITIES] = np.nan
    states[rng.random(len(states)) < 0.5, :, c.FIRED] = np.nan


def spawn_idle(states: Array, chosen: Array) -> None:
    """Begin with no key down, as a new bot does, so that it takes up a fight at once and not as after a pause."""
    states[chosen, 0, c.INPUTS] *= 0


def keep_last_seen(states: Array, chosen: Array) -> None:
    """Leave a hidden target where it was last seen."""
    clips = states[chosen]
    seen = np.maximum.accumulate(np.where(clips[..., c.VISIBLE] > 0, np.arange(clips.shape[1]), 0), axis=1)
    then = np.take_along_axis(clips, seen[..., None], axis=1)
    lost = (
        (clips[..., c.VISIBLE] == 0) & (then[..., c.VISIBLE] > 0) & (then[..., c.TARGET_ID] == clips[..., c.TARGET_ID])
    )
    clips[lost, c.TARGET] = then[lost, c.TARGET]
    clips[lost, c.TARGET_VELOCITY] *= 0
    states[chosen] = clips


def borrow_movement(states: Array, donors: Array, chosen: Array) -> None:
    """Take the movement keys from another clip.

    Many games move bots themselves and ignore these outputs, so aim must not trust keys that the motion contradicts.
    """
    for cells in (c.MOVE, c.JUMP):
        states[chosen, :, cells] = states[donors[chosen], :, cells]


def rescale(play: Play, chosen: Array, rng: np.random.Generator) -> None:
    """Replay a fight from further away, or between slower players, so that its angles shrink."""
    clips = play.states[chosen]
    shrink = np.exp(rng.uniform(np.log(0.12), 0, (len(clips), 1)))
    further = shrink ** -rng.uniform(-0.3, 1.3, (len(clips), 1)).clip(0, 1)
    error, turn, distance_m = _polar(clips)
    squeezed = np.tanh(error / FLICK_DEG)
    slack = (1 - shrink)[..., None]
    gain = 1 - slack * (1 - squeezed**2)
    gain = (gain + np.roll(gain, 1, axis=1)) / 2
    view = np.cumsum(turn * gain, axis=1) + clips[:, :1, c.VIEW] * shrink[..., None]
    play.turns[chosen] *= np.roll(gain, -1, axis=1)[:, :, None]
    play.count_deg[chosen] *= shrink ** rng.uniform(-1, 1, shrink.shape).clip(0)
    typical_m = np.median(distance_m, axis=1, keepdims=True)
    pace = shrink * further * (rng.random((len(clips), 1)) < 0.7)
    _rebuild(
        clips,
        view,
        error - slack * FLICK_DEG * squeezed,
        further * typical_m * (distance_m / typical_m) ** shrink,
        pace,
    )
    play.states[chosen] = clips


def tip_over(play: Play, chosen: Array, rng: np.random.Generator) -> None:
    """Swap yaw and pitch, so that a sideways flick teaches the way back from the sky or the floor."""
    clips = play.states[chosen]
    error, turn, distance_m = _polar(clips)
    error, view = error[..., ::-1], np.cumsum(turn[..., ::-1], axis=1)
    view[..., 1] -= (view + error)[:, :1, 1] + rng.normal(0, 8, (len(clips), 1))
    _rebuild(clips, view, error, distance_m, rng.random((len(clips), 1)) < 0.5)
    play.states[chosen] = clips
    play.turns[chosen], play.count_deg[chosen] = play.turns[chosen, ..., ::-1], play.count_deg[chosen, ::-1]


def _polar(clips: Array) -> tuple[Array, Array, Array]:
    """The error to the target, the turn into each frame, and the target's distance."""
    has_target = clips[..., c.TARGET_ID] >= 0
    offset, view = clips[..., c.TARGET] - clips[..., c.EYE], clips[..., c.VIEW]
    error = wrap_deg(bearing_deg(offset) - view) * has_target[..., None]
    return error, np.diff(view, axis=1, prepend=view[:, :1]), np.where(has_target, length(offset), 12).clip(0.1)


def _rebuild(clips: Array, view: Array, error: Array, distance_m: Array, pace: Array) -> None:
    """Place the players anew. The bot's steps keep their direction relative to its view, at `pace` times their size."""
    steps = np.diff(clips[..., c.EYE], axis=1, prepend=clips[:, :1, c.EYE]) * pace[..., None]
    level = (steps[..., 0] + 1j * steps[..., 1]) * np.exp(1j * np.radians(view[..., 0] - clips[..., c.YAW]))
    clips[..., c.EYE] = np.cumsum(np.stack([level.real, level.imag, steps[..., 2]], axis=-1), axis=1)
    clips[..., c.TARGET] = clips[..., c.EYE] + direction(view + error) * distance_m[..., None]
    clips[..., c.VIEW] = view
    clips[..., _VELOCITIES] = np.nan
