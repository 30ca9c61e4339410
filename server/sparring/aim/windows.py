"""The rolling KV windows of all of a model's slots, in one preallocated array."""

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.arrays import Array


class Windows:
    """Row 0 of a window is the identity token. Then comes a ring of past frames, and last the scratch rows in which the
    graph leaves the new frame. A bias by age gives the ring its order, so nothing is ever shifted."""

    def __init__(self, bundle: Bundle, capacity: int) -> None:
        shape = bundle.manifest.architecture
        self._identity_rows = bundle.identity_rows
        self._ring_frames = shape.window - 1
        self._tokens = np.arange(shape.tokens_per_frame)
        self.cache = np.zeros(
            (2 * shape.layers, capacity, shape.kv_heads, shape.cache_rows, shape.head_size), bundle.identity_rows.dtype
        )
        self.frames = np.zeros(capacity, np.int64)
        self.identity = np.zeros(capacity, np.int64)

    @property
    def bytes_per_bot(self) -> int:
        return int(self.cache[:, 0].nbytes)

    def clear(self, slots: Array) -> None:
        """Forget the past. Masking it is not enough, because a masked NaN still poisons attention."""
        self.cache[:, slots, :, 1:] = 0
        self.frames[slots] = 0

    def set_identity(self, slot: int, identity: int) -> None:
        self.identity[slot] = identity
        self.cache[:, slot, :, 0] = self._identity_rows[:, identity]

    def phases(self, slots: Array) -> Array:
        """Each window's age pattern: the graph has one per frame while the ring fills, then one per position."""
        frames = self.frames[slots]
        phases: Array = np.minimum(frames, self._ring_frames + frames % self._ring_frames)
        return phases

    def append(self, slots: Array, stepped: Array) -> None:
        """Move the new frame from the scratch rows of `stepped`, the n windows that the graph ran on, to the ring."""
        frames = self.frames[slots]
        rows = 1 + (frames % self._ring_frames)[:, None] * len(self._tokens) + self._tokens
        self.cache[:, slots[:, None], :, rows] = stepped[:, :, :, -len(self._tokens) :].transpose(1, 3, 0, 2, 4)
        self.frames[slots] = frames + 1
