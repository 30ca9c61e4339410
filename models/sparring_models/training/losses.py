"""What training minimises, for each kind of output."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from sparring.aim.features import STILL_DEG, TURN_KNEE_DEG
from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, MIN_LOG_SPREAD, MOVE_LEVELS, REGRESSED_TURN_DEG
from sparring.protocol.columns import BUTTONS


def mixture_losses(outputs: Tensor, turn_deg: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Negative log likelihood per frame of the turn, and of the movement axes and buttons."""
    mixture, moves, buttons = torch.split(
        outputs, [COMPONENTS * COMPONENT_WIDTH, 2 * len(MOVE_LEVELS), len(BUTTONS)], -1
    )
    weight, still, mean, spread = torch.split(torch.unflatten(mixture, -1, (COMPONENTS, -1)), [1, 2, 2, 2], -1)
    turn_deg = turn_deg[..., None, :]
    log_spread = MIN_LOG_SPREAD + functional.softplus(spread)
    deviation = (torch.asinh(turn_deg / TURN_KNEE_DEG) / 3 - mean) * torch.exp(-log_spread)
    moving = functional.logsigmoid(-still) - deviation**2 / 2 - log_spread - math.log(2 * math.pi) / 2
    per_component = torch.where(turn_deg.abs() < STILL_DEG, functional.logsigmoid(still), moving).sum(-1)
    turn_loss = -(weight[..., 0].log_softmax(-1) + per_component).logsumexp(-1)

    known = inputs.nan_to_num()
    level = ((known[..., :2] + 1) * (len(MOVE_LEVELS) - 1) / 2).round().long()
    move_loss = -torch.unflatten(moves, -1, (2, -1)).log_softmax(-1).gather(-1, level[..., None])[..., 0]
    button_loss = functional.binary_cross_entropy_with_logits(buttons, known[..., 2:], reduction="none")
    return turn_loss, (torch.cat([move_loss, button_loss], dim=-1) * ~inputs.isnan()).sum(-1)


def mse_losses(outputs: Tensor, turn_deg: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's recipe: every output regressed with squared error."""
    turn_loss = ((outputs[..., :2] - turn_deg / REGRESSED_TURN_DEG) ** 2).sum(-1)
    return turn_loss, ((outputs[..., 2:] - inputs.nan_to_num()) ** 2 * ~inputs.isnan()).sum(-1)
