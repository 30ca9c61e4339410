"""The messages that a game sends, but for a tick's columns, which the core checks."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from sparring import _core
from sparring.protocol.buttons import ButtonName
from sparring.protocol.columns import COLUMNS, MAX_COORDINATE, MAX_ID, NOBODY

PROTOCOL_VERSION = 1
MAX_PLAN_TICKS, MAX_REPLAY_TICKS, MAX_TICK = _core.MAX_PLAN_TICKS, _core.MAX_REPLAY_TICKS, _core.MAX_TICK
MAX_ACTORS, MAX_PAIRS, MAX_SENSED = _core.MAX_ACTORS, _core.MAX_PAIRS, _core.MAX_SENSED
MAX_NAME_LENGTH = 128


def _whole(value: object) -> object:
    """Some engines' JSON has only floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _exact_id(value: object) -> object:
    if type(value) not in (int, float):
        return value
    if value == NOBODY:
        raise ValueError(_core.NOBODY_RULE)
    column = COLUMNS["id"]
    if isinstance(value, float) and value.is_integer() and column.low <= value <= column.high:
        return int(value)
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return value
    raise ValueError(column.out_of_range(value))


Id = Annotated[int, BeforeValidator(_exact_id)]
Natural = Annotated[int, Field(ge=0, le=MAX_ID), BeforeValidator(_whole)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
MAX_BLEND, MAX_WEAPONS = 8, 16


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("a blend needs a weight above 0")
    return weights


def _kind(identity: object) -> str:
    return "blend" if isinstance(identity, dict) else "name"


Blend = Annotated[dict[str, Annotated[float, Field(ge=0)]], Field(max_length=MAX_BLEND), AfterValidator(_some_weight)]
"""Identities and their weights, which need not add up to 1."""
AimPoint = Literal["head", "chest", "centre", "center", "legs", "head_to_chest"]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


class Hello(Message):
    type: Literal["hello"]
    protocol: Annotated[int, BeforeValidator(_whole)]
    engine: Literal["source", "unreal", "unity", "godot"]
    tick_rate: Annotated[float, Field(ge=10, le=1000)]
    units_per_metre: Annotated[float, Field(ge=1e-3, le=1e6)] | None = None
    model: str | None = None
    token: str | None = None
    plan_ticks: Annotated[int, Field(ge=0, le=MAX_PLAN_TICKS), BeforeValidator(_whole)] = 4
    packed_replies: bool = False


Length = Annotated[float, Field(ge=0, le=MAX_COORDINATE)]
PositiveLength = Annotated[float, Field(ge=1e-6, le=MAX_COORDINATE)]
Milliseconds = Annotated[float, Field(ge=0, le=60_000)]


class Weapon(Message):
    """In the game's units. Each replaces the last one whole."""

    trigger: Literal["hold", "tap", "charge"] = "hold"
    refire_ms: Milliseconds | None = None
    charge_ms: Milliseconds | None = None
    speed: PositiveLength | None = None
    gravity: Length | None = None
    splash_radius: Length | None = None
    range: PositiveLength | None = None


class CarriedWeapon(Weapon):
    """One of several that a bot chooses among."""

    id: Natural
    damage: Annotated[float, Field(ge=0, le=MAX_COORDINATE)]
    refire_ms: Milliseconds
    spread_deg: Annotated[float, Field(ge=0, le=90)] = 0
    draw_ms: Milliseconds = 0
    ammo: Fraction = 1


def _distinct(weapons: list[CarriedWeapon]) -> list[CarriedWeapon]:
    if len({weapon.id for weapon in weapons}) < len(weapons):
        raise ValueError("two weapons have the same id")
    return weapons


class Controls(Message):
    """A designer's settings for one bot. Those left out stay as they are."""

    identity: Annotated[Annotated[str, Tag("name")] | Annotated[Blend, Tag("blend")], Discriminator(_kind)] | None = (
        None
    )
    skill: Fraction | None = None
    hold_fire: bool | None = None
    reaction_ms: Annotated[float, Field(ge=0, le=10_000)] | None = None
    max_turn_deg_s: Annotated[float, Field(gt=0)] | None = None
    thresholds: dict[ButtonName, Fraction] = Field(default_factory=dict)
    aim_point: AimPoint | None = None
    weapon: Weapon | None = None
    weapons: Annotated[list[CarriedWeapon], Field(max_length=MAX_WEAPONS), AfterValidator(_distinct)] | None = None
    team: Natural | None = None
    field_of_view_deg: Annotated[float, Field(ge=1, le=360)] | None = None
    stance: Literal["push", "hold", "retreat"] | None = None
    preferred_range: Length | None = None
    map: Name | None = None
    movement: Literal["analog", "keys"] | None = None
    urgency: Fraction | None = None
    kill_share: Annotated[float, Field(gt=0, lt=1)] | None = None


PERSON_CONTROLS = ("weapon", "team", "field_of_view_deg")
"""Those that say something of a recorded person too."""


class BotControls(Controls):
    id: Id


class NewBot(BotControls):
    seed: Natural | None = None
    player: Name | None = None


class Spawn(Message):
    type: Literal["spawn"]
    bots: list[NewBot]


class Configure(Message):
    type: Literal["configure"]
    bots: list[BotControls]


class Despawn(Message):
    type: Literal["despawn"]
    ids: list[Id]


class TickHeader(Message):
    type: Literal["tick", "replay"]
    tick: Annotated[int, Field(ge=0, le=MAX_TICK), BeforeValidator(_whole)]
    time: Annotated[float, Field(ge=-1e12, le=1e12)] | None = None
    applied_tick: Annotated[int, Field(ge=-1, le=MAX_TICK), BeforeValidator(_whole)] | None = None
