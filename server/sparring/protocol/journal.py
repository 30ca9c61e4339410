"""The journal: the file in which a server records people. docs/recordings.md describes the format."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgpack

from sparring.arrays import Array
from sparring.protocol import columns as c

JOURNAL_FORMAT, JOURNAL_VERSION, JOURNAL_SUFFIX = "sparring-journal", 2, ".msgpack"


class Person(NamedTuple):
    player: str
    episode: str


class Entry(NamedTuple):
    """One tick of one match."""

    time_s: float
    people: list[Person]
    states: Array
    """(people, WIDTH) canonical."""
    ids: Sequence[tuple[int, int, int | None]]
    """Each one's `id`, `target_id` and `hurt_by`, which `states` may have rounded."""
    engine: str
    units_per_metre: float | None
    """The convention that the states came in is kept, so that a wrong one can be undone."""
    actors: Array | None = None
    """(actors, 10) canonical, as server/core/binding.cpp has them."""
    actor_ids: Sequence[int] = ()
    about: Sequence[dict[str, Any]] = ()
    """For each person: their controls, whom they see and hear, the walls around them, and their own buttons."""


def new_episode(player: str) -> Person:
    return Person(player, uuid.uuid4().hex[:16])


def pack_header() -> bytes:
    columns = [name for column in c.COLUMNS.values() for name in column.flat_names]
    return bytes(msgpack.packb({"format": JOURNAL_FORMAT, "version": JOURNAL_VERSION, "columns": columns}))


def pack_entry(entry: Entry) -> bytes:
    more: dict[str, Any] = {"engine": entry.engine, "units_per_metre": entry.units_per_metre, "ids": entry.ids}
    if entry.actors is not None:
        more |= {"actors": entry.actors.astype("<f8").tobytes(), "actor_ids": entry.actor_ids}
    if any(entry.about):
        more["people"] = entry.about
    return bytes(msgpack.packb([entry.time_s, entry.people, entry.states.astype("<f8").tobytes(), more]))
