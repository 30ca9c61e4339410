"""Which places see one another."""

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from sparring.arrays import Array, length
from sparring.navigation.maps.mesh import EYE_M, Mesh

_RANGE_M = 70.0
_PIXEL_M, _MOST_PIXELS = 0.2, 1500
_CHUNK = 50_000


def sight_from_file(mesh: Mesh, pairs: Array, area: Array) -> Array:
    """(n, n) for places in these areas, from pairs (m, 2) of areas that see one another."""
    areas = csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(mesh.corners),) * 2)
    sight: Array = areas[area][:, area].toarray()
    sight |= sight.T | (area[:, None] == area)
    return sight


def _raster(mesh: Mesh, low: Array, shape: Array, pixel_m: float) -> Array:
    """(storeys, x, y) the heights of the floors over each pixel, from the lowest; infinite where there are no more."""
    area, squares = mesh.squares(pixel_m)
    centres = (squares + 0.5) * pixel_m
    inside = mesh.outside_m(area, centres) <= 0.01
    pixel = np.ravel_multi_index(tuple((squares[inside] - low).T), tuple(shape))
    height_m = mesh.height_m(area[inside], centres[inside])
    storeys = []
    while len(pixel):
        lowest = np.full(shape.prod(), np.inf)
        np.minimum.at(lowest, pixel, height_m)
        storeys.append(lowest.reshape(shape))
        above = height_m > lowest[pixel] + 1
        pixel, height_m = pixel[above], height_m[above]
    return np.array(storeys, np.float32)


def _strides(floors: Array) -> Array:
    """(x, y) how many pixels a ray can skip: as far as the floor stays smooth and whole, up to a few."""
    level = np.where(np.isfinite(floors), floors, -1e6)
    smooth = (ndimage.morphological_gradient(level, (1, 3, 3)) < 0.4).all(axis=0) & np.isfinite(floors[0])
    strides: Array = np.clip(ndimage.distance_transform_edt(smooth), 0.9, 12).astype(np.float32)
    return strides


def sight_by_rays(mesh: Mesh, points: Array) -> Array:
    """(n, n) for places (n, 3). A ray from eye to eye stops at a floor, and where there is none below it."""
    flat = mesh.corners[..., :2].reshape(-1, 2)
    pixel_m = max(_PIXEL_M, np.ptp(flat, axis=0).max() / _MOST_PIXELS)
    low = np.floor(flat.min(axis=0) / pixel_m).astype(int) - 2
    shape = np.floor(flat.max(axis=0) / pixel_m).astype(int) - low + 3
    floors = _raster(mesh, low, shape, pixel_m)
    strides, floors = _strides(floors).ravel(), floors.reshape(len(floors), -1)
    eyes = np.column_stack([points[:, :2] / pixel_m - low, points[:, 2] + EYE_M]).astype(np.float32)
    pairs = KDTree(points).query_pairs(_RANGE_M, output_type="ndarray")
    sight = np.zeros((len(points),) * 2, bool)
    for chunk in np.array_split(pairs, len(pairs) // _CHUNK + 1):
        at, way = eyes[chunk[:, 0]].T.copy(), (eyes[chunk[:, 1]] - eyes[chunk[:, 0]]).T.copy()
        left = np.maximum(length(way[:2].T), 1e-3)
        way /= left
        ray, stride = np.arange(len(chunk)), np.ones(len(chunk), np.float32)
        while len(ray):
            stride, before_m = np.minimum(stride, left), at[2].copy()
            at += way * stride
            left -= stride
            pixel = at[0].astype(np.int32) * shape[1] + at[1].astype(np.int32)
            here = floors.take(pixel, axis=1)
            clear = (here[0] < at[2]) & ((here < at[2]) == (here < before_m)).all(axis=0)
            sight[tuple(chunk[ray[clear & (left <= 1)]].T)] = True
            on = np.flatnonzero(clear & (left > 1))
            ray, at, way, left, stride = ray[on], at.take(on, 1), way.take(on, 1), left[on], strides[pixel[on]]
    sight |= sight.T
    return sight
