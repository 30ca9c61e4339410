"""The memory of a model's rolling KV windows. server/core/windows.hpp has their layout, and keeps them."""

import numpy as np

from sparring import _core
from sparring.aim.bundle import Bundle
from sparring.aim.manifest import STYLE_WIDTH
from sparring.arrays import Array


class Windows:
    def __init__(self, bundle: Bundle, capacity: int) -> None:
        shape, self._layout = bundle.manifest.architecture, bundle.manifest.window_layout
        self._identities = bundle.manifest.identities
        rows = np.ascontiguousarray(bundle.identity_rows)
        self.cache = np.zeros(
            (2 * shape.layers, capacity, shape.kv_heads, shape.cache_rows, shape.head_size), rows.dtype
        )
        self.core = _core.Windows(self.cache, rows, self._layout, shape.tokens_per_frame)

    @property
    def bytes_per_bot(self) -> int:
        return int(self.cache[:, 0].nbytes)

    def clear(self, slots: Array) -> None:
        for slot in slots:
            self.core.clear(slot)

    def set_identity(self, slot: int, identity: int) -> None:
        """By its place in the manifest."""
        if style := self._identities[identity].style:
            self.core.set_identity(slot, 0, style.vector)
        else:
            self.core.set_identity(slot, identity, [0] * STYLE_WIDTH)

    def buffers(self, windows: Array) -> list[Array]:
        """Each layer's keys and values in some windows, shaped as the graph takes them."""
        bots, heads, rows, head_size = windows.shape[1:]
        keys = (bots, heads, rows, head_size) if self._layout == 1 else (bots, heads, head_size, rows)
        return [each.reshape(keys) if number % 2 == 0 else each for number, each in enumerate(windows)]
