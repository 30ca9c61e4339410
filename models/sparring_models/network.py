"""The identity-conditioned causal transformer, run over whole sequences under a banded mask.

Positions enter only as a learned bias by age, and every token sees the identity token. A rolling cache of the last
`window` frames therefore gives exactly these outputs, however long a bot lives.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.aim.features import ACTION_FEATURES, FEATURES
from sparring.aim.manifest import FRAME_FEATURES, STYLE_WIDTH, Architecture
from sparring.protocol.columns import BUTTONS
from sparring_models.hand import Hand, start_wide

INTENT_WIDTH = 2
AGE_BIAS_GAIN = 8.0
"""Attention logits need to move by several units; the gain lets them do so at the weights' learning rate."""
STYLE_NOISE = 0.15
"""Added to styles in training, so that the space between and around the players is learned too."""

Recipe = Literal["stroke", "mixture", "mse"]

_SIZES = {
    "compact": Architecture(
        layers=2, width=128, heads=4, kv_heads=1, feed_forward=256, head_width=128, window=32, tokens_per_frame=1
    ),
    "paper": Architecture(
        layers=4, width=256, heads=4, kv_heads=4, feed_forward=1024, head_width=128, window=60, tokens_per_frame=2
    ),
}


def preset(name: str, recipe: Recipe = "stroke") -> Architecture:
    features = len(FEATURES) if recipe == "stroke" else FRAME_FEATURES
    return _SIZES[name].model_copy(update={"output": recipe, "features": features})


PRESETS = {name: preset(name) for name in _SIZES}


class Block(nn.Module):
    """One pre-norm transformer layer."""

    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.attention_norm = nn.LayerNorm(shape.width)
        self.qkv = nn.Linear(shape.width, (shape.heads + 2 * shape.kv_heads) * shape.head_size)
        self.merge = nn.Linear(shape.width, shape.width)
        self.feed_forward_norm = nn.LayerNorm(shape.width)
        self.widen = nn.Linear(shape.width, shape.feed_forward)
        self.narrow = nn.Linear(shape.feed_forward, shape.width)
        self.dropout = nn.Dropout(dropout)
        ages = torch.arange(shape.window * shape.tokens_per_frame) / shape.tokens_per_frame
        recency = -(0.25 ** torch.arange(shape.heads))[:, None] * ages.clamp(max=12)
        self.age_bias = nn.Parameter(functional.pad(recency, (0, 1)) / AGE_BIAS_GAIN)

    def bias_table(self) -> Tensor:
        """(heads, ages + 2) the bias for each age in tokens, then for the identity token, then for a masked one."""
        return functional.pad(self.age_bias * AGE_BIAS_GAIN, (0, 1), value=-1e9)

    def split(self, packed: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values (batch, heads, tokens, head_size) from the output of `qkv`."""
        shape = self.shape
        heads = torch.unflatten(packed, -1, (-1, shape.head_size)).transpose(1, 2)
        queries, keys, values = torch.split(heads, [shape.heads, shape.kv_heads, shape.kv_heads], dim=1)
        return queries, keys, values

    def forward(self, tokens: Tensor, ages: Tensor) -> Tensor:
        queries, keys, values = self.split(self.qkv(self.attention_norm(tokens)))
        # The queries of heads that share their keys are the rows of one product.
        shared = (queries * self.shape.head_size**-0.5).reshape(keys.shape[0], keys.shape[1], -1, keys.shape[3])
        scores = shared @ keys.transpose(2, 3) + self.bias_table()[:, ages].reshape(keys.shape[1], -1, keys.shape[2])
        attended = (scores.softmax(dim=-1) @ values).view(queries.shape).transpose(1, 2).flatten(2)
        merged: Tensor = tokens + self.dropout(self.merge(attended))
        change: Tensor = self.dropout(self.narrow(self.widen(self.feed_forward_norm(merged)).relu()))
        return merged + change


class Network(nn.Module):
    """Frames of features in, the next action's distribution out.

    Intent reaches only the head. In training it comes from the future, and a history of it would give that future away.

    The paper's identity is the token in front, which cannot be blended. A stroke model's is a style that joins each
    frame's features, and all its identities share the token.
    """

    def __init__(self, shape: Architecture, identities: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        actions = len(ACTION_FEATURES)
        inputs = shape.features + (STYLE_WIDTH if shape.styled else 0)
        self.token_widths = [inputs] if shape.tokens_per_frame == 1 else [actions, inputs - actions]
        self.embed = nn.ModuleList(nn.Linear(width, shape.width) for width in self.token_widths)
        self.identity_token = nn.Parameter(torch.randn(1 if shape.styled else identities, shape.width) * 0.2)
        if shape.styled:
            self.identity_style = nn.Parameter(torch.zeros(identities, STYLE_WIDTH))
            self.hand = Hand()
        else:
            self.identity_bias = nn.Parameter(torch.zeros(identities, shape.head_width))
        self.identity_buttons = nn.Parameter(torch.zeros(identities, len(BUTTONS)))
        self.blocks = nn.ModuleList(Block(shape, dropout) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.head_in = nn.Linear(shape.width + inputs + INTENT_WIDTH, shape.head_width)
        self.head_mid = nn.Linear(shape.head_width, shape.head_width)
        self.head_out = nn.Linear(shape.head_width, shape.output_width)
        if shape.output == "mixture":
            start_wide(self.head_out)

    @property
    def layers(self) -> list[Block]:
        return [block for block in self.blocks if isinstance(block, Block)]

    def forward(self, features: Tensor, intent: Tensor, identity: Tensor) -> Tensor:
        """(batch, frames, output_width) from (batch, frames, features), (batch, frames, 2) and (batch,)."""
        if self.shape.styled:
            style = self.identity_style[identity]
            outputs = self.in_style(features, intent, style + torch.randn_like(style) * STYLE_NOISE * self.training)
        else:
            outputs = self._run(features, intent, self.identity_token[identity], self.identity_bias[identity, None])
        return outputs + self.habits()[identity, None]

    def in_style(self, features: Tensor, intent: Tensor, style: Tensor) -> Tensor:
        """A stroke model's outputs for styles (batch, STYLE_WIDTH), as its graph gives them: without habits."""
        features = torch.cat([features, style[:, None].expand(-1, features.shape[1], -1)], dim=-1)
        return self._run(features, intent, self.identity_token.expand(features.shape[0], -1), 0.0)

    def _run(self, features: Tensor, intent: Tensor, front: Tensor, head_bias: Tensor | float) -> Tensor:
        per_frame = self.shape.tokens_per_frame
        parts = torch.split(features, self.token_widths, dim=-1)
        tokens = torch.stack([embed(part) for embed, part in zip(self.embed, parts, strict=True)], dim=2).flatten(1, 2)
        tokens = torch.cat([front[:, None], tokens], dim=1)
        ages = banded_ages(self.shape, features.shape[1], features.device)
        for block in self.blocks:
            tokens = block(tokens, ages)
        summary = torch.cat([self.norm(tokens[:, per_frame::per_frame]), features, intent], dim=-1)
        hidden = (self.head_in(summary) + head_bias).relu()
        outputs: Tensor = self.head_out(hidden + self.head_mid(hidden).relu())
        return outputs

    def habits(self) -> Tensor:
        """(identities, output_width) each identity's own bias on the outputs: its buttons', and zero elsewhere."""
        return functional.pad(self.identity_buttons, (self.shape.output_width - len(BUTTONS), 0))


def banded_ages(shape: Architecture, frames: int, device: torch.device) -> Tensor:
    """(tokens, tokens) indices into `Block.bias_table`, for the identity token and `frames` frames."""
    identity = shape.window * shape.tokens_per_frame
    token = torch.arange(frames * shape.tokens_per_frame, device=device)
    frame = token // shape.tokens_per_frame
    ages = token[:, None] - token
    ages = ages.masked_fill((ages < 0) | (frame[:, None] - frame >= shape.window), identity + 1)
    ages = functional.pad(ages, (0, 0, 1, 0), value=identity + 1)
    return functional.pad(ages, (1, 0), value=identity)
