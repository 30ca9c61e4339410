"""Write a walker's run as the folder that a server loads. Its graph draws each footstep from dice that it is given."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper
from safetensors.torch import save

from sparring import _core
from sparring.navigation.walker.bundle import GRAPH, HABITS, MANIFEST, WEIGHTS, Design, Manifest
from sparring_models.export.builder import CONTRIB, Builder
from sparring_models.export.calibrate import Ranges
from sparring_models.training.checkpoint import load_checkpoint
from sparring_models.walking.lessons import FEATURE_STEP, FEATURE_ZERO
from sparring_models.walking.network import BINS, CEILING, Head, WalkNetwork
from sparring_models.walking.run import read_run

TEMPERATURES = (0.85, 1.0, 0.85)
"""Of the turn, the speed and the swerve. At 1, a walker's odd turns lead to more, and it fidgets."""


def export_walker(run_folder: Path, out: Path, name: str, quantised: bool, with_weights: bool) -> Manifest:
    run, _ = read_run(run_folder)
    network = WalkNetwork(run.width, len(run.players))
    steps = load_checkpoint(run_folder, network)
    files = {GRAPH: build_graph(network, quantised), HABITS: (run_folder / HABITS).read_bytes()}
    if with_weights:
        files[WEIGHTS] = save({key: weights.half() for key, weights in network.state_dict().items()})
    hashes = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    manifest = Manifest(**run.model_dump(include={*Design.model_fields}), name=name, steps=steps, sha256=hashes)
    out.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        (out / file).write_bytes(content)
    (out / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return manifest


@torch.no_grad()
def build_graph(network: WalkNetwork, quantised: bool) -> bytes:
    first, *later = network.layers()
    ranges = dict.fromkeys(network.modules(), (0.0, CEILING))
    ranges[first] = -FEATURE_ZERO * FEATURE_STEP, (255 - FEATURE_ZERO) * FEATURE_STEP
    graph = Builder(Ranges(inputs=ranges) if quantised else None)
    style = graph.op("Gather", graph.constant(network.style_bias(network.styles)), "style")
    context = _bounded(graph, graph.op("Add", graph.linear(first, "features"), style))
    for layer in later:
        context = _bounded(graph, graph.linear(layer, context))
    picks: list[str] = []
    for choice, head in enumerate(network.choices()):
        last = graph.op("Gather", "last", graph.constant(np.int64(choice)), axis=1)
        die = graph.op("Gather", "dice", graph.integers(choice), axis=1)
        logits = _logits(graph, head, context, [last, *picks])
        picks.append(_draw(graph, graph.op("Mul", logits, graph.constant(np.float32(1 / TEMPERATURES[choice]))), die))
    columns = [graph.op("Unsqueeze", pick, graph.integers(1)) for pick in picks]
    graph.nodes.append(helper.make_node("Concat", columns, ["bins"], axis=1))
    inputs = [
        helper.make_tensor_value_info("features", TensorProto.FLOAT, ["bots", _core.WALK_FEATURES]),
        helper.make_tensor_value_info("style", TensorProto.INT64, ["bots"]),
        helper.make_tensor_value_info("last", TensorProto.INT64, ["bots", 3]),
        helper.make_tensor_value_info("dice", TensorProto.FLOAT, ["bots", 3]),
    ]
    outputs = [helper.make_tensor_value_info("bins", TensorProto.INT64, ["bots", 3])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "walk", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


def _bounded(graph: Builder, values: str) -> str:
    """In int8 the next layer's rounding does this."""
    if graph.ranges:
        return values
    return graph.op("Clip", values, graph.constant(np.float32(0)), graph.constant(np.float32(CEILING)))


def _logits(graph: Builder, head: Head, context: str, known: list[str]) -> str:
    hidden = graph.linear(head.hidden, context)
    for table, bins in zip(head.told, known, strict=True):
        hidden = graph.op("Add", hidden, graph.op("Gather", graph.constant(table), bins))
    hidden = _bounded(graph, hidden)
    after = graph.op("Mul", graph.linear(head.gate, hidden), graph.op("Gather", graph.constant(head.after), known[0]))
    return graph.op("Add", graph.linear(head.logits, hidden), after)


def _draw(graph: Builder, logits: str, die: str) -> str:
    """The first bin whose running chance passes the die. The last bin always does."""
    running = np.triu(np.ones((BINS, BINS), np.float32))
    running[:, -1] = 2
    chances = graph.op("MatMul", graph.op("Softmax", logits), graph.constant(running))
    passed = graph.op("Cast", graph.op("Greater", chances, die), to=TensorProto.FLOAT)
    return graph.op("ArgMax", passed, axis=1, keepdims=0)
