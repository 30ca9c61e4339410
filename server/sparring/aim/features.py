"""What the model sees. Training runs this same code over recorded play, so each feature has one definition.

Here, as throughout this package, the last axis of an array is the bots.
"""

from typing import Literal, NamedTuple

import numpy as np

from sparring.arrays import ONE, ZERO, Array, Rows, clamp, wrap_deg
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


class _Feature(NamedTuple):
    """One or more of the model's inputs: `gain * curve(value / unit)`, with the ratio kept within `limits`."""

    names: tuple[str, ...]
    unit: float = 1
    curve: Literal["linear", "asinh", "log"] = "linear"
    gain: float = 1
    limits: tuple[float, float] = (-np.inf, np.inf)


def _angles(name: str) -> tuple[str, str]:
    return f"{name}_yaw", f"{name}_pitch"


_ACTION = (
    _Feature(_angles("turn"), TURN_KNEE_DEG, "asinh", 1 / 3),
    _Feature(_angles("turn_linear"), 10, limits=(-6, 6)),
    _Feature(_angles("turn_change"), TURN_KNEE_DEG, "asinh", 1 / 3),
    _Feature((*_angles("still"), *c.MOVES, *c.BUTTONS)),
)
_TARGET = (
    _Feature(_angles("error"), 1, "asinh", 1 / 3),
    _Feature(_angles("error_linear"), 45),
    _Feature(_angles("error_heights"), 1 / 4, "asinh", 1 / 3),
    _Feature(_angles("bearing_rate"), np.radians(TURN_KNEE_DEG) * FRAME_RATE, "asinh", 1 / 3),
    _Feature(("target_velocity_away", "target_velocity_left", "target_velocity_up"), 4, "asinh"),
    _Feature(("target_speed_min", "target_speed_max"), 8, "asinh"),
    _Feature(("distance",), 12, "log", limits=(0, 25)),
    _Feature(("angular_height",), 8, "log"),
    _Feature(("has_target", "new_target", "visible", "sight_time")),
)
_OWN = (
    _Feature(("velocity_toward", "velocity_left", "velocity_up"), 4, "asinh"),
    _Feature(("pitch",), 30),
    _Feature(("fired", "projectile")),
    _Feature(("duration",), 1 / FRAME_RATE, "log", 2, limits=(0.6, 2)),
    _Feature(("fresh",)),
)
ACTION_FEATURES, TARGET_FEATURES, OWN_FEATURES = (
    tuple(name for feature in group for name in feature.names) for group in (_ACTION, _TARGET, _OWN)
)
FEATURES = (*ACTION_FEATURES, *TARGET_FEATURES, *OWN_FEATURES)
"""Bundles depend on these meanings and this order: only ever append."""
_EACH = [feature for feature in (*_ACTION, *_TARGET, *_OWN) for _ in feature.names]
_UNIT, _GAIN, _LOW, _HIGH = np.array([(each.unit, each.gain, *each.limits) for each in _EACH]).T[..., None].copy()
_ASINH, _LOG = (np.flatnonzero([each.curve == curve for each in _EACH]) for curve in ("asinh", "log"))
_ABOUT_TARGET = slice(len(ACTION_FEATURES), -len(OWN_FEATURES))

MEMORY = Rows()
"""What a bot carries from one frame to the next. All zeros is a fresh bot."""
_VIEW, _TURN, _POSITIONS, _SPEEDS = MEMORY.some(2), MEMORY.some(2), MEMORY.some(6), MEMORY.some(2)
_TARGET_ID, _SIGHT_S, _VISIBLE, STARTED = MEMORY.one(), MEMORY.one(), MEMORY.one(), MEMORY.one()
_SPEED_SIDES = np.array([[-np.inf], [0]]), np.array([[0], [np.inf]])
_DEG = np.array(180 / np.pi)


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


def squash_turn(turn_deg: Array) -> Array:
    squashed: Array = np.arcsinh(turn_deg / TURN_KNEE_DEG) / 3
    return squashed


def unsquash_turn(squashed: Array) -> Array:
    turn_deg: Array = np.sinh(squashed * 3.0) * TURN_KNEE_DEG
    return turn_deg


def observe(memory: Array, frame: Frame) -> Sight:
    """Compute one frame's features, and advance `memory` (MEMORY.count, n) to it."""
    states, view, elapsed_s = frame.states, frame.view, frame.elapsed_s
    started, target_id = memory[STARTED], states[c.TARGET_ID]
    has_target = target_id >= ZERO
    same_target = started * (has_target & (target_id == memory[_TARGET_ID]))
    visible, projectile = has_target & (states[c.VISIBLE] > ZERO), states[c.PROJECTILE] > ZERO
    turn = wrap_deg(view - memory[_VIEW]) * (started / (frame.turning_s * FRAME_RATE))

    velocities = _velocities(memory, frame, started, same_target)
    height_m = c.sent_or(states[c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)
    offset = states[c.TARGET] - states[c.EYE] + (velocities[3:] - velocities[:3]) * frame.lead_s
    x, y, z = offset[0], offset[1], offset[2] + frame.lift * height_m
    level_m = np.hypot(x, y)
    distance_m = np.maximum(np.hypot(level_m, z), 0.1)
    height_deg = np.maximum(np.arctan2(height_m, distance_m + distance_m) * (360 / np.pi), 0.01)
    bearing = np.where(has_target, np.arctan2((y, z), (x, level_m)) * _DEG, view)
    error = wrap_deg(bearing - view - c.sent_or(states[c.RECOIL], ZERO))
    _turn_along(velocities, bearing[0] / _DEG)
    own_velocity, target_velocity = velocities[:3], velocities[3:]

    # Both bounds relax toward the present speed, so they span roughly the last second.
    speed = np.hypot.reduce(target_velocity)
    kept = np.exp(elapsed_s / -SPEED_MEMORY_S) * same_target
    speeds = speed + kept * clamp(memory[_SPEEDS] - speed, *_SPEED_SIDES)
    sight_s = (memory[_SIGHT_S] + elapsed_s) * same_target * (visible == memory[_VISIBLE])

    target = [distance_m, height_deg, has_target, ONE - same_target, visible, np.exp(sight_s * -3.0)]
    own = [view[1], c.sent_or(states[c.FIRED], states[c.FIRE]), projectile, elapsed_s, ONE - started]
    values = np.concatenate(
        [
            *(turn, turn, (turn - memory[_TURN]) * started, (np.abs(turn) < STILL_DEG) * started, states[c.INPUTS]),
            *(error, error, error / height_deg, (target_velocity[1:] - own_velocity[1:]) / distance_m),
            *(target_velocity, speeds, target, own_velocity, own),
        ]
    )
    features = clamp(values / _UNIT, _LOW, _HIGH)
    features[_ASINH] = np.arcsinh(features.take(_ASINH, axis=0))
    features[_LOG] = np.log(features.take(_LOG, axis=0))
    features *= _GAIN
    features[_ABOUT_TARGET] *= has_target

    memory[_VIEW], memory[_TURN], memory[_SPEEDS] = view, turn, speeds
    memory[_POSITIONS] = states[c.EYE.start : c.TARGET.stop]
    memory[_TARGET_ID], memory[_SIGHT_S], memory[_VISIBLE], memory[STARTED] = target_id, sight_s, visible, ONE
    return Sight(features, turn, error, height_deg, has_target, visible, projectile)


def _velocities(memory: Array, frame: Frame, started: Array, same_target: Array) -> Array:
    """(6, n) the bot's and the target's velocity: as sent, or else derived from their positions."""
    derived = (frame.states[c.EYE.start : c.TARGET.stop] - memory[_POSITIONS]) / frame.elapsed_s
    squares = derived * derived
    trusted = (squares[0::3] + squares[1::3] + squares[2::3] < TELEPORT_M_S**2) * np.array((started, same_target))
    return c.sent_or(frame.states[c.VELOCITY.start : c.TARGET_VELOCITY.stop], derived * trusted.repeat(3, axis=0))


def _turn_along(velocities: Array, yaw: Array) -> None:
    """Make both velocities away, left and up, seen along a bearing. The map's own axes never reach the model."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    for axis in (0, 3):
        x, y = velocities[axis], velocities[axis + 1]
        velocities[axis], velocities[axis + 1] = x * cos + y * sin, y * cos - x * sin
