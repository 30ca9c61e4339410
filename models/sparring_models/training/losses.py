"""What training minimises, for each kind of output."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sparring._core import MAX_SQUASHED_TURN
from sparring.aim.features import STILL_DEG, TURN_KNEE_DEG
from sparring.aim.manifest import COMPONENT_WIDTH, COMPONENTS, MIN_LOG_SPREAD, MOVE_LEVELS, REGRESSED_TURN_DEG
from sparring.protocol.columns import BUTTONS

FAR, LEAST_CHANCE = 6.0, 1e-12
"""A step further than this from a component, in erfc's units, has only the least chance. It keeps floats normal."""


class _Mixture(NamedTuple):
    """A turn's outputs, by name. `log_weight` is a log probability."""

    log_weight: Tensor
    still: Tensor
    mean: Tensor
    log_spread: Tensor


def _mixture(outputs: Tensor) -> _Mixture:
    components = torch.unflatten(outputs[..., : COMPONENTS * COMPONENT_WIDTH], -1, (COMPONENTS, -1))
    # Each as (2, COMPONENTS, ...), since sums over a short last axis are slow.
    weight, still, mean, spread = torch.split(components.movedim((-1, -2), (0, 1)).contiguous(), [1, 2, 2, 2])
    return _Mixture(weight[0].log_softmax(0), still, mean, MIN_LOG_SPREAD + functional.softplus(spread))


def _keys(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """Each movement axis's log probabilities, and the buttons' logits."""
    moves = outputs[..., -2 * len(MOVE_LEVELS) - len(BUTTONS) : -len(BUTTONS)]
    return torch.unflatten(moves, -1, (2, -1)).log_softmax(-1), outputs[..., -len(BUTTONS) :]


def _by_axis(angles: Tensor) -> Tensor:
    """(..., 2) as (2, 1, ...), to meet a mixture's parts."""
    return angles.movedim(-1, 0)[:, None].contiguous()


def turn_loss(outputs: Tensor, turn_deg: Tensor) -> Tensor:
    """Negative log likelihood of each frame's turn, from a mixture model's outputs."""
    log_weight, still, mean, log_spread = _mixture(outputs)
    turn_deg = _by_axis(turn_deg)
    deviation = (torch.asinh(turn_deg / TURN_KNEE_DEG) / 3 - mean) * torch.exp(-log_spread)
    moving = functional.logsigmoid(-still) - deviation**2 / 2 - log_spread - math.log(2 * math.pi) / 2
    per_component = torch.where(turn_deg.abs() < STILL_DEG, functional.logsigmoid(still), moving).sum(0)
    return -(log_weight + per_component).logsumexp(0)


def step_loss(outputs: Tensor, squashed_before: Tensor, step_deg: Tensor, count_deg: Tensor) -> Tensor:
    """Negative log probability of each step's whole counts, from a hand's outputs: of all that would round to them."""
    log_weight, still, mean, log_spread = _mixture(outputs)
    step_deg, count_deg, before = map(_by_axis, (step_deg, count_deg, squashed_before))
    growth = (3 * (before + mean).clamp(-MAX_SQUASHED_TURN, MAX_SQUASHED_TURN)).exp()
    mean_deg, slope_deg = ((growth + sign / growth) * (TURN_KNEE_DEG / 2) for sign in (-1, 1))  # sinh and cosh
    scale = torch.exp(-log_spread) * (math.sqrt(0.5) / 3) / slope_deg
    # Measured on the far side of the mean, where erfc keeps its digits.
    centre, half = (step_deg - mean_deg).abs() * scale, count_deg / 2 * scale
    mass = (torch.erfc((centre - half).clamp(max=FAR)) - torch.erfc((centre + half).clamp(max=FAR))) / 2
    chance = torch.lerp(mass, (step_deg == 0).float(), still.sigmoid())
    return -(log_weight + (chance + LEAST_CHANCE).log().sum(0)).logsumexp(0)


def key_loss(outputs: Tensor, inputs: Tensor) -> Tensor:
    """Negative log likelihood of each frame's movement axes and buttons."""
    log_moves, buttons = _keys(outputs)
    known = inputs.nan_to_num()
    level = ((known[..., :2] + 1) * (len(MOVE_LEVELS) - 1) / 2).round().long()
    move_loss = -log_moves.gather(-1, level[..., None])[..., 0]
    button_loss = functional.binary_cross_entropy_with_logits(buttons, known[..., 2:], reduction="none")
    return (torch.cat([move_loss, button_loss], dim=-1) * ~inputs.isnan()).sum(-1)


def turn_divergence(outputs: Tensor, taught: Tensor) -> Tensor:
    """The KL divergence of each turn's or step's mixture from a teacher's, component by component."""
    ours, theirs = _mixture(outputs), _mixture(taught)
    misfit = ((2 * theirs.log_spread).exp() + (ours.mean - theirs.mean) ** 2) * (-2 * ours.log_spread).exp()
    moving = (ours.log_spread - theirs.log_spread + (misfit - 1) / 2) * (-theirs.still).sigmoid()
    per_component = (moving + _coin_divergence(ours.still, theirs.still)).sum(0) + theirs.log_weight - ours.log_weight
    return (theirs.log_weight.exp() * per_component).sum(0)


def key_divergence(outputs: Tensor, taught: Tensor) -> Tensor:
    (our_moves, our_buttons), (their_moves, their_buttons) = _keys(outputs), _keys(taught)
    moves = (their_moves.exp() * (their_moves - our_moves)).sum((-2, -1))
    return moves + _coin_divergence(our_buttons, their_buttons).sum(-1)


def _coin_divergence(logits: Tensor, taught: Tensor) -> Tensor:
    return functional.softplus(logits) - functional.softplus(taught) - taught.sigmoid() * (logits - taught)


def mse_losses(outputs: Tensor, turn_deg: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's recipe: every output regressed with squared error."""
    turn_error = ((outputs[..., :2] - turn_deg / REGRESSED_TURN_DEG) ** 2).sum(-1)
    return turn_error, ((outputs[..., 2:] - inputs.nan_to_num()) ** 2 * ~inputs.isnan()).sum(-1)
