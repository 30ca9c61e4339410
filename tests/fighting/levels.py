"""Floors to fight on. Every bot starts at the origin."""

import numpy as np

from tests.navigation.levels import room

SLANT_DEG = 33


def slanted(rooms):
    cos, sin = np.cos(np.radians(SLANT_DEG)), np.sin(np.radians(SLANT_DEG))
    return [(group, [(x * cos - y * sin, x * sin + y * cos, z) for x, y, z in corners]) for group, corners in rooms]


BRIDGE = [room(x, -1.5, x + 5, 1.5) for x in range(-15, 15, 5)]
PILLAR = (-3, 2, -1, 7)
LEVELS = {
    "bridge": BRIDGE,
    "slanted bridge": slanted(BRIDGE),
    "bridge over a floor": [*BRIDGE, room(-20, -20, 20, 20, z=-3)],
    "cell": [room(-3, -3, 3, 3)],
    "hall": [room(-10, -10, 30, 2), room(-10, 2, -3, 7), room(-1, 2, 30, 7), room(-10, 7, 30, 12)],
}
