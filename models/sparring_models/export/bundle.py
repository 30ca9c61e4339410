"""Write a trained network as a bundle."""

from pathlib import Path
from typing import Literal

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from sparring.aim.bundle import GRAPH, HAND, IDENTITY_ROWS, WEIGHTS, Bundle
from sparring.aim.features import FEATURES
from sparring.aim.manifest import FORMAT_VERSION, Architecture, Layout, Manifest, Quantisation
from sparring.aim.runner import LARGE_WINDOW_BYTES, Runner
from sparring.arrays import Array
from sparring_models.export.calibrate import Ranges, cache_scale, measure_ranges
from sparring_models.export.graph import step_graph
from sparring_models.export.identities import Contents, bundled_names, hashes_of, npy, with_default, without
from sparring_models.network import Network, banded_ages
from sparring_models.training import checkpoint
from sparring_models.training.config import Run
from sparring_models.training.styles import learned_identities

Precision = Literal["int8", "fp32"]


def export_run(
    run_folder: Path,
    folder: Path,
    name: str,
    precision: Precision = "int8",
    weights: bool = True,
    bundled_identities: bool = True,
    default_identity: str | None = None,
) -> Manifest:
    """Export a run's latest checkpoint."""
    run = checkpoint.read_run(run_folder)
    network = Network(run.architecture, len(run.identities))
    checkpoint.load_checkpoint(run_folder, network)
    clips = checkpoint.read_tensors(run_folder / checkpoint.CALIBRATION)
    contents = export_network(network, run, clips, folder, name, precision, weights)
    if not bundled_identities:
        taught = [identity for identities in run.labels.values() for identity in identities]
        contents = without(contents, bundled_names(contents.manifest, taught))
    if default_identity is not None:
        contents = with_default(contents, default_identity)
    contents.write(folder)
    return contents.manifest


@torch.no_grad()
def export_network(
    network: Network, run: Run, clips: dict[str, Tensor], folder: Path, name: str, precision: Precision, weights: bool
) -> Contents:
    """Two thirds of `clips` set the int8 scales, and the rest measure the result."""
    network.eval()
    styled = run.architecture.styled
    if styled:
        identities = learned_identities(network, run.identities)
    else:
        identities = tuple(identity.model_copy(update={"token": row}) for row, identity in enumerate(run.identities))
    cut = len(clips["identity"]) * 2 // 3
    ranges = (
        measure_ranges(network, **{key: values[:cut] for key, values in clips.items()}) if precision == "int8" else None
    )
    layout = _layout(run.architecture, precision)
    identity_rows = _identity_rows(network, ranges)
    files = {GRAPH: step_graph(network, ranges, layout).SerializeToString(), IDENTITY_ROWS: npy(identity_rows)}
    if styled:
        files[HAND] = npy(network.hand.packed())
    if weights:
        files[WEIGHTS] = save({key: values.half() for key, values in network.state_dict().items()})
    sha256 = hashes_of(files)
    manifest = Manifest(
        format=FORMAT_VERSION,
        layout=layout,
        name=name,
        version=sha256[GRAPH][:12],
        architecture=run.architecture,
        precision=precision,
        features=FEATURES[: run.architecture.features],
        identities=identities,
        random_from=run.random_from if styled else (),
        buttons=run.buttons,
        thresholds=dict.fromkeys(run.buttons, 0.5),
        sampling=run.sampling,
        quantisation=None,
        credit=run.credit,
        learned_from=run.learned_from,
        sha256=sha256,
    )
    if ranges:
        held_out = {key: values[cut:] for key, values in clips.items()}
        distance = measure_distance(network, Bundle(folder, manifest, files[GRAPH], identity_rows), **held_out)
        manifest = manifest.model_copy(update={"quantisation": distance})
    return Contents(manifest, files)


def served_outputs(bundle: Bundle, features: Array, intent: Array, identity: Array) -> Array:
    """(clips, frames, output_width) from the server's runner, fed a frame at a time."""
    runner, slots = Runner(bundle, len(identity)), np.arange(len(identity))
    for slot, index in enumerate(identity):
        runner.windows.set_identity(slot, index)
    return np.stack([runner.step(slots, features[:, at], intent[:, at]) for at in range(features.shape[1])], axis=1)


@torch.no_grad()
def graph_outputs(network: Network, features: Tensor, intent: Tensor, identity: Tensor) -> Tensor:
    """What `served_outputs` should be."""
    if network.shape.styled:
        return network.in_style(features, intent, network.identity_style[identity])
    outputs: Tensor = network(features, intent, identity)
    return outputs


def measure_distance(
    network: Network, bundle: Bundle, features: Tensor, intent: Tensor, identity: Tensor
) -> Quantisation:
    """The relative error is the root mean square error over that of the outputs, less each output's mean."""
    reference = graph_outputs(network, features, intent, identity).numpy()
    error = served_outputs(bundle, features.numpy(), intent.numpy(), identity.numpy()) - reference
    relative = np.linalg.norm(error) / np.linalg.norm(reference - reference.mean(axis=(0, 1)))
    return Quantisation(relative_error=round(float(relative), 5), max_error=round(float(np.abs(error).max()), 5))


def _layout(shape: Architecture, precision: Precision) -> Layout:
    large = 2 * shape.layers * shape.cache_rows * shape.width >= LARGE_WINDOW_BYTES
    return 2 if large and precision == "int8" and shape.kv_heads == shape.heads else 1


def _identity_rows(network: Network, ranges: Ranges | None) -> Array:
    """The identity token attends only to itself, so its keys and values never change."""
    tokens, rows = network.identity_token[:, None], []
    for block in network.layers:
        pair = torch.stack(block.split(block.qkv(block.attention_norm(tokens)))[1:])[:, :, :, 0]
        if ranges:
            pair = (pair / cache_scale(ranges, block)[:, None]).round().clamp(-127, 127).to(torch.int8)
        rows.append(pair)
        tokens = block(tokens, banded_ages(network.shape, 0, tokens.device))
    return torch.cat(rows).numpy()
