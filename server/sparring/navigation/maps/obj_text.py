"""The faces and marked lines of a Wavefront OBJ file."""

import io
import math
from array import array
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.limits import MAX_FACE_CORNERS, MAX_FACES, MAX_LINE_CHARS, MAX_MARKS, check_count
from sparring.navigation.maps.marks import Stroke, link_kind


class Faces(NamedTuple):
    """A file's polygons, in its own axes and units."""

    corners: list[Array]
    groups: list[str]
    lines: list[int]


def _statements(content: bytes) -> Iterator[tuple[int, str]]:
    """Each line after its number. One that ends in a backslash goes on in the next."""
    if b"\0" in content.rstrip(b"\0"):
        raise SparringError(f"this is neither a .nav file nor OBJ text in UTF-8 (see byte {content.index(0)})")
    begun = ""
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace"), 1):
        line = begun + line.strip()
        check_count(len(line), MAX_LINE_CHARS, "characters in one line")
        if line.endswith("\\") and line.startswith(("v ", "f ", "l ")):
            begun = line[:-1] + " "
        elif line:
            begun = ""
            yield number, line
    if begun:
        yield number, begun


def _vertex(number: int, line: str) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, line.partition("#")[0].split()[1:4])
    except ValueError:
        x = y = z = math.nan
    if not abs(x) + abs(y) + abs(z) < 1e9:
        raise SparringError(f"line {number}: a vertex needs three numbers, with decimal points: {line[:80]!r}")
    return x, y, z


def _indices(number: int, line: str, vertices: int, fewest: int) -> list[int]:
    """Those of a face or a line, counted from 0."""
    try:
        indices = [int(word.partition("/")[0]) for word in line.partition("#")[0].split()[1:]]
    except ValueError:
        indices = []
    if len(indices) < fewest or not all(0 < abs(index) <= vertices for index in indices):
        needs = "a face needs three" if fewest == 3 else "a link needs two"
        raise SparringError(
            f"line {number}: {needs} or more of the {vertices} vertices before it, "
            f"counted from 1 (is the file truncated?): {line[:80]!r}"
        )
    return [index - 1 if index > 0 else vertices + index for index in indices]


def _name(number: int, line: str) -> str:
    if "\ufffd" in line:
        raise SparringError(f"line {number}: the name is not in UTF-8: {line[:80]!r}")
    return " ".join(line.split()[1:])


def read_obj(content: bytes) -> tuple[Faces, list[Stroke]]:
    coordinates, indices, starts = array("d"), array("q"), [0]
    faces, strokes, name, group = Faces([], [], []), list[Stroke](), "", ""
    for number, line in _statements(content):
        keyword = line.split(maxsplit=1)[0]
        if keyword == "v":
            coordinates.extend(_vertex(number, line))
        elif keyword == "f":
            indices.extend(_indices(number, line, len(coordinates) // 3, 3))
            starts.append(len(indices))
            faces.groups.append(group)
            faces.lines.append(number)
            check_count(len(faces.lines), MAX_FACES, "or more faces")
            check_count(len(indices), MAX_FACE_CORNERS, "or more corners of faces")
        elif keyword == "o":
            name = group = _name(number, line)
        elif keyword == "g":
            group = _name(number, line) or name
        elif keyword == "l" and (kind := link_kind(group) or link_kind(name)):
            path = _indices(number, line, len(coordinates) // 3, 2)
            ends = np.array([coordinates[3 * index : 3 * index + 3] for index in (path[0], path[-1])])
            strokes.append(Stroke(kind, ends, number))
            check_count(len(strokes), MAX_MARKS, "or more links")
    if not faces.lines:
        raise SparringError("the file has no faces: it should be a Source .nav file, or an OBJ with `v` and `f` lines")
    corners = np.array(coordinates).reshape(-1, 3)[np.array(indices)]
    faces.corners.extend(corners[start:stop] for start, stop in pairwise(starts))
    return faces, strokes
