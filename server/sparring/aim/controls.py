"""From the controls in a message to a bot's own. server/core/controls.cpp acts on them."""

from sparring import _core
from sparring.aim.manifest import Manifest
from sparring.protocol.columns import BUTTONS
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


def default_controls(manifest: Manifest) -> _core.Controls:
    """Buttons that the model lacks get a threshold that is never reached."""
    own = _core.Controls()
    own.thresholds = [manifest.thresholds.get(name, 0.5) if name in manifest.buttons else 1 for name in BUTTONS]
    return own


def apply_controls(own: _core.Controls, given: Controls) -> None:
    """Change the settings that a message gave, but for the identity."""
    if "skill" in given.model_fields_set:
        own.skill = given.skill
    if "max_turn_deg_s" in given.model_fields_set:
        own.max_turn_deg_s = given.max_turn_deg_s
    if given.reaction_ms is not None:
        own.reaction_s = given.reaction_ms / 1000
    if given.hold_fire is not None:
        own.hold_fire = given.hold_fire
    if given.aim_point is not None:
        own.lifts = LIFTS[given.aim_point]
    if given.thresholds:
        own.thresholds = [given.thresholds.get(name, old) for name, old in zip(BUTTONS, own.thresholds, strict=True)]
