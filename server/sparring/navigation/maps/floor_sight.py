"""Which places on a navmesh see one another, by rays over an image of its floors."""

import numpy as np
from scipy import ndimage

from sparring.arrays import Array, length
from sparring.navigation.maps.joins import only
from sparring.navigation.maps.limits import MAX_STOREYS, check_count
from sparring.navigation.maps.mesh import EYE_M, Mesh
from sparring.navigation.maps.polygons import normals

STOREY_M = 2.0
"""The least height from a floor to one that can be walked under."""
_PIXEL_M, _MOST_PIXELS, _MOST_SAMPLES, _MOST_VALUES = 0.2, 2_250_000, 3_000_000, 16_000_000
_EAVES_M = 0.4
"""A baked floor stops about this far short of the real one."""


def _layers(mesh: Mesh, pixel_m: float, low: Array, shape: Array) -> list[tuple[Array, Array, Array]]:
    """For each storey from the lowest: the pixels that have it, its heights there, and its areas."""
    area, squares = mesh.squares(pixel_m, 0.01)
    inside = ((squares >= low) & (squares < low + shape)).all(axis=1)
    area, squares = area[inside], squares[inside]
    pixel = np.ravel_multi_index(tuple((squares - low).T), tuple(shape))
    height_m = mesh.height_m(area, (squares + 0.5) * pixel_m)
    order = np.lexsort((height_m, pixel))
    pixel, height_m, area = pixel[order], height_m[order], area[order]
    layers = []
    while len(pixel):
        first = np.append(True, pixel[1:] != pixel[:-1])
        layers.append((pixel[first], height_m[first], area[first]))
        check_count(len(layers), MAX_STOREYS, "or more floors above one another")
        above = height_m > height_m[first][np.cumsum(first) - 1] + 1
        pixel, height_m, area = pixel[above], height_m[above], area[above]
    return layers


def _strides(floors: Array) -> Array:
    """(x, y) how many pixels a ray can skip: as far as the floors stay smooth and whole, up to a few."""
    smooth = np.isfinite(floors[0])
    for storey in floors:
        smooth &= ndimage.morphological_gradient(np.where(np.isfinite(storey), storey, -1e6), (3, 3)) < 0.4
    strides: Array = np.clip(ndimage.distance_transform_edt(smooth), 0.9, 12).astype(np.float32)
    return strides


class FloorImage:
    """The floors around some places (n, 3), in this share of the finest detail."""

    def __init__(self, mesh: Mesh, points: Array, share: float) -> None:
        near, far = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        flat = mesh.corners[..., :2]
        mesh = only(mesh, ((flat.max(axis=1) >= near - 1) & (flat.min(axis=1) <= far + 1)).all(axis=1))
        floor_m2 = np.abs(normals(mesh.corners)[:, 2]).sum()
        pixel_m = max(_PIXEL_M, (max((far - near).prod() / _MOST_PIXELS, floor_m2 / _MOST_SAMPLES) / share) ** 0.5)
        while True:
            low = np.floor(near / pixel_m).astype(int) - 14
            shape = np.floor(far / pixel_m).astype(int) - low + 15
            layers = _layers(mesh, pixel_m, low, shape)
            if len(layers) * shape.prod() <= _MOST_VALUES:
                break
            pixel_m *= 1.5
        floors = np.full((max(len(layers), 1), *shape), np.inf, np.float32)
        ceilings = np.full((len(floors) - 1, *shape), np.inf, np.float32)
        for storey, (pixel, height_m, area) in enumerate(layers):
            floors[storey].flat[pixel] = height_m
            if storey:
                ceilings[storey - 1].flat[pixel[~mesh.gap[area]]] = height_m[~mesh.gap[area]]
        width = 2 * round(_EAVES_M / pixel_m) + 1
        eaves = ndimage.minimum_filter(ceilings, (1, width, width))
        self._strides = np.minimum(_strides(floors), _strides(np.concatenate([floors[:1], eaves]))).ravel()
        self._floors, self._eaves = floors.reshape(len(floors), -1), eaves.reshape(len(eaves), shape.prod())
        self._rows = shape[1]
        self._eyes = np.column_stack([points[:, :2] / pixel_m - low, points[:, 2] + EYE_M]).astype(np.float32)
        self._upstairs = self._floors[0, self._pixel(self._eyes.T)] < points[:, 2] - STOREY_M

    def _pixel(self, at: Array) -> Array:
        pixel: Array = at[0].astype(np.int32) * self._rows + at[1].astype(np.int32)
        return pixel

    def clear(self, pairs: Array, walls: bool = True) -> Array:
        """Whether nothing is between the eyes at each pair (m, 2) of places.

        A ray stops at a floor, and under any storey that one of its eyes is above, since a hole in a mesh is more often
        a wall than a stairwell. With `walls`, it also stops where no floor, or only the one downstairs, is below it.
        """
        one, other = self._eyes[pairs[:, 0]], self._eyes[pairs[:, 1]]
        at, way = one.T.copy(), (other - one).T.copy()
        left = np.maximum(length(way[:2].T), 1e-3)
        way /= left
        top_m, bottom_m = np.maximum(one[:, 2], other[:, 2]), np.minimum(one[:, 2], other[:, 2])
        ceiling_m = np.where(top_m - bottom_m > STOREY_M, top_m, -np.inf)
        deepest_m = np.where(self._upstairs[pairs].all(axis=1), bottom_m - EYE_M - STOREY_M, -np.inf)
        seen, ray, stride = np.zeros(len(pairs), bool), np.arange(len(pairs)), np.ones(len(pairs), np.float32)
        while len(ray):
            stride, before_m = np.minimum(stride, left), at[2].copy()
            at += way * stride
            left -= stride
            pixel = self._pixel(at)
            here, eaves = self._floors.take(pixel, axis=1), self._eaves.take(pixel, axis=1)
            clear = ~((eaves > np.minimum(at[2], before_m)) & (eaves < ceiling_m[ray])).any(axis=0)
            if walls:
                below = here < at[2]
                clear &= (below & (here > deepest_m[ray])).any(axis=0) & (below == (here < before_m)).all(axis=0)
            seen[ray[clear & (left <= 1)]] = True
            on = np.flatnonzero(clear & (left > 1))
            ray, at, way, left, stride = ray[on], at.take(on, 1), way.take(on, 1), left[on], self._strides[pixel[on]]
        return seen
