"""Which of a network's weights a run changes, how, and how fast."""

from typing import Any

import torch
from torch.optim import Optimizer

from sparring_models.network import Network
from sparring_models.training.config import Run
from sparring_models.training.muon import Muon

STYLE_HASTE, STYLES_ONLY_HASTE = 3, 100
"""Learning-rate factors for the styles, in a run from scratch and in one that fits nothing else."""
FINE_TUNING_HASTE = (10, 300)
"""Learning-rate factors for the identities' embeddings and for their button biases.

New identities start alike, and a button's last state predicts its next so well that a short run would never learn whose
habit it is. A run from scratch is long enough to, and leaves the button biases at zero.
"""


def make_optimisers(network: Network, run: Run) -> dict[str, Optimizer]:
    """Each of their groups has a `peak_lr`. Their names and the groups' order are part of a checkpoint."""
    _freeze(network, run)
    schedule, named = run.schedule, dict(network.named_parameters())
    styled, tuning = run.architecture.styled, run.base_buttons is not None
    identities = [named.pop(name) for name in (["identity_style"] if styled else ["identity_token", "identity_bias"])]
    habits = named.pop("identity_buttons")
    matrices = [named.pop(name) for name in list(named) if "weight" in name and "norm" not in name]
    identity_haste, habit_haste = FINE_TUNING_HASTE if tuning else (STYLE_HASTE if styled else 1, 0)
    if run.styles_only:
        identity_haste, habit_haste = STYLES_ONLY_HASTE, 0

    def group(parameters: list[Any], haste: float = 1, weight_decay: float = 0) -> dict[str, Any]:
        return {"params": parameters, "weight_decay": weight_decay, "peak_lr": schedule.learning_rate * haste}

    weights = group(matrices, weight_decay=schedule.weight_decay)
    others = [group(list(named.values())), group(identities, identity_haste), group([habits], habit_haste)]
    adam = torch.optim.AdamW(others if schedule.muon else [weights, *others], betas=(0.9, 0.98), fused=True)
    if not schedule.muon:
        return {"optimiser": adam}
    return {"optimiser": adam, "muon": Muon([weights])}


def _freeze(network: Network, run: Run) -> None:
    """Fine-tuning leaves the hand alone, since all identities depend on it. A pupil keeps its teacher's styles."""
    if run.styles_only:
        network.requires_grad_(False).identity_style.requires_grad_(True)
    elif run.architecture.styled and run.teacher:
        network.identity_style.requires_grad_(False)
    elif run.architecture.styled and run.base_buttons is not None:
        network.hand.requires_grad_(False)
