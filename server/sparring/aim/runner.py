"""One step of the ONNX graph for a batch of bots."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnxruntime

from sparring.aim.bundle import Bundle
from sparring.aim.windows import Windows
from sparring.arrays import Array

LARGE_WINDOW_BYTES = 64 << 10
"""Such windows are stepped where they lie if they are neighbours. Smaller ones are copied sooner than bound."""
MAX_BATCH, MAX_LARGE_BATCH = 256, 128
"""Bots in a call, with small and with large windows."""
TIMED_BOTS = 32


def cache_names(layers: int, tense: str) -> list[str]:
    """The graph's `past` inputs or `present` outputs, in the order of the cache's first axis."""
    return [f"{tense}_{kind}_{layer}" for layer in range(layers) for kind in ("key", "value")]


def open_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning workers would burn whole cores between ticks.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@dataclass
class _Call:
    """Buffers bound for one batch size."""

    binding: onnxruntime.IOBinding
    stage: Array
    windows: Array
    """Those that are bound: the stage, or a run of the cache itself."""


class Runner:
    def __init__(
        self, bundle: Bundle, capacity: int, threads: int = 1, on_call: Callable[[int], None] = lambda bots: None
    ) -> None:
        self.windows = Windows(bundle, capacity)
        self._in_place = self.windows.bytes_per_bot >= LARGE_WINDOW_BYTES
        self.max_batch = min(capacity, MAX_LARGE_BATCH if self._in_place else MAX_BATCH)
        self._shape = bundle.manifest.architecture
        self._session = open_session(bundle.graph, threads)
        self._on_call = on_call
        self._features = np.zeros((self.max_batch, len(bundle.manifest.features)), np.float32)
        self._intent = np.zeros((self.max_batch, 2), np.float32)
        self._identity = np.zeros(self.max_batch, np.int64)
        self._phase = np.zeros(self.max_batch, np.int64)
        self._outputs = np.zeros((self.max_batch, self._shape.output_width), np.float32)
        self._stage = np.zeros(self.max_batch * self.windows.cache[:, 0].size, self.windows.cache.dtype)
        self._calls: dict[int, _Call] = {}

    def warm(self) -> float:
        """Have onnxruntime allocate its largest workspace now, and not during a match. No window changes.

        Returns the seconds that one bot's step takes.
        """
        self._session.run_with_iobinding(self._call(self.max_batch).binding)
        if not np.isfinite(self._outputs).all():
            raise FloatingPointError("its outputs are not finite numbers")
        bots = min(self.max_batch, TIMED_BOTS)
        call = partial(self._session.run_with_iobinding, self._call(bots).binding)
        return min(timeit.repeat(call, number=1, repeat=3)) / bots

    def step(self, slots: Array, features: Array, intent: Array) -> Array:
        """Feed each slot (n,) one frame, and return the network's outputs (n, output_width)."""
        outputs = np.empty((len(slots), self._shape.output_width), np.float32)
        order = slots.argsort() if self._in_place else None
        for start in range(0, len(slots), self.max_batch):
            part = slice(start, start + self.max_batch) if order is None else order[start : start + self.max_batch]
            outputs[part] = self._run(slots[part], features[part], intent[part])
        return outputs

    def _run(self, slots: Array, features: Array, intent: Array) -> Array:
        count, windows = len(slots), self.windows
        call = self._call(count)
        self._features[:count] = features[:, : self._features.shape[1]]
        self._intent[:count] = intent
        self._identity[:count] = windows.identity[slots]
        self._phase[:count] = windows.phase[slots]
        if self._in_place and slots[-1] - slots[0] == count - 1:
            self._bind_windows(call, windows.cache[:, slots[0] : slots[-1] + 1])
        else:
            windows.cache.take(slots, axis=1, out=call.stage, mode="clip")  # "raise" would copy twice
            if call.windows is not call.stage:
                self._bind_windows(call, call.stage)
        self._session.run_with_iobinding(call.binding)
        windows.append(slots, call.windows)
        self._on_call(count)
        return self._outputs[:count]

    def _call(self, count: int) -> _Call:
        if count not in self._calls:
            shape = self.windows.cache[:, :count].shape
            stage = self._stage[: int(np.prod(shape))].reshape(shape)
            self._calls[count] = call = _Call(self._session.io_binding(), stage, stage)
            inputs: dict[str, Array] = {
                "features": self._features,
                "intent": self._intent,
                "identity": self._identity,
                "phase": self._phase,
            }
            for name, buffer in inputs.items():
                _bind(call.binding.bind_input, name, buffer[:count])
            _bind(call.binding.bind_output, "outputs", self._outputs[:count])
            self._bind_windows(call, stage)
        return self._calls[count]

    def _bind_windows(self, call: _Call, windows: Array) -> None:
        """With one buffer as both past and present, attention writes the new rows in place."""
        call.windows, buffers = windows, self.windows.buffers(windows)
        for tense, bind in (("past", call.binding.bind_input), ("present", call.binding.bind_output)):
            for name, buffer in zip(cache_names(self._shape.layers, tense), buffers, strict=True):
                _bind(bind, name, buffer)


def _bind(bind: Callable[..., None], name: str, buffer: Array) -> None:
    bind(name, "cpu", 0, buffer.dtype.type, buffer.shape, buffer.ctypes.data)
