"""Maps made for the tests, in metres with Z up, and writers for both file formats."""

import struct

import numpy as np

from sparring.navigation.maps.spec import FRAMES
from tests.support.seeds import shifted


def seeds(count):
    """Enough seeds leave a test a margin of several standard errors."""
    return range(shifted(0), shifted(count))


def room(x0, y0, x1, y1, z=0.0, group="", east_z=None):
    """A rectangle, which is a ramp if its east side has another height."""
    east_z = z if east_z is None else east_z
    return group, [(x0, y0, z), (x1, y0, east_z), (x1, y1, east_z), (x0, y1, z)]


def town():
    """A yard, a market around a block, and two ways on to a keep: a street, and a raised walk that ends in a drop."""
    return [
        room(0, 0, 12, 14, group="HomeSpawn"),
        room(12, 3, 20, 8, group="Gate"),
        room(20, -4, 42, 5, group="Market"),
        room(20, 5, 27, 14, group="Market"),
        room(34, 5, 42, 14, group="Market"),
        room(20, 14, 42, 22, group="Market"),
        room(42, -3, 60, 3, group="Street"),
        room(54, 3, 60, 18, group="Street"),
        room(42, 16, 48, 20, east_z=2.5, group="Walk"),
        room(48, 16, 52, 26, 2.5, group="Walk"),
        room(54, 18, 70, 22, group="Keep"),
        room(52, 22, 70, 32, group="Keep"),
        room(64, 12, 68, 18),
        room(62, 2, 74, 12, group="FoeSpawn"),
        room(0, 24, 6, 30, group="Island"),
    ]


def obj_text(rooms, engine="godot", triangles=False):
    """Every face has vertices of its own, as in Unity's triangulation and Recast's detail mesh."""
    lines, count = [], 0
    for group, corners in rooms:
        lines.append(f"g {group}")
        for face in [corners[:3], [corners[0], *corners[2:]]] if triangles else [corners]:
            lines += ["v {:.6f} {:.6f} {:.6f}".format(*point) for point in FRAMES[engine].native(np.array(face, float))]
            lines.append("f " + " ".join(str(count + corner + 1) for corner in range(len(face))))
            count += len(face)
    return "\n".join(lines) + "\n"


def nav_bytes(rooms, links, sees=(), sees_like=(), version=16):
    """`links` are one-way pairs of indices; `sees` is {index: {index: flag}}, and `sees_like` {index: index}."""
    places = sorted({group for group, _ in rooms} - {""})
    parts = [struct.pack("<IIIIBH", 0xFEEDFACE, version, 1, 0, 1, len(places))]
    parts += [struct.pack("<H", len(name) + 1) + name.encode() + b"\0" for name in places]
    parts.append(struct.pack("<BI", 0, len(rooms)))
    for number, (group, corners) in enumerate(rooms):
        nw, ne, se, sw = FRAMES["source"].native(np.array(corners, float))
        onto = [other + 1 for one, other in links if one == number]
        seen = dict(sees).get(number, {})
        parts += [
            struct.pack("<II8f", number + 1, 0, *nw, *se, ne[2], sw[2]),
            struct.pack(f"<I{len(onto)}I3I", len(onto), *onto, 0, 0, 0),
            struct.pack("<B17xI10xB5x", 1, 1, 1),  # a hiding spot, and an encounter path with one spot
            struct.pack("<HII24xI", places.index(group) + 1 if group else 0, 0, 0, len(seen)),
            *(struct.pack("<IB", other + 1, flag) for other, flag in seen.items()),
            struct.pack("<IB14x", dict(sees_like).get(number, -1) + 1, 1),
        ]
    return b"".join([*parts, struct.pack("<I60x", 1)])
