"""Writes an ONNX graph's nodes, in int8 if it is given static ranges."""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from sparring.arrays import Array
from sparring_models.export.calibrate import Ranges

CONTRIB = "com.microsoft"
_WEIGHT_LEVELS = 63
"""Seven bits: without VNNI, the processor sums pairs of products in 16 bits, which eight-bit weights would saturate."""


class Builder:
    def __init__(self, ranges: Ranges | None) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.ranges = ranges

    def op(self, kind: str, *inputs: str, domain: str | None = None, **attributes: object) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], output, None, domain, None, **attributes))
        return output

    def constant(self, value: torch.Tensor | Array | np.generic, name: str | None = None) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, name or f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def parameters(self, layer: nn.Linear) -> tuple[str, str]:
        return self.constant(layer.weight.T), self.constant(layer.bias)

    def norm(self, layer: nn.LayerNorm, tokens: str) -> str:
        return self.op(
            "LayerNormalization", tokens, self.constant(layer.weight), self.constant(layer.bias), epsilon=layer.eps
        )

    def linear(self, layer: nn.Linear, tokens: str) -> str:
        if self.ranges is None:
            weight, bias = self.parameters(layer)
            return self.op("Add", self.op("MatMul", tokens, weight), bias)
        # Static scales: one taken from the batch would let one bot change another's output.
        low, high = self.ranges.inputs[layer]
        step = np.float32((high - low) / 255)
        scale, zero = self.constant(step), self.constant(np.uint8(round(-low / step)))
        weight_scale = layer.weight.abs().amax(dim=1).clamp(min=1e-8) / _WEIGHT_LEVELS
        weights = self.constant((layer.weight.T / weight_scale).round().to(torch.int8))
        quantised = self.op("QuantizeLinear", tokens, scale, zero)
        return self.op(
            "MatMulIntegerToFloat",
            *(quantised, weights, scale, self.constant(weight_scale), zero, "", self.constant(layer.bias)),
            domain=CONTRIB,
        )
