"""Frozen networks that a run is held to, beside its recordings."""

from pathlib import Path

import torch
from torch import Tensor

from sparring.aim.features import FEATURES
from sparring.aim.manifest import Architecture
from sparring.protocol.columns import BUTTONS
from sparring_models.network import Network
from sparring_models.training import checkpoint
from sparring_models.training.config import Run
from sparring_models.training.objective import Batch


def load_teacher(folder: Path, run: Run, device: torch.device) -> Network | None:
    """A teacher's whole distribution says far more about a frame than the one action recorded, so few steps suffice."""
    return _frozen(folder / checkpoint.TEACHER, run.teacher, run, device) if run.teacher else None


class Rehearsal:
    """While fine-tuning, holds the identities that the new recordings lack to what the base model made them do."""

    def __init__(self, base: Network, identities: Tensor, kept_features: Tensor) -> None:
        self._base, self._identities, self._kept_features = base, identities, kept_features

    @classmethod
    def of(cls, folder: Path, run: Run, device: torch.device) -> "Rehearsal | None":
        taught = {name for names in run.labels.values() for name in names}
        untaught = [at for at, each in enumerate(run.identities) if each.name not in taught and not each.members]
        if run.base_buttons is None or run.styles_only or not untaught:
            return None
        base = _frozen(folder / checkpoint.BASE, run.architecture, run, device)
        new = {*run.buttons} & {*BUTTONS} - {*run.base_buttons}
        kept = [name not in new for name in FEATURES[: run.architecture.features]]
        return cls(base, torch.tensor(untaught, device=device), torch.tensor(kept, device=device))

    def loss(self, network: Network, batch: Batch) -> Tensor:
        count = max(1, len(batch["identity"]) // 3)
        identity = self._identities[torch.randint(len(self._identities), (count,))]
        # Stretched at random, to cover situations that the new recordings lack, such as a target far behind.
        stretch = torch.empty(count, 1, len(self._kept_features), device=identity.device).uniform_(-0.7, 0.9).exp()
        inputs = batch["features"][:count] * self._kept_features * stretch, batch["intent"][:count], identity
        return torch.nn.functional.smooth_l1_loss(network(*inputs), self._base(*inputs)) * 10


def _frozen(path: Path, shape: Architecture, run: Run, device: torch.device) -> Network:
    network = Network(shape, len(run.identities))
    network.load_state_dict(checkpoint.read_tensors(path))
    return network.to(device).eval().requires_grad_(False)
