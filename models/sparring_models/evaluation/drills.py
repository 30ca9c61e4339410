"""Aiming drills against a strafing target: cold starts, long range, and recovery from the game's jolts."""

from typing import Literal

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.trace import Trace, whole

Jolt = Literal["turn", "shove", "sky"]
ACQUIRED_DEG, ACQUIRE_S = 6.0, 1.5
STRAFE_M_S = 4.0
DRILL_S, JOLT_S = 5.0, 2.5
_DEADLINE, _JOLT_FRAME = round(ACQUIRE_S * FRAME_RATE), round(JOLT_S * FRAME_RATE)


def drill(
    controller: Controller,
    count: int,
    seed: int,
    distance_m: float = 12,
    moving: bool = False,
    jolt: Jolt | None = None,
) -> Trace:
    """The target starts 30 to 150 degrees off. The drill moves the bot, or keeps it still, whatever its outputs."""
    rng = np.random.default_rng([seed, 3])
    frames = round(DRILL_S * FRAME_RATE)
    states = c.blank_states(count * frames).reshape(count, frames, c.WIDTH)
    states[..., c.TARGET_ID] = states[..., c.VISIBLE] = 1
    states[..., c.EYE], states[..., c.TARGET] = (0, 0, 1.6), (distance_m, 0, 1.0)
    states[..., c.TARGET.start + 1] = _strafe(rng, count, frames)
    states[..., c.EYE.start + 1] = _strafe(rng, count, frames) * moving
    side = rng.choice([-1, 1], count)
    states[:, 0, c.YAW], states[:, 0, c.PITCH] = side * rng.uniform(30, 150, count), 0
    if jolt == "shove":
        states[:, _JOLT_FRAME:, c.EYE.start + 1] += 5 * side[:, None]
    inputs, act = np.zeros((count, frames, 7)), controller.start(count, seed)
    for frame in range(1, frames):
        states[:, frame, c.VIEW], inputs[:, frame] = act(states[:, frame - 1])
        if frame == _JOLT_FRAME and jolt == "turn":
            states[:, frame, c.YAW] += 120 * side
        if frame == _JOLT_FRAME and jolt == "sky":
            states[:, frame, c.PITCH] = 89
    states[..., c.INPUTS] = inputs
    return whole(states)


def run_drills(controller: Controller, count: int, seed: int) -> dict[str, float]:
    """Errors are whole angles, yaw and pitch together, from ACQUIRE_S on."""
    figures = {}
    for name, distance_m, moving in (("standing", 12, False), ("moving", 12, True), ("60_m", 60, False)):
        trace = drill(controller, count, seed, distance_m, moving)
        figures[f"{name}_acquired"] = _acquired(trace, 0)
        figures[f"{name}_error_deg"] = float(np.median(length(trace.error_deg[:, _DEADLINE:])))
        if name == "standing":
            figures["standing_offset_deg"] = float(length(trace.error_deg[:, _DEADLINE:].mean(axis=(0, 1))))
            figures["standing_firing"] = float(trace.states[:, _DEADLINE:, c.FIRE].mean())
    jolts: tuple[Jolt, ...] = ("turn", "shove", "sky")
    for jolt in jolts:
        figures[f"{jolt}_recovered"] = _acquired(drill(controller, count, seed, jolt=jolt), _JOLT_FRAME)
    return figures


def _acquired(trace: Trace, since: int) -> float:
    return float((length(trace.error_deg[:, since : since + _DEADLINE + 1]) < ACQUIRED_DEG).any(axis=1).mean())


def _strafe(rng: np.random.Generator, count: int, frames: int) -> Array:
    """(count, frames) metres sideways at a walk, reversing every 0.5 to 1.5 s."""
    leg_s, phase = rng.uniform(0.5, 1.5, (count, 1)), rng.uniform(0, 2, (count, 1))
    legs = (np.arange(frames) / FRAME_RATE / leg_s + phase) % 2
    sideways: Array = (np.abs(legs - 1) - 0.5) * leg_s * STRAFE_M_S
    return sideways
