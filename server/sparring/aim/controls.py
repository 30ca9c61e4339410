"""What designers may set for each bot, and how it acts on a frame."""

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.aim.manifest import Manifest
from sparring.arrays import Array, length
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

CONTROLS = np.dtype(
    [
        ("skill", "f8"),  # NaN for the identity's own
        ("reaction_s", "f8"),
        ("max_turn_deg", "f8"),
        ("lifts", "f8", 2),
        ("thresholds", "f8", len(c.BUTTONS)),
        ("hold_fire", "?"),
    ],
    align=True,
)
ATTENTION = np.dtype(
    [("seen_id", "f8"), ("seen_since_s", "f8"), ("watched_id", "f8"), ("watched", "f8", 3), ("spray_s", "f8")],
    align=True,
)


def default_controls(manifest: Manifest) -> Array:
    """A record of CONTROLS. Buttons that the model lacks get a threshold that is never reached."""
    thresholds = [manifest.thresholds.get(name, 0.5) if name in manifest.buttons else 1.0 for name in c.BUTTONS]
    return np.array((np.nan, 0.0, np.inf, LIFTS["centre"], thresholds, False), CONTROLS)


def apply_controls(record: Array, controls: Controls) -> None:
    """Change the fields that a message gave, in one record of CONTROLS."""
    if "skill" in controls.model_fields_set:
        record["skill"] = np.nan if controls.skill is None else controls.skill
    if "max_turn_deg_s" in controls.model_fields_set:
        record["max_turn_deg"] = np.inf if controls.max_turn_deg_s is None else controls.max_turn_deg_s / FRAME_RATE
    if controls.reaction_ms is not None:
        record["reaction_s"] = controls.reaction_ms / 1000
    if controls.hold_fire is not None:
        record["hold_fire"] = controls.hold_fire
    if controls.aim_point is not None:
        record["lifts"] = LIFTS[controls.aim_point]
    for button, threshold in controls.thresholds.items():
        record["thresholds"][c.BUTTONS.index(button)] = threshold


def delay_reaction(controls: Array, attention: Array, states: Array, time_s: Array) -> None:
    """Until a target has been in sight for the reaction time, put back in `states` what the bot was watching."""
    seen_id = np.where(states[:, c.VISIBLE] > 0, states[:, c.TARGET_ID], -1)
    attention["seen_since_s"] = np.where(seen_id == attention["seen_id"], attention["seen_since_s"], time_s)
    attention["seen_id"] = seen_id
    unnoticed = (seen_id >= 0) & (time_s - attention["seen_since_s"] < controls["reaction_s"])
    if unnoticed.any():
        states[unnoticed, c.TARGET_ID] = attention["watched_id"][unnoticed]
        states[unnoticed, c.TARGET] = attention["watched"][unnoticed]
        states[unnoticed, c.TARGET_VELOCITY] = states[unnoticed, c.VISIBLE] = 0
    attention["watched_id"], attention["watched"] = states[:, c.TARGET_ID], states[:, c.TARGET]


def aim_lift(controls: Array, attention: Array, states: Array, elapsed_s: Array) -> Array:
    """The aim point (n,), which slides down while the trigger is held and back up while it is not."""
    spray_s = attention["spray_s"] + elapsed_s * (2 * states[:, c.FIRE] - 1)
    attention["spray_s"] = spray_s = np.minimum(np.maximum(spray_s, 0), PULL_DOWN_S)
    first, later = controls["lifts"].T
    lift: Array = first + (later - first) * (spray_s / PULL_DOWN_S)
    return lift


def cap_turn(controls: Array, turn_deg: Array) -> Array:
    capped: Array = turn_deg * np.minimum(controls["max_turn_deg"] / (length(turn_deg) + 1e-12), 1)[:, None]
    return capped
