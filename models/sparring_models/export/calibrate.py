"""The ranges that activations take on training clips, from which the int8 graph gets its static scales."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from sparring_models.network import Block, Network

CLIPPED_SHARE = 1e-5
"""Cutting off this share of a product's inputs, at each end, buys finer steps for the rest."""


@dataclass(frozen=True)
class Ranges:
    inputs: dict[nn.Module, tuple[float, float]] = field(default_factory=dict)
    """Per linear layer; each range includes zero."""
    packed: dict[nn.Module, Tensor] = field(default_factory=dict)
    """Per linear layer, the largest size of each output channel."""


def measure_ranges(network: Network, features: Tensor, intent: Tensor, identity: Tensor) -> Ranges:
    ranges = Ranges()

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], outputs: Tensor) -> None:
        values = inputs[0].flatten()
        rank = 1 + int(len(values) * CLIPPED_SHARE)
        low, high = values.topk(rank, largest=False).values[-1].item(), values.topk(rank).values[-1].item()
        ranges.inputs[layer] = min(low, 0.0), max(high, 1e-6)
        ranges.packed[layer] = outputs.abs().amax(dim=(0, 1))

    # Every identity's token or style must fit, whether or not a clip has it.
    everyone = torch.arange(len(network.identity_buttons))
    clips = torch.cat([torch.arange(len(identity)), everyone % len(identity)])
    hooks = [each.register_forward_hook(record) for each in network.blocks.modules() if isinstance(each, nn.Linear)]
    network(features[clips], intent[clips], torch.cat([identity, everyone]))
    for hook in hooks:
        hook.remove()
    return ranges


def cache_scale(ranges: Ranges, block: Block) -> Tensor:
    """(2, kv_heads, head_size) the step of the int8 cache, for keys and for values."""
    _, keys, values = block.split(ranges.packed[block.qkv][None, None])
    return torch.cat([keys, values])[:, :, 0].clamp(min=1e-6) / 127
