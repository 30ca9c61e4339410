"""The state table: one float64 row per bot, holding every column of a `tick` message.

Serving, recordings and training all pass this table around. Once canonical it is in metres and degrees, with Z up and
X forward at yaw 0; positive yaw turns left and positive pitch looks up. NaN marks an optional column that was not sent.
An id is the nearest float, which is exact only below 2^53 in size.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from sparring import _core
from sparring.arrays import Array

Button = Literal["fire", "aim_down_sights", "crouch", "jump", "sprint"]
BUTTONS: tuple[Button, ...] = ("fire", "aim_down_sights", "crouch", "jump", "sprint")
MOVES = ("move_forward", "move_right")
MAX_COORDINATE, DEFAULT_HEIGHT_M, NOBODY = _core.MAX_COORDINATE, _core.DEFAULT_HEIGHT_M, _core.NOBODY
MAX_ID = 2**31 - 1
"""The largest seed or team, and the largest id in an episode of a recording. A game's ids have 64 bits."""


@dataclass(frozen=True)
class Column:
    """One column of a `tick` message, and where it lies in the table."""

    name: str
    start: int
    kind: Literal["integer", "number", "vector", "boolean"]
    """Only ids are integers. Their `low` and `high` bound those that are given as floats."""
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
        return f"{value} is not {self._range}"

    @cached_property
    def _range(self) -> str:
        if self.kind == "integer":
            return _core.ID_RULE
        kind = "a whole number" if self.kind == "boolean" else "a number"
        return f"{kind} from {self.low:.10g} to {self.high:.10g}"


COLUMNS = {fields[0]: Column(*fields) for fields in _core.COLUMNS}
"""server/core/columns.hpp defines them."""
WALLS = Column("walls", 0, "number", low=0)
"""Like `sees` and `hears`, it has no place in the table."""


def _cells(first: str, last: str | None = None) -> slice:
    return slice(COLUMNS[first].start, COLUMNS[last or first].cells.stop)


ID, TARGET_ID, YAW, PITCH = (COLUMNS[name].start for name in ("id", "target_id", "yaw", "pitch"))
VIEW, RECOIL = _cells("yaw", "pitch"), _cells("recoil_yaw", "recoil_pitch")
EYE, TARGET, VELOCITY, TARGET_VELOCITY = map(_cells, ("eye", "target", "velocity", "target_velocity"))
TARGET_HEIGHT, VISIBLE, PROJECTILE = (COLUMNS[name].start for name in ("target_height", "visible", "projectile"))
MOVE, HELD, INPUTS = _cells(*MOVES), _cells(BUTTONS[0], BUTTONS[-1]), _cells(MOVES[0], BUTTONS[-1])
FIRE, JUMP = COLUMNS["fire"].start, COLUMNS["jump"].start
EVENTS = _cells("fired", "died")
FIRED, HIT, KILL, DIED = range(EVENTS.start, EVENTS.stop)
HEALTH, FEET, HURT_BY = COLUMNS["health"].start, _cells("feet"), COLUMNS["hurt_by"].start
WIDTH = sum(column.width for column in COLUMNS.values())
COLUMN_AT = [column for column in COLUMNS.values() for _ in range(column.width)]
LOW = np.array([column.low for column in COLUMN_AT], np.float64)
HIGH = np.array([column.high for column in COLUMN_AT], np.float64)
IS_ID = np.array([column.kind == "integer" for column in COLUMN_AT])
ABOUT_TARGET = np.array([column.name in ("target", "target_velocity", "target_height") for column in COLUMN_AT])


def blank_states(count: int) -> Array:
    """A table (count, WIDTH) in which nothing was sent."""
    return np.full((count, WIDTH), np.nan)


def sent_or(values: Array, default: Array | float) -> Array:
    """An optional column's values, with the default where it was not sent."""
    return np.where(np.isnan(values), default, values)
