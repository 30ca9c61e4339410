"""The hand of a stroke model, as training runs it. server/core/hand.cpp runs it in play, and makes its inputs."""

import torch
from torch import Tensor, nn

from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, HAND_INPUTS, HAND_WIDTH
from sparring.arrays import Array


class Hand(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(HAND_INPUTS, HAND_WIDTH, bias=False)
        self.mid = nn.Linear(HAND_WIDTH, HAND_WIDTH)
        self.out = nn.Linear(HAND_WIDTH, COMPONENTS * COMPONENT_WIDTH)
        start_wide(self.out)

    def forward(self, context: Tensor, inputs: Tensor) -> Tensor:
        """A step's mixture, from (..., HAND_WIDTH) and (..., HAND_INPUTS). Its means are changes from the last step."""
        hidden = (context + self.first(inputs)).relu()
        mixture: Tensor = self.out(hidden + self.mid(hidden).relu())
        return mixture

    def packed(self) -> Array:
        """As a bundle holds it."""
        parts = self.first.weight.T, self.mid.weight.T, self.mid.bias, self.out.weight.T, self.out.bias
        return torch.cat([part.detach().flatten() for part in parts]).numpy()


def start_wide(layer: nn.Linear) -> None:
    """For a layer whose outputs begin with a mixture. Narrow components make the first steps' gradients enormous."""
    layer.bias.data[: COMPONENTS * COMPONENT_WIDTH].view(COMPONENTS, -1)[:, -2:] = 3.0
