"""A batch's losses, for a network of any recipe."""

from typing import NamedTuple

import torch
from torch import Tensor

from sparring.aim.manifest import HAND_WIDTH
from sparring_models.network import Network
from sparring_models.training import losses

Batch = dict[str, Tensor]


class Prediction(NamedTuple):
    outputs: Tensor
    turns: Tensor
    """A row for each turn that is learned from: a frame's outputs, or in a stroke model the hand's for one step."""
    where: tuple[Tensor, ...]
    """The clip, frame and any step of each of those."""


def predict(network: Network, batch: Batch) -> Prediction:
    outputs = network(batch["features"], batch["intent"] * (network.shape.output != "mse"), batch["identity"])
    aiming = _aiming(batch)
    if not network.shape.styled:
        where = aiming.nonzero(as_tuple=True)
        return Prediction(outputs, outputs[where], where)
    where = (aiming[..., None] & ~batch["step_deg"][..., 0].isnan()).nonzero(as_tuple=True)
    context = outputs[..., :HAND_WIDTH].flatten(0, 1).index_select(0, where[0] * outputs.shape[1] + where[1])
    return Prediction(outputs, network.hand(context, batch["hand_inputs"][where]), where)


def recorded_losses(network: Network, batch: Batch, predicted: Prediction) -> tuple[Tensor, Tensor]:
    """Against what the players did: the mean loss a frame of the turn, and of the other actions."""
    outputs, turns, where = predicted
    if network.shape.output == "mse":
        turn, keys = losses.mse_losses(outputs, batch["turn_deg"], batch["inputs"])
        return _means(batch, turn[where], keys)
    if network.shape.styled:
        before, count_deg = batch["hand_inputs"][..., :2][where], batch["count_deg"][where[:2]]
        turn = losses.step_loss(turns, before, batch["step_deg"][where], count_deg)
    else:
        turn = losses.turn_loss(turns, batch["turn_deg"][where])
    return _means(batch, turn, losses.key_loss(outputs, batch["inputs"]))


def divergence(batch: Batch, predicted: Prediction, taught: Prediction) -> Tensor:
    """The mean a frame, from a teacher's distributions."""
    turn = losses.turn_divergence(predicted.turns, taught.turns)
    return torch.stack(_means(batch, turn, losses.key_divergence(predicted.outputs, taught.outputs))).sum()


def _aiming(batch: Batch) -> Tensor:
    """A served bot with no target is given a place to look at, so those turns are not worth learning."""
    return (batch["weight"] > 0) & batch["has_target"]


def _means(batch: Batch, turn: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
    return turn.sum() / (_aiming(batch).sum() + 1), (keys * batch["weight"]).sum() / (batch["weight"].sum() + 1)
