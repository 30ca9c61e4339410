"""Meshes of convex polygons in Wavefront OBJ files, with groups as regions."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.mesh import CRACK_M, Mesh
from sparring.navigation.maps.spec import Frame, MapSettings

MAX_FLOOR_M2 = 40_000
_MAX_CORNERS = 6
_STEEPEST_DEG = 65


class Faces(NamedTuple):
    """A file's polygons, in its own axes and units."""

    corners: list[Array]
    groups: list[str]
    lines: list[int]


def read_faces(content: bytes) -> Faces:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SparringError(f"this is neither a .nav file nor OBJ text in UTF-8 (see byte {error.start})") from error
    vertices: list[tuple[float, float, float]] = []
    faces, name, group = Faces([], [], []), "", ""
    for number, line in enumerate(text.splitlines(), 1):
        keyword, *words = line.split() or [""]
        if keyword == "o":
            name = group = " ".join(words)
        elif keyword == "g":
            group = " ".join(words) or name
        elif keyword == "v":
            try:
                x, y, z = map(float, words[:3])
            except ValueError:
                x = y = z = math.nan
            if not abs(x) + abs(y) + abs(z) < 1e9:
                raise SparringError(f"line {number}: a vertex needs three numbers, with decimal points: {line[:80]!r}")
            vertices.append((x, y, z))
        elif keyword == "f":
            try:
                indices = [int(word.partition("/")[0]) for word in line.partition("#")[0].split()[1:]]
            except ValueError:
                indices = []
            if len(indices) < 3 or not all(0 < abs(index) <= len(vertices) for index in indices):
                raise SparringError(
                    f"line {number}: a face needs three or more of the {len(vertices)} vertices before it, "
                    f"counted from 1 (is the file truncated?): {line[:80]!r}"
                )
            faces.corners.append(np.array([vertices[index - (index > 0)] for index in indices]))
            faces.groups.append(group)
            faces.lines.append(number)
    if not faces.corners:
        raise SparringError("the file has no faces: it should be a Source .nav file, or an OBJ with `v` and `f` lines")
    return faces


def _normal(corners: Array) -> Array:
    """A polygon's normal, as long as its area."""
    spokes = corners[1:] - corners[0]
    one, other = spokes[:-1], spokes[1:]
    normal: Array = (one[:, [1, 2, 0]] * other[:, [2, 0, 1]] - one[:, [2, 0, 1]] * other[:, [1, 2, 0]]).sum(axis=0) / 2
    return normal


def guess_engine(faces: Faces) -> tuple[str, float]:
    """An engine whose up axis is the floor's, and a likely unit: metres, unless that makes the floor vast."""
    floor = np.abs([_normal(corners) for corners in faces.corners]).sum(axis=0)
    small = floor.max() <= MAX_FLOOR_M2
    if floor[2] > floor[1]:
        return "source", 1 if small else 39.37
    return ("recast", 1) if small else ("unreal-recast", 100)


def _pieces(corners: Array, line: int) -> list[Array]:
    """A face as flat, anticlockwise polygons of few corners; none if it is a wall or has no area."""
    normal = _normal(corners)
    if abs(normal[2]) <= max(1e-6, length(normal) * math.cos(math.radians(_STEEPEST_DEG))):
        return []
    if len(corners) == 3:
        return [corners if normal[2] > 0 else corners[::-1]]
    sides, spokes = np.roll(corners, -1, axis=0) - corners, corners[:, None] - corners
    inward = np.sign(normal[2]) * (sides[:, 0] * spokes[..., 1] - sides[:, 1] * spokes[..., 0])
    if (inward < -CRACK_M * length(sides)).any():
        raise SparringError(f"line {line}: the face is not convex; export the mesh as triangles")
    flat = np.ptp(corners @ normal) <= CRACK_M * length(normal)
    if flat and len(corners) <= _MAX_CORNERS:
        return [corners if normal[2] > 0 else corners[::-1]]
    fan = _MAX_CORNERS - 2 if flat else 1
    blades = [np.vstack([corners[:1], corners[at : at + fan + 1]]) for at in range(1, len(corners) - 1, fan)]
    return [piece for blade in blades for piece in _pieces(blade, line)]


def _links(mesh: Mesh) -> Array:
    """Join areas by looking just past each side, since exporters repeat vertices and leave T-junctions."""
    step_m, _, drop_m = mesh.limits_m
    area, points, normals = mesh.rim(0.2)
    own_m = mesh.height_m(area, points)
    row, other, height_m = mesh.floors(points + normals * CRACK_M / 2)
    rise_m = height_m - own_m[row]
    # A floor that also runs on under this one is another storey, and the side above it may have a railing.
    under_row, _, under_m = mesh.floors(points[row] - normals[row] * 3 * CRACK_M, slack_m=1e-6)
    storey = np.zeros(len(row), bool)
    storey[under_row[np.abs(under_m - height_m[under_row]) < step_m / 2]] = True
    joined = (other != area[row]) & (rise_m <= step_m) & ((rise_m >= -step_m) | (rise_m >= -drop_m) & ~storey)
    links, level = np.column_stack([area[row], other])[joined], rise_m[joined] >= -step_m
    return np.unique(np.vstack([links, links[level, ::-1]]), axis=0)


def build_mesh(faces: Faces, frame: Frame, settings: MapSettings) -> Mesh:
    corners, groups, floor_m2, all_m2 = [], [], 0.0, 0.0
    for face, group, line in zip(*faces, strict=True):
        face = frame.canonical(face)
        all_m2 += float(length(_normal(face)))
        for piece in _pieces(face, line):
            corners.append(piece[np.minimum(np.arange(_MAX_CORNERS), len(piece) - 1)])
            groups.append(group)
            floor_m2 += _normal(piece)[2]
    if floor_m2 < 0.1 * all_m2:
        raise SparringError(f"almost no face is level with {'XYZ'[frame.axes[2]]} as the up axis: check `engine`")
    if not 4 <= floor_m2 <= MAX_FLOOR_M2:
        raise SparringError(
            f"at {frame.units_per_metre:g} units a metre the floor covers {floor_m2:,.2f} square metres, "
            f"and a map must have 4 to {MAX_FLOOR_M2:,}: check `units_per_metre`"
        )
    names = {name: number for number, name in enumerate(sorted(set(groups) - {""}))}
    mesh = Mesh(
        corners=np.array(corners),
        region=np.array([names.get(group, -1) for group in groups]),
        region_names=np.array(list(names), str),
        gap=np.zeros(len(corners), bool),
        crouch=np.zeros(len(corners), bool),
        links=np.empty((0, 2), np.int64),
        limits_m=np.array([settings.step_m, settings.step_m, max(settings.drop_m, settings.step_m)]) + 1e-3,
    )
    return replace(mesh, links=_links(mesh))
