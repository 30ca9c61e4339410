"""A run's folder: its settings, its latest checkpoint, and what export needs. Nothing is pickled."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from sparring.errors import SparringError, describe_invalid
from sparring_models.training.config import Run

SETTINGS = "run.json"
CHECKPOINT = "checkpoint.safetensors"
"""The weights and the step, and the optimisers' state until the run is complete."""
CALIBRATION = "calibration.safetensors"
"""Training clips from which export sets the int8 scales."""
BASE = "base.safetensors"
"""When fine-tuning, the weights that the run began with."""
TEACHER = "teacher.safetensors"


def read_run(folder: Path) -> Run:
    try:
        return Run.model_validate_json((folder / SETTINGS).read_bytes())
    except OSError as error:
        raise SparringError(f"{folder} is not a training run: {SETTINGS}: {error.strerror}") from error
    except ValidationError as error:
        raise SparringError(f"{folder / SETTINGS}: {describe_invalid(error)}") from error


def write_run(folder: Path, run: Run) -> None:
    """A crash leaves the previous file whole."""
    partial = (folder / SETTINGS).with_suffix(".partial")
    partial.write_text(run.model_dump_json(indent=2), encoding="utf-8")
    partial.replace(folder / SETTINGS)


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The file is not left mapped: Windows would refuse to replace it."""
    try:
        return load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise SparringError(f"{path} cannot be read: {error}") from error


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    """A crash leaves the previous file whole."""
    partial = path.with_suffix(".partial")
    save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
    partial.replace(path)


def save_checkpoint(folder: Path, step: int, network: nn.Module, optimisers: Mapping[str, Optimizer]) -> None:
    tensors = {"step": torch.tensor(step), **network.state_dict(prefix="network/")}
    for kind, optimiser in optimisers.items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{kind}/{index}/{name}": value for name, value in state.items()}
    write_tensors(folder / CHECKPOINT, tensors)


def load_checkpoint(folder: Path, network: nn.Module, optimisers: Mapping[str, Optimizer] | None = None) -> int:
    """Returns the number of steps done."""
    tensors = read_tensors(folder / CHECKPOINT)
    weights = {}
    states: dict[str, dict[int, dict[str, Tensor]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in tensors.items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = value
            case [kind, index, name]:
                states[kind][int(index)][name] = value
    network.load_state_dict(weights)
    for kind, optimiser in (optimisers or {}).items():
        optimiser.load_state_dict({**optimiser.state_dict(), "state": states[kind]})
    return int(tensors["step"])
