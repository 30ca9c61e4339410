"""What no server could do without: a step's weight products, and one read of its cache."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np
import onnx
from onnx import helper

from sparring.aim.bundle import Bundle
from sparring.arrays import Array
from sparring.onnx_session import open_session

_PRODUCTS = ("Gemm", "MatMul", "MatMulIntegerToFloat")
_BEYOND_ANY_CACHE_BYTES = 512 << 20


def weight_products(bundle: Bundle, bots: int) -> Callable[[], object]:
    """Runs the step graph's products with weights, and not attention's, each on an input shaped as in a step."""
    model = onnx.load_from_string(bundle.graph)
    constants = {each.name: each for each in model.graph.initializer}
    nodes = [node for node in model.graph.node if node.op_type in _PRODUCTS and node.input[1] in constants]
    inputs = sorted({name for node in nodes for name in node.input if name and name not in constants})
    outputs = [node.output[0] for node in nodes]
    values = _values_in_a_step(bundle, bots, inputs + outputs)
    for node in nodes:
        node.output[0] += "_alone"

    def describe(name: str, like: Array) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(like.dtype), like.shape)

    graph = helper.make_graph(
        nodes,
        "products",
        [describe(name, values[name]) for name in inputs],
        [describe(f"{name}_alone", values[name]) for name in outputs],
        [constants[name] for name in sorted({name for node in nodes for name in node.input} & constants.keys())],
    )
    alone = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    session = open_session(alone.SerializeToString(), threads=1)
    # Tensors of one shape share a buffer, as in a step. A buffer each would slow the products and flatter the step.
    binding = session.io_binding()
    buffers: dict[tuple[object, ...], Array] = {}
    for names, bind, suffix in ((inputs, binding.bind_input, ""), (outputs, binding.bind_output, "_alone")):
        for name in names:
            value = values[name]
            buffer = buffers.setdefault((suffix, value.shape, value.dtype), value)
            bind(name + suffix, "cpu", 0, buffer.dtype.type, buffer.shape, buffer.ctypes.data)

    def run() -> object:
        session.run_with_iobinding(binding)
        return buffers  # the binding holds only their addresses

    return run


@cache
def memory_bytes_per_s() -> float:
    """One core's best of five reads."""
    block, times_s = np.ones(_BEYOND_ANY_CACHE_BYTES, np.uint8), []
    for _ in range(5):
        start_s = time.perf_counter()
        block.max()
        times_s.append(time.perf_counter() - start_s)
    return block.nbytes / min(times_s)


def _values_in_a_step(bundle: Bundle, bots: int, names: list[str]) -> dict[str, Array]:
    model = onnx.load_from_string(bundle.graph)
    feed = {
        each.name: np.zeros(
            [dim.dim_value or bots for dim in each.type.tensor_type.shape.dim],
            helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type),
        )
        for each in model.graph.input
    }
    wanted = sorted({*names} - feed.keys())
    model.graph.output.extend(
        onnx.ValueInfoProto(name=name) for name in {*wanted} - {o.name for o in model.graph.output}
    )
    return feed | dict(zip(wanted, open_session(model.SerializeToString(), 1).run(wanted, feed), strict=True))
