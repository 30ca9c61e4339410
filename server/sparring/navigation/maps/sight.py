"""Which places see one another."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from sparring.arrays import Array
from sparring.navigation.maps.floor_sight import STOREY_M, FloorImage
from sparring.navigation.maps.level_sight import Voxels
from sparring.navigation.maps.limits import MAX_RAYS, check_count
from sparring.navigation.maps.mesh import EYE_M, Mesh, square_key

_RANGE_M = 70.0
_TILE_M = 230.0
_FINEST_TILES = 4
"""A map with more tiles shares out what this many may cost."""
_CROUCHED_EYE_M = 0.7
_CHUNK = 50_000

Rays = Callable[[Array], Array]
"""Whether nothing is between each pair (m, 2) of places."""


def _cast(points: Array, pairs: Array, rays_among: Callable[[Array, float], Rays]) -> Array:
    """(n, n) true for the pairs that are clear. They are cast a tile at a time, so that empty space costs nothing.

    `rays_among` takes a tile's places, and the share of the finest detail that it may have.
    """
    sight = np.zeros((len(points),) * 2, bool)
    flat = ((points[:, :2] - np.median(points[:, :2], axis=0)) / _TILE_M).astype(np.float32)
    tile = square_key(np.rint((flat[pairs[:, 0]] + flat[pairs[:, 1]]) / 2))
    order = np.argsort(tile, kind="stable")
    tiles = np.split(order, np.flatnonzero(np.diff(tile[order])) + 1) if len(pairs) else []
    for rows in tiles:
        used = np.bincount(pairs[rows].ravel(), minlength=len(points)) > 0
        rays, local = rays_among(points[used], min(1, _FINEST_TILES / len(tiles))), np.cumsum(used) - 1
        for chunk in np.array_split(pairs[rows], len(rows) // _CHUNK + 1):
            sight[tuple(chunk[rays(local[chunk])].T)] = True
    sight |= sight.T
    return sight


def _in_range(points: Array) -> Array:
    tree = KDTree(points)
    check_count(tree.count_neighbors(tree, _RANGE_M) / 2, MAX_RAYS, "lines of sight between pieces of floor")
    pairs: Array = tree.query_pairs(_RANGE_M, output_type="ndarray")
    return pairs


def sight_from_file(mesh: Mesh, pairs: Array, area: Array) -> Array:
    """(n, n) for places in these areas, from pairs (m, 2) of areas that see one another."""
    areas = csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(mesh.corners),) * 2)
    sight: Array = areas[area][:, area].toarray()
    sight |= sight.T | (area[:, None] == area)
    return sight


def without_ceilings(mesh: Mesh, points: Array, sight: Array) -> Array:
    """`sight` (n, n) between places (n, 3), less the lines that pass through the floor of a storey."""
    storeyed = sight & (points[:, 2, None] > points[:, 2] + STOREY_M)
    clear = _cast(
        points, np.argwhere(storeyed), lambda near, share: partial(FloorImage(mesh, near, share).clear, walls=False)
    )
    return np.where(storeyed | storeyed.T, clear, sight)


def sight_by_rays(mesh: Mesh, points: Array) -> Array:
    """(n, n) for places (n, 3). A ray from eye to eye stops at a floor, and where there is none below it."""
    return _cast(points, _in_range(points), lambda near, share: FloorImage(mesh, near, share).clear)


def sight_in_level(faces: Array, points: Array, crouch: Array) -> Array:
    """(n, n) for places (n, 3), on some of which one must crouch. A ray from eye to eye stops at any face."""
    eyes = points + np.outer(np.where(crouch, _CROUCHED_EYE_M, EYE_M), (0, 0, 1))
    return _cast(eyes, _in_range(eyes), lambda near, share: Voxels(faces, near, share).clear)
