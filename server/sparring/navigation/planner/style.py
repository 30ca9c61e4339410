"""What makes one bot prefer other ways than the next."""

import zlib

import numpy as np

from sparring.arrays import Array

_LANES = (10.0, 1.0)
_ROUTES = (45.0, 0.2)
_OWN_LANES = (7.0, 0.1)
"""Each is a wavelength in metres, and the spread of the logarithm of the cost."""


class NoiseField:
    """A smooth random field over the ground."""

    def __init__(self, rng: np.random.Generator, wavelength_m: float, spread: float, waves: int = 12) -> None:
        angle, size = rng.uniform(0, 2 * np.pi, waves), 2 * np.pi / wavelength_m * rng.uniform(0.5, 1.3, waves)
        self._waves = np.stack([size * np.cos(angle), size * np.sin(angle)])
        self._phases = rng.uniform(0, 2 * np.pi, waves)
        self._scale = spread * (2 / waves) ** 0.5

    def __call__(self, points: Array) -> Array:
        # Not a matrix product: that would wake BLAS's threads, which then spin for longer than the work takes.
        angles = self._waves[0, :, None] * points[:, 0] + self._waves[1, :, None] * points[:, 1] + self._phases[:, None]
        field: Array = np.cos(angles.astype(np.float32)).sum(axis=0) * self._scale
        return field


class Style:
    """What sets one bot apart. Habits come from its identity alone, and the lie of the land from its seed too."""

    def __init__(self, seed: int, identity: str) -> None:
        name = zlib.crc32(identity.encode(errors="replace"))
        self.caution, self.cruise = np.random.default_rng(name).uniform((0.85, 0.95), (1.15, 0.99)).tolist()
        rng = np.random.default_rng([seed % 2**64, name])
        self.lanes, self.routes, self.own_lanes = (NoiseField(rng, *shape) for shape in (_LANES, _ROUTES, _OWN_LANES))
