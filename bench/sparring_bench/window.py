"""The paper's way to run a model: its whole window through an fp32 graph, for every frame, on a bundle's weights."""

import io
import warnings
from functools import partial

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import load
from torch import Tensor, nn

from sparring.aim.bundle import WEIGHTS, Bundle, read_checked
from sparring.aim.manifest import Manifest
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.onnx_session import open_session
from sparring_models.export.bundle import served_outputs
from sparring_models.network import AGE_BIAS_GAIN, INTENT_WIDTH, Network

MAX_RELATIVE_ERROR = 0.05
"""Against the step graph. Rounding its activations to int8 accounts for about 1%."""


class _Newest(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, intent: Tensor, identity: Tensor) -> Tensor:
        run = self.network.in_style if self.network.shape.styled else self.network
        outputs: Tensor = run(features, intent[:, None].expand(-1, features.shape[1], -1), identity)
        return outputs[:, -1]


def default_identity(manifest: Manifest, bots: int) -> Array:
    """The graph's `identity` input, which for a stroke model is a style."""
    style = manifest.identities[0].style
    return np.array([style.vector] * bots, np.float32) if style else np.zeros(bots, np.int64)


def window_graph(bundle: Bundle, bots: int = 1) -> bytes:
    """From features (bots, window, features), intent (bots, 2) and identity (bots, ...) to the newest outputs."""
    manifest, file = bundle.manifest, io.BytesIO()
    network = Network(manifest.architecture, len(manifest.identities)).eval().requires_grad_(False)
    if WEIGHTS in manifest.sha256:
        network.load_state_dict(load(read_checked(bundle.folder, manifest, WEIGHTS)))
    elif manifest.precision == "int8":
        _dequantise(bundle, network)
    else:
        raise SparringError(f"{bundle.folder} has no {WEIGHTS}, so its window cannot be recomputed")
    shape = (bots, manifest.architecture.window, len(manifest.features))
    features = np.random.default_rng(0).normal(0, 0.3, shape).astype(np.float32)
    intent = np.zeros((*shape[:2], INTENT_WIDTH), np.float32)
    feed = {"features": features, "intent": intent[:, 0], "identity": default_identity(manifest, bots)}
    with warnings.catch_warnings(action="ignore"):  # the newer exporter would need onnxscript
        examples = tuple(map(torch.from_numpy, feed.values()))
        torch.onnx.export(_Newest(network).eval(), examples, file, input_names=list(feed), dynamo=False)  # type: ignore[arg-type]

    stepped = served_outputs(bundle, features[:1], intent[:1], np.zeros(1, int))[0, -1]
    error = np.linalg.norm(open_session(file.getvalue(), 1).run(None, feed)[0][0] - stepped) / np.linalg.norm(stepped)
    if not error < MAX_RELATIVE_ERROR:
        raise SparringError(f"{manifest.name}: the recomputed window's outputs are {error:.0%} from the step graph's")
    return file.getvalue()


def _dequantise(bundle: Bundle, network: Network) -> None:
    """Read the weights back from an int8 step graph, whose nodes are in the network's order."""
    graph = onnx.load_from_string(bundle.graph).graph
    known = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}

    def constants(kind: str) -> list[dict[int, Tensor]]:
        """For each node of a kind that has any, its constant inputs by position."""
        nodes = [node for node in graph.node if node.op_type == kind]
        found = [{at: known[name] for at, name in enumerate(node.input) if name in known} for node in nodes]
        return [each for each in found if each]

    def fill(layer: nn.Module, weight: Tensor, bias: Tensor | None) -> None:
        layer.get_parameter("weight").copy_(weight)
        layer.get_parameter("bias").copy_(torch.zeros(()) if bias is None else bias)

    blocks = network.layers
    linears = [layer for block in blocks for layer in (block.qkv, block.merge, block.widen, block.narrow)]
    products = [node for node in constants("MatMulIntegerToFloat") if 1 in node]  # the others are attention's
    for linear, product in zip(linears, products, strict=True):
        fill(linear, (product[1] * product[3]).T, product[6])
    norms = [*(norm for block in blocks for norm in (block.attention_norm, block.feed_forward_norm)), network.norm]
    for norm, node in zip(norms, constants("LayerNormalization"), strict=True):
        fill(norm, node[1], node[2])
    embedding, *head = constants("Gemm")
    for token, rows in enumerate(embedding[1].split(network.token_widths)):  # type: ignore[no-untyped-call]
        part = slice(token * network.shape.width, (token + 1) * network.shape.width)
        fill(network.embed[token], rows[:, part].T, embedding[2][part])
    for linear, product in zip((network.head_in, network.head_mid, network.head_out), head, strict=True):
        fill(linear, product[1].T, product.get(2))
    ages = [node[0] for node in constants("Gather") if 0 in node and node[0].is_floating_point()]
    if not network.shape.styled:
        *ages, identity_bias, output_bias = ages
        network.identity_bias.copy_(identity_bias)
        network.head_out.bias.copy_(output_bias[0])
        network.identity_buttons.copy_((output_bias - output_bias[0])[:, -network.identity_buttons.shape[1] :])

    # A bundle has no identity token, only its keys and values. The first identity's take the place of token 0's.
    rows = torch.tensor(bundle.identity_rows[:, 0]).reshape(len(blocks), -1)
    if "packed_step_0" not in known:
        steps = [torch.cat([node[12], node[13]]).flatten() for node in constants("GroupQueryAttention")]
    else:
        steps = [known[f"packed_step_{layer}"][network.shape.width :] for layer in range(len(blocks))]
    for block, table, row, step in zip(blocks, ages, rows, steps, strict=True):
        block.age_bias.copy_(table[:, :-1] / AGE_BIAS_GAIN)
        block.qkv.register_forward_hook(partial(_set_first, nn.functional.pad(row * step, (network.shape.width, 0))))


def _set_first(row: Tensor, layer: nn.Module, inputs: object, packed: Tensor) -> Tensor:
    return torch.cat([row.expand(packed.shape[0], 1, -1), packed[:, 1:]], dim=1)
