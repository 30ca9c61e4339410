"""Which places in a level see one another, by rays through a grid of its faces."""

import numpy as np
from scipy import ndimage

from sparring.arrays import Array, length
from sparring.navigation.maps.polygons import clip_all, normals, samples

_VOXEL_M, _MOST_VOXELS, _MOST_SAMPLES = 0.2, 12_000_000, 30_000_000
_SAMPLES_A_VOXEL = 2.5


class Voxels:
    """The space around some eyes (n, 3), as the number of voxels from each to the nearest that a face crosses."""

    def __init__(self, faces: Array, eyes: Array, share: float) -> None:
        low, high = eyes.min(axis=0) - 1, eyes.max(axis=0) + 1
        box = np.vstack([np.column_stack([-np.eye(3), low]), np.column_stack([np.eye(3), -high])])
        near = faces[((faces.max(axis=1) > low) & (faces.min(axis=1) < high)).all(axis=1)]
        blocks = np.array_split(near, len(near) // 20_000 + 1)
        parts = [clip_all(block, np.broadcast_to(box, (len(block), 6, 4)))[1] for block in blocks]
        faces_m2 = sum(length(normals(part)).sum() for part in parts)
        voxel_m = max(_VOXEL_M, _SAMPLES_A_VOXEL * (faces_m2 / (share * _MOST_SAMPLES)) ** 0.5)
        while ((high - low) / voxel_m + 3).prod() > share * _MOST_VOXELS:
            voxel_m *= 1.1
        low -= voxel_m
        free = np.ones(((high - low) / voxel_m).astype(int) + 2, bool)
        for part in parts:
            for points in samples(part, voxel_m / _SAMPLES_A_VOXEL):
                free[tuple(((points - low) / voxel_m).astype(int).T)] = False
        self._room = np.minimum(ndimage.distance_transform_cdt(free).view(np.uint32), 255).astype(np.uint8)
        self._eyes = (eyes - low) / voxel_m
        # An eye may share its voxel with a low ceiling.
        self._eyes[~free[tuple(self._eyes.astype(int).T)], 2] -= 1

    def clear(self, pairs: Array) -> Array:
        """Whether nothing is between each pair (m, 2) of eyes."""
        at, way = self._eyes[pairs[:, 0]].T.copy(), (self._eyes[pairs[:, 1]] - self._eyes[pairs[:, 0]]).T.copy()
        left = np.maximum(np.abs(way).max(axis=0), 1e-6)
        way /= left
        way[np.abs(way) < 1e-9] = 1e-9
        clear, ray, (_, wide, high) = np.zeros(len(pairs), bool), np.arange(len(pairs)), self._room.shape
        while len(ray):
            voxel = at.astype(np.int32)
            room = self._room.take((voxel[0] * wide + voxel[1]) * high + voxel[2])
            # To the side of the empty cube around this voxel.
            stride = ((voxel + np.where(way > 0, room, 1.0 - room) - at) / way).min(axis=0) + 1e-4
            at += way * stride
            left -= stride
            clear[ray[(room > 0) & (left <= 0)]] = True
            on = np.flatnonzero((room > 0) & (left > 0))
            ray, at, way, left = ray[on], at.take(on, 1), way.take(on, 1), left[on]
        return clear
