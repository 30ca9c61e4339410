"""The two ends of the model's head: the intent that goes in, and the actions drawn from what comes out."""

from typing import NamedTuple

import numpy as np

from sparring.aim.features import Sight, unsquash_turn
from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, MIN_LOG_SPREAD, MOVE_LEVELS, REGRESSED_TURN_DEG, Sampling
from sparring.aim.noise import LOGISTIC, NORMAL, UNIFORM
from sparring.arrays import Array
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
    """(n, 2) per frame at FRAME_RATE."""
    moves: Array
    """(n, 2)"""
    scores: Array
    """(n, BUTTONS) from 0 to 1, to be thresholded."""


def encode_intent(error_deg: Array, has_target: Array) -> Array:
    """The model's intent input (..., 2), for the mean yaw and pitch error (..., 2) of the moments to come."""
    intent: Array = (np.log((error_deg + 0.1) / 4) * has_target[..., None]).astype(np.float32)
    return intent


def drift_lapse(sampling: Sampling, lapse: Array, elapsed_s: Array, first: Array, dice: Array) -> Array:
    """Advance the slow, unit-variance drift in each bot's attention."""
    kept = np.exp(-elapsed_s / sampling.lapse_s) * ~first
    drifted: Array = kept * lapse + np.sqrt(1 - kept * kept) * _BOUNDED_NORMAL[dice[:, _LAPSE]]
    return drifted


def intend(sampling: Sampling, sight: Sight, skill: Array, lapse: Array) -> Array:
    """The intent (n, 2) of bots with this skill, in what they now see."""
    worst_deg, best_deg = np.array([sampling.yaw_deg, sampling.pitch_deg]).T
    situation = (sight.height_deg / 8) * np.exp(
        np.log(sampling.hidden_factor) * ~sight.visible
        + np.log(sampling.projectile_factor) * sight.projectile
        + sampling.lapse * lapse
    )
    error_deg = worst_deg * np.exp(np.log(best_deg / worst_deg) * skill[:, None]) * situation[:, None]
    return encode_intent(np.minimum(error_deg, _MAX_INTENT_DEG), sight.has_target)


def sample(sampling: Sampling, outputs: Array, skill: Array, dice: Array) -> Choice:
    """Draw from a mixture model's outputs.

    A button's score is its probability blurred by logistic noise, so a threshold of one half presses it as often as
    the model predicts. The bare probability would only ever repeat the last frame's button.
    """
    count = len(outputs)
    outputs = outputs.astype(np.float64)
    mixture = outputs[:, :_MIXTURE_WIDTH].reshape(count, COMPONENTS, COMPONENT_WIDTH)
    chosen = mixture[np.arange(count), _pick(mixture[:, :, 0], UNIFORM[dice[:, _COMPONENT]])]
    temperature = np.interp(skill, (0, 1), sampling.temperature)[:, None]
    spread = (1 + np.exp(np.minimum(chosen[:, 5:7], 5))) * np.exp(MIN_LOG_SPREAD) * temperature
    squashed = chosen[:, 3:5] + spread * _BOUNDED_NORMAL[dice[:, _SPREAD]]
    moving = chosen[:, 1:3] < LOGISTIC[dice[:, _STILL]]
    turn_deg = unsquash_turn(np.minimum(np.maximum(squashed, -_MAX_SQUASHED_TURN), _MAX_SQUASHED_TURN)) * moving
    levels = _pick(outputs[:, _MIXTURE_WIDTH : -len(BUTTONS)].reshape(count, 2, -1), UNIFORM[dice[:, _MOVE]])
    scores = 0.5 + 0.5 * np.tanh((outputs[:, -len(BUTTONS) :] + LOGISTIC[dice[:, _BUTTON]]) / 2)
    return Choice(turn_deg, _MOVE_LEVELS[levels], scores)


def regress(outputs: Array) -> Choice:
    """Read an `mse` model's outputs, which are the actions themselves."""
    return Choice(outputs[:, :2] * REGRESSED_TURN_DEG, outputs[:, 2:4].clip(-1, 1), outputs[:, 4:].clip(0, 1))


def press(scores: Array, thresholds: Array, sight: Sight) -> Array:
    """(n, BUTTONS) the buttons held. A threshold of 0 always holds its button, and 1 never does.

    Firing perpetuates itself in the data, so the paper's rule starts it: fire when roughly on a visible target.
    """
    held: Array = scores >= thresholds
    reach_deg = np.maximum(sight.height_deg * ON_TARGET_HEIGHTS, ON_TARGET_DEG)
    held[:, 0] |= (np.abs(sight.error_deg) < reach_deg[:, None]).all(axis=1)
    held[:, 0] &= sight.visible
    held &= thresholds < 1
    return held


def _pick(logits: Array, uniform: Array) -> Array:
    """Draw an index along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True)).cumsum(axis=-1)
    picked: Array = (odds > odds[..., -1:] * uniform[..., None]).argmax(axis=-1)
    return picked
