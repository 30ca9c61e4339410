"""The state table: one float64 row per bot, holding every column of a `tick` message.

Serving, recordings and training all pass this table around. Once canonical it is in metres and degrees, with Z up and
X forward at yaw 0; positive yaw turns left and positive pitch looks up. NaN marks an optional column that was not sent.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sparring.arrays import Array

Button = Literal["fire", "aim_down_sights", "crouch", "jump", "sprint"]
BUTTONS: tuple[Button, ...] = ("fire", "aim_down_sights", "crouch", "jump", "sprint")
MOVES = ("move_forward", "move_right")
MAX_ID = 2**31 - 1
MAX_COORDINATE = 1e9
DEFAULT_HEIGHT_M = 1.75

ID, TARGET_ID, YAW, PITCH = 0, 1, 2, 3
VIEW = slice(2, 4)
EYE, TARGET, VELOCITY, TARGET_VELOCITY = slice(4, 7), slice(7, 10), slice(10, 13), slice(13, 16)
TARGET_HEIGHT = 16
RECOIL = slice(17, 19)
VISIBLE, PROJECTILE = 19, 20
MOVE, HELD, INPUTS = slice(21, 23), slice(23, 28), slice(21, 28)
FIRE, JUMP = 23, 26
EVENTS = slice(28, 32)
FIRED, HIT, KILL, DIED = 28, 29, 30, 31
WIDTH = 32


@dataclass(frozen=True)
class Column:
    """One column of a `tick` message, and where it lies in the table."""

    name: str
    start: int
    kind: Literal["integer", "number", "vector", "boolean"]
    required: bool = False
    low: float = -MAX_COORDINATE
    high: float = MAX_COORDINATE

    @property
    def width(self) -> int:
        return 3 if self.kind == "vector" else 1

    @property
    def cells(self) -> slice:
        return slice(self.start, self.start + self.width)

    @property
    def flat_names(self) -> list[str]:
        """Its names in a recording, where a vector takes three columns."""
        return [f"{self.name}_{axis}" for axis in "xyz"] if self.kind == "vector" else [self.name]

    def out_of_range(self, value: object) -> str:
        kind = "a whole number" if self.kind in ("integer", "boolean") else "a number"
        return f"{value} is not {kind} from {self.low:.10g} to {self.high:.10g}"


def _flag(name: str, start: int, required: bool = False) -> Column:
    return Column(name, start, "boolean", required, low=0, high=1)


COLUMNS = {
    column.name: column
    for column in (
        Column("id", ID, "integer", required=True, low=0, high=MAX_ID),
        Column("target_id", TARGET_ID, "integer", required=True, low=-1, high=MAX_ID),
        Column("yaw", YAW, "number", required=True),
        Column("pitch", PITCH, "number", required=True),
        Column("eye", EYE.start, "vector", required=True),
        Column("target", TARGET.start, "vector", required=True),
        Column("velocity", VELOCITY.start, "vector"),
        Column("target_velocity", TARGET_VELOCITY.start, "vector"),
        Column("target_height", TARGET_HEIGHT, "number", low=1e-9),
        Column("recoil_yaw", RECOIL.start, "number"),
        Column("recoil_pitch", RECOIL.start + 1, "number"),
        _flag("visible", VISIBLE, required=True),
        _flag("projectile", PROJECTILE),
        *(Column(name, MOVE.start + i, "number", low=-1.001, high=1.001) for i, name in enumerate(MOVES)),
        *(_flag(name, HELD.start + i) for i, name in enumerate(BUTTONS)),
        *(_flag(name, EVENTS.start + i) for i, name in enumerate(("fired", "hit", "kill", "died"))),
    )
}
COLUMN_AT = [column for column in COLUMNS.values() for _ in range(column.width)]
LOW = np.array([column.low for column in COLUMN_AT], np.float64)
HIGH = np.array([column.high for column in COLUMN_AT], np.float64)
ABOUT_TARGET = np.array([column.name in ("target", "target_velocity", "target_height") for column in COLUMN_AT])


def blank_states(count: int) -> Array:
    """A table (count, WIDTH) in which nothing was sent."""
    return np.full((count, WIDTH), np.nan)


def sent_or(values: Array, default: Array | float) -> Array:
    """An optional column's values, with the default where it was not sent."""
    return np.where(np.isnan(values), default, values)
