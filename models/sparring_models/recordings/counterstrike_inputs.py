"""The keys, trigger and recoil that Counter-Strike's tables lack, estimated from one segment's positions and shots."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from sparring.arrays import Array, length

TICK_RATE = 64
RUN_UNITS_S, WALK_UNITS_S = 215, 140
ACCELERATION, FRICTION = 5.5, 5.2
"""The game's own, a second: a key adds the first times the running speed, and the ground takes away the second."""
SMOOTHING_TICKS, SHORTEST_KEY_TICKS = 3, 4
JUMP_UNITS_S, JUMP_TICKS, FLIGHT_TICKS = 200, 6, 12
AUTOMATICS = ("rifle", "smg", "machine_gun")
CYCLE_TICKS = 8
"""An automatic's shots are never further apart than this while its trigger is held."""
TAP_TICKS = (4, 5, 6)
"""How long a finger stays down after a pull's last shot. No record has it; these are too short to fire another."""
KICK_TICKS, RECOVERY_TICKS = 6, 10

Recoil = dict[str, list[tuple[float, float, float]]]
"""For each weapon, a shot's number in its burst, and the canonical yaw and pitch from the view to where it goes."""


def movement(feet: Array, yaw_deg: Array) -> Array:
    """(ticks, 2) forward and right: the push that would give the recorded motion against friction. Walking is 0.5."""
    velocity, acceleration = (
        gaussian_filter1d(_velocity(feet[:, :2]), SMOOTHING_TICKS, axis=0, order=order, mode="nearest")
        for order in (0, 1)
    )
    push = (acceleration * TICK_RATE + FRICTION * velocity) / (ACCELERATION * RUN_UNITS_S)
    along = (push[:, 0] + 1j * push[:, 1]) * np.exp(-1j * np.radians(yaw_deg))
    axes, size = np.stack([along.real, -along.imag], axis=1), length(push)[:, None]
    # Keys give eight directions, so an axis is pressed once it has sin(22.5 degrees) of a push that is not mere noise.
    pressed = (np.abs(axes) > 0.38 * size) & (size > 0.25)
    running = median_filter(size > WALK_UNITS_S / RUN_UNITS_S, (4 * SHORTEST_KEY_TICKS + 1, 1), mode="nearest")
    keys: Array = median_filter(np.sign(axes) * pressed, (2 * SHORTEST_KEY_TICKS - 1, 1), mode="nearest")
    return np.where(keys, keys * np.where(running, 1, 0.5), 0)


def jump(height: Array) -> Array:
    """Held for a moment from each sudden rise that goes on for longer than a step up a stair."""
    rising = np.pad(_velocity(height), (2, FLIGHT_TICKS), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(rising, FLIGHT_TICKS + 3)
    before, after = windows[:, :2], windows[:, 2:]
    leaves = (before.max(axis=1) < JUMP_UNITS_S / 2) & (after[:, 0] >= JUMP_UNITS_S / 2)
    flies = (after[:, :4].mean(axis=1) > JUMP_UNITS_S) & (after.min(axis=1) > 0)
    return np.convolve(leaves & flies, np.ones(JUMP_TICKS))[: len(height)] > 0


def trigger(shot: Array, weapon_class: Array) -> Array:
    """Held through an automatic's burst, and for a tap's length after any last shot."""
    held, shots = np.zeros(len(shot), bool), np.flatnonzero(shot)
    for tick, gap in zip(shots, np.diff(shots, append=len(shot) + CYCLE_TICKS + 1), strict=True):
        burst_goes_on = gap <= CYCLE_TICKS and weapon_class[tick] in AUTOMATICS
        held[tick : tick + (gap if burst_goes_on else min(TAP_TICKS[tick % len(TAP_TICKS)], gap - 1))] = True
    return held


def recoil(spray: Array, weapon: Array, patterns: Recoil) -> Array:
    """(ticks, 2) each shot kicks the weapon toward where the next would go, and then it settles.

    Whether there is a next shot must not show, or a model would read the trigger's future from it.
    """
    offset = np.zeros((len(spray), 2))
    for tick in np.flatnonzero(spray):
        if pattern := patterns.get(weapon[tick]):
            numbers, *axes = np.array(sorted(pattern)).T
            kicked = np.array([np.interp(spray[tick] + 1, numbers, axis) - axis[0] for axis in axes])
            age = np.arange(len(spray) - tick)[:, None]
            rise = offset[tick] + (kicked - offset[tick]) * np.minimum(age / KICK_TICKS, 1)
            offset[tick:] = rise * np.exp(-np.maximum(age - CYCLE_TICKS, 0) / RECOVERY_TICKS)
    return offset.round(3)


def _velocity(positions: Array) -> Array:
    """Units a second into each tick. The first takes the second's."""
    steps: Array = np.diff(positions, axis=0) * TICK_RATE
    return np.concatenate([steps[:1], steps]) if len(steps) else np.zeros_like(positions)
