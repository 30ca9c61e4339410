"""Find and read recordings, of whichever kind."""

import logging
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.episode import Episode, Split
from sparring_models.recordings.journal import read_journal
from sparring_models.recordings.parquet import read_parquet
from sparring_models.recordings.spreadsheet import read_csv
from sparring_models.recordings.table import RecordingError

logger = logging.getLogger(__name__)

READERS = {".parquet": read_parquet, JOURNAL_SUFFIX: read_journal, ".csv": read_csv, ".tsv": read_csv}


def load_recordings(paths: Sequence[Path]) -> list[Episode]:
    """Every episode in these files, and in the recordings anywhere under these folders."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
        known = [file for file in found if file.suffix.lower() in READERS and not file.is_dir()]
        if not known:
            raise RecordingError(f"{path}: no recordings here; they end in {', '.join(READERS)}")
        files |= {file.resolve(): file for file in known}
    episodes = [episode for file in files.values() for episode in READERS[file.suffix.lower()](file)]
    if not episodes:
        raise RecordingError(f"{', '.join(map(str, paths))}: the recordings are empty")
    players = sorted({episode.player for episode in episodes}, key=_spelling)
    for one, other in pairwise(players):
        if _spelling(one) == _spelling(other):
            logger.warning("the players %r and %r are spelled alike, but will be two identities", one, other)
    return episodes


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def in_split(episodes: Sequence[Episode], split: Split) -> list[Episode]:
    return [episode for episode in episodes if episode.split == split]
