"""Array helpers shared by serving, training and evaluation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def wrap_deg(angle_deg: Array) -> Array:
    """The same angle within half a turn of zero. An angle that already is comes back bit for bit."""
    wrapped: Array = angle_deg - 360 * np.rint(angle_deg / 360)
    return wrapped


def bearing_deg(offset: Array) -> Array:
    """The view (..., 2) that looks along a canonical offset (..., 3)."""
    x, y, z = offset[..., 0], offset[..., 1], offset[..., 2]
    bearing = np.empty((*offset.shape[:-1], 2))
    bearing[..., 0] = np.arctan2(y, x)
    bearing[..., 1] = np.arctan2(z, np.sqrt(x * x + y * y))
    bearing *= 180 / np.pi
    return bearing


def direction(view_deg: Array) -> Array:
    """The canonical unit vector (..., 3) that a view (..., 2) looks along."""
    yaw, pitch = np.radians(view_deg[..., 0]), np.radians(view_deg[..., 1])
    return np.stack([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)], axis=-1)


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    lengths: Array = np.sqrt(np.add.reduce(vectors * vectors, axis=-1))
    return lengths
