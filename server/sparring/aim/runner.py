"""One step of the ONNX graph for a batch of bots."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np
import onnxruntime

from sparring import _core
from sparring.aim.bundle import Bundle
from sparring.aim.windows import Windows
from sparring.arrays import Array
from sparring.onnx_session import open_session

LARGE_WINDOW_BYTES = 64 << 10
"""Such windows are stepped where they lie if they are neighbours, which the core helps them to be.
Smaller ones are copied sooner than bound."""
MAX_BATCH, MAX_LARGE_BATCH = 256, 128
"""Bots in a call, with small and with large windows."""
TIMED_BOTS = 32


def cache_names(layers: int, tense: str) -> list[str]:
    """The graph's `past` inputs or `present` outputs, in the order of the cache's first axis."""
    return [f"{tense}_{kind}_{layer}" for layer in range(layers) for kind in ("key", "value")]


@dataclass
class _Binding:
    """The graph's inputs and outputs, for one size of call."""

    io: onnxruntime.IOBinding
    first_place: int | None = None
    """Of the windows that are bound, unless those are the stage."""


class Runner:
    def __init__(
        self, bundle: Bundle, capacity: int, threads: int = 1, on_call: Callable[[int], None] = lambda bots: None
    ) -> None:
        self._shape, self._on_call = bundle.manifest.architecture, on_call
        self.windows = Windows(bundle, capacity)
        self.batch = _core.Batch(capacity, len(bundle.manifest.features), self._shape.output_width)
        large = self.windows.bytes_per_bot >= LARGE_WINDOW_BYTES
        self.max_batch = min(capacity, MAX_LARGE_BATCH if large else MAX_BATCH)
        like = self.windows.cache[:, : self.max_batch]
        self._stage = np.zeros(like.shape, like.dtype)
        self._call = _core.Call(self.batch, self.windows.core, self._stage, in_place=large)
        self._session = open_session(bundle.graph, threads)
        self._bindings: dict[int, _Binding] = {}

    def warm(self) -> float:
        """Have onnxruntime allocate its largest workspace now, and not during a match. No window changes.

        Returns the seconds that one bot's step takes.
        """
        self._session.run_with_iobinding(self._bound(self.max_batch))
        if not np.isfinite(self._call.outputs).all():
            raise FloatingPointError("its outputs are not finite numbers")
        bots = min(self.max_batch, TIMED_BOTS)
        call = partial(self._session.run_with_iobinding, self._bound(bots))
        return min(timeit.repeat(call, number=1, repeat=3)) / bots

    def run(self) -> float:
        """Step every frame in `batch`, and leave their outputs in it. Returns the seconds spent in onnxruntime."""
        frames, spent_s = len(self.batch), 0.0
        for first in range(0, frames, self.max_batch):
            count = min(self.max_batch, frames - first)
            binding = self._bound(count, self._call.load(first, count))
            started_s = perf_counter()
            self._session.run_with_iobinding(binding)
            spent_s += perf_counter() - started_s
            self._call.store()
            self._on_call(count)
        return spent_s

    def step(self, slots: Array, features: Array, intent: Array) -> Array:
        """Feed each slot (n,) one frame, and return the network's outputs (n, output_width)."""
        try:
            self.batch.add(slots, features, intent)
            self.run()
        finally:
            self.batch.clear()
        return self.batch.outputs[: len(slots)].copy()

    def _bound(self, count: int, first_place: int | None = None) -> onnxruntime.IOBinding:
        binding = self._bindings.get(count)
        if binding is None:
            binding = self._bindings[count] = _Binding(self._session.io_binding(), first_place)
            call, io = self._call, binding.io
            _bind(io.bind_input, "features", call.features[:count])
            _bind(io.bind_input, "intent", call.intent[:count])
            if self._shape.styled:
                _bind(io.bind_input, "style", call.style[:count])
            else:
                _bind(io.bind_input, "identity", call.identity[:count, 0])
            _bind(io.bind_input, "phase", call.phase[:count, 0])
            _bind(io.bind_output, "outputs", call.outputs[:count])
            self._bind_windows(io, count, first_place)
        elif binding.first_place != first_place:
            binding.first_place = first_place
            self._bind_windows(binding.io, count, first_place)
        return binding.io

    def _bind_windows(self, io: onnxruntime.IOBinding, count: int, first_place: int | None) -> None:
        """With one buffer as both past and present, attention writes the new rows in place."""
        windows = self._stage if first_place is None else self.windows.cache[:, first_place:]
        buffers = self.windows.buffers(windows[:, :count])
        for tense, bind in (("past", io.bind_input), ("present", io.bind_output)):
            for name, buffer in zip(cache_names(self._shape.layers, tense), buffers, strict=True):
                _bind(bind, name, buffer)


def _bind(bind: Callable[..., None], name: str, buffer: Array) -> None:
    bind(name, "cpu", 0, buffer.dtype.type, buffer.shape, buffer.ctypes.data)
