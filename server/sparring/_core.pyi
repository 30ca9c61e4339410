"""The compiled core. server/core has the source, and what each of these does."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from sparring.arrays import Array

COLUMNS: list[tuple[str, int, Any, bool, float, float]]
COMPONENTS: int
COMPONENT_WIDTH: int
DEFAULT_FIELD_OF_VIEW_DEG: float
DEFAULT_HEIGHT_M: float
FEATURES: tuple[str, ...]
FRAME_RATE: int
HAND_INPUTS: int
HAND_WEIGHTS: int
HAND_WIDTH: int
ID_RULE: str
MAX_ACTORS: int
MAX_COORDINATE: float
MAX_KEYS: int
MAX_OWN_BUTTONS: int
MAX_PAIRS: int
MAX_PITCH_DEG: float
MAX_PLAN_TICKS: int
MAX_REPLAY_TICKS: int
MAX_SENSED: int
MAX_SQUASHED_TURN: float
MAX_STEPS: int
MAX_TICK: int
MEMORY_CELLS: int
MIN_LOG_SPREAD: float
MOVE_LEVELS: tuple[float, ...]
NOBODY: int
NOBODY_RULE: str
PRESS_CUES: tuple[str, ...]
PRESS_AGES: int
REGRESSED_TURN_DEG: float
STILL_DEG: float
STYLE_WIDTH: int
TURN_KNEE_DEG: float

class BadMessageError(Exception): ...
class StaleTickError(Exception): ...
class UnknownKeyError(Exception): ...

class Convention:
    def __init__(
        self, axes: Sequence[int], axis_signs: Sequence[float], degrees: Sequence[float], metres: float, /
    ) -> None: ...
    def canonical(self, states: Array, /) -> Array: ...

class Tick:
    binary: bool
    arrived_s: float
    first_arrived_s: float
    def reserve(self, members: int, /) -> None: ...
    def read(self, message: bytes, convention: Convention, max_bots: int, /) -> None: ...
    def merge(self, older: Tick, /) -> None: ...
    @property
    def replay(self) -> bool: ...
    @property
    def number(self) -> int: ...
    @property
    def time_s(self) -> float: ...
    @property
    def has_time(self) -> bool: ...
    @property
    def lag(self) -> int: ...
    @property
    def skipped(self) -> int: ...
    @property
    def ids(self) -> list[int]: ...
    @property
    def states(self) -> Array:
        """A copy. As in `people` and `actors`, each id is the nearest float."""
    @property
    def people(self) -> Array | None: ...
    @property
    def ids_of_people(self) -> list[tuple[int, int, int | None]]:
        """Each one's `id`, `target_id` and `hurt_by`."""
    @property
    def button_names(self) -> list[str]: ...
    def buttons_of_person(self, row: int, /) -> list[str]: ...
    def senses_of_person(self, row: int, /) -> tuple[list[int], list[int], list[float] | None]:
        """Whom they see, whom they hear, and their `walls` in metres."""
    @property
    def has_walls(self) -> bool: ...
    @property
    def has_actors(self) -> bool: ...
    @property
    def actors(self) -> Array: ...
    @property
    def actor_ids(self) -> list[int]: ...
    @property
    def unlisted(self) -> list[tuple[int, int]]:
        """Bots, each with an id in its `sees` that is no actor's."""
    @property
    def faults(self) -> list[tuple[int, str | None, float]]:
        """Each one's bot, column and value. A bot that is not spawned has no column."""

class GameClock:
    def __init__(self, tick_s: float, plan_ticks: int, /) -> None: ...
    def advance(self, tick: Tick, /) -> int: ...
    def starts_frame(self, tick: Tick, /) -> bool: ...
    def estimate_lag(self, tick: Tick, /) -> None: ...
    def answer(self, tick: Tick, /) -> None: ...

class Roster:
    def add(self, id: int, slot: int | None, now_s: float) -> None: ...
    def remove(self, id: int, /) -> None: ...
    def idle_since(self, time_s: float, /) -> list[int]: ...
    def assign_slots(self, tick: Tick, /) -> None: ...

class Actions:
    def __init__(self, ids: Sequence[int], views: Array, inputs: Array, /) -> None: ...
    @property
    def views(self) -> Array: ...
    @property
    def inputs(self) -> Array: ...

class ReplyFormat:
    def __init__(self, convention: Convention, buttons: Sequence[tuple[str, int]], /) -> None: ...
    def pack(self, tick: Tick, server_ms: float, more: bytes, actions: Actions, packed: bool, /) -> bytes: ...

def is_tick(message: bytes, /) -> bool: ...
def observe(memories: Array, frames: Array, /) -> tuple[Array, Array]: ...
def squash_turn(turns_deg: Array, /) -> Array: ...
def encode_intent(errors_deg: Array, /) -> Array: ...
def observe_clips(states: Array, elapsed_s: Array, turns: Array, mice: Array, /) -> tuple[Array, Array, Array]: ...
def run_hand(weights: Array, context: Sequence[float], inputs: Sequence[float], /) -> list[float]: ...
def roll(seed: int, frame: int, /) -> list[int]: ...
def frame_stride(tick_s: float, /) -> int: ...

class Windows:
    def __init__(self, cache: Array, identity_rows: Array, format: int, tokens_per_frame: int) -> None: ...
    def set_identity(self, slot: int, identity: int, style: Sequence[float], /) -> None: ...
    def clear(self, slot: int, /) -> None: ...

class Batch:
    def __init__(self, capacity: int, feature_count: int, output_width: int, /) -> None: ...
    def __len__(self) -> int: ...
    def add(self, slots: Array, features: Array, intent: Array, /) -> None: ...
    def clear(self) -> None: ...
    @property
    def slots(self) -> list[int]: ...
    @property
    def features(self) -> Array: ...
    @property
    def intent(self) -> Array: ...
    @property
    def outputs(self) -> Array: ...

class Call:
    def __init__(self, batch: Batch, windows: Windows, stage: Array, in_place: bool) -> None: ...
    def load(self, first: int, count: int, /) -> int | None:
        """Returns the windows' first place in the cache, if they are to be stepped where they lie."""
    def store(self) -> None: ...
    @property
    def features(self) -> Array: ...
    @property
    def intent(self) -> Array: ...
    @property
    def identity(self) -> Array: ...
    @property
    def style(self) -> Array: ...
    @property
    def phase(self) -> Array: ...
    @property
    def outputs(self) -> Array: ...

class Sampling:
    def __init__(
        self,
        yaw_deg: Sequence[float],
        pitch_deg: Sequence[float],
        hidden_factor: float,
        projectile_factor: float,
        lapse: float,
        lapse_s: float,
        temperature: Sequence[float],
        patience: Sequence[float],
        hidden_patience: Sequence[float],
        patience_s: float,
        seed_fire_s: float,
        projectile_pitch_share: float,
    ) -> None: ...

class Style:
    def __init__(
        self,
        token: int,
        skill: float,
        turn_gain: float = ...,
        vector: Sequence[float] = ...,
        button_bias: Sequence[float] = ...,
        count_deg: Sequence[float] = ...,
        looseness: Sequence[float] = ...,
        lift: float = ...,
        presser: int = ...,
    ) -> None: ...
    @property
    def token(self) -> int: ...
    @property
    def vector(self) -> list[float]: ...

class Rate:
    def __init__(self, by_age: Sequence[float], by_cue: Sequence[float]) -> None: ...

class ButtonHabit:
    def __init__(self, button: int, press: Rate, release: Rate) -> None: ...

def fault_of_button_name(name: str, /) -> str | None: ...
def observe_presses(states: Array, time_s: Array, held: Array, /) -> Array:
    """(rows - 1, 1 + cues) for each interval between rows, its place among the ages' terms and then its cues."""

class Model:
    def __init__(
        self,
        regresses: bool,
        window_s: float,
        sampling: Sampling,
        has_button: Sequence[bool],
        hand: Array | None,
        button_habits: Sequence[Sequence[ButtonHabit]],
    ) -> None: ...

class TriggerKind(Enum):
    hold = 0
    tap = 1
    charge = 2

class Stance(Enum):
    push = 0
    hold = 1
    retreat = 2

class Movement(Enum):
    analog = 0
    keys = 1

class Weapon:
    def __init__(
        self,
        trigger: TriggerKind,
        refire_s: float,
        charge_s: float,
        speed_m_s: float | None,
        gravity_m_s2: float,
        splash_m: float,
        range_m: float | None,
    ) -> None: ...

class Carried:
    def __init__(
        self, id: int, weapon: Weapon, damage: float, spread_deg: float, draw_s: float, ammo: float
    ) -> None: ...

class Ground:
    def __init__(self, tables: Mapping[str, Array], margin_m: float, limits_m: Sequence[float]) -> None: ...

class Region:
    def __init__(self, ground: Ground, areas: Array, /) -> None: ...

class Habits:
    def __init__(self, costs: Array, looks: Array) -> None: ...

FOOTSTEP_S: float
SECTORS: int
WALK_BINS: int
WALK_FEATURES: int
WALK_FEATURE_LIMIT: float

def observe_walks(
    ground: Ground, habits: Habits | None, poses: Array, enemy_starts: Array, trips: Array, full_m_s: float
) -> tuple[Array, Array, Array]:
    """For each footstep of these trips: its features, the bins (2, 3) of the one before and of itself, and its trip."""

class Tactics:
    stance: Stance | None
    preferred_range_m: float | None
    movement: Movement | None
    urgency: float | None
    ground: Ground | None

class Controls:
    style: Style
    skill: float | None
    reaction_s: float
    max_turn_deg_s: float | None
    hold_fire: bool
    lifts: Sequence[float] | None
    thresholds: list[float]
    weapon: Weapon | None
    weapons: list[Carried]
    team: float | None
    field_of_view_deg: float
    tactics: Tactics
    kill_share: float | None

class Perception:
    def perceive_person(self, controls: Controls, tick: Tick, row: int, /) -> None:
        """Fill in the target of that one of `tick.people`, unless they have one."""

class Pool:
    def __init__(self, model: Model, windows: Windows, batch: Batch, /) -> None: ...
    def spawn(self, slot: int, seed: int, plan_ticks: int, /) -> None: ...
    def controls(self, slot: int, /) -> Controls: ...
    def configure(self, slot: int, controls: Controls, /) -> None: ...
    def pulls(self, slot: int, /) -> tuple[int, int]:
        """Of its trigger since it was spawned: all, and those that the seeding rule began."""
    def needs_model(self, tick: Tick, /) -> bool: ...
    def perceive(self, tick: Tick, /) -> None: ...
    def begin_tick(self, tick: Tick, max_frames: int = ...) -> bool:
        """Whether all of its bots have now begun."""
    def begin_rows(self, slots: Array, states: Array, timings: Array, /) -> None: ...
    def end_frames(self) -> None: ...
    def end_tick(self, tick: Tick, /) -> None: ...
    def end_rows(self, slots: Array, plan_ticks: int, /) -> None: ...
    @property
    def actions(self) -> Actions: ...

class WalkBatch:
    def __len__(self) -> int: ...
    def questions(self) -> dict[str, Array]:
        """The graph's inputs."""
    def answer(self, bins: Array, /) -> None: ...

class Navigation:
    def __init__(self, convention: Convention, batch: WalkBatch, /) -> None: ...
    def add_site(self, name: str, ground: Ground, habits: Habits | None) -> None:
        """Unless it has one of that name."""
    def order(
        self,
        id: int,
        site: str,
        team: int,
        goal_name: str,
        region: Region | None,
        point: Sequence[float] | None,
        enemy_spawns: Sequence[Region],
        seed: int,
        style: int,
        top_m_s: float,
        full_m_s: float,
    ) -> None:
        """With no region and no point, the bot roams."""
    def set_manner(self, id: int, urgency: float, controls: Controls | None = None) -> None: ...
    def forget(self, id: int, /) -> None: ...
    def block(self, id: int, site: str, region: Region | None, box: Sequence[Sequence[float]] | None) -> None: ...
    def link(
        self, id: int, site: str, kind: int, start: Sequence[float], end: Sequence[float], both_ways: bool, /
    ) -> bool:
        """Whether both ends are on the map."""
    def place_item(
        self, id: int, site: str, kind: int, position: Sequence[float], weapon: int, worth: float, /
    ) -> None: ...
    def free(self, id: int, /) -> None: ...
    def is_waiting(self) -> bool: ...
    def begin_tick(self, tick: Tick, /) -> None: ...
    def end_tick(self, tick: Tick, actions: Actions, fields: bytes, /) -> bytes:
        """Steer the actions, and add the routes to the reply's further fields."""
    def drive(self, states: Array, time_s: float, tick_s: float, /) -> Array:
        """A whole tick with no aim model. A row is the inputs, the view, and whether it has arrived or failed."""
    @property
    def going_s(self) -> float: ...
    @property
    def ruled_s(self) -> float: ...
