"""`manifest.json`: everything about a model bundle but its weights."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from sparring import _core
from sparring.aim.features import FEATURES
from sparring.protocol.columns import BUTTONS, Button
from sparring.protocol.messages import Fraction

FORMAT_VERSION = 2
Format = Literal[1, 2]
"""They differ in how the graph keeps a window: see server/core/windows.hpp. Both are current."""
MOVE_LEVELS, COMPONENTS, COMPONENT_WIDTH = _core.MOVE_LEVELS, _core.COMPONENTS, _core.COMPONENT_WIDTH
MIN_LOG_SPREAD, REGRESSED_TURN_DEG = _core.MIN_LOG_SPREAD, _core.REGRESSED_TURN_DEG
"""server/core/sampling.hpp explains the model's outputs."""


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Architecture(Part):
    layers: PositiveInt
    width: PositiveInt
    heads: PositiveInt
    kv_heads: PositiveInt
    feed_forward: PositiveInt
    head_width: PositiveInt
    window: Annotated[int, Field(ge=2)]
    """Frames that each layer attends to, the newest included."""
    tokens_per_frame: Literal[1, 2]
    """2 for alternating action and state tokens; 1 for both in one token."""
    output: Literal["mixture", "mse"] = "mixture"

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    @property
    def cache_rows(self) -> int:
        """The identity token, the past frames and the new one."""
        return 1 + self.window * self.tokens_per_frame

    def ring_frames(self, layout: Format) -> int:
        """Format 1 keeps the new frame outside the ring."""
        return self.window - 1 if layout == 1 else self.window

    @property
    def output_width(self) -> int:
        turn_and_moves = COMPONENTS * COMPONENT_WIDTH + 2 * len(MOVE_LEVELS) if self.output == "mixture" else 4
        return turn_and_moves + len(BUTTONS)


class Identity(Part):
    name: str
    skill: Fraction
    """The skill of a bot that was given none."""
    pace: PositiveFloat = 1.0
    """How fast its player turned in fights, against the others in the same recordings."""


class Sampling(Part):
    """How a mixture model is played. docs/model.md explains intent, and how these were chosen."""

    yaw_deg: tuple[PositiveFloat, PositiveFloat] = (14.0, 1.9)
    """The yaw error that a bot intends at skill 0 and at skill 1, at a visible target 8 degrees tall."""
    pitch_deg: tuple[PositiveFloat, PositiveFloat] = (2.2, 1.6)
    """The same for pitch. People who miss by more are aiming at the floor, which would be a constant offset."""
    hidden_factor: PositiveFloat = 3.5
    projectile_factor: PositiveFloat = 2.5
    lapse: float = 0.3
    """The spread, in log units, of a slow random drift in the intended error."""
    lapse_s: PositiveFloat = 2.0
    temperature: tuple[float, float] = (1.0, 0.65)
    """Scales the spread of each mixture component, at skill 0 and at skill 1."""
    pace_exponent: float = 0.5
    """Turns are scaled by the identity's pace to this power. Following its own turns, the model amplifies it."""


class Quantisation(Part):
    """How far the int8 graph's outputs lay from the float network's, on clips that set none of its scales."""

    relative_error: float
    max_error: float


class Manifest(Part):
    format: Format = 1
    name: str
    version: str
    architecture: Architecture
    precision: Literal["int8", "fp32"]
    features: tuple[str, ...]
    identities: Annotated[tuple[Identity, ...], Field(min_length=1)]
    """The first is the default."""
    buttons: tuple[Button, ...]
    thresholds: dict[Button, Fraction]
    sampling: Sampling
    quantisation: Quantisation | None
    credit: str
    sha256: dict[str, str]

    @model_validator(mode="after")
    def _features_are_known(self) -> Self:
        if self.features != FEATURES[: len(self.features)]:
            raise ValueError("the model takes features that this version of Sparring does not compute")
        return self
