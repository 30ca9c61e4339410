"""Read the journals that `sparring serve --record` writes."""

import logging
from collections import defaultdict
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from sparring.protocol.buttons import check_button_name
from sparring.protocol.journal import JOURNAL_FORMAT, JOURNAL_VERSION
from sparring_models.recordings.episode import Declared, Episode
from sparring_models.recordings.table import BUTTON, IDS, RecordingError, to_episodes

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
    episodes = []
    for player, name, declared in sorted(rows_of, key=lambda key: key[:2]):
        rows = np.array(rows_of[player, name, declared])
        table = {column: values[rows] for column, values in columns.items()}
        table |= {"player": np.full(len(rows), player), "episode": np.full(len(rows), name)}
        try:
            episodes += [replace(each, hello=declared) for each in to_episodes(str(path), table, rows + 1)]
        except RecordingError as error:
            logger.warning("%s; the %d rows of this episode of %r are left out", error, len(rows), player)
    return episodes


def _exact_ids(_own: int, target_id: int, hurt_by: int | None) -> tuple[int, float]:
    return index(target_id), np.nan if hurt_by is None else index(hurt_by)


def _check_header(path: Path, header: object) -> None:
    if not isinstance(header, dict) or header.get("format") != JOURNAL_FORMAT:
        raise RecordingError(f"{path}: not a journal written by `sparring serve --record`")
    if header["version"] not in range(1, JOURNAL_VERSION + 1):
        raise RecordingError(
            f"{path}: journal format {header['version']} needs a newer Sparring; this reads up to {JOURNAL_VERSION}"
        )
