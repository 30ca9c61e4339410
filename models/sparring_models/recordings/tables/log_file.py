"""One file of a table, in CSV or Parquet, and which of its columns are read."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa
from pyarrow import compute

from sparring.arrays import Array
from sparring_models.recordings.files import PARQUET, partitions_of, suffix_of
from sparring_models.recordings.options import Logs
from sparring_models.recordings.parquet import ParquetLog
from sparring_models.recordings.table import BUTTON, DISPENSABLE, TARGET
from sparring_models.recordings.tables import cells, headers
from sparring_models.recordings.tables.spreadsheet import Spreadsheet

logger = logging.getLogger(__name__)

_FLAG_TEXTS = {"0", "1", "0.0", "1.0", *cells.FLAGS}


class File:
    """A table's file, with the columns that its folders stand for."""

    def __init__(self, path: Path, logs: Logs) -> None:
        self.path = path
        self.source = ParquetLog(path) if suffix_of(path) == PARQUET else Spreadsheet(path, logs)
        own = set(map(headers.squashed, self.source.header))
        self.partitions = {key: value for key, value in partitions_of(path).items() if headers.squashed(key) not in own}
        self.header = [*self.source.header, *self.partitions]
        self.columns = headers.find_columns(path, self.header, logs)
        self.has_targets = TARGET[0] in self.columns
        optional = {name for name in self.columns if name in (*DISPENSABLE, "alive") or name.startswith(BUTTON)}
        self.ignorable = optional - logs.columns.keys()
        """Columns that may be the game's own for something else, and are ignored if they do not fit."""
        unread = headers.unread(self.header, self.columns)
        self.unread_partitions = "/".join(f"{key}={self.partitions[key]}" for key in unread if key in self.partitions)

    def blocks(self, progress: Callable[[float], None]) -> Generator[tuple[list[pa.Array], Array], None, None]:
        """A column for each name of the header, and the rows' numbers."""
        with closing(self.source.blocks(self.columns.values(), progress)) as blocks:
            for table, numbers in blocks:
                if len(table):
                    constants = [pa.repeat(value, len(table)) for value in self.partitions.values()]
                    yield [cells.plain(column.combine_chunks()) for column in table.columns] + constants, numbers

    def text(self, values: pa.Array) -> pa.Array:
        text = compute.utf8_rtrim(cells.as_text(values), "\0")  # as fixed-width exports pad it
        return compute.utf8_trim_whitespace(text) if isinstance(self.source, Spreadsheet) else text

    def sole_player(self) -> str | None:
        players: set[str] = set()
        with closing(self.blocks(lambda _: None)) as blocks:
            for columns, _ in blocks:
                players.update(self.text(columns[self.columns["player"]]).unique().to_pylist())
                if len(players) > 1:
                    return None
        return min(players, default=None)

    def warn_of_unread(self, columns: Sequence[pa.Array]) -> None:
        if others := headers.unread(self.header, self.columns):
            flags = [name for name in others if _holds_flags(columns[self.header.index(name)])]
            advice = headers.hints(others, flags, self.columns)
            logger.warning("%s", ". ".join([f"{self.path}: ignoring the columns {others}", *advice]))


def _holds_flags(values: pa.Array) -> bool:
    if pa.types.is_nested(values.type):
        return False
    distinct = {text.strip().lower() for text in cells.as_text(values).unique()[:20].to_pylist()} - {*cells.BLANKS}
    return bool(distinct) and distinct <= _FLAG_TEXTS
