"""Read the journals that `sparring serve --record` writes."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from sparring.protocol.journal import JOURNAL_FORMAT, JOURNAL_VERSION
from sparring_models.recordings.episode import Declared, Episode
from sparring_models.recordings.table import RecordingError, to_episodes

logger = logging.getLogger(__name__)


def read_journal(path: Path) -> list[Episode]:
    """A last entry that a crash cut short is left out, with a warning."""
    times_s, people, blocks = [], [], []
    hellos: dict[str, Declared] = {}
    with path.open("rb") as file:
        entries, read_bytes = msgpack.Unpacker(file), 0
        try:
            header: Any = next(entries, None)
            if header is not None:
                _check_header(path, header)
                read_bytes = entries.tell()
            for time_s, theirs, block, hello in entries:
                blocks.append(np.frombuffer(block, "<f8").reshape(len(theirs), len(header["columns"])))
                times_s += [float(time_s)] * len(theirs)
                people += [(str(player), str(episode)) for player, episode in theirs]
                declared = Declared(hello["engine"], hello["units_per_metre"])
                hellos |= {str(episode): declared for _, episode in theirs}
                read_bytes = entries.tell()
        except (ValueError, TypeError, KeyError) as error:
            raise RecordingError(f"{path}: the journal is damaged after byte {read_bytes}") from error
    if lost_bytes := path.stat().st_size - read_bytes:
        logger.warning("%s: the last %d bytes are an unfinished entry, and are left out", path, lost_bytes)
    if not people:
        return []
    table = dict(zip(header["columns"], np.concatenate(blocks).T, strict=True))
    table["time"], (table["player"], table["episode"]) = np.array(times_s), np.array(people).T
    episodes = to_episodes(str(path), table, np.arange(len(people)) + 1)
    return [replace(episode, hello=hellos[episode.name]) for episode in episodes]


def _check_header(path: Path, header: object) -> None:
    if not isinstance(header, dict) or header.get("format") != JOURNAL_FORMAT:
        raise RecordingError(f"{path}: not a journal written by `sparring serve --record`")
    if header["version"] != JOURNAL_VERSION:
        raise RecordingError(
            f"{path}: journal format {header['version']} needs a newer Sparring; this reads {JOURNAL_VERSION}"
        )
