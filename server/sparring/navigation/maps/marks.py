"""What the names of an OBJ's groups mark: links, drawn as lines, and floors to crouch on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.mesh import Mesh
from sparring.navigation.maps.spec import Frame
from sparring.protocol.navigation import LINK_KINDS, LinkKind

_BOTH_WAYS = ("ladder", "lift")
_NEAR_FLOOR_M = 1.5


class Stroke(NamedTuple):
    """An `l` line that marks a link, in the file's own axes and units."""

    kind: LinkKind
    ends: Array
    line: int


def is_named(group: str, word: str) -> bool:
    """Whether a group's name starts with this word, as `Jump pad.001`, `JumpPad2` and `jump_pad` do."""
    return re.match(word.replace("_", "[ _-]?") + "(?![a-z])", group.lower()) is not None


def link_kind(group: str) -> LinkKind | None:
    return max((kind for kind in LINK_KINDS if is_named(group, kind)), key=len, default=None)


def _is_near_floor(mesh: Mesh, point: Array) -> bool:
    area = np.flatnonzero(~mesh.gap & (mesh.outside_m(np.arange(len(mesh.gap)), point[None]) <= _NEAR_FLOOR_M))
    return bool((length(mesh.on_floor(area, np.tile(point, (len(area), 1))) - point) <= _NEAR_FLOOR_M).any())


def marked_links(strokes: Sequence[Stroke], frame: Frame, mesh: Mesh) -> Links:
    links: list[tuple[LinkKind, Array, Array]] = []
    for kind, ends, line in strokes:
        start, end = frame.canonical(ends)
        for name, point in ("start", start), ("end", end):
            if not _is_near_floor(mesh, point):
                raise SparringError(
                    f"line {line}: the {name} of the {kind} is more than {_NEAR_FLOOR_M:g} m from any floor; "
                    "draw a link as one line, from where the feet are before it to where they are after it"
                )
        links += [(kind, start, end), (kind, end, start)] if kind in _BOTH_WAYS else [(kind, start, end)]
    return Links.of(links)
