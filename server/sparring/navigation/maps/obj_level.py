"""The mesh of an OBJ that holds a level's own faces: the floor on which a body fits."""

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.carving import Body, carve
from sparring.navigation.maps.cells import components
from sparring.navigation.maps.joins import bare_mesh, islands, joined, only
from sparring.navigation.maps.leaps import HALF_WIDTH_M, Leaps, find_leaps, spaced, with_leaps
from sparring.navigation.maps.merging import merge_floors, welded
from sparring.navigation.maps.mesh import Mesh, square_key
from sparring.navigation.maps.polygons import boxes, clip_all, facing_up, is_gentle, meeting, normals
from sparring.navigation.maps.spec import WALKED_STEP_M, MapSettings
from sparring.navigation.maps.surfaces import Surfaces, next_face

STEEPEST_FLOOR_DEG = 50
_CRAWL_M = 0.9
"""The room needed on a floor that is named for crouching."""
_SMALLEST_ISLAND_M2 = 0.25
_WIDEST_CRACK_M = 0.2


def _distinct(corners: Array) -> Array:
    """The rows of the faces, without the second of any that is there twice. One that faces up is the first."""
    index = np.sort(welded(corners)[1], axis=1)
    index[:, 1:][index[:, 1:] == index[:, :-1]] = -1
    order = np.argsort(-normals(corners)[:, 2], kind="stable")
    return np.sort(order[np.unique(np.sort(index, axis=1)[order], axis=0, return_index=True)[1]])


def _in_solids(corners: Array) -> Array:
    """Whether each face belongs to a closed shell that faces outward."""
    index = welded(corners)[1]
    ends = np.stack([index, np.roll(index, -1, axis=1)], axis=-1)
    face, side = (ends[..., 0] != ends[..., 1]).nonzero()
    ends = ends[face, side]
    _, first, edge = np.unique(square_key(np.sort(ends, axis=1)), return_index=True, return_inverse=True)
    shell = components(len(corners), np.append(face, face[first[edge]]), np.append(face[first[edge]], face))
    unmatched = np.bincount(edge, np.sign(ends[:, 1] - ends[:, 0]))[edge] != 0
    origin = corners[np.unique(shell, return_index=True)[1], 0]
    volume_m3 = np.bincount(shell, np.vecdot(corners[:, 0] - origin[shell], normals(corners))) / 3
    solid: Array = (volume_m3[shell] > 1e-3) & ~np.isin(shell, shell[face[unmatched]])
    return solid


def _playable(mesh: Mesh, faces: Array, inverted: Array) -> Array:
    """False for the areas of islands that are specks, the insides of solids or the backs of ceilings."""
    island, size_m2, normal = islands(mesh), normals(mesh.corners)[:, 2], normals(faces)
    flat = is_gentle(normal, 85)
    tops = np.append((_in_solids(faces) & (normal[:, 2] > 0))[flat], False)
    doubtful = tops[next_face(faces[flat], mesh.centres, upward=True)[0]]
    doubtful[inverted] |= next_face(mesh.corners, mesh.centres[inverted], upward=False)[0] >= 0
    island_m2, areas = np.bincount(island, size_m2), np.bincount(island)
    sound = np.bincount(island, size_m2 * doubtful) < 0.9 * island_m2
    # A room with its faces turned outward looks like a solid, but has more in it than its roof has.
    largest = (island_m2 * sound).argmax()
    sound |= (areas >= areas[largest]) & (island_m2 > 0.25 * island_m2[largest])
    playable: Array = (sound & (island_m2 >= _SMALLEST_ISLAND_M2))[island]
    return playable


def _meets_faces(leaps: Leaps, faces: Array, out_m: Array, aside_m: float, up_m: Array) -> Array:
    """Whether any face is in each leap's box, given its limits (n, 2) outward and upward from the ledge."""
    outward = np.column_stack([leaps.outward, np.zeros(len(out_m))])
    axes = np.stack([outward, outward[:, [1, 0, 2]] * (-1, 1, 0), np.broadcast_to([0, 0, 1], outward.shape)], axis=1)
    limits_m = np.stack([out_m, np.broadcast_to([-aside_m, aside_m], out_m.shape), up_m], axis=1)
    offset_m = np.vecdot(axes, leaps.start[:, None])[..., None] + limits_m
    planes = np.hstack([np.dstack([-axes, offset_m[..., 0]]), np.dstack([axes, -offset_m[..., 1]])])
    middle = leaps.start + np.vecdot(axes.mT, limits_m.mean(axis=2)[:, None])
    half = np.vecdot(np.abs(axes.mT), np.ptp(limits_m, axis=2)[:, None]) / 2
    meets = np.zeros(len(out_m), bool)
    for row, face in meeting((middle - half, middle + half), boxes(faces)):
        meets[row[clip_all(faces[face], planes[row])[0]]] = True
    return meets


def _clear_leaps(mesh: Mesh, faces: Array, body: Body, island: Array) -> Leaps:
    """The drops, jumps and strides over cracks that have nothing in the way."""
    leaps = find_leaps(mesh, 2 * body.radius_m + 0.3, landing_m=body.radius_m + 0.05)
    crack = (leaps.gap_m <= _WIDEST_CRACK_M + 1e-6) & (island[leaps.upper] != island[leaps.lower])
    leaps = leaps.take(((leaps.fall_m > body.step_m) | crack) & ~mesh.crouch[leaps.upper] & ~mesh.crouch[leaps.lower])
    ones, knee_m = np.ones((len(leaps.upper), 1)), min(body.step_m, 0.3)
    over = np.column_stack([-0.05 * ones, leaps.span_m + body.radius_m / 2])
    up_m = ones * (knee_m, body.height_m - 0.05)
    blocked = _meets_faces(leaps, faces, over, HALF_WIDTH_M + body.radius_m / 2, up_m)
    down = np.column_stack([np.maximum(leaps.gap_m, 0.1), leaps.span_m + 0.05])
    up_m = np.column_stack([np.minimum(body.step_m - leaps.fall_m, knee_m), knee_m * ones])
    return leaps.take(~blocked & ~_meets_faces(leaps, faces, down, HALF_WIDTH_M, up_m))


def level_floor(surfaces: Surfaces, settings: MapSettings) -> Mesh:
    body = Body(settings.radius_m, settings.step_m if settings.has("step_m") else WALKED_STEP_M, settings.height_m)
    faces, region, names = surfaces.take(_distinct(surfaces.corners))
    normal = normals(faces)
    gentle = np.flatnonzero(is_gentle(normal, STEEPEST_FLOOR_DEG))
    floors, origin = merge_floors(facing_up(faces[gentle]), 2 * region[gentle] + (normal[gentle, 2] < 0))
    region, inverted = region[gentle[origin]], normal[gentle[origin], 2] < 0
    named = surfaces.named_crouch(region)
    # Where floors overlap in one plane, the first keeps the place: a small one laid on a large one names it.
    order = np.lexsort((normals(floors)[:, 2], inverted, ~named))
    floors, region, inverted, named = floors[order], region[order], inverted[order], named[order]
    lowest_m = np.minimum(np.where(named, _CRAWL_M, np.inf), min(settings.crouch_m or np.inf, body.height_m))
    parts, floor, crouch = carve(floors, np.delete(faces, gentle, axis=0), body, lowest_m)
    parts, origin = merge_floors(parts, 2 * floor + crouch)
    floor, crouch = floor[origin], crouch[origin]

    jump_m = max(settings.step_m if settings.jump_m is None else settings.jump_m, body.step_m)
    limits_m = np.array([body.step_m, jump_m, max(settings.drop_m, jump_m)]) + 1e-3
    mesh = bare_mesh(parts, region[floor], names, crouch | named[floor], limits_m)
    if len(parts):
        mesh = joined(mesh, np.full(3, limits_m[0]), spacing_m=0.1)
        mesh = only(mesh, _playable(mesh, surfaces.corners, inverted[floor]))
    if not len(mesh.corners):
        raise SparringError(
            f"no floor has room for a body {body.height_m:g} m tall and {2 * body.radius_m:g} m wide: "
            "check `units_per_metre`, `height_m` and `radius_m`, or give `mesh=navmesh` if the file holds only floors"
        )
    island = islands(mesh)
    return with_leaps(mesh, spaced(_clear_leaps(mesh, faces, body, island), island, limits_m[1]), island)
