"""A map from a Wavefront OBJ file, which holds a navmesh or a level's own faces. Its groups are regions."""

from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.limits import MAX_COORDINATE_M, MAX_FACE_M, MAX_FLOOR_M2, MIN_FLOOR_M2
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.marks import marked_links
from sparring.navigation.maps.mesh import Mesh
from sparring.navigation.maps.obj_guess import INCHES_PER_METRE, guess_engine
from sparring.navigation.maps.obj_level import level_floor
from sparring.navigation.maps.obj_navmesh import is_baked_for_source, navmesh_floor
from sparring.navigation.maps.obj_text import Faces, read_obj
from sparring.navigation.maps.pieces import MAX_CONCAVE_CORNERS, STEEPEST_DEG, split_faces
from sparring.navigation.maps.polygons import is_gentle, normals, ragged_normals
from sparring.navigation.maps.spec import FRAMES, Frame, MapSettings
from sparring.navigation.maps.surfaces import Surfaces, is_level


class ObjMap(NamedTuple):
    engine: str
    frame: Frame
    mesh: Mesh
    links: Links
    solids: Array | None
    """(n, k, 3) a level's faces, which stop sight. A navmesh has none."""


def read_faces(content: bytes) -> Faces:
    return read_obj(content)[0]


def _check_size(corners: list[Array], lines: list[int], frame: Frame) -> None:
    normal = ragged_normals(corners)
    floor_m2 = np.abs(normal[is_gentle(normal, STEEPEST_DEG), 2]).sum()
    scale = f"at {frame.units_per_metre:g} units a metre"
    first, points = np.cumsum([0, *map(len, corners[:-1])]), np.concatenate(corners)
    span_m = (np.maximum.reduceat(points, first) - np.minimum.reduceat(points, first)).max(axis=1)
    away_m = np.maximum.reduceat(np.abs(points), first).max(axis=1)
    for size_m, most_m, how in (span_m, MAX_FACE_M, "across"), (away_m, MAX_COORDINATE_M, "from the origin"):
        if size_m.max() > most_m:
            raise SparringError(
                f"line {lines[size_m.argmax()]}: {scale} the face is {size_m.max():,.0f} m {how}, and the limit is "
                f"{most_m:,} m: delete it if it is a stray, or check `units_per_metre`"
            )
    if floor_m2 < 0.02 * length(normal).sum():
        raise SparringError(f"almost no face is level with {'XYZ'[frame.axes[2]]} as the up axis: check `engine`")
    if not MIN_FLOOR_M2 <= floor_m2 <= MAX_FLOOR_M2:
        raise SparringError(
            f"{scale} the floor covers {floor_m2:,.2f} square metres, "
            f"and a map must have {MIN_FLOOR_M2} to {MAX_FLOOR_M2:,}: check `units_per_metre`"
        )


def _surfaces(faces: Faces, frame: Frame) -> Surfaces:
    ends = np.cumsum([len(face) for face in faces.corners])
    corners = np.split(frame.canonical(np.concatenate(faces.corners)), ends[:-1])
    _check_size(corners, faces.lines, frame)
    pieces = split_faces(corners)
    if pieces.failed:
        face = pieces.failed[0]
        many = f"has {len(corners[face]):,} corners, and the limit is {MAX_CONCAVE_CORNERS:,} that are not in line"
        fault = many if len(corners[face]) > MAX_CONCAVE_CORNERS else "is not convex, and crosses itself"
        raise SparringError(f"line {faces.lines[face]}: the face {fault}; export the mesh as triangles")
    if not is_gentle(normals(pieces.corners), STEEPEST_DEG).any():
        raise SparringError("every face is too small or too steep to stand on: check `units_per_metre` and `engine`")
    names = {name: number for number, name in enumerate(sorted(set(faces.groups) - {""}))}
    region = np.array([names.get(group, -1) for group in faces.groups])
    return Surfaces(pieces.corners, region[pieces.face], list(names))


def _holds_level(surfaces: Surfaces, settings: MapSettings) -> bool:
    if settings.mesh:
        return settings.mesh == "level"
    if not is_level(surfaces.corners, settings.height_m):
        return False
    # A few stray faces do not make a level of a mesh that was plainly baked.
    normal = normals(surfaces.corners)
    few_walls = length(normal[~is_gentle(normal, STEEPEST_DEG)]).sum() < 0.02 * length(normal).sum()
    return not (few_walls and is_baked_for_source(surfaces))


def _floor(surfaces: Surfaces, settings: MapSettings) -> tuple[Mesh, Array | None]:
    if _holds_level(surfaces, settings):
        return level_floor(surfaces, settings), surfaces.corners
    return navmesh_floor(surfaces, settings), None


def build_mesh(faces: Faces, frame: Frame, settings: MapSettings) -> Mesh:
    return _floor(_surfaces(faces, frame), settings)[0]


def _is_in_inches(faces: Faces) -> bool:
    """Whether a mesh with Y up is one of Source's, turned on its way out, and not in centimetres."""
    try:
        surfaces = _surfaces(faces, FRAMES["recast"]._replace(units_per_metre=INCHES_PER_METRE))
        return not _holds_level(surfaces, MapSettings()) and is_baked_for_source(surfaces)
    except SparringError:  # it is too large to be in inches
        return False


def _frame(faces: Faces, settings: MapSettings) -> tuple[str, Frame]:
    if settings.engine:
        return settings.engine, settings.frame(settings.engine)
    engine, units = guess_engine(faces)
    if engine == "unreal-recast" and settings.units_per_metre != 100 and _is_in_inches(faces):
        engine, units = "recast", INCHES_PER_METRE
    return engine, FRAMES[engine]._replace(units_per_metre=settings.units_per_metre or units)


def read_obj_map(content: bytes, settings: MapSettings) -> ObjMap:
    faces, strokes = read_obj(content)
    engine, frame = _frame(faces, settings)
    mesh, solids = _floor(_surfaces(faces, frame), settings)
    return ObjMap(engine, frame, mesh, marked_links(strokes, frame, mesh), solids)
