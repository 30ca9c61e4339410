"""The ONNX step graph: one frame per bot, attending in place to its window.

It is written node by node, because a traced graph cannot share one buffer between the past and the present cache.
"""

import onnx
import torch
from onnx import TensorProto, helper
from scipy.linalg import block_diag

from sparring.aim.manifest import STYLE_WIDTH, Layout
from sparring_models.export.attention import choose_attention
from sparring_models.export.builder import CONTRIB, Builder
from sparring_models.export.calibrate import Ranges
from sparring_models.network import INTENT_WIDTH, Network


def step_graph(network: Network, ranges: Ranges | None, layout: Layout) -> onnx.ModelProto:
    """An int8 graph with these static ranges, or an fp32 one with none."""
    shape, graph = network.shape, Builder(ranges)
    per_frame = shape.tokens_per_frame
    attention = choose_attention(shape, layout)(graph, shape)
    embedding = block_diag(*(embed.get_parameter("weight").detach().numpy().T for embed in network.embed))
    embedding_bias = torch.cat([embed.get_parameter("bias") for embed in network.embed])
    features = graph.op("Concat", "features", "style", axis=1) if shape.styled else "features"
    tokens = graph.op("Gemm", features, graph.constant(embedding), graph.constant(embedding_bias))
    tokens = graph.op("Reshape", tokens, graph.integers(-1, per_frame, shape.width))

    for layer, block in enumerate(network.layers):
        packed = graph.linear(block.qkv, graph.norm(block.attention_norm, tokens))
        # Nothing reads the action token's last output; it is there only for its keys and values.
        newest_only = layer == shape.layers - 1 and per_frame > 1
        attended = attention.attend(layer, block, packed, newest_only)
        if newest_only:
            tokens = attention.newest(tokens)
        tokens = graph.op("Add", tokens, graph.linear(block.merge, attended))
        widened = graph.linear(block.widen, graph.norm(block.feed_forward_norm, tokens))
        # The next product's range starts at zero, so quantising its input is already the ReLU.
        tokens = graph.op("Add", tokens, graph.linear(block.narrow, widened if ranges else graph.op("Relu", widened)))

    # The head stays in fp32: it is small, and its outputs are the fine detail of the hand.
    summary = graph.op("Concat", graph.op("Flatten", graph.norm(network.norm, tokens)), features, "intent", axis=1)
    if shape.styled:  # the core adds its habits
        in_bias, out_bias = graph.constant(network.head_in.bias), graph.constant(network.head_out.bias)
    else:
        in_bias = graph.op("Gather", graph.constant(network.identity_bias + network.head_in.bias), "identity")
        out_bias = graph.op("Gather", graph.constant(network.habits() + network.head_out.bias), "identity")
    hidden = graph.op("Relu", graph.op("Gemm", summary, graph.constant(network.head_in.weight.T), in_bias))
    hidden = graph.op("Add", hidden, graph.op("Relu", graph.op("Gemm", hidden, *graph.parameters(network.head_mid))))
    out_weight = graph.constant(network.head_out.weight.T)
    graph.nodes.append(helper.make_node("Gemm", [hidden, out_weight, out_bias], ["outputs"]))

    value, cache_type = helper.make_tensor_value_info, TensorProto.INT8 if ranges else TensorProto.FLOAT
    inputs = [
        value("features", TensorProto.FLOAT, ["bots", shape.features]),
        value("intent", TensorProto.FLOAT, ["bots", INTENT_WIDTH]),
        value("style", TensorProto.FLOAT, ["bots", STYLE_WIDTH])
        if shape.styled
        else value("identity", TensorProto.INT64, ["bots"]),
        value("phase", TensorProto.INT64, ["bots"]),
        *(value(name, cache_type, size) for name, size in attention.cache("past")),
    ]
    outputs = [
        value("outputs", TensorProto.FLOAT, ["bots", shape.output_width]),
        *(value(name, cache_type, size) for name, size in attention.cache("present")),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "step", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", attention.opset), helper.make_opsetid(CONTRIB, 1)],
        ir_version=10,
        producer_name="sparring",
    )
