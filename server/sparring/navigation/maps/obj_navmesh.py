"""The mesh of an OBJ that holds only floors.

The rules for inferring leaps were chosen on six of Counter-Strike 2's meshes, by where people stood in real matches.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from sparring.arrays import Array, length
from sparring.navigation.maps.joins import bare_mesh, islands, joined, only
from sparring.navigation.maps.leaps import Leaps, find_leaps, spaced, with_leaps
from sparring.navigation.maps.limits import MAX_PATCHES
from sparring.navigation.maps.merging import merge_floors, welded
from sparring.navigation.maps.mesh import Mesh
from sparring.navigation.maps.pieces import STEEPEST_DEG
from sparring.navigation.maps.polygons import facing_up, is_gentle, normals, sides
from sparring.navigation.maps.spec import WALKED_STEP_M, MapSettings
from sparring.navigation.maps.surfaces import Surfaces

_LEDGE_M = 0.35
_NARROWEST_GAP_M, _WIDEST_GAP_M = 0.4, 0.7
"""Counter-Strike 2 bakes a body's radius, 0.4 m, between a ledge and the floor below. A wall has that on both sides."""
_REACH_M = 1.5
_BAKED_JUMP_M = 1.68
_BAKED_ISLANDS = 10
_SPECK_M2 = 0.1


def _are_floors(corners: Array) -> Array:
    """The gentle polygons, and the low, steep slivers that baking leaves between them on stairs and kerbs."""
    normal = normals(corners)
    gentle = is_gentle(normal, STEEPEST_DEG)
    sliver = ~gentle & is_gentle(normal, 87) & (np.ptp(corners[..., 2], axis=1) < 1) & (length(normal) < 0.5)
    if sliver.any():
        index = welded(corners)[1]
        sliver &= np.isin(index, index[gentle]).all(axis=1)
    floors: Array = gentle | sliver
    return floors


def _are_fine(corners: Array) -> bool:
    """Whether these are many floors, mostly far narrower than a cell."""
    width_m = 2 * normals(corners)[:, 2] / length(sides(corners)).sum(axis=1)
    return len(corners) > 1000 and bool(np.median(width_m) < 0.1)


def _reached(count: int, pairs: Array, first: int) -> Array:
    graph = csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    reached: Array = np.isin(np.arange(count), breadth_first_order(graph, first, return_predecessors=False))
    return reached


def _with_last_resorts(mesh: Mesh, leaps: Leaps, chosen: Array, island: Array, jump_m: float) -> Array:
    """Choose also the shortest leap into, and out of, each island that has no other way from or to the largest."""
    size_m2 = np.bincount(island, normals(mesh.corners)[:, 2])
    main, chosen = int(size_m2.argmax()), chosen.copy()
    down, jumps = island[np.column_stack([leaps.upper, leaps.lower])], np.flatnonzero(leaps.fall_m <= jump_m)
    ways, leap = np.vstack([down, down[jumps, ::-1]]), np.append(np.arange(len(down)), jumps)
    walked, cost_m = np.unique(island[mesh.links], axis=0), np.where(leaps.gap_m > 0, leaps.gap_m, _REACH_M)[leap]
    for way, walk in ((ways, walked), (ways[:, ::-1], walked[:, ::-1])):
        for _ in size_m2:
            reached = _reached(len(size_m2), np.vstack([walk, way[chosen[leap]]]), main)
            useful = np.flatnonzero(reached[way[:, 0]] & ~reached[way[:, 1]])
            if not len(useful):
                break
            chosen[leap[useful[cost_m[useful].argmin()]]] = True
    return chosen


def _ledges(mesh: Mesh) -> Leaps:
    leaps = find_leaps(replace(mesh, limits_m=np.array([_LEDGE_M, 0, mesh.limits_m[2]])), _REACH_M)
    return leaps.take(leaps.fall_m > _LEDGE_M)


def _look_baked(leaps: Leaps, island: Array) -> bool:
    """Whether many islands lie the same short way from the floor below them, as crates do in Source 2's meshes."""
    typical = (leaps.gap_m >= _NARROWEST_GAP_M - 1e-6) & (leaps.gap_m <= _WIDEST_GAP_M + 1e-6)
    ledges = len(np.unique(island[leaps.upper[typical]]))
    return bool(ledges >= _BAKED_ISLANDS and typical.sum() >= 0.6 * (leaps.gap_m > 0).sum())


def _with_ledges(mesh: Mesh, settings: MapSettings) -> Mesh:
    """Add leaps over the gaps that baking left around ledges, if asked to or if the mesh shows many such gaps."""
    island, asked = islands(mesh), settings.jump_m is not None
    if settings.jump_m == 0 or not (asked or (island.max() >= _BAKED_ISLANDS and settings.margin_m == 0)):
        return mesh
    leaps = _ledges(mesh)
    if not asked and not _look_baked(leaps, island):
        return mesh
    # A deep drop with next to no gap is from a balcony, which may have a railing.
    narrowest_m = np.where(leaps.fall_m > _BAKED_JUMP_M, 0 if asked else _NARROWEST_GAP_M, 0)
    narrow = (leaps.gap_m > 0) & (leaps.gap_m >= narrowest_m - 1e-6) & (leaps.gap_m <= _WIDEST_GAP_M + 1e-6)
    step_m, jump_m, drop_m = mesh.limits_m
    if not settings.has("step_m"):
        step_m = WALKED_STEP_M
    if not asked:
        jump_m = max(jump_m, min(_BAKED_JUMP_M, drop_m))
    leaps = leaps.take(_with_last_resorts(mesh, leaps, narrow, island, jump_m - 0.03))
    mesh = replace(mesh, limits_m=np.array([step_m, jump_m, drop_m]))
    return with_leaps(mesh, spaced(leaps, island, jump_m - 0.03), island)


def _without_specks(mesh: Mesh) -> Mesh:
    """Each island costs a patch, so a map with thousands loses those that are too small to stand on."""
    island = islands(mesh)
    roomy = np.bincount(island, normals(mesh.corners)[:, 2]) >= _SPECK_M2
    return only(mesh, roomy[island]) if len(roomy) > MAX_PATCHES / 4 and roomy.any() else mesh


def _joined_floors(surfaces: Surfaces, settings: MapSettings) -> Mesh:
    surfaces = surfaces.take(_are_floors(surfaces.corners))
    corners, region = facing_up(surfaces.corners), surfaces.region
    if _are_fine(corners):
        corners, origin = merge_floors(corners, region)
        region = region[origin]
    step_m = settings.step_m
    limits_m = np.array([step_m, max(settings.jump_m or 0, step_m), max(settings.drop_m, step_m)]) + 1e-3
    mesh = bare_mesh(corners, region, surfaces.names, surfaces.named_crouch(region), limits_m)
    return _without_specks(joined(mesh, limits_m))


def is_baked_for_source(surfaces: Surfaces) -> bool:
    mesh = _joined_floors(surfaces, MapSettings())
    island = islands(mesh)
    return bool(island.max() >= _BAKED_ISLANDS) and _look_baked(_ledges(mesh), island)


def navmesh_floor(surfaces: Surfaces, settings: MapSettings) -> Mesh:
    return _with_ledges(_joined_floors(surfaces, settings), settings)
