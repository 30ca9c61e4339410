"""Each bot's own randomness: a hash of its seed and its frame count, so that nothing else can change it."""

from statistics import NormalDist

import numpy as np

from sparring.arrays import Array

LANES = 16
_LEVELS = 4096
UNIFORM = (np.arange(_LEVELS) + 0.5) / _LEVELS
NORMAL = np.array([NormalDist().inv_cdf(level) for level in UNIFORM])
LOGISTIC = np.log(UNIFORM / (1 - UNIFORM))
_WORDS = np.arange(LANES // 4, dtype=np.uint64)


def draw(seeds: Array, frames: Array) -> Array:
    """(n, LANES) independent indices into UNIFORM, NORMAL or LOGISTIC. The mixing is SplitMix64's."""
    counter = (seeds.astype(np.uint64) << np.uint64(33)) + (frames.astype(np.uint64) << np.uint64(2))
    bits = (counter[:, None] + _WORDS + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    lanes: Array = ((bits ^ (bits >> np.uint64(31))).view(np.uint16) >> 4).astype(np.intp)
    return lanes
