"""Which of a log's columns is which of the recording format's."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from sparring.protocol import columns as c
from sparring.protocol.buttons import MAX_OWN_BUTTONS, check_button_name
from sparring_models.recordings.options import Logs
from sparring_models.recordings.table import BUTTON, DISPENSABLE, EYE, KNOWN, TARGET, RecordingError, is_flag

_OTHER_NAMES = {
    "player": ("player_name", "player_id"),
    "episode": ("episode_id", "episode_name"),
    "time": (
        "timestamp",
        "datetime",
        *(f"{name}_{unit}" for name in ("time", "timestamp") for unit in ("s", "ms", "us")),
    ),
    "match": ("match_id",),
    "team": ("team_id",),
    "alive": ("is_alive",),
}
_FOR_DERIVING = ("match", "team", "alive")
_POSITIONS = ("", "pos", "position", "location", "feet")
"""Any point of the body will do for the eye where targets are derived, since everyone is then out by the same."""


def squashed(name: str) -> str:
    """The same for `eye_x`, `EyeX`, `EYE-X` and `eye.x`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def count_known(header: Iterable[str], logs: Logs) -> int:
    return len({*map(squashed, header)} & {*map(squashed, (*KNOWN, *logs.columns.values()))})


def find_columns(source: object, header: Sequence[str], logs: Logs) -> dict[str, int]:
    """Each column to read, and its place in the header. Refuses a header that lacks what cannot be derived."""
    found: dict[str, int] = {}

    def take(name: str, theirs: str, shared: bool = False) -> None:
        free = [at for at in range(len(header)) if shared or at not in found.values()]
        alike = [at for at in free if squashed(header[at]) == squashed(theirs)]
        places = [at for at in alike if re.sub(r"[\s-]+", "_", header[at].strip().lower()) == theirs] or alike
        places = [at for at in places if header[at] == theirs] or places
        if name in found or not places:
            return
        if len(places) == 1:
            found[name] = places[0]
        elif name not in (*DISPENSABLE, *_FOR_DERIVING):
            raise RecordingError(f"{source}: the column {theirs!r} appears twice")

    for name, theirs in logs.columns.items():
        take(name, theirs, shared=True)
    for name in KNOWN:
        take(name, name)
    for name, others in _OTHER_NAMES.items():
        for theirs in others:
            take(name, theirs)
    for theirs in header:
        if button := _own_button(theirs):
            take(button, theirs)
    if has_targets := not found.keys().isdisjoint(TARGET):
        unused = _FOR_DERIVING if "episode" in found else ("team",)
        found = {name: at for name, at in found.items() if name not in unused or name in logs.columns}
    else:
        for prefix in _POSITIONS:
            for name, axis in zip(EYE, "xyz", strict=True):
                take(name, prefix + axis, shared=True)

    needed = ["player", "time", "yaw", "pitch", *EYE, *(["target_id", *TARGET, "visible"] if has_targets else [])]
    if missing := [name for name in needed if name not in found]:
        raise RecordingError(f"{source}: {_lacking(missing, unread(header, found))}")
    if (buttons := sum(name.startswith(BUTTON) for name in found)) > MAX_OWN_BUTTONS:
        raise RecordingError(f"{source}: {buttons} buttons of the game's own; the most is {MAX_OWN_BUTTONS}")
    return found


def unread(header: Sequence[str], found: dict[str, int]) -> list[str]:
    return [name for at, name in enumerate(header) if name and at not in found.values()]


def hints(others: Sequence[str], flags: Sequence[str], found: dict[str, int]) -> list[str]:
    """What the user might do with the columns that are not read, of which `flags` hold only 0 and 1."""
    absent = [name for name in KNOWN if name not in found and name not in DISPENSABLE]
    near = _resembling(others, [name for name in absent if name not in _FOR_DERIVING])
    near = {theirs: name for theirs, name in near.items() if theirs in flags or not is_flag(name)}
    said = [f"If {theirs!r} is the format's {name}, pass --column {name}={theirs}" for theirs, name in near.items()]
    if buttons := [name for name in flags if name not in near]:
        said.append(f"To learn {' or '.join(map(repr, buttons))} as a button, pass --button NAME=COLUMN")
    return said


def _lacking(missing: Sequence[str], others: Sequence[str]) -> str:
    near = _resembling(others, missing)
    said = [f"missing columns: {', '.join(missing)}"]
    said += [f"unknown column {theirs!r} (did you mean {name!r}?)" for theirs, name in near.items()]
    if others:
        theirs, name = next(iter(near.items()), ("COLUMN", missing[0]))
        said.append(f"if the log has another name for one, among {list(others)}, pass it as --column {name}={theirs}")
    return "; ".join(said)


def _resembling(others: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    matches = {theirs: get_close_matches(_snake_case(theirs), names, n=1, cutoff=0.8) for theirs in others}
    return {theirs: near[0] for theirs, near in matches.items() if near}


def _own_button(theirs: str) -> str | None:
    name = theirs if theirs.islower() and theirs.isidentifier() else _snake_case(theirs)
    try:
        return name if name.startswith(BUTTON) and check_button_name(name[len(BUTTON) :]) not in c.BUTTONS else None
    except ValueError:
        return None


def _snake_case(name: str) -> str:
    return re.sub(r"\W+|(?<=[a-z0-9])(?=[A-Z])", "_", name.strip()).lower()
