"""What the model sees. Training runs this same code over recorded play, so each feature has one definition."""

from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring.protocol import columns as c

FRAME_RATE = 30
"""Turns are measured in degrees per frame at this rate, whatever a frame's real duration."""
STILL_DEG = 0.02
"""A smaller turn is a hand at rest."""
TURN_KNEE_DEG = 0.25
"""Turns are linear below this and logarithmic above it."""
TELEPORT_M_S = 50.0
"""A position that moves faster than this has jumped, and gives no velocity."""
SPEED_MEMORY_S = 1.0

ACTION_FEATURES = (
    *(f"{name}_{axis}" for name in ("turn", "turn_linear", "turn_change", "still") for axis in ("yaw", "pitch")),
    *c.MOVES,
    *c.BUTTONS,
)
TARGET_FEATURES = (
    *(
        f"{name}_{axis}"
        for name in ("error", "error_linear", "error_heights", "bearing_rate")
        for axis in ("yaw", "pitch")
    ),
    *("target_velocity_away", "target_velocity_left", "target_velocity_up", "target_speed_min", "target_speed_max"),
    *("distance", "angular_height", "has_target", "new_target", "visible", "sight_time"),
)
OWN_FEATURES = ("velocity_toward", "velocity_left", "velocity_up", "pitch", "fired", "projectile", "duration", "fresh")
FEATURES = (*ACTION_FEATURES, *TARGET_FEATURES, *OWN_FEATURES)
"""Bundles depend on these meanings and this order: only ever append."""
_ACTION = slice(0, len(ACTION_FEATURES))
_TARGET = slice(_ACTION.stop, _ACTION.stop + len(TARGET_FEATURES))
_OWN = slice(_TARGET.stop, len(FEATURES))

MEMORY = np.dtype(
    [
        ("view", "f8", 2),
        ("turn", "f8", 2),
        ("positions", "f8", (2, 3)),
        ("target_id", "f8"),
        ("sight_s", "f8"),
        ("speed_min", "f8"),
        ("speed_max", "f8"),
        ("visible", "?"),
        ("started", "?"),
    ],
    align=True,
)
"""What a bot carries from one frame to the next. All zeros is a fresh bot."""


@dataclass(frozen=True)
class Frame:
    """One model frame for n bots."""

    states: Array
    """(n, WIDTH) canonical, with the applied inputs filled in."""
    view: Array
    """(n, 2) the view that the model acts from: the real one, plus the turns in flight."""
    elapsed_s: Array
    """(n,) since the last frame's state."""
    turning_s: Array
    """(n,) since the last frame's `view`. It differs from `elapsed_s` when the lag changes."""
    lead_s: Array
    """(n,) how far `view` is ahead of the state."""
    lift: Array
    """(n,) the aim point, in target heights above the target's centre."""


@dataclass(frozen=True)
class Sight:
    """The model's input for n bots, and the plain geometry behind it."""

    features: Array
    """(n, FEATURES) float32."""
    turn_deg: Array
    """(n, 2) the last turn, per frame at FRAME_RATE."""
    error_deg: Array
    """(n, 2) the turn that would put the weapon on the aim point."""
    height_deg: Array
    """(n,) the target's angular height."""
    has_target: Array
    visible: Array
    projectile: Array


def squash_turn(turn_deg: Array) -> Array:
    squashed: Array = np.arcsinh(turn_deg / TURN_KNEE_DEG) / 3
    return squashed


def unsquash_turn(squashed: Array) -> Array:
    turn_deg: Array = np.sinh(squashed * 3) * TURN_KNEE_DEG
    return turn_deg


def observe(memory: Array, frame: Frame) -> Sight:
    """Compute one frame's features, and advance `memory` (n,) to it."""
    states, count = frame.states, len(memory)
    started = memory["started"].copy()
    has_target = states[:, c.TARGET_ID] >= 0
    same_target = started & has_target & (states[:, c.TARGET_ID] == memory["target_id"])
    visible = has_target & (states[:, c.VISIBLE] > 0)
    projectile = states[:, c.PROJECTILE] > 0
    features = np.empty((count, len(FEATURES)), np.float32)

    turn = wrap_deg(frame.view - memory["view"]) * (started / (frame.turning_s * FRAME_RATE))[:, None]
    action = features[:, _ACTION]
    action[:, 0:2] = squash_turn(turn)
    action[:, 2:4] = np.minimum(np.maximum(turn / 10, -6), 6)
    action[:, 4:6] = squash_turn((turn - memory["turn"]) * started[:, None])
    action[:, 6:8] = (np.abs(turn) < STILL_DEG) & started[:, None]
    action[:, 8:] = states[:, c.INPUTS]

    positions = states[:, c.EYE.start : c.TARGET.stop].reshape(count, 2, 3)
    velocities = _velocities(memory, frame, positions, started, same_target)
    height_m = c.sent_or(states[:, c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)
    offset = positions[:, 1] - positions[:, 0] + (velocities[:, 1] - velocities[:, 0]) * frame.lead_s[:, None]
    offset[:, 2] += frame.lift * height_m
    distance_m = np.maximum(length(offset), 0.1)
    height_deg = np.maximum(np.arctan(height_m / (2 * distance_m)) * (360 / np.pi), 0.01)
    bearing = np.where(has_target[:, None], bearing_deg(offset), frame.view)
    error = wrap_deg(bearing - frame.view - c.sent_or(states[:, c.RECOIL], 0.0))
    along = _along_bearing(velocities, bearing[:, 0])
    squashed_velocities = np.arcsinh(along / 4)

    # Both bounds relax toward the present speed, so they span roughly the last second.
    speed = length(velocities[:, 1])
    kept = np.exp(-frame.elapsed_s / SPEED_MEMORY_S) * same_target
    memory["speed_min"] = speed + kept * np.minimum(memory["speed_min"] - speed, 0)
    memory["speed_max"] = speed + kept * np.maximum(memory["speed_max"] - speed, 0)
    memory["sight_s"] = (memory["sight_s"] + frame.elapsed_s) * (same_target & (visible == memory["visible"]))

    target = features[:, _TARGET]
    target[:, 0:2] = np.arcsinh(error) / 3
    target[:, 2:4] = error / 45
    target[:, 4:6] = np.arcsinh(error * (4 / height_deg)[:, None]) / 3
    target[:, 6:8] = squash_turn((along[:, 1, 1:] - along[:, 0, 1:]) * (180 / np.pi / FRAME_RATE / distance_m)[:, None])
    target[:, 8:11] = squashed_velocities[:, 1]
    target[:, 11] = np.arcsinh(memory["speed_min"] / 8)
    target[:, 12] = np.arcsinh(memory["speed_max"] / 8)
    target[:, 13] = np.log(np.minimum(distance_m, 300) / 12)
    target[:, 14] = np.log(height_deg / 8)
    target[:, 15] = 1
    target[:, 16] = ~same_target
    target[:, 17] = visible
    target[:, 18] = np.exp(-3 * memory["sight_s"])
    target *= has_target[:, None]

    own = features[:, _OWN]
    own[:, 0:3] = squashed_velocities[:, 0]
    own[:, 3] = frame.view[:, 1] / 30
    own[:, 4] = c.sent_or(states[:, c.FIRED], states[:, c.FIRE])
    own[:, 5] = projectile
    own[:, 6] = 2 * np.log(np.minimum(np.maximum(frame.elapsed_s * FRAME_RATE, 0.6), 2))
    own[:, 7] = ~started

    memory["view"], memory["turn"], memory["positions"] = frame.view, turn, positions
    memory["target_id"], memory["visible"], memory["started"] = states[:, c.TARGET_ID], visible, True
    return Sight(features, turn, error, height_deg, has_target, visible, projectile)


def _velocities(memory: Array, frame: Frame, positions: Array, started: Array, same_target: Array) -> Array:
    """(n, 2, 3) the bot's and the target's velocity: as sent, or else derived from their positions."""
    derived = (positions - memory["positions"]) / frame.elapsed_s[:, None, None]
    trusted = length(derived) < TELEPORT_M_S
    trusted[:, 0] &= started
    trusted[:, 1] &= same_target
    sent = frame.states[:, c.VELOCITY.start : c.TARGET_VELOCITY.stop].reshape(positions.shape)
    return c.sent_or(sent, derived * trusted[:, :, None])


def _along_bearing(velocities: Array, yaw_deg: Array) -> Array:
    """Velocities (n, 2, 3) as away, left and up, seen along a bearing. The map's own axes never reach the model."""
    yaw = yaw_deg[:, None] * (np.pi / 180)
    cos, sin = np.cos(yaw), np.sin(yaw)
    along = velocities.copy()
    along[..., 0] = velocities[..., 0] * cos + velocities[..., 1] * sin
    along[..., 1] = velocities[..., 1] * cos - velocities[..., 0] * sin
    return along
