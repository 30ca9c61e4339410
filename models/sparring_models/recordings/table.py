"""The recording format's columns, and the checks that every source of recordings passes through."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import count

import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring.protocol.buttons import MAX_OWN_BUTTONS, check_button_name
from sparring_models.recordings.episode import Episode, Split, find_engagements

logger = logging.getLogger(__name__)

CELLS = {
    name: column.start + axis
    for column in c.COLUMNS.values()
    if column.start != c.ID
    for axis, name in enumerate(column.flat_names)
}
"""Where each flat column lies in the state table."""
IDS = ("target_id", "hurt_by")
TEXT = ("player", "episode", "split")
REQUIRED = ("player", "episode", "time", *(name for name, cell in CELLS.items() if c.COLUMN_AT[cell].required))
KNOWN = (*TEXT, "time", "engagement", *CELLS)
DISPENSABLE = ("health", *c.COLUMNS["feet"].flat_names, "hurt_by")
"""No model learns from these, and a game's own logs often have such names for other things, as health out of 100."""
BUTTON = "button_"
"""A game's own button is the column of this and its name."""
SPLITS: dict[str, Split] = {"": "train", "train": "train", "validation": "validation"}
MAX_GAP_S = 0.5
"""A longer silence breaks an episode: interpolating across it would invent play."""


class RecordingError(SparringError):
    """A recording cannot be read."""


@contextmanager
def reading_column(name: str) -> Iterator[None]:
    """A dispensable column that cannot be read is left out with a warning."""
    try:
        yield
    except RecordingError as error:
        if name not in DISPENSABLE:
            raise
        logger.warning("%s; the column is ignored", error)


def known_names(source: str, names: Sequence[str]) -> list[str]:
    """The columns to read. Others are ignored with a warning, unless one looks like a typo for an absent column."""
    buttons = [name for name in names if _is_button(name)]
    if len(buttons) > MAX_OWN_BUTTONS:
        raise RecordingError(f"{source}: {len(buttons)} buttons of the game's own; the most is {MAX_OWN_BUTTONS}")
    names = [name for name in names if name not in buttons]
    absent = [name for name in KNOWN if name not in names and name not in DISPENSABLE]
    for name in names:
        if name in KNOWN and name not in DISPENSABLE and names.count(name) > 1:
            raise RecordingError(f"{source}: the column {name!r} appears twice")
        if name not in KNOWN and (near := get_close_matches(name, absent, n=1, cutoff=0.8)):
            raise RecordingError(f"{source}: unknown column {name!r} (did you mean {near[0]!r}?)")
    if missing := [name for name in REQUIRED if name in absent]:
        raise RecordingError(f"{source}: missing columns: {', '.join(missing)}")
    if unknown := [name for name in names if name not in KNOWN]:
        logger.warning("%s: ignoring the columns %s", source, unknown)
    return [name for name in names if name in KNOWN and names.count(name) == 1] + buttons


def _is_button(column: str) -> bool:
    try:
        return column.startswith(BUTTON) and check_button_name(column.removeprefix(BUTTON)) not in c.BUTTONS
    except ValueError:
        return False


def _small_ids(columns: Mapping[str, Array]) -> dict[str, Array]:
    """As float64. Each id that is not from -1 to MAX_ID takes the lowest number that is free, as it first appears."""
    small = {name: ids.astype(np.float64) for name, ids in columns.items()}
    wide = {name: (ids < c.NOBODY) | (ids > c.MAX_ID) for name, ids in small.items()}
    if not any(map(np.any, wide.values())):
        return small
    taken = {id_ for name, ids in small.items() for id_ in np.unique(ids[~wide[name]]).tolist()}
    free = (number for number in count() if number not in taken)
    numbers: dict[float, int] = defaultdict(lambda: next(free))
    for name, rows in wide.items():
        small[name][rows] = [numbers[id_] if _is_exact(id_) else id_ for id_ in columns[name][rows].tolist()]
    return small


def _is_exact(id_: float) -> bool:
    return isinstance(id_, int) or (id_.is_integer() and abs(id_) <= c.HIGH[c.TARGET_ID])


def to_episodes(source: str, table: Mapping[str, Array], row_numbers: Array, credit: str = "") -> list[Episode]:
    """Check a table and cut it into episodes. Numbers are float64 with NaN for a blank; text is "" for a blank.

    IDS may also be arrays of integers or of objects, so that no id is rounded.
    """
    table = {**table, **_small_ids({name: table[name] for name in IDS if name in table})}

    def refuse(bad: Array, name: str, reason: Callable[[object], str]) -> None:
        if bad.any():
            row = int(bad.argmax())
            raise RecordingError(f"{source}, row {row_numbers[row]}, column {name}: {reason(table[name][row].item())}")

    if not len(row_numbers):
        raise RecordingError(f"{source}: there are no rows")
    for name in ("player", "episode"):
        refuse(table[name] == "", name, lambda _: "it is blank")
    refuse(~np.isfinite(table["time"]), "time", lambda _: "it needs a number of seconds")
    splits = table.get("split", np.full(len(row_numbers), ""))
    refuse(~np.isin(splits, list(SPLITS)), "split", lambda value: f"{value!r} is neither train nor validation")

    states = c.blank_states(len(row_numbers))
    no_target = table["target_id"] == c.NOBODY
    for name in (name for name in CELLS if name in table):
        cell = CELLS[name]
        column = c.COLUMN_AT[cell]
        values = np.where(no_target & c.ABOUT_TARGET[cell], 0.0, table[name])
        outside = ((values < column.low) | (values > column.high)) & ~(no_target & c.ABOUT_TARGET[cell])
        with reading_column(name):
            refuse(np.isnan(values) & column.required, name, lambda _: "it is blank")
            refuse(outside, name, column.out_of_range)
            if column.kind in ("integer", "boolean"):
                refuse(values % 1 > 0, name, lambda value: f"{value} is not a whole number")
            states[:, cell] = values
    states[no_target, c.TARGET_HEIGHT] = np.nan
    states[:, c.VIEW] = wrap_deg(states[:, c.VIEW])
    refuse(np.abs(states[:, c.PITCH]) > 90, "pitch", lambda value: f"{value} degrees is past straight up or down")

    keys = np.stack([np.unique(text, return_inverse=True)[1] for text in (splits, table["episode"], table["player"])])
    order = np.lexsort(keys)
    same_episode = ~np.diff(keys[:, order], axis=1).any(axis=0)
    steps_s = np.diff(table["time"][order])
    backwards = np.zeros(len(order), bool)
    backwards[order[1:]] = same_episode & (steps_s < 0)
    refuse(backwards, "time", lambda value: f"{value} is earlier than the episode's previous row")

    held = {name.removeprefix(BUTTON): table[name] > 0 for name in table if name.startswith(BUTTON)}
    episodes = []
    for rows in np.split(order, np.flatnonzero(~same_episode | (steps_s > MAX_GAP_S)) + 1):
        time_s, first = table["time"][rows], rows[0]
        if "engagement" in table:
            engagement = c.sent_or(table["engagement"][rows], -1).astype(np.int64)
        else:
            engagement = find_engagements(time_s, states[rows])
        name, player = str(table["episode"][first]), str(table["player"][first])
        buttons = {button: down[rows] for button, down in held.items() if down[rows].any()}
        split = SPLITS[splits[first]]
        episodes.append(Episode(name, player, split, time_s, states[rows], engagement, credit, buttons=buttons))
    return episodes
