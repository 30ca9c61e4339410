"""The ONNX step graph: one frame per bot, attending in place to its window.

It is written node by node, because a traced graph cannot share one buffer between the past and the present cache.
"""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from scipy.linalg import block_diag
from torch import nn

from sparring.aim.features import FEATURES
from sparring.aim.manifest import Architecture
from sparring.aim.runner import cache_names
from sparring.arrays import Array
from sparring_models.export.calibrate import Ranges, cache_scale
from sparring_models.network import INTENT_WIDTH, Block, Network

_CONTRIB = "com.microsoft"
_WEIGHT_LEVELS = 63
"""Seven bits: without VNNI, the processor sums pairs of products in 16 bits, which eight-bit weights would saturate."""


def step_graph(network: Network, ranges: Ranges | None) -> onnx.ModelProto:
    """An int8 graph with these static ranges, or an fp32 one with none."""
    shape, graph = network.shape, _Builder(ranges)
    per_frame = shape.tokens_per_frame
    batch = graph.op("Shape", "phase")
    lengths = [
        graph.op("Expand", graph.constant(np.int32(shape.cache_rows - 1)), batch),
        graph.constant(np.int32(shape.cache_rows)),
        graph.op("Expand", graph.constant(np.int32(per_frame)), batch) if per_frame > 1 else "",
    ]
    ages = graph.op("Cast", graph.constant(ring_ages(shape)), to=TensorProto.INT32)
    embedding = block_diag(*(embed.get_parameter("weight").detach().numpy().T for embed in network.embed))
    embedding_bias = torch.cat([embed.get_parameter("bias") for embed in network.embed])
    tokens = graph.op("Gemm", "features", graph.constant(embedding), graph.constant(embedding_bias))
    tokens = graph.op("Reshape", tokens, graph.constant(np.array([-1, per_frame, shape.width])))

    past, present = cache_names(shape.layers, "past"), cache_names(shape.layers, "present")
    for layer, block in enumerate(network.layers):
        pair = slice(2 * layer, 2 * layer + 2)
        attended = graph.attention(block, tokens, ages, lengths, past[pair], present[pair])
        if layer == shape.layers - 1 and per_frame > 1:
            # Nothing reads the action token's output; it is here only for its keys and values.
            newest = graph.constant(np.array([per_frame - 1]))
            tokens, attended = (graph.op("Gather", each, newest, axis=1) for each in (tokens, attended))
        tokens = graph.op("Add", tokens, graph.linear(block.merge, attended))
        widened = graph.linear(block.widen, graph.norm(block.feed_forward_norm, tokens))
        # The next product's range starts at zero, so quantising its input is already the ReLU.
        tokens = graph.op("Add", tokens, graph.linear(block.narrow, widened if ranges else graph.op("Relu", widened)))

    # The head stays in fp32: it is small, and its outputs are the fine detail of the hand.
    summary = graph.op("Concat", graph.op("Flatten", graph.norm(network.norm, tokens)), "features", "intent", axis=1)
    bias = graph.op("Gather", graph.constant(network.identity_bias + network.head_in.bias), "identity")
    hidden = graph.op("Relu", graph.op("Gemm", summary, graph.constant(network.head_in.weight.T), bias))
    hidden = graph.op("Add", hidden, graph.op("Relu", graph.op("Gemm", hidden, *graph.parameters(network.head_mid))))
    bias = graph.op("Gather", graph.constant(network.habits() + network.head_out.bias), "identity")
    graph.nodes.append(helper.make_node("Gemm", [hidden, graph.constant(network.head_out.weight.T), bias], ["outputs"]))

    value, cache_type = helper.make_tensor_value_info, TensorProto.INT8 if ranges else TensorProto.FLOAT
    cache_shape: list[str | int] = ["bots", shape.kv_heads, shape.cache_rows, shape.head_size]
    inputs = [
        value("features", TensorProto.FLOAT, ["bots", len(FEATURES)]),
        value("intent", TensorProto.FLOAT, ["bots", INTENT_WIDTH]),
        value("identity", TensorProto.INT64, ["bots"]),
        value("phase", TensorProto.INT64, ["bots"]),
        *(value(name, cache_type, cache_shape) for name in past),
    ]
    outputs = [
        value("outputs", TensorProto.FLOAT, ["bots", shape.output_width]),
        *(value(name, cache_type, cache_shape) for name in present),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "step", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=10,
        producer_name="sparring",
    )


def ring_ages(shape: Architecture) -> Array:
    """(phases, new tokens, cache rows) indices into `Block.bias_table`, for each value of `Windows.phase`."""
    per_frame, ring = shape.tokens_per_frame, shape.window - 1
    identity = shape.window * per_frame
    frames = np.arange(2 * ring)[:, None, None]
    frame_ages = np.concatenate([(frames - 1 - np.arange(ring)) % ring + 1, np.zeros_like(frames)], axis=2)
    frame_ages = frame_ages.repeat(per_frame, axis=2)
    ages = frame_ages * per_frame + np.arange(per_frame)[:, None] - np.arange(identity) % per_frame
    ages = np.where((frame_ages > frames) | (ages < 0), identity + 1, ages)
    return np.pad(ages, ((0, 0), (0, 0), (1, 0)), constant_values=identity).astype(np.int16)


class _Builder:
    def __init__(self, ranges: Ranges | None) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._ranges = ranges

    def op(self, kind: str, *inputs: str, domain: str | None = None, **attributes: object) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], output, None, domain, None, **attributes))
        return output

    def constant(self, value: torch.Tensor | Array | np.generic) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def parameters(self, layer: nn.Linear) -> tuple[str, str]:
        return self.constant(layer.weight.T), self.constant(layer.bias)

    def norm(self, layer: nn.LayerNorm, tokens: str) -> str:
        return self.op(
            "LayerNormalization", tokens, self.constant(layer.weight), self.constant(layer.bias), epsilon=layer.eps
        )

    def linear(self, layer: nn.Linear, tokens: str) -> str:
        if self._ranges is None:
            weight, bias = self.parameters(layer)
            return self.op("Add", self.op("MatMul", tokens, weight), bias)
        # Static scales: one taken from the batch would let one bot change another's output.
        low, high = self._ranges.inputs[layer]
        step = np.float32((high - low) / 255)
        scale, zero = self.constant(step), self.constant(np.uint8(round(-low / step)))
        weight_scale = layer.weight.abs().amax(dim=1).clamp(min=1e-8) / _WEIGHT_LEVELS
        weights = self.constant((layer.weight.T / weight_scale).round().to(torch.int8))
        quantised = self.op("QuantizeLinear", tokens, scale, zero)
        return self.op(
            "MatMulIntegerToFloat",
            *(quantised, weights, scale, self.constant(weight_scale), zero, "", self.constant(layer.bias)),
            domain=_CONTRIB,
        )

    def attention(
        self, block: Block, tokens: str, ages: str, lengths: list[str], past: list[str], present: list[str]
    ) -> str:
        # onnxruntime folds the first two nodes into a table when it loads the graph.
        table = self.op("Gather", self.constant(block.bias_table()), ages, axis=1)
        bias = self.op("Gather", self.op("Transpose", table, perm=[1, 0, 2, 3]), "phase")
        packed = self.linear(block.qkv, self.norm(block.attention_norm, tokens))
        scales, output = ["", ""], f"attended_{len(self.nodes)}"
        if self._ranges:
            scales = [self.constant(scale[None, :, None]) for scale in cache_scale(self._ranges, block)]
        last_row, rows, new_rows = lengths
        inputs = [packed, "", "", *past, last_row, rows, "", "", "", bias, "", *scales, "", "", new_rows]
        node = helper.make_node("GroupQueryAttention", inputs, [output, *present], output, domain=_CONTRIB)
        attributes: dict[str, int | str] = {"num_heads": block.shape.heads, "kv_num_heads": block.shape.kv_heads}
        if self._ranges:
            attributes |= {"k_quant_type": "PER_CHANNEL", "v_quant_type": "PER_CHANNEL", "kv_cache_bit_width": 8}
        node.attribute.extend(helper.make_attribute(*attribute) for attribute in attributes.items())
        self.nodes.append(node)
        return output
