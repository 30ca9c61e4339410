"""The recording format's columns, and the checks that every source of recordings passes through."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import gettempdir
from typing import Any

import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode

logger = logging.getLogger(__name__)

CELLS = {
    name: column.start + axis
    for column in c.COLUMNS.values()
    if column.start != c.ID
    for axis, name in enumerate(column.flat_names)
}
"""Where each flat column lies in the state table."""
EYE, TARGET, FEET = (c.COLUMNS[name].flat_names for name in ("eye", "target", "feet"))
IDS = ("target_id", "hurt_by")
TEXT = ("player", "episode", "split", "match", "team")
REQUIRED = ("player", "episode", "time", *(name for name, cell in CELLS.items() if c.COLUMN_AT[cell].required))
"""What a log needs for nothing to be derived."""
KNOWN = (*TEXT, "time", "engagement", "alive", *CELLS)
DISPENSABLE = ("health", *FEET, "hurt_by")
"""No model learns from these, and a game's own logs often have such names for other things, as health out of 100."""
BUTTON = "button_"
"""A game's own button is the column of this and its name."""
MAX_GAP_S = 0.5
"""A longer silence breaks an episode: interpolating across it would invent play."""

Table = dict[str, Array]
"""Columns of numbers, with NaN for a blank."""


class RecordingError(SparringError):
    """A recording cannot be read."""


class BadCell(ValueError):
    """Its reader knows the file and the column, and `reading_column` adds them."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


@contextmanager
def reading_column(source: object, name: str, row_numbers: Array, ignored: set[str] | None) -> Iterator[None]:
    """A bad cell is refused by its place. Given `ignored`, its column joins those with a warning."""
    try:
        yield
    except BadCell as error:
        message = f"{source}, row {row_numbers[error.index]}, column {name}: {error}"
        if ignored is None:
            raise RecordingError(message) from None
        logger.warning("%s; the column is ignored", message)
        ignored.add(name)


@contextmanager
def writing_temporary() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RecordingError(f"a big log needs room in {gettempdir()}, or another TMPDIR: {error}") from error


def refuse(bad: Array, values: Array, reason: Callable[[object], str]) -> None:
    if bad.any():
        index = int(bad.argmax())
        raise BadCell(index, reason(values[index].item()))


def convert_each(values: Sequence[Any], convert: Callable[[Any], float]) -> Array:
    """`convert` may raise ValueError."""
    converted: list[float] = []
    try:
        converted.extend(map(convert, values))
    except ValueError as error:
        raise BadCell(len(converted), str(error)) from None
    return np.array(converted, np.float64)


def is_flag(name: str) -> bool:
    return name == "alive" or name.startswith(BUTTON) or (name in CELLS and c.COLUMN_AT[CELLS[name]].kind == "boolean")


def checked(name: str, values: Array, no_target: Array) -> Array:
    """A column's values, in the game's own units. Raises BadCell."""
    if name == "time":
        refuse(~np.isfinite(values), values, lambda _: "it needs a number of seconds, or a timestamp")
    if name.startswith(BUTTON):
        refuse(c.sent_or(values, 0) != (values > 0), values, lambda value: f"{value} is neither 0 nor 1")
    if name not in CELLS or name in IDS:
        return values
    column = c.COLUMN_AT[CELLS[name]]
    if name == "visible":
        values = np.where(no_target, c.sent_or(values, 0), values)
    unused = no_target & c.ABOUT_TARGET[CELLS[name]]
    refuse(np.isnan(values) & column.required & ~unused, values, lambda _: "it is blank")
    refuse(((values < column.low) | (values > column.high)) & ~unused, values, column.out_of_range)
    if column.kind == "boolean":
        refuse((values > 0) & (values < 1), values, lambda value: f"{value} is not a whole number")
    if name == "pitch":
        refuse(np.abs(wrap_deg(values)) > 90, values, lambda value: f"{value} degrees is past straight up or down")
        return wrap_deg(values)
    return np.where(unused, np.nan if name == "target_height" else 0.0, values)


def states_of(table: Mapping[str, Array]) -> Array:
    states = c.blank_states(len(table["time"]))
    for name in CELLS.keys() & table.keys():
        states[:, CELLS[name]] = table[name]
    return states


def buttons_of(table: Mapping[str, Array], rows: Array | slice) -> dict[str, Array]:
    """The game's own buttons that are pressed in these rows."""
    held = {name.removeprefix(BUTTON): values[rows] > 0 for name, values in table.items() if name.startswith(BUTTON)}
    return {name: down for name, down in held.items() if down.any()}


def columns_of(episodes: Sequence[Episode]) -> frozenset[str]:
    """The format's columns of states and buttons that are not blank throughout."""
    sent = {cell for episode in episodes for cell in np.flatnonzero(~np.isnan(episode.states).all(axis=0))}
    buttons = {BUTTON + name for episode in episodes for name in episode.buttons}
    return frozenset({name for name, cell in CELLS.items() if cell in sent} | buttons)
