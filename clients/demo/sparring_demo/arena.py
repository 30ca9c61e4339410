"""The duel's arena as a navigation mesh, and as a place that play is known by, from the file that the page builds."""

import json
from pathlib import Path

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_demo.grid import rectangles

LAYOUT = Path(__file__).resolve().parent / "page" / "game" / "arena.json"
SQUARE_M = 0.5
"""Every block's sides lie on this grid."""
SEEN_OVER_M = 1.5
"""The server takes a hole in the floor to block sight, so a lower block is given as a raised floor."""
MAP_SETTINGS = "name=sparring-duel&engine=godot&step_m=0.3&drop_m=0&margin_m=0.4"
"""The page knows the map by this name. Nobody climbs a crate, and the margin is a fighter's radius."""
EYE_M, HEIGHT_M = 1.61, 1.75
"""A fighter's, as in page/game/fighter.js."""


def arena_obj() -> str:
    """OBJ text with the floor, and the tops of the crates."""
    layout = json.loads(LAYOUT.read_text(encoding="utf-8"))
    half_m = layout["half_width_m"]
    centres = np.arange(SQUARE_M / 2 - half_m, half_m, SQUARE_M)
    heights = np.zeros((len(centres), len(centres)))
    for block in layout["blocks"]:
        across, along = abs(centres - block["x"]) < block["width"] / 2, abs(centres - block["z"]) < block["depth"] / 2
        heights[np.ix_(across, along)] = block["height"] if block["height"] < SEEN_OVER_M else np.inf

    lines = []
    for left, right, back, front, height in rectangles(heights):
        for x, z in (left, back), (left, front), (right, front), (right, back):
            lines.append(f"v {x * SQUARE_M - half_m:g} {height:g} {z * SQUARE_M - half_m:g}")
        lines.append("f -4 -3 -2 -1")
    return "\n".join([*lines, ""])


def is_duel(states: Array) -> bool:
    """Whether these canonical rows are a fighter's in the arena. A recording does not name its level."""
    layout = json.loads(LAYOUT.read_text(encoding="utf-8"))
    forward, left, up = states[:, c.EYE].T
    x, z = -left, -forward
    in_a_block = any(
        ((abs(x - block["x"]) < block["width"] / 2) & (abs(z - block["z"]) < block["depth"] / 2)).any()
        for block in layout["blocks"]
    )
    heights_m = states[states[:, c.TARGET_ID] >= 0, c.TARGET_HEIGHT]
    a_fighter = np.isclose(up.min(), EYE_M) and np.allclose(heights_m, HEIGHT_M)
    return bool(a_fighter and not in_a_block and np.abs([x, z]).max() < layout["half_width_m"])
