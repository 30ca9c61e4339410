"""Writers of games' navigation files, in Source's units, and a check of where a map's floors and links lead."""

import json
import re
import struct
from typing import NamedTuple

import numpy as np

from sparring.navigation.maps.cells import components
from sparring.navigation.maps.spec import FRAMES

SOURCE = FRAMES["source"]
ORIGIN_HEIGHT = 24
"""Of a Quake 3 player, above the feet."""


class Floor(NamedTuple):
    """A level rectangle from y = 0 to 128. Floors are numbered from 1, as they are listed."""

    x0: float
    x1: float
    z: float = 0
    onto: tuple[int, ...] = ()
    crouch: bool = False
    flags: int = 0
    """Source 2's flags, or Quake 3's contents."""
    hull: int = 0
    in_air: bool = False
    """In Quake 3, a space with nothing to stand on."""

    @property
    def corners(self):
        return [(self.x0, 0, self.z), (self.x1, 0, self.z), (self.x1, 128, self.z), (self.x0, 128, self.z)]

    @property
    def middle(self):
        return (self.x0 + self.x1) / 2, 64, self.z


def _ids(numbers):
    return struct.pack(f"<I{len(numbers)}I", len(numbers), *numbers)


def _climbs(number, ladders):
    """`ladders` are pairs of the floors at the bottom and the top."""
    return b"".join(_ids([i + 1 for i, ladder in enumerate(ladders) if ladder[end] == number]) for end in (0, 1))


def _ladders(floors, ladders, bottom_areas=1):
    parts = [struct.pack("<I", len(ladders))]
    for number, (bottom, top) in enumerate(ladders, 1):
        x, low, high = floors[top - 1].x0, floors[bottom - 1].z, floors[top - 1].z
        parts.append(struct.pack("<I8f6I", number, 32, x, 64, high, x, 64, low, high - low, 0, top, 0, 0, 0, bottom))
        parts.append(bytes(4 * (bottom_areas - 1)))
    return b"".join(parts)


def source_nav(floors, ladders=(), sub_version=1):
    parts = [struct.pack("<4IBHBI", 0xFEEDFACE, 16, sub_version, 0, 0, 0, 0, len(floors))]
    for number, floor in enumerate(floors, 1):
        parts += [
            struct.pack("<II8f", number, floor.crouch, *floor.corners[0], *floor.corners[2], floor.z, floor.z),
            _ids(floor.onto) + bytes(12),
            struct.pack("<B17xIH", 1, 0, 0),  # a hiding spot, no encounter paths and no place
            _climbs(number, ladders) + bytes(32),
            [b"", struct.pack("<B14x", 1), struct.pack("<I", 0x7FFF)][sub_version],
        ]
    return b"".join(parts) + _ladders(floors, ladders)


def _with_key_values(content, version, compressed):
    """A block of 21 bytes, or of 9 when compressed, at the next multiple of 8."""
    header = struct.pack("<B3s16xI24x2I16x", version, b"3VK", compressed, 21, 9 if compressed else 21)
    buffers = struct.pack("<4I32x", 10, 4 * compressed, 11, 5 * compressed) if version == 5 else b""
    return content + bytes(-len(content) % 8) + header + buffers + b"\xff" * (9 if compressed else 21)


def source2_nav(floors, ladders=(), version=35):
    content = struct.pack("<4I", 0xFEEDFACE, version, 1, 1)
    points = [np.array(floor.corners, "<f4").tobytes() for floor in floors]
    if version >= 36:
        content = _with_key_values(content, 5, compressed=True)
    if version >= 31:
        content += struct.pack("<I", 4 * len(floors)) + b"".join(points) + struct.pack("<I", len(floors))
        for first in range(0, 4 * len(floors), 4):
            content += struct.pack("<B4I", 4, *range(first, first + 4)) + b"\xff" * 4 * (version >= 35)
    content += bytes(4 * (version >= 32))
    if version >= 35:
        content += struct.pack("<I5s48x", 1, b"lift")
    if version >= 36:
        content = _with_key_values(content, 4, compressed=False)
    content += struct.pack("<I", len(floors))
    for number, floor in enumerate(floors, 1):
        content += struct.pack("<IQB", number, floor.flags | 0x10000 * floor.crouch, floor.hull)
        content += struct.pack("<I", number - 1) if version >= 31 else struct.pack("<I", 4) + points[number - 1]
        content += struct.pack("<4xI", len(floor.onto)) + b"".join(struct.pack("<I4x", other) for other in floor.onto)
        content += bytes(12 + 5) + _climbs(number, ladders)
    return content + _ladders(floors, ladders, 3 if version >= 35 else 1)


def area_json(floors):
    areas = [
        {"id": number, "corners": [dict(zip("xyz", at, strict=True)) for at in floor.corners], "neighbors": floor.onto}
        for number, floor in enumerate(floors, 1)
    ]
    return json.dumps({"areas": areas}, indent=1).encode()


def _aas_tree(floors):
    """The planes and nodes of boxes that lie in a row along X, with solid all around them."""
    planes, nodes = [], [bytes(12)]
    for number, floor in enumerate(floors, 1):
        z, first = floor.z + ORIGIN_HEIGHT, len(nodes)
        cuts = [
            (0, floor.x1, first + 6 if number < len(floors) else 0, first + 1),
            (0, floor.x0, first + 2, 0),
            (1, 0, first + 3, 0),
            (1, 128, 0, first + 4),
            (2, z, first + 5, 0),
            (2, z + 64, 0, -number),
        ]
        for axis, offset, front, back in cuts:
            nodes.append(struct.pack("<3i", len(planes), front, back))
            planes += [struct.pack("<4fi", *np.eye(3)[axis] * sign, offset * sign, axis) for sign in (1, -1)]
    return b"".join(planes), b"".join(nodes)


def quake_aas(floors, travels=(), version=5):
    """With no faces, as most are shipped. `travels` are the floors from and to, and the type of travel."""
    areas, exits = [bytes(28)], [bytes(44)]
    for number, floor in enumerate(floors, 1):
        own = [(onto, 2) for onto in floor.onto] + [(onto, travel) for one, onto, travel in travels if one == number]
        presence = 4 if floor.crouch else 6
        areas.append(struct.pack("<7i", floor.flags, not floor.in_air, presence, 0, 0, len(own), len(exits)))
        for onto, travel in own:
            ends = np.add([floor.middle, floors[onto - 1].middle], (0, 0, ORIGIN_HEIGHT))
            exits.append(struct.pack("<i8x6f2i", onto, *ends.ravel(), travel, 1))
    planes, nodes = _aas_tree(floors)
    box = struct.pack("<2i6f", 2, 0, -15, -15, -ORIGIN_HEIGHT, 15, 15, 32)
    lumps = {0: box, 2: planes, 8: b"".join(areas), 9: b"".join(exits), 10: nodes}
    header, body = bytes(4), b""
    for number in range(14):
        header += struct.pack("<2I", 124 + len(body), len(lumps.get(number, b"")))
        body += lumps.get(number, b"")
    if version == 5:
        header = bytes(byte ^ (119 * place & 255) for place, byte in enumerate(header))
    return struct.pack("<4sI", b"EAAS", version) + header + body


def spawns_and_items(bsp):
    """The class and origin of those entities of a Quake 3 level that players start at or pick up."""
    offset, size = struct.unpack_from("<2I", bsp, 8)
    blocks = re.findall(r"\{([^}]*)\}", bsp[offset : offset + size].decode("latin-1"))
    entities = [dict(re.findall(r'"([^"]*)"\s+"([^"]*)"', block)) for block in blocks]
    wanted = re.compile(r"info_player_(deathmatch|start)|team_CTF_|item_(?!botroam)|weapon_|ammo_|holdable_")
    return [
        (entity["classname"], [float(number) for number in entity["origin"].split()])
        for entity in entities
        if wanted.match(entity.get("classname", "")) and "origin" in entity
    ]


def islands(level, links=True):
    """A label for each cell, shared by those that can all reach one another."""
    origin, onto = level.cells.origin, level.cells.onto
    if links and len(level.links.kind):
        origin = np.append(origin, level.locate(level.links.start)[2])
        onto = np.append(onto, level.locate(level.links.end)[2])
    return components(len(level.cells.area), origin, onto)
