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
        ring, phases = shape.window - 1, np.arange(2 * (shape.window - 1))
        self._next_phase = np.where(phases + 1 < 2 * ring, phases + 1, ring)
        self._ring_rows = 1 + (phases % ring)[:, None] * shape.tokens_per_frame + np.arange(shape.tokens_per_frame)
        self.cache = np.zeros(
            (2 * shape.layers, capacity, shape.kv_heads, shape.cache_rows, shape.head_size), bundle.identity_rows.dtype
        )
        self.phase = np.zeros(capacity, np.int64)
        """Each window's age pattern: the graph has one per frame while the ring fills, then one per position."""
        self.identity = np.zeros(capacity, np.int64)

    @property
    def bytes_per_bot(self) -> int:
        return int(self.cache[:, 0].nbytes)

    def clear(self, slots: Array) -> None:
        """Forget the past. Masking it is not enough, because a masked NaN still poisons attention."""
        self.cache[:, slots, :, 1:] = 0
        self.phase[slots] = 0

    def set_identity(self, slot: int, identity: int) -> None:
        self.identity[slot] = identity
        self.cache[:, slot, :, 0] = self._identity_rows[:, identity]

    def append(self, slots: Array, stepped: Array) -> None:
        """Move the new frame from the scratch rows of `stepped`, the n windows that the graph ran on, to the ring."""
        phase = self.phase[slots]
        rows = self._ring_rows.take(phase, axis=0)
        self.cache[:, slots[:, None], :, rows] = stepped[:, :, :, -rows.shape[1] :].transpose(1, 3, 0, 2, 4)
        self.phase[slots] = self._next_phase[phase]
