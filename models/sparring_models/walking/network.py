"""The walker's network. It draws a footstep's turn, then its speed, then its swerve, each knowing those before."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring import _core

BINS, STYLE_WIDTH, HEAD_WIDTH, LAYERS = _core.WALK_BINS, 8, 128, 3
CEILING = 6.0
"""No activation passes this, so int8 needs no calibration."""


def bounded(values: Tensor) -> Tensor:
    return functional.hardtanh(values, 0, CEILING)


class Head(nn.Module):
    """One of the three choices. People often keep to the last bin, so that has a way straight to the logits."""

    def __init__(self, width: int, earlier_choices: int) -> None:
        super().__init__()
        self.hidden, self.logits, self.gate = (
            nn.Linear(width, HEAD_WIDTH),
            nn.Linear(HEAD_WIDTH, BINS),
            nn.Linear(HEAD_WIDTH, 1),
        )
        self.told = nn.Parameter(0.1 * torch.randn(1 + earlier_choices, BINS + 1, HEAD_WIDTH))
        self.after = nn.Parameter(torch.eye(BINS + 1, BINS))
        nn.init.ones_(self.gate.bias)

    def forward(self, context: Tensor, known: list[Tensor]) -> Tensor:
        """`known` is the one-hot bin of the last footstep, and of each earlier choice in this one."""
        hidden = bounded(self.hidden(context) + torch.cat(known, dim=1) @ self.told.flatten(0, 1))
        logits: Tensor = self.logits(hidden) + self.gate(hidden) * (known[0] @ self.after)
        return logits


class WalkNetwork(nn.Module):
    def __init__(self, width: int, players: int) -> None:
        super().__init__()
        self.styles = nn.Parameter(torch.zeros(1 + players, STYLE_WIDTH))
        self.style_bias = nn.Linear(STYLE_WIDTH, width, bias=False)
        self.trunk = nn.ModuleList(nn.Linear(size, width) for size in (_core.WALK_FEATURES, *[width] * (LAYERS - 1)))
        self.heads = nn.ModuleList(Head(width, choice) for choice in range(3))

    def layers(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], list(self.trunk))

    def choices(self) -> list[Head]:
        return cast(list[Head], list(self.heads))

    def forward(self, features: Tensor, styles: Tensor, bins: Tensor) -> Tensor:
        """The loss (footsteps, 3) of each choice, in nats. `bins` is (footsteps, 2, 3), as in Lessons."""
        first, *later = self.trunk
        context = bounded(first(features) + self.style_bias(functional.embedding(styles, self.styles)))
        for layer in later:
            context = bounded(layer(context))
        one_hot = (bins[..., None] == torch.arange(BINS + 1, device=bins.device)).to(context.dtype)
        losses = []
        for choice, head in enumerate(self.heads):
            logits = head(context, [one_hot[:, 0, choice], *one_hot[:, 1, :choice].unbind(1)])
            losses.append(functional.cross_entropy(logits.float(), bins[:, 1, choice], reduction="none"))
        losses[2] = losses[2] * (bins[:, 1, 1] > 0)  # whoever stands does not swerve
        return torch.stack(losses, dim=1)
