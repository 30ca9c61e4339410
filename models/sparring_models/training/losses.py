"""What training minimises, for each kind of output."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sparring.aim.features import STILL_DEG, TURN_KNEE_DEG
from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, MIN_LOG_SPREAD, MOVE_LEVELS, REGRESSED_TURN_DEG
from sparring.protocol.columns import BUTTONS


class _Heads(NamedTuple):
    """A mixture model's outputs, by name. `log_weight` and `log_moves` are log probabilities."""

    log_weight: Tensor
    still: Tensor
    mean: Tensor
    log_spread: Tensor
    log_moves: Tensor
    buttons: Tensor


def _heads(outputs: Tensor) -> _Heads:
    widths = [COMPONENTS * COMPONENT_WIDTH, 2 * len(MOVE_LEVELS), len(BUTTONS)]
    mixture, moves, buttons = torch.split(outputs, widths, -1)
    weight, still, mean, spread = torch.split(torch.unflatten(mixture, -1, (COMPONENTS, -1)), [1, 2, 2, 2], -1)
    log_spread, log_moves = (
        MIN_LOG_SPREAD + functional.softplus(spread),
        torch.unflatten(moves, -1, (2, -1)).log_softmax(-1),
    )
    return _Heads(weight[..., 0].log_softmax(-1), still, mean, log_spread, log_moves, buttons)


def mixture_losses(outputs: Tensor, turn_deg: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Negative log likelihood per frame of the turn, and of the movement axes and buttons."""
    log_weight, still, mean, log_spread, log_moves, buttons = _heads(outputs)
    turn_deg = turn_deg[..., None, :]
    deviation = (torch.asinh(turn_deg / TURN_KNEE_DEG) / 3 - mean) * torch.exp(-log_spread)
    moving = functional.logsigmoid(-still) - deviation**2 / 2 - log_spread - math.log(2 * math.pi) / 2
    per_component = torch.where(turn_deg.abs() < STILL_DEG, functional.logsigmoid(still), moving).sum(-1)
    turn_loss = -(log_weight + per_component).logsumexp(-1)

    known = inputs.nan_to_num()
    level = ((known[..., :2] + 1) * (len(MOVE_LEVELS) - 1) / 2).round().long()
    move_loss = -log_moves.gather(-1, level[..., None])[..., 0]
    button_loss = functional.binary_cross_entropy_with_logits(buttons, known[..., 2:], reduction="none")
    return turn_loss, (torch.cat([move_loss, button_loss], dim=-1) * ~inputs.isnan()).sum(-1)


def divergence(outputs: Tensor, taught: Tensor) -> Tensor:
    """Per frame, the KL divergence of a mixture model's outputs from a teacher's, component by component."""
    ours, theirs = _heads(outputs), _heads(taught)
    misfit = ((2 * theirs.log_spread).exp() + (ours.mean - theirs.mean) ** 2) * (-2 * ours.log_spread).exp()
    moving = (ours.log_spread - theirs.log_spread + (misfit - 1) / 2) * (-theirs.still).sigmoid()
    per_component = (moving + _coin_divergence(ours.still, theirs.still)).sum(-1) + theirs.log_weight - ours.log_weight
    moves = (theirs.log_moves.exp() * (theirs.log_moves - ours.log_moves)).sum((-2, -1))
    return (
        (theirs.log_weight.exp() * per_component).sum(-1)
        + moves
        + _coin_divergence(ours.buttons, theirs.buttons).sum(-1)
    )


def _coin_divergence(logits: Tensor, taught: Tensor) -> Tensor:
    return functional.softplus(logits) - functional.softplus(taught) - taught.sigmoid() * (logits - taught)


def mse_losses(outputs: Tensor, turn_deg: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's recipe: every output regressed with squared error."""
    turn_loss = ((outputs[..., :2] - turn_deg / REGRESSED_TURN_DEG) ** 2).sum(-1)
    return turn_loss, ((outputs[..., 2:] - inputs.nan_to_num()) ** 2 * ~inputs.isnan()).sum(-1)
