"""What a game gives the client and gets from it. Angles and positions are in the game's own convention."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, Required, TypedDict

Engine = Literal["source", "unreal", "unity", "godot"]
ItemKind = Literal["weapon", "ammo", "health", "bonus"]
LinkKind = Literal["ladder", "jump", "drop", "jump_pad", "teleporter", "lift"]
Status = Literal["connecting", "ready", "refused", "closed"]
Vector = Sequence[float]
BUILT_IN_BUTTONS = ("fire", "aim_down_sights", "crouch", "jump", "sprint")


@dataclass(slots=True)
class BotState:
    """One bot, or one recorded person, at one tick.

    An optional field is given for all of a tick's bots or for none, but any may lack `sees`, `hears`, `hurt_by` or
    `buttons`. The fields are the columns of a tick, which docs/protocol.md describes.
    """

    id: int
    yaw: float
    pitch: float
    eye: Vector
    target_id: int = -1
    target: Vector = (0.0, 0.0, 0.0)
    visible: bool = False
    velocity: Vector | None = None
    target_velocity: Vector | None = None
    target_height: float | None = None
    recoil_yaw: float | None = None
    recoil_pitch: float | None = None
    fired: bool | None = None
    projectile: bool | None = None
    move_forward: float | None = None
    move_right: float | None = None
    fire: bool | None = None
    aim_down_sights: bool | None = None
    crouch: bool | None = None
    jump: bool | None = None
    sprint: bool | None = None
    hit: bool | None = None
    kill: bool | None = None
    died: bool | None = None
    health: float | None = None
    feet: Vector | None = None
    walls: Sequence[float] | None = None
    """Eight distances to a wall or drop: straight ahead, and then round to the right in steps of 45 degrees."""
    sees: Collection[int] | None = None
    """The actors with a clear line to its eye, in any direction."""
    hears: Collection[int] | None = None
    hurt_by: int | None = None
    buttons: Collection[str] | None = None
    """The names of the game's own buttons that a recorded person held since the last tick. A bot's are ignored."""


@dataclass(slots=True)
class Actor:
    """Someone who can be fought or hit. `velocity` and `height` are given for all of a tick's actors or for none."""

    id: int
    position: Vector
    """The body's centre."""
    team: int = -1
    """-1 is no team."""
    velocity: Vector | None = None
    height: float | None = None


@dataclass(frozen=True, slots=True)
class Action:
    """What a bot wants for the next tick. A button that the model lacks is held only if a route needs it."""

    yaw: float
    pitch: float
    move_forward: float
    move_right: float
    late_ticks: int
    """0 when this answers the newest tick; otherwise how far into an earlier reply's plan the view is."""
    fire: bool = False
    aim_down_sights: bool = False
    crouch: bool = False
    jump: bool = False
    sprint: bool = False
    target_id: int = -1
    """Whom it fights or watches for, in a tick with actors."""
    skill: float | None = None
    """Its present skill, while any bot of the reply has a `kill_share`."""
    weapon: int = -1
    """The id of the one to hold, for a bot with `weapons`."""
    buttons: tuple[str, ...] = ()
    """The names of the game's own buttons that it holds."""

    def holds(self, button: str) -> bool:
        """Whether it holds a button, built in or the game's own."""
        return getattr(self, button) if button in BUILT_IN_BUTTONS else button in self.buttons


class _Handling(TypedDict, total=False):
    trigger: Literal["hold", "tap", "charge"]
    charge_ms: float
    speed: float
    gravity: float
    splash_radius: float
    range: float


class Weapon(_Handling, total=False):
    """What a bot holds. Each one replaces the last whole. docs/fighting.md describes the keys."""

    refire_ms: float


class CarriedWeapon(_Handling, total=False):
    """One of several that a bot chooses among."""

    id: Required[int]
    damage: Required[float]
    refire_ms: Required[float]
    spread_deg: float
    draw_ms: float
    ammo: float


class Controls(TypedDict, total=False):
    """A designer's settings for one bot. docs/controls.md and docs/fighting.md describe them."""

    identity: str | dict[str, float]
    skill: float | None
    hold_fire: bool
    reaction_ms: float
    max_turn_deg_s: float | None
    thresholds: dict[str, float]
    aim_point: Literal["head", "chest", "centre", "center", "legs", "head_to_chest"]
    weapon: Weapon | None
    weapons: Sequence[CarriedWeapon] | None
    team: int | None
    field_of_view_deg: float | None
    stance: Literal["push", "hold", "retreat"] | None
    preferred_range: float | None
    map: str | None
    movement: Literal["analog", "keys"] | None
    kill_share: float | None
    urgency: float | None


@dataclass(frozen=True)
class ModelInfo:
    name: str
    version: str
    frame_rate: float
    window: int
    identities: list[str]
    buttons: list[str]


@dataclass(frozen=True)
class MapInfo:
    name: str
    regions: list[str]


@dataclass(frozen=True)
class RouteAction:
    """A stretch of a route that takes more than walking."""

    kind: str
    """A link's kind, or `crouch`."""
    point: int
    """The index of the last of the route's points before it."""
    start: Vector
    end: Vector


@dataclass(frozen=True)
class Route:
    """Where a navigating bot means to go."""

    points: list[Vector]
    """On the floor, 100 ms apart, for up to 5 s."""
    watch: Vector | None
    """The danger that this bot is to keep an eye on."""
    arrived: bool
    actions: list[RouteAction] = field(default_factory=list)
    stuck: bool = False
    """It is making no progress and has found no other way, but keeps trying."""


@dataclass(frozen=True)
class Fault:
    """An error about one bot, or one block, link or item, or with neither id about a message or the connection."""

    code: str
    message: str
    id: int | None = None
    change_id: int | None = None
    """The block, link or item that was refused."""


class ClientError(Exception):
    """`code` is the server's, or `disconnected` or `timeout`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
