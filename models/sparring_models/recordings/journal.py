"""Read the journals that `sparring serve --record` writes."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from operator import index
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.buttons import check_button_name
from sparring.protocol.engines import ENGINES
from sparring.protocol.journal import JOURNAL_FORMAT, JOURNAL_VERSION
from sparring_models.recordings.episode import Declared, Episode, find_engagements
from sparring_models.recordings.ids import Ids
from sparring_models.recordings.options import Logs
from sparring_models.recordings.piece import Origin, Piece
from sparring_models.recordings.table import (
    BUTTON,
    DISPENSABLE,
    IDS,
    MAX_GAP_S,
    RecordingError,
    Table,
    buttons_of,
    checked,
    columns_of,
    reading_column,
    refuse,
    states_of,
)

logger = logging.getLogger(__name__)


def read_journal(path: Path) -> list[Episode]:
    """A last entry that a crash cut short is left out with a warning, and so is an episode with a bad value."""
    times_s: list[float] = []
    blocks, ids = [], []
    rows_of: dict[tuple[str, str, Declared], list[int]] = defaultdict(list)
    held_at: dict[str, list[int]] = defaultdict(list)
    with path.open("rb") as file:
        entries, read_bytes = msgpack.Unpacker(file), 0
        try:
            header: Any = next(entries, None)
            if header is not None:
                _check_header(path, header)
                read_bytes = entries.tell()
            for time_s, theirs, block, more in entries:
                blocks.append(np.frombuffer(block, "<f8").reshape(len(theirs), len(header["columns"])))
                declared = Declared(more["engine"], more["units_per_metre"])
                if header["version"] > 1:
                    ids += [_exact_ids(*named) for named, _ in zip(more["ids"], theirs, strict=True)]
                for (player, episode), about in zip(theirs, more.get("people") or [{}] * len(theirs), strict=True):
                    for button in about.get("buttons", ()):
                        held_at[check_button_name(button)].append(len(times_s))
                    rows_of[str(player), str(episode), declared].append(len(times_s))
                    times_s.append(float(time_s))
                read_bytes = entries.tell()
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise RecordingError(f"{path}: the journal is damaged after byte {read_bytes}") from error
    if lost_bytes := path.stat().st_size - read_bytes:
        logger.warning("%s: the last %d bytes are an unfinished entry, and are left out", path, lost_bytes)
    if not times_s:
        return []
    columns = dict(zip(header["columns"], np.concatenate(blocks).T, strict=True)) | {"time": np.array(times_s)}
    if ids:
        columns |= dict(zip(IDS, np.array(ids, object).T, strict=True))
    columns |= {BUTTON + name: np.bincount(rows, minlength=len(times_s)) > 0 for name, rows in held_at.items()}
    episodes: list[Episode] = []
    for player, name, declared in sorted(rows_of, key=lambda key: key[:2]):
        rows = np.array(rows_of[player, name, declared])
        table = {column: values[rows] for column, values in columns.items()}
        try:
            episodes += _episodes(name, player, declared, _checked(path, player, table, rows + 1))
        except RecordingError as error:
            logger.warning("%s; the %d rows of this episode of %r are left out", error, len(rows), player)
    return episodes


def journal_pieces(path: Path, logs: Logs) -> Iterator[Piece]:
    episodes = read_journal(path)
    if unknown := {episode.hello.engine for episode in episodes if episode.hello} - ENGINES.keys():
        raise RecordingError(f"{path} names the engine {min(unknown)!r}, which this Sparring does not know")
    origin = Origin(str(path), columns_of(episodes), logs.engine, logs.units_per_metre)
    return (Piece(origin, episode) for episode in episodes)


def _checked(path: Path, player: str, table: Table, row_numbers: Array) -> Table:
    if not player.rstrip("\0"):
        raise RecordingError(f"{path}, row {row_numbers[0]}, column player: it is blank")
    ids, ignored, time_s = Ids(), set[str](), table["time"]
    for name in (name for name in IDS if name in table):
        with reading_column(path, name, row_numbers, ignored if name in DISPENSABLE else None):
            table[name] = ids.stand_ins(name, table[name].tolist())
    table = {
        name: ids.final(values) if name in IDS else values for name, values in table.items() if name not in ignored
    }
    for name, values in table.items():
        with reading_column(path, name, row_numbers, ignored if name in DISPENSABLE else None):
            table[name] = checked(name, values, table["target_id"] == c.NOBODY)
    with reading_column(path, "time", row_numbers, None):
        refuse(np.diff(time_s, prepend=-np.inf) < 0, time_s, lambda value: f"{value} is earlier than the row before")
    table["yaw"] = wrap_deg(table["yaw"])
    return {name: values for name, values in table.items() if name not in ignored}


def _episodes(name: str, player: str, hello: Declared, table: Table) -> Iterator[Episode]:
    time_s, states = table["time"], states_of(table)
    for rows in np.split(np.arange(len(time_s)), np.flatnonzero(np.diff(time_s) > MAX_GAP_S) + 1):
        fights, buttons = find_engagements(time_s[rows], states[rows]), buttons_of(table, rows)
        yield Episode(name, player, "train", time_s[rows], states[rows], fights, hello=hello, buttons=buttons)


def _exact_ids(_own: int, target_id: int, hurt_by: int | None) -> tuple[int, float]:
    return index(target_id), np.nan if hurt_by is None else index(hurt_by)


def _check_header(path: Path, header: object) -> None:
    if not isinstance(header, dict) or header.get("format") != JOURNAL_FORMAT:
        raise RecordingError(f"{path}: not a journal written by `sparring serve --record`")
    if header["version"] not in range(1, JOURNAL_VERSION + 1):
        raise RecordingError(
            f"{path}: journal format {header['version']} needs a newer Sparring; this reads up to {JOURNAL_VERSION}"
        )
