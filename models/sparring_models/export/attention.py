"""The step graph's attention over a window, in place. Each way suits a shape of network."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from onnx import TensorProto, helper

from sparring.aim.manifest import Architecture, Layout
from sparring.aim.runner import cache_names
from sparring.arrays import Array
from sparring_models.export.builder import CONTRIB, Builder
from sparring_models.export.calibrate import cache_scale
from sparring_models.network import Block


def ring_rows(shape: Architecture, layout: Layout) -> Array:
    """(phases,) the row at which the new frame starts, for each value of the `phase` input."""
    ring = shape.ring_frames(layout)
    return 1 + np.arange(2 * ring) % ring * shape.tokens_per_frame


def ring_ages(shape: Architecture, layout: Layout) -> Array:
    """(phases, new tokens, cache rows) indices into `Block.bias_table`, for each value of the `phase` input."""
    per_frame, ring = shape.tokens_per_frame, shape.ring_frames(layout)
    identity = shape.window * per_frame
    frames = np.arange(2 * ring)[:, None, None]
    frame_ages = (frames - np.arange(ring)) % ring
    if layout == 1:
        frame_ages = np.concatenate([np.where(frame_ages, frame_ages, ring), np.zeros_like(frames)], axis=2)
    frame_ages = frame_ages.repeat(per_frame, axis=2)
    ages = frame_ages * per_frame + np.arange(per_frame)[:, None] - np.arange(identity) % per_frame
    ages = np.where((frame_ages > frames) | (ages < 0), identity + 1, ages)
    return np.pad(ages, ((0, 0), (0, 0), (1, 0)), constant_values=identity).astype(np.int16)


class Attention(ABC):
    layout: Layout
    opset: int

    def __init__(self, graph: Builder, shape: Architecture) -> None:
        self.graph, self.shape = graph, shape
        self._ages = graph.op("Cast", graph.constant(ring_ages(shape, self.layout)), to=TensorProto.INT32)

    @abstractmethod
    def attend(self, layer: int, block: Block, packed: str, newest_only: bool) -> str:
        """(bots, tokens, width) from the output of `block.qkv`."""

    def cache(self, tense: str) -> list[tuple[str, list[str | int]]]:
        """The `past` inputs or `present` outputs, with their shapes."""
        shape = self.shape
        values = [shape.cache_rows, shape.head_size]
        sizes = [values if self.layout == 1 else values[::-1], values] * shape.layers
        names = cache_names(shape.layers, tense)
        return [(name, ["bots", shape.kv_heads, *size]) for name, size in zip(names, sizes, strict=True)]

    def newest(self, tokens: str) -> str:
        return self.graph.op("Gather", tokens, self.graph.integers(self.shape.tokens_per_frame - 1), axis=1)

    def names(self, layer: int, tense: str) -> list[str]:
        return cache_names(self.shape.layers, tense)[2 * layer : 2 * layer + 2]

    def bias(self, block: Block, newest_only: bool = False, order: tuple[int, ...] = (1, 0, 2, 3)) -> str:
        """(heads, bots, tokens, rows) in this order. onnxruntime folds all but the last node into a table."""
        graph = self.graph
        ages = self.newest(self._ages) if newest_only else self._ages
        table = graph.op("Gather", graph.constant(block.bias_table()), ages, axis=1)
        return graph.op("Gather", graph.op("Transpose", table, perm=order), "phase")


class FusedAttention(Attention):
    """One node a layer, which suits a small window. It computes in floats, whatever the cache holds."""

    layout, opset = 1, 18

    def __init__(self, graph: Builder, shape: Architecture) -> None:
        super().__init__(graph, shape)
        batch, per_frame = graph.op("Shape", "phase"), shape.tokens_per_frame
        self._last_row = graph.op("Expand", graph.constant(np.int32(shape.cache_rows - 1)), batch)
        self._rows = graph.constant(np.int32(shape.cache_rows))
        self._new_rows = graph.op("Expand", graph.constant(np.int32(per_frame)), batch) if per_frame > 1 else ""

    def attend(self, layer: int, block: Block, packed: str, newest_only: bool) -> str:
        graph, output, scales = self.graph, f"attended_{layer}", ["", ""]
        attributes: dict[str, int | str] = {"num_heads": self.shape.heads, "kv_num_heads": self.shape.kv_heads}
        if graph.ranges:
            scales = [graph.constant(scale[None, :, None]) for scale in cache_scale(graph.ranges, block)]
            attributes |= {"k_quant_type": "PER_CHANNEL", "v_quant_type": "PER_CHANNEL", "kv_cache_bit_width": 8}
        inputs = [packed, "", "", *self.names(layer, "past"), self._last_row, self._rows, "", "", "", self.bias(block)]
        inputs += ["", *scales, "", "", self._new_rows]
        outputs = [output, *self.names(layer, "present")]
        node = helper.make_node("GroupQueryAttention", inputs, outputs, output, domain=CONTRIB)
        node.attribute.extend(helper.make_attribute(*attribute) for attribute in attributes.items())
        graph.nodes.append(node)
        return self.newest(output) if newest_only else output


class SharedKeyAttention(Attention):
    """For one token a frame and one KV head: the heads' queries are the rows of one product, where the fused operator
    would read the window once for each. It computes the same floats in two thirds of the time."""

    layout, opset = 1, 24

    def __init__(self, graph: Builder, shape: Architecture) -> None:
        super().__init__(graph, shape)
        scratch_rows = np.full(len(ring_rows(shape, self.layout)), shape.cache_rows - 1)
        self._new_row = graph.op("Gather", graph.constant(scratch_rows), "phase")
        self._one = graph.constant(np.float32(1))

    def attend(self, layer: int, block: Block, packed: str, newest_only: bool) -> str:
        graph, shape = self.graph, self.shape
        steps = cache_scale(graph.ranges, block).flatten(1) if graph.ranges else torch.ones(2, shape.head_size)
        # A key's step differs by channel, so it is moved onto the query.
        query_steps = (shape.head_size**0.5 / steps[0]).repeat(shape.heads)
        packed = graph.op("Div", packed, graph.constant(torch.cat([query_steps, *steps]), f"packed_step_{layer}"))
        by_head = graph.op("Reshape", packed, graph.integers(0, 1, -1, shape.head_size))
        queries, *rows = parts = [f"{name}_{layer}" for name in ("queries", "keys", "values")]
        graph.nodes.append(helper.make_node("Split", [by_head, graph.integers(shape.heads, 1, 1)], parts, axis=2))
        keys, values = map(self._store, rows, self.names(layer, "past"), self.names(layer, "present"))

        scores = graph.op("FusedMatMul", queries, keys, domain=CONTRIB, transB=1)
        weights = graph.op("Softmax", graph.op("Add", scores, self.bias(block, order=(1, 2, 0, 3))))
        mixed = graph.op("Reshape", graph.op("MatMul", weights, values), graph.integers(0, 1, -1))
        return graph.op("Mul", mixed, graph.constant(steps[1].repeat(shape.heads)))

    def _store(self, row: str, past: str, present: str) -> str:
        """Write the new row after the ring, and return the whole window as floats."""
        graph = self.graph
        if graph.ranges:
            row = graph.op("QuantizeLinear", row, self._one, graph.constant(np.int8(0)))
        graph.nodes.append(helper.make_node("TensorScatter", [past, row, self._new_row], [present], axis=2))
        return graph.op("DequantizeLinear", present, self._one) if graph.ranges else present


class IntegerAttention(Attention):
    """More nodes, but under half the time on a large int8 window. Each head must have keys and values of its own.

    Queries and weights get seven bits, for the reason that a layer's weights do.
    """

    layout, opset = 2, 24

    def __init__(self, graph: Builder, shape: Architecture) -> None:
        super().__init__(graph, shape)
        self._first_row = graph.op("Gather", graph.constant(ring_rows(shape, self.layout)), "phase")
        self._one = graph.constant(np.float32(1))

    def attend(self, layer: int, block: Block, packed: str, newest_only: bool) -> str:
        graph, shape, one = self.graph, self.shape, self._one
        assert graph.ranges
        key_step, value_step = cache_scale(graph.ranges, block).flatten(1)
        # A key's step differs by channel, so it is moved onto the query.
        query_step = (graph.ranges.packed[block.qkv][: shape.width] * key_step).max() / 63
        steps = graph.constant(torch.cat([query_step / key_step, key_step, value_step]), f"packed_step_{layer}")
        queries, keys, values = (f"{name}_{layer}" for name in ("queries", "keys", "values"))
        by_head = graph.op("Reshape", graph.op("Div", packed, steps), graph.integers(0, 0, -1, shape.head_size))
        graph.nodes.append(helper.make_node("Split", [by_head], [queries, keys, values], axis=2, num_outputs=3))
        keys, values = self._store(layer, keys, values)

        middle = graph.constant(np.uint8(64))
        queries = graph.op("QuantizeLinear", self.newest(queries) if newest_only else queries, one, middle)
        score_step = graph.constant(query_step * shape.head_size**-0.5)
        scores = self._product(graph.op("Transpose", queries, perm=[0, 2, 1, 3]), keys, score_step, one, middle)
        scores = graph.op("Add", scores, self.bias(block, newest_only))
        # Measured against the largest, the weights use all of their levels however widely attention is spread.
        last_axis = graph.integers(-1)
        weights = graph.op("Exp", graph.op("Sub", scores, graph.op("ReduceMax", scores, last_axis)))
        weight_step = graph.constant(np.float32(1 / 127))
        levels = graph.op("QuantizeLinear", weights, weight_step, graph.constant(np.uint8(0)))
        mixed = graph.op(
            "Div", self._product(levels, values, weight_step, one), graph.op("ReduceSum", weights, last_axis)
        )
        mixed = graph.op("Reshape", graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), graph.integers(0, 0, -1))
        return graph.op("Mul", mixed, graph.constant(value_step))

    def _store(self, layer: int, keys: str, values: str) -> list[str]:
        """Write the new rows into the ring, and return the whole window's keys and values."""
        graph, present = self.graph, self.names(layer, "present")
        parts = zip((keys, values), ([0, 2, 3, 1], [0, 2, 1, 3]), self.names(layer, "past"), present, strict=True)
        for rows, order, past, output in parts:
            rows = graph.op("QuantizeLinear", rows, self._one, graph.constant(np.int8(0)))
            inputs = [past, graph.op("Transpose", rows, perm=order), self._first_row]
            graph.nodes.append(helper.make_node("TensorScatter", inputs, [output], axis=order.index(1)))
        return present

    def _product(self, *inputs: str) -> str:
        return self.graph.op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)


def choose_attention(shape: Architecture, layout: Layout) -> type[Attention]:
    if layout == 2:
        return IntegerAttention
    return SharedKeyAttention if shape.kv_heads == shape.tokens_per_frame == 1 else FusedAttention
