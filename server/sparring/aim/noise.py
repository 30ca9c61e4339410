"""Each bot's own randomness: a hash of its seed and its frame count, so that nothing else can change it."""

from statistics import NormalDist

import numpy as np

from sparring.arrays import Array

LANES = 16
_LEVELS = 4096
UNIFORM = (np.arange(_LEVELS) + 0.5) / _LEVELS
NORMAL = np.array([NormalDist().inv_cdf(level) for level in UNIFORM])
LOGISTIC = np.log(UNIFORM / (1 - UNIFORM))
_WORDS = np.arange(1, 1 + LANES // 4, dtype=np.uint64)
_GAMMA, _FIRST, _SECOND = (np.array(k, np.uint64) for k in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_2, _27, _30, _31, _33 = (np.array(bits, np.uint64) for bits in (2, 27, 30, 31, 33))


def draw(seeds: Array, frames: Array) -> Array:
    """(LANES, n) independent indices into UNIFORM, NORMAL or LOGISTIC. The mixing is SplitMix64's."""
    counter = (seeds.astype(np.uint64) << _33) + (frames.astype(np.uint64) << _2)
    bits = (counter[:, None] + _WORDS) * _GAMMA
    bits = (bits ^ (bits >> _30)) * _FIRST
    bits = (bits ^ (bits >> _27)) * _SECOND
    lanes: Array = (bits ^ (bits >> _31)).view(np.uint16).T.astype(np.intp, order="C") >> 4
    return lanes
