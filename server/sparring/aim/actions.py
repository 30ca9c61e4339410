"""The two ends of the model's head: the intent that goes in, and the actions drawn from what comes out."""

from typing import NamedTuple

import numpy as np

from sparring.aim.features import Sight, unsquash_turn
from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, MIN_LOG_SPREAD, MOVE_LEVELS, REGRESSED_TURN_DEG, Sampling
from sparring.aim.noise import LOGISTIC, NORMAL, UNIFORM
from sparring.arrays import ONE, Array, clamp
from sparring.protocol.columns import BUTTONS

_COMPONENT, _STILL, _SPREAD, _MOVE, _BUTTON, _LAPSE = 0, slice(1, 3), slice(3, 5), slice(5, 7), slice(7, 12), 12
_MIXTURE_WIDTH = COMPONENTS * COMPONENT_WIDTH
_MOVE_LEVELS = np.array(MOVE_LEVELS)
_BOUNDED_NORMAL = NORMAL.clip(-2.5, 2.5)
"""Turns are drawn on a logarithmic scale, where a far tail would be a wild spin."""
_MAX_SQUASHED_TURN = 2.1
_MAX_INTENT_DEG = 60.0
ON_TARGET_HEIGHTS, ON_TARGET_DEG = 0.6, 2.0


class Choice(NamedTuple):
    turn_deg: Array
    """(2, n) per frame at FRAME_RATE."""
    moves: Array
    """(2, n)"""
    scores: Array
    """(BUTTONS, n) from 0 to 1, to be thresholded."""


def encode_intent(error_deg: Array, has_target: Array) -> Array:
    """The model's intent input, for the mean yaw and pitch error of the moments to come."""
    intent: Array = np.log((error_deg + 0.1) / 4.0) * has_target
    return intent


class Sampler:
    """Plays a mixture model. `dice` are from `noise.draw`, and the other arrays are (n,)."""

    def __init__(self, sampling: Sampling) -> None:
        self._sampling = sampling
        worst_deg, best_deg = np.array([sampling.yaw_deg, sampling.pitch_deg]).T[..., None]
        self._worst_heights, self._log_skill_factor = worst_deg / 8, np.log(best_deg / worst_deg)
        self._hidden = np.array([sampling.hidden_factor, 1])
        self._projectile = np.array([1, sampling.projectile_factor])
        low, high = np.multiply(sampling.temperature, np.exp(MIN_LOG_SPREAD))
        self._least_spread, self._spread_by_skill = np.array(low), np.array(high - low)

    def drift_lapse(self, lapse: Array, elapsed_s: Array, started: Array, dice: Array) -> Array:
        """Advance the slow, unit-variance drift in each bot's attention."""
        kept = np.exp(elapsed_s / -self._sampling.lapse_s) * started
        drifted: Array = kept * lapse + np.sqrt(ONE - kept * kept) * _BOUNDED_NORMAL[dice[_LAPSE]]
        return drifted

    def intend(self, sight: Sight, skill: Array, lapse: Array) -> Array:
        """The intent (2, n) of bots with this skill, in what they now see."""
        situation = sight.height_deg * self._hidden.take(sight.visible) * self._projectile.take(sight.projectile)
        factor = np.exp(self._log_skill_factor * skill + self._sampling.lapse * lapse)
        return encode_intent(np.minimum(self._worst_heights * factor * situation, _MAX_INTENT_DEG), sight.has_target)

    def sample(self, outputs: Array, skill: Array, dice: Array) -> Choice:
        """Draw from the model's outputs (output_width, n).

        A button's score is its probability blurred by logistic noise, so a threshold of one half presses it as often
        as the model predicts. The bare probability would only ever repeat the last frame's button.
        """
        count = len(skill)
        mixture = outputs[:_MIXTURE_WIDTH].reshape(COMPONENTS, COMPONENT_WIDTH, count)
        chosen = mixture[_pick(mixture[:, 0], UNIFORM[dice[_COMPONENT]]), :, np.arange(count)].T.copy()
        spread = (ONE + np.exp(np.minimum(chosen[5:7], 5.0))) * (self._least_spread + self._spread_by_skill * skill)
        squashed = chosen[3:5] + spread * _BOUNDED_NORMAL.take(dice[_SPREAD])
        moving = chosen[1:3] < LOGISTIC.take(dice[_STILL])
        turn_deg = unsquash_turn(clamp(squashed, -_MAX_SQUASHED_TURN, _MAX_SQUASHED_TURN)) * moving
        moves = outputs[_MIXTURE_WIDTH : -len(BUTTONS)].reshape(2, -1, count).swapaxes(0, 1)
        scores = 0.5 + 0.5 * np.tanh((outputs[-len(BUTTONS) :] + LOGISTIC.take(dice[_BUTTON])) * 0.5)
        return Choice(turn_deg, _MOVE_LEVELS.take(_pick(moves, UNIFORM.take(dice[_MOVE]))), scores)


def regress(outputs: Array) -> Choice:
    """Read an `mse` model's outputs, which are the actions themselves."""
    return Choice(outputs[:2] * REGRESSED_TURN_DEG, outputs[2:4].clip(-1, 1), outputs[4:].clip(0, 1))


def press(scores: Array, thresholds: Array, sight: Sight) -> Array:
    """(BUTTONS, n) the buttons held. A threshold of 0 always holds its button, and 1 never does.

    Firing perpetuates itself in the data, so the paper's rule starts it: fire when roughly on a visible target.
    """
    held: Array = scores >= thresholds
    near = np.abs(sight.error_deg) < np.maximum(sight.height_deg * ON_TARGET_HEIGHTS, ON_TARGET_DEG)
    held[0] = (held[0] | (near[0] & near[1])) & sight.visible
    held &= thresholds < ONE
    return held


def _pick(logits: Array, uniform: Array) -> Array:
    """Draw an index along the first axis."""
    odds = np.add.accumulate(np.exp(logits - np.maximum.reduce(logits)))
    picked: Array = (odds > odds[-1] * uniform).argmax(axis=0)
    return picked
