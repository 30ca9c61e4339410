"""`manifest.json`: everything about a model bundle but its weights."""

from collections import Counter
from typing import Annotated, Final, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from sparring import _core
from sparring.aim.features import FEATURES
from sparring.protocol.buttons import MAX_OWN_BUTTONS, ButtonName
from sparring.protocol.columns import BUTTONS, Button
from sparring.protocol.messages import Fraction

FORMAT_VERSION: Final = 4
Layout = Literal[1, 2]
"""How a graph keeps a window: see server/core/windows.hpp."""
FRAME_FEATURES = 42
"""How many of the features a model takes that draws whole frames."""
STYLE_WIDTH, HAND_WIDTH, HAND_INPUTS = _core.STYLE_WIDTH, _core.HAND_WIDTH, _core.HAND_INPUTS
MOVE_LEVELS, COMPONENTS, COMPONENT_WIDTH = _core.MOVE_LEVELS, _core.COMPONENTS, _core.COMPONENT_WIDTH
MIN_LOG_SPREAD, REGRESSED_TURN_DEG = _core.MIN_LOG_SPREAD, _core.REGRESSED_TURN_DEG
"""server/core/sampling.hpp explains the model's outputs."""
PRESS_AGES, PRESS_CUES, MAX_LOG_RATE = _core.PRESS_AGES, _core.PRESS_CUES, 20.0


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
    output: Literal["stroke", "mixture", "mse"] = "mixture"
    """A stroke model draws each tick's turn. The others give a frame's: regression aims well but never pauses or
    flicks, and a mixture's turn is a staircase when it is spread over a fast game's ticks."""
    features: Annotated[int, Field(ge=FRAME_FEATURES)] = FRAME_FEATURES
    """It takes the first so many."""

    @property
    def styled(self) -> bool:
        """Whether identities are points in a style space, in place of a token each."""
        return self.output == "stroke"

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    @property
    def cache_rows(self) -> int:
        """The identity token, the past frames and the new one."""
        return 1 + self.window * self.tokens_per_frame

    def ring_frames(self, layout: Layout) -> int:
        """Layout 1 keeps the new frame outside the ring."""
        return self.window - 1 if layout == 1 else self.window

    @property
    def output_width(self) -> int:
        if self.output == "mse":
            return 4 + len(BUTTONS)
        turn = HAND_WIDTH if self.output == "stroke" else COMPONENTS * COMPONENT_WIDTH
        return turn + 2 * len(MOVE_LEVELS) + len(BUTTONS)


Count = Annotated[float, Field(ge=1e-4, le=10)]


class Style(Part):
    """A stroke model's identity. The first two are learned, and the rest are measured from the recordings."""

    vector: Annotated[tuple[float, ...], Field(min_length=STYLE_WIDTH, max_length=STYLE_WIDTH)] = (0.0,) * STYLE_WIDTH
    button_bias: dict[Button, float] = Field(default_factory=dict)
    mice: Annotated[tuple[tuple[Count, Count], ...], Field(min_length=1)]
    """Each is the yaw and the pitch of one count, in degrees. A bot's seed picks one."""
    looseness: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.0)
    """Scales the yaw and pitch error that a bot intends. It belongs to the game, as `skill` does to the player."""
    lift: float = 0.0
    """The default aim point, in target heights above the centre."""


LogRate = Annotated[float, Field(ge=-MAX_LOG_RATE, le=MAX_LOG_RATE)]


class Rate(Part):
    """The logarithm of a button's changes a second. server/core/presses.hpp has the ages and the cues."""

    by_age: Annotated[tuple[LogRate, ...], Field(min_length=PRESS_AGES, max_length=PRESS_AGES)]
    by_cue: dict[str, LogRate] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _cues_are_known(self) -> Self:
        if unknown := self.by_cue.keys() - PRESS_CUES:
            raise ValueError(f"{min(unknown)!r} is not one of the cues {', '.join(PRESS_CUES)}")
        return self


class Presses(Part):
    press: Rate
    release: Rate


class Identity(Part):
    name: str
    skill: Fraction
    """The skill of a bot that was given none."""
    pace: PositiveFloat = 1.0
    """How fast its player turned in fights, against the others in the same recordings. A stroke model ignores it."""
    style: Style | None = None
    members: tuple[str, ...] = ()
    """In a stroke model, the players of a group. Each of its bots varies about its style as they do."""
    held_out: bool = False
    """Whether only the style was fitted to this player, so that the network has never learned from them."""
    presses: dict[ButtonName, Presses | None] = Field(default_factory=dict)
    """The buttons that its player's habit presses in place of the network. None is for one that they never press."""
    token: NonNegativeInt | None = None
    """In a model with no style space, its row in the bundle's other files. Before format 4, its place in the list."""


T = TypeVar("T")
BySkill = Annotated[tuple[T, ...], Field(min_length=2)]
"""Values at evenly spaced skills from 0 to 1."""


class Sampling(Part):
    """How a model that samples is played.

    People spend much of a match not trying to hit, so the model is told its intent: in training, the mean error that
    the person went on to have 0.2 to 0.7 s later. In play these set it. They were tuned by replaying training matches,
    and the pitch for projectiles by playing Doom.
    """

    yaw_deg: BySkill[PositiveFloat] = (14.0, 1.9)
    """The yaw error that a bot intends, at a visible target 8 degrees tall."""
    pitch_deg: BySkill[PositiveFloat] = (2.2, 1.6)
    """The same for pitch. People who miss by more are aiming at the floor, which would be a constant offset."""
    hidden_factor: PositiveFloat = 3.5
    projectile_factor: PositiveFloat = 2.5
    """These loosen it while the target is hidden, and with a weapon that needs lead."""
    lapse: float = 0.3
    """The spread, in log units, of a slow random drift in the intended error."""
    lapse_s: PositiveFloat = 2.0
    temperature: BySkill[float] = (1.0, 0.65)
    """Scales the spread of each mixture component."""
    pace_exponent: float = 0.5
    """Turns are scaled by the identity's pace to this power. Following its own turns, the model amplifies it."""
    patience: BySkill[Fraction] = (0.0, 0.0)
    """How much of a larger error than it intends a bot puts up with for the moment, in log units. With none, every
    flick would be as violent as a person's worst."""
    hidden_patience: BySkill[Fraction] = (0.0, 0.0)
    patience_s: PositiveFloat = 1.0
    """With a target in sight, patience fades over this time."""
    seed_fire_s: Annotated[float, Field(ge=0)] = 0.0
    """For how long a bot may be on its target without firing, before the paper's rule pulls the trigger."""
    group_spread: Annotated[float, Field(ge=0, le=2)] = 1.0
    """How much a group's bots vary in style, against its members."""
    projectile_pitch_share: PositiveFloat = 1.0
    """The share of `projectile_factor` that loosens pitch. A bot that aims far below its target blows itself up."""


class Quantisation(Part):
    """How far the int8 graph's outputs lay from the float network's, on clips that set none of its scales."""

    relative_error: float
    max_error: float


class Manifest(Part):
    format: Literal[1, 2, 3, 4] = 1
    """1 and 2 are the window's layout, and 3 is a stroke model. 4 is any model."""
    name: str
    version: str
    """The start of the graph's hash."""
    architecture: Architecture
    precision: Literal["int8", "fp32"]
    features: tuple[str, ...]
    identities: Annotated[tuple[Identity, ...], Field(min_length=1)]
    """The first is the default."""
    buttons: tuple[ButtonName, ...]
    thresholds: dict[ButtonName, Fraction]
    sampling: Sampling
    quantisation: Quantisation | None
    credit: str
    sha256: dict[str, str]
    layout: Layout | None = None
    """From format 3 on."""
    random_from: tuple[str, ...] = ()
    """The identities like whom a random style is drawn, if not all."""
    learned_from: dict[str, tuple[Annotated[str, Field(pattern="^[0-9a-f]{1,16}$")], ...]] = Field(default_factory=dict)
    """By player, fingerprints of the play that the model was trained on, so that a report can tell it from new play."""

    @property
    def window_layout(self) -> Layout:
        return self.layout or (2 if self.format == 2 else 1)

    @property
    def tokens(self) -> list[int]:
        """Each identity's, in a model with no style space."""
        return [at if identity.token is None else identity.token for at, identity in enumerate(self.identities)]

    @model_validator(mode="after")
    def _nothing_is_listed_twice(self) -> Self:
        names = [identity.name for identity in self.identities]
        for kind, listed in (("identity", names), ("button", self.buttons), ("token", self.tokens)):
            if repeated := [each for each, count in Counter(listed).items() if count > 1]:
                raise ValueError(f"the {kind} {repeated[0]!r} is listed twice")
        return self

    @model_validator(mode="after")
    def _buttons_are_whole(self) -> Self:
        if len({*self.buttons} - {*BUTTONS}) > MAX_OWN_BUTTONS:
            raise ValueError(f"a model has at most {MAX_OWN_BUTTONS} of a game's own buttons")
        for identity in self.identities:
            if unknown := identity.presses.keys() - ({*self.buttons} - {"fire"}):
                raise ValueError(f"{identity.name!r} has presses for {min(unknown)!r}: the trigger, or not in buttons")
        return self

    @model_validator(mode="after")
    def _styles_are_whole(self) -> Self:
        if self.format < 4 and self.architecture.styled != (self.format == 3):
            raise ValueError("format 3 is for stroke models, and they have no earlier one")
        names = {identity.name for identity in self.identities}
        for identity in self.identities:
            if self.architecture.styled and not identity.style:
                raise ValueError(f"the identity {identity.name!r} has no style")
            if unknown := {*identity.members, *self.random_from} - names:
                raise ValueError(f"{min(unknown)!r} is in a group or in random_from, but is not an identity")
        return self

    @model_validator(mode="after")
    def _features_are_known(self) -> Self:
        if self.features != FEATURES[: len(self.features)]:
            raise ValueError("the model takes features that this version of Sparring does not compute")
        return self
