"""The gym's weapon, and the body that it hits."""

import numpy as np

from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models.evaluation.trace import aim_error_deg

SHOT_FRAMES = 3
"""An automatic weapon: ten shots a second while the trigger is held."""
MISS = -1
PARTS = ("head", "chest", "legs")
DAMAGE = np.array([30.0, 18.0, 12.0, 0.0])
"""Per part, then for a miss."""
_BOXES = np.array([[0.33, 0.5, 0.09], [-0.05, 0.33, 0.2], [-0.5, -0.05, 0.16]])
"""Each part's bottom, top and half width, in target heights from the centre."""


def part_hit(states: Array) -> Array:
    """(...,) the part that a shot would hit from states (..., WIDTH), or MISS. The body always faces the shooter."""
    error = np.radians(aim_error_deg(states))
    height_m = c.sent_or(states[..., c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)
    heights = np.tan(error) * (length(states[..., c.TARGET] - states[..., c.EYE]) / height_m)[..., None]
    across, up = np.abs(heights[..., :1]), -heights[..., 1:]
    inside = (up >= _BOXES[:, 0]) & (up < _BOXES[:, 1]) & (across < _BOXES[:, 2])
    facing = (np.abs(error) < np.pi / 2).all(axis=-1) & (states[..., c.VISIBLE] > 0)
    return np.where(inside.any(axis=-1) & facing, inside.argmax(axis=-1), MISS)


def cycle_weapon(cooldown: Array, trigger: Array) -> Array:
    """Advance each weapon's `cooldown` a frame, in place, and return which of them shoot."""
    cooldown -= 1
    shooting: Array = trigger & (cooldown <= 0)
    cooldown[shooting] = SHOT_FRAMES
    return shooting
