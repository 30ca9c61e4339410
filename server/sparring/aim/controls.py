"""What designers may set for each bot, and how it acts on a frame."""

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.aim.manifest import Manifest
from sparring.arrays import ZERO, Array, Rows, clamp
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls

LIFTS = {
    "head": (0.42, 0.42),
    "chest": (0.15, 0.15),
    "centre": (0.0, 0.0),
    "center": (0.0, 0.0),
    "legs": (-0.3, -0.3),
    "head_to_chest": (0.42, 0.15),
}
"""The aim point in target heights above the centre, at the start of a spray and once it is under way."""
PULL_DOWN_S = 0.4

CONTROLS = Rows()
SKILL, _REACTION_S, _MAX_TURN_DEG, MAY_FIRE = CONTROLS.one(), CONTROLS.one(), CONTROLS.one(), CONTROLS.one()
"""A skill of NaN is the identity's own."""
_LIFTS, THRESHOLDS = CONTROLS.some(2), CONTROLS.some(len(c.BUTTONS))

ATTENTION = Rows()
_SEEN_ID, _SEEN_SINCE_S, _WATCHED_ID, _SPRAY_S = ATTENTION.one(), ATTENTION.one(), ATTENTION.one(), ATTENTION.one()
_WATCHED = ATTENTION.some(3)


def default_controls(manifest: Manifest) -> Array:
    """One bot's CONTROLS. Buttons that the model lacks get a threshold that is never reached."""
    record = np.zeros(CONTROLS.count)
    record[SKILL], record[_MAX_TURN_DEG], record[MAY_FIRE], record[_LIFTS] = np.nan, np.inf, 1, LIFTS["centre"]
    record[THRESHOLDS] = [manifest.thresholds.get(name, 0.5) if name in manifest.buttons else 1 for name in c.BUTTONS]
    return record


def fresh_attention() -> Array:
    """One bot's ATTENTION, before it has seen anyone."""
    record = np.zeros(ATTENTION.count)
    record[_SEEN_ID] = record[_WATCHED_ID] = -1
    return record


def apply_controls(record: Array, controls: Controls) -> None:
    """Change the settings that a message gave, in one bot's CONTROLS."""
    if "skill" in controls.model_fields_set:
        record[SKILL] = np.nan if controls.skill is None else controls.skill
    if "max_turn_deg_s" in controls.model_fields_set:
        record[_MAX_TURN_DEG] = np.inf if controls.max_turn_deg_s is None else controls.max_turn_deg_s / FRAME_RATE
    if controls.reaction_ms is not None:
        record[_REACTION_S] = controls.reaction_ms / 1000
    if controls.hold_fire is not None:
        record[MAY_FIRE] = not controls.hold_fire
    if controls.aim_point is not None:
        record[_LIFTS] = LIFTS[controls.aim_point]
    for button, threshold in controls.thresholds.items():
        record[THRESHOLDS.start + c.BUTTONS.index(button)] = threshold


def delay_reaction(controls: Array, attention: Array, states: Array, time_s: Array) -> None:
    """Until a target has been in sight for the reaction time, put back in `states` what the bot was watching."""
    seen_id = np.where(states[c.VISIBLE] > ZERO, states[c.TARGET_ID], -1.0)
    np.putmask(attention[_SEEN_SINCE_S], seen_id != attention[_SEEN_ID], time_s)
    attention[_SEEN_ID] = seen_id
    unnoticed = (seen_id >= ZERO) & (time_s - attention[_SEEN_SINCE_S] < controls[_REACTION_S])
    if np.count_nonzero(unnoticed):
        np.putmask(states[c.TARGET_ID], unnoticed, attention[_WATCHED_ID])
        np.copyto(states[c.TARGET], attention[_WATCHED], where=unnoticed)
        states[c.TARGET_VELOCITY, unnoticed] = states[c.VISIBLE, unnoticed] = 0
    attention[_WATCHED_ID], attention[_WATCHED] = states[c.TARGET_ID], states[c.TARGET]


def aim_lift(controls: Array, attention: Array, states: Array, elapsed_s: Array) -> Array:
    """The aim point (n,), which slides down while the trigger is held and back up while it is not."""
    spray_s = clamp(attention[_SPRAY_S] + np.copysign(elapsed_s, states[c.FIRE] - 0.5), ZERO, PULL_DOWN_S)
    attention[_SPRAY_S] = spray_s
    first, later = controls[_LIFTS.start], controls[_LIFTS.start + 1]
    lift: Array = first + (later - first) * (spray_s / PULL_DOWN_S)
    return lift


def turn_allowed(controls: Array, size_deg: Array) -> Array:
    """The share (n,) of a turn of this size that each bot may make."""
    share: Array = np.minimum(controls[_MAX_TURN_DEG] / (size_deg + 1e-12), 1.0)
    return share
