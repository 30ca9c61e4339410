"""The rolling KV windows of all of a model's slots, in one preallocated array."""

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.aim.manifest import Architecture, Format
from sparring.arrays import Array


def ring_rows(shape: Architecture, layout: Format) -> Array:
    """(phases, tokens_per_frame) where the new frame belongs, for each value of `Windows.phase`."""
    ring, per_frame = shape.ring_frames(layout), shape.tokens_per_frame
    return 1 + (np.arange(2 * ring) % ring)[:, None] * per_frame + np.arange(per_frame)


class Windows:
    """Row 0 of a window is the identity token, and then comes a ring of frames. A bias by age gives the ring its order,
    so nothing is ever shifted.

    A format 1 graph leaves the new frame in scratch rows after the ring. A format 2 graph writes it into the ring
    itself, and keeps the keys transposed, as an integer matrix product wants them.
    """

    def __init__(self, bundle: Bundle, capacity: int) -> None:
        shape, self._layout = bundle.manifest.architecture, bundle.manifest.format
        self._identity_rows, self._ring_rows = bundle.identity_rows, ring_rows(shape, self._layout)
        phases = len(self._ring_rows)
        self._next_phase = np.append(np.arange(1, phases), phases // 2)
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
        self.cache[:, slots] = self.phase[slots] = 0
        self._write_identities(slots)

    def set_identity(self, slot: int, identity: int) -> None:
        self.identity[slot] = identity
        self._write_identities(slot)

    def buffers(self, windows: Array) -> list[Array]:
        """Each layer's keys and values in some windows, shaped as the graph takes them."""
        return [self._as_stored(each) if number % 2 == 0 else each for number, each in enumerate(windows)]

    def append(self, slots: Array, stepped: Array) -> None:
        """Keep the new frame from `stepped`, the n windows that the graph ran on."""
        phase = self.phase[slots]
        rows = self._ring_rows.take(phase, axis=0)
        if self._layout == 1:
            self.cache[:, slots[:, None], :, rows] = stepped[:, :, :, -rows.shape[1] :].transpose(1, 3, 0, 2, 4)
        elif stepped.base is not self.cache:
            places = (rows[:, 0] - 1) // rows.shape[1]
            for own, copy in zip(self._by_frame(self.cache), self._by_frame(stepped), strict=True):
                own[:, slots, :, places] = copy[:, np.arange(len(slots)), :, places]
        self.phase[slots] = self._next_phase[phase]

    def _write_identities(self, slots: Array | int) -> None:
        rows, keys = self._identity_rows[:, self.identity[slots]], self._as_stored(self.cache[::2])
        (keys[..., 0, :] if self._layout == 1 else keys[..., 0])[:, slots] = rows[::2]
        self.cache[1::2, :, :, 0][:, slots] = rows[1::2]

    def _as_stored(self, keys: Array) -> Array:
        return keys if self._layout == 1 else keys.reshape(*keys.shape[:-2], keys.shape[-1], keys.shape[-2])

    def _by_frame(self, windows: Array) -> tuple[Array, Array]:
        """Format 2's rings of keys and of values, as views (layers, n, kv_heads, frames, ...) with a frame's tokens
        side by side as one item, which halves the time to copy them."""
        per_frame, values = self._ring_rows.shape[1], windows[1::2, :, :, 1:]
        keys = self._as_stored(windows[::2])[..., 1:].view(f"V{per_frame * windows.itemsize}").swapaxes(-1, -2)
        return keys, values.reshape(*keys.shape[:-1], -1)
