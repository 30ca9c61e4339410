"""The tables of a Quake 3 `.aas` file that are needed, checked against one another."""

from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.convex import in_world

MAGIC = b"EAAS"
DOOM_3_MAGIC = b"DewmAAS"
_OTHER_GAMES = {
    2: "Quake 2's Gladiator bot",
    3: "Quake 2's Gladiator bot",
    8: "Return to Castle Wolfenstein or Enemy Territory",
}
_LUMPS = 14
_BOX = [("presence", "<i4"), ("flags", "<i4"), ("low", "<f4", 3), ("high", "<f4", 3)]
_PLANE = [("normal", "<f4", 3), ("offset", "<f4"), ("axis", "<i4")]
_AREA = [(name, "<i4") for name in ("contents", "flags", "presence", "cluster", "in_cluster", "exits", "first_exit")]
_EXIT = [("area", "<i4"), ("through", "<i4", 2), ("ends", "<f4", (2, 3)), ("travel", "<i4"), ("time", "<i4")]
_NODE = [("plane", "<i4"), ("children", "<i4", 2)]


class Tables(NamedTuple):
    """Places are those of a player's origin. The first area, exit and node are placeholders."""

    origin_height: float
    """Above the feet."""
    planes: Array
    """(planes, 4) a unit normal, and the offset along it."""
    areas: Array
    exits: Array
    """What the format calls reachabilities. Each area has a run of them."""
    nodes: Array
    """A tree from node 1. The children, in front of the plane and behind it, are nodes, minus areas, or 0 for solid."""


def _read_lumps(content: bytes) -> list[list[int]]:
    """The offset and size of each."""
    reader = Reader(content)
    if content.startswith(DOOM_3_MAGIC):
        raise SparringError("this .aas file is from Doom 3 or Quake 4. Only Quake 3's, versions 4 and 5, are read")
    _, version = reader.read("4sI")
    if version not in (4, 5):
        game = _OTHER_GAMES.get(version, "no known game")
        raise SparringError(f"unsupported .aas version {version}, from {game}. Quake 3's versions 4 and 5 are read")
    header = reader.take(4 + 8 * _LUMPS)
    if version == 5:  # which scrambles its header
        header = bytes(byte ^ (119 * place % 256) for place, byte in enumerate(header))
    lumps: list[list[int]] = np.frombuffer(header, "<u4")[1:].reshape(-1, 2).tolist()
    return lumps


def _within(numbers: Array, least: int, stop: int) -> bool:
    return bool(((least <= numbers) & (numbers < stop)).all())


def _check(sound: bool, name: str) -> None:
    if not sound:
        raise SparringError(f"the file is damaged: its table of {name} is impossible")


def read_tables(content: bytes) -> Tables:
    lumps = _read_lumps(content)

    def table(lump: int, fields: Any, name: str) -> Array:
        offset, size = lumps[lump]
        records = Reader(content, offset).take(size)
        _check(size % np.dtype(fields).itemsize == 0, name)
        return np.frombuffer(records, fields)

    boxes, planes, areas = table(0, _BOX, "boxes"), table(2, _PLANE, "planes"), table(8, _AREA, "areas")
    exits, nodes = table(9, _EXIT, "reachabilities"), table(10, _NODE, "nodes")
    if len(exits) < 2:
        raise SparringError("the file does not say which areas lead to which: compile it again with `bspc -bsp2aas`")
    _check(len(boxes) > 0 and -100 <= boxes["low"][0, 2] <= 0, "boxes")
    _check(in_world(planes["normal"]) and in_world(planes["offset"]), "planes")
    stops = areas["first_exit"].astype(np.int64) + areas["exits"]
    _check(_within(stops, 0, len(exits) + 1) and _within(areas["first_exit"], 0, len(exits) + 1), "areas")
    _check(_within(areas["exits"], 0, len(exits)) and areas["exits"].sum() <= len(exits), "areas")
    _check(_within(exits["area"], 0, len(areas)) and in_world(exits["ends"]), "reachabilities")
    children = nodes["children"][1:]
    _check(len(nodes) > 1 and _within(nodes["plane"], 0, len(planes)), "nodes")
    _check(_within(children, 1 - len(areas), len(nodes)), "nodes")
    _check(np.bincount(np.append(children[children > 0], 1)).max() == 1, "nodes")  # so that no walk of it loops
    flat = np.column_stack([planes["normal"], planes["offset"]]).astype(float)
    _check(bool((np.abs(length(flat[nodes["plane"][1:], :3]) - 1) < 0.01).all()), "planes")
    return Tables(-float(boxes["low"][0, 2]), flat, areas, exits, nodes)
