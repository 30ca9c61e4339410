"""Read a log that is a table: stage its rows, put them in order, derive what they lack, and cut them into episodes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.convention import Frame
from sparring_models.recordings.episode import Episode, find_engagements
from sparring_models.recordings.options import Logs
from sparring_models.recordings.piece import Origin, Piece
from sparring_models.recordings.table import IDS, MAX_GAP_S, TARGET, RecordingError, buttons_of, states_of
from sparring_models.recordings.tables import derive
from sparring_models.recordings.tables.cells import as_id
from sparring_models.recordings.tables.clock import find_clock
from sparring_models.recordings.tables.log_file import File
from sparring_models.recordings.tables.order import Order
from sparring_models.recordings.tables.spill import Sorted
from sparring_models.recordings.tables.staging import Stage

logger = logging.getLogger(__name__)


def table_pieces(path: Path, files: Sequence[File], logs: Logs, progress: Callable[[float], None]) -> Iterator[Piece]:
    """Of one file, or of several that are one table. `progress` is told the share of the work that is done."""
    stage, frame = Stage(files), Frame.of(logs.engine, logs.units_per_metre)
    with closing(stage.rows):
        stage.read(lambda share: progress(share / 2))
        if not stage.rows.count:
            raise RecordingError(f"{path}: there are no rows")
        order = Order(path, stage, frame)
    columns, guessed = frozenset({*stage.columns, "target_id", *TARGET, "visible"}), "visible" not in stage.columns
    origin = Origin(str(path), columns, logs.engine, logs.units_per_metre, files[0].source.converted, guessed)
    with closing(order.rows):
        clock = find_clock(path, stage, order, logs.times_per_second)
        ranges: Iterable[Array] = map(clock.in_seconds, order.once_each())
        if not files[0].has_targets:
            ranges = _with_targets(path, ranges, stage, order, frame)
        done, episodes = 0, 0
        for piece in _cut(origin, ranges, stage, order, frame):
            yield piece
            done, episodes = done + len(piece.stored.time_s), episodes + (not piece.continues)
            progress(0.5 + done / stage.rows.count / 2)
    if "episode" not in stage.columns:
        said = "%s: with no `episode`, it is cut at silences, deaths and teleports into %d, with %d of its %d rows"
        logger.warning(said, path, episodes, done, stage.rows.count)


def _with_targets(path: Path, ranges: Iterable[Array], stage: Stage, order: Order, frame: Frame) -> Iterator[Array]:
    matches, dtype = order.ranks(lambda group: group.match), stage.rows.dtype
    named, sighted, any_target = "target_id" in stage.columns, "visible" in stage.columns, False
    players = sorted({group.player for group in order.groups})
    ids = stage.ids.stand_ins("target_id", [*map(_player_id, players)])[order.ranks(lambda group: group.player)]
    with closing(Sorted(ranges, dtype, matches)) as by_match:
        order.rows.close()
        by_episode = Sorted(derive.with_targets(by_match, matches, ids, frame, named, sighted), dtype, order.keys)
    with closing(by_episode):
        for rows in by_episode:
            any_target |= bool((rows["target_id"] != c.NOBODY).any())
            yield rows
    chosen = "the player that target_id names" if named else "the enemy nearest the crosshair"
    said = [f"it has no {', '.join(TARGET)}, so the target is {chosen}"]
    if not any_target:
        said.append("But nobody has one: no enemy is in the same match at the same time")
    if any_target and not named and "team" not in stage.columns:
        said.append("With no `team`, everyone is an enemy")
    if any_target and not sighted:
        said.append(f"Walls are not known, so `visible` means within {derive.VIEW_DEG} degrees of the view")
    logger.warning("%s: %s", path, ". ".join(said))


def _player_id(name: str) -> int | str:
    """As a log would name this player as a target."""
    id_ = as_id(name)
    return id_ if isinstance(id_, int) and id_ != c.NOBODY else name


def _cut(origin: Origin, ranges: Iterable[Array], stage: Stage, order: Order, frame: Frame) -> Iterator[Piece]:
    """Each range is looked at with the last row of the one before, to tell whether that row's episode goes on."""
    source, last, name = stage.files[0].source, np.empty(0, stage.rows.dtype), ""
    for new in ranges:
        rows = np.concatenate([last, new])
        key = order.keys[rows["group"]]
        parted, kept = (np.diff(key) != 0) | (np.diff(rows["time"]) > MAX_GAP_S), np.ones(len(rows), bool)
        if "episode" not in stage.columns:
            kept = derive.playing(rows, key)
            parted |= derive.breaks(rows, frame) | (kept[1:] != kept[:-1])
        table = {column: rows[column] for column in origin.columns.intersection(rows.dtype.names or ())}
        table |= {column: stage.ids.final(table[column]) for column in IDS if column in table}
        states, time_s = states_of(table), rows["time"].copy()
        for start, stop in pairwise([0, *np.flatnonzero(parted) + 1, len(rows)]):
            continues, own = start < len(last), slice(max(start, len(last)), stop)
            if own.start == stop or not kept[own.start]:
                continue
            group = order.groups[rows["group"][start]]
            if not continues:
                name = "/".join(filter(None, (group.match, group.episode or f"{time_s[start]:.3f}")))
            if "engagement" in table:
                engagement = c.sent_or(table["engagement"][own], -1).astype(np.int64)
            else:
                engagement = find_engagements(time_s[own], states[own])
            episode = Episode(
                name, group.player, group.split, time_s[own], states[own], engagement, source.credit,
                group=source.group, buttons=buttons_of(table, own),
            )  # fmt: skip
            yield Piece(origin, episode, continues)
        last = rows[-1:].copy()
