"""Read any mix of tables and journals, with a progress bar."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.files import dataset_of, suffix_of
from sparring_models.recordings.journal import journal_pieces
from sparring_models.recordings.options import Logs
from sparring_models.recordings.piece import Piece
from sparring_models.recordings.table import BUTTON, RecordingError
from sparring_models.recordings.tables.headers import squashed
from sparring_models.recordings.tables.log_file import File
from sparring_models.recordings.tables.pieces import table_pieces

logger = logging.getLogger(__name__)


class _Table(NamedTuple):
    path: Path
    files: list[File]


def mixed_pieces(paths: Sequence[Path], logs: Logs, doubted: Callable[[], bool]) -> Iterator[Piece]:
    """Every table's header is checked before any row is read."""
    journals = {path for path in paths if suffix_of(path) == JOURNAL_SUFFIX}
    files = [File(path, logs) for path in paths if path not in journals]
    raw = [file for file in files if not file.source.converted]
    _check_mapping(raw, logs)
    for_journals = logs.as_stored if raw else logs
    for_converted = logs if logs != logs.as_stored and not raw and doubted() else logs.as_stored
    if logs != for_converted and not raw and not journals:
        logger.warning("these recordings are already converted, so their engine and units are left as they are")
    tables = {table.files[0].path: table for table in _with_loners_joined(_datasets(files))}

    def advance(start: int, size: int, share: float) -> None:
        bar.update(start + int(share * size) - bar.n)

    total = sum(path.stat().st_size for path in paths)
    bar = tqdm(desc="reading", total=total, unit="B", unit_scale=True, leave=False, delay=2, mininterval=1)
    with bar, logging_redirect_tqdm():
        for path in paths:
            if path in journals:
                yield from journal_pieces(path, for_journals)
                bar.update(path.stat().st_size)
            elif table := tables.get(path):
                progress = partial(advance, bar.n, sum(file.path.stat().st_size for file in table.files))
                yield from table_pieces(*table, for_converted if table.files[0].source.converted else logs, progress)


def _check_mapping(files: Sequence[File], logs: Logs) -> None:
    """A mix of logs need not all have a column that the user named, but one must."""
    had = {squashed(name) for file in files for name in file.header}
    for name, theirs in logs.columns.items():
        if files and squashed(theirs) not in had and not (name == BUTTON + theirs and squashed(name) in had):
            raise RecordingError(f"no log has the column {theirs!r}; those of {files[0].path} are {files[0].header}")


def _datasets(files: Sequence[File]) -> list[_Table]:
    alike: dict[tuple[Path, bool, bool, str, str], list[File]] = defaultdict(list)
    for file in files:
        folder = None if file.source.converted and not file.partitions else dataset_of(file.path)
        alike[
            folder or file.path, file.has_targets, "episode" in file.columns, file.source.group, file.source.credit
        ].append(file)
    return [_Table(key[0] if len(parts) > 1 else parts[0].path, parts) for key, parts in alike.items()]


def _with_loners_joined(tables: list[_Table]) -> list[_Table]:
    """Where each file of a folder has one player's positions, their targets are in the others."""
    beside = defaultdict(list)
    for _, (file, *others) in tables:
        if not others and not file.has_targets:
            beside[file.path.parent, "episode" in file.columns].append(file)
    for (folder, _), files in beside.items():
        loners = {file: player for file in files if len(files) > 1 and (player := file.sole_player())}
        one_each = len({*loners.values()}) == len(loners) or all("match" in file.columns for file in loners)
        if len(loners) > 1 and one_each:
            logger.warning("%s: taking %d files of one player each to share a world and a clock", folder, len(loners))
            tables = [*(table for table in tables if table.files[0] not in loners), _Table(folder, list(loners))]
    return tables
