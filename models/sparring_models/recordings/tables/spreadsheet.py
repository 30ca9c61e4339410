"""CSV logs, as programs and spreadsheets save them, a block of rows at a time. Arrow does the parsing."""

import csv
import gzip
import io
import logging
import unicodedata
import zlib
from collections.abc import Callable, Collection, Generator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from sparring.arrays import Array
from sparring_models.recordings.options import Logs
from sparring_models.recordings.table import REQUIRED, RecordingError
from sparring_models.recordings.tables.headers import count_known

logger = logging.getLogger(__name__)

BLOCK_CELLS = 1_000_000
_HEADER_LINES = 20
"""A title or a `sep=` line may stand above the header."""
_QUOTED_LINES = 1000
"""The most lines in one quoted cell."""
_ENOUGH_ROWS = 10
"""To know what a column's cells look like when they are whole."""


class Spreadsheet:
    credit = group = ""
    converted = False

    def __init__(self, path: Path, logs: Logs) -> None:
        self.path = path
        with closing(self._lines(lambda _: None)) as lines:
            top = [unicodedata.normalize("NFC", line) for line in islice(lines, _HEADER_LINES)]
        try:
            options = [(at, mark, _cells(line, mark)) for at, line in enumerate(top) for mark in ",;\t|"]
        except csv.Error as error:
            raise RecordingError(f"{path}: not readable as CSV: {error}") from error
        best = max(options, key=lambda option: count_known(option[2], logs), default=(0, ",", []))
        self._skipped, self.delimiter, self.header = best
        if count_known(self.header, logs) < 2:
            columns = f"{', '.join(REQUIRED)}, or --column to give the log's names for them"
            raise RecordingError(f"{path}: no header row; it needs the columns {columns}")
        while not self.header[-1]:
            self.header.pop()

    def blocks(
        self, used: Collection[int], progress: Callable[[float], None]
    ) -> Generator[tuple[pa.Table, Array], None, None]:
        """Columns of text, and their rows' numbers as a spreadsheet shows them. `progress` is told the share read."""
        number, size = self._skipped + 2, max(BLOCK_CELLS // len(self.header), 2 * _ENOUGH_ROWS)
        with closing(self._lines(progress)) as lines:
            block = list(islice(lines, self._skipped + 1, self._skipped + 1 + size))
            while block:
                if "".join(block).count('"') % 2:  # a quoted cell goes on in the next line
                    for line in islice(lines, _QUOTED_LINES):
                        block.append(line)
                        if line.count('"') % 2:
                            break
                ahead = list(islice(lines, 1))
                if not ahead and self._is_cut(block, len(self.header) - 1 in used):
                    logger.warning("%s: the last line is cut short, and is left out: %r", self.path, block.pop()[-40:])
                table = self._parse(unicodedata.normalize("NFC", "".join(block)), number)
                kept = self._with_data(table)
                yield table if len(kept) == len(table) else table.take(kept), number + kept
                number += len(table)
                block = list(chain(ahead, islice(lines, size)))

    def _lines(self, progress: Callable[[float], None]) -> Generator[str, None, None]:
        size = self.path.stat().st_size
        with self.path.open("rb") as raw:
            packed = self.path.suffix.lower() == ".gz"
            with io.TextIOWrapper(gzip.GzipFile(fileobj=raw) if packed else raw, encoding="utf-8-sig") as file:
                try:
                    for count, line in enumerate(file):
                        if not count % 10_000:
                            progress(raw.tell() / size)
                        yield line
                except EOFError:
                    logger.warning("%s is cut short: only its whole lines are read", self.path)
                except UnicodeDecodeError as error:
                    if error.reason != "unexpected end of data":
                        raise RecordingError(f"{self.path}: this is not UTF-8; save it as 'CSV UTF-8'") from error
                    logger.warning("%s: the last line is cut short, and is left out", self.path)
                except (gzip.BadGzipFile, zlib.error) as error:
                    raise RecordingError(f"{self.path}: not readable as gzip: {error}") from error

    def _is_cut(self, block: list[str], last_column_matters: bool) -> bool:
        """A last line that lacks cells, or that ends the file in the beginning of a word or a number."""
        width, mark = len(self.header), self.delimiter
        cells = _cells(block[-1][-csv.field_size_limit() :], mark)
        if not any(cells) or (len(block) > 1 and block[-1].count('"') % 2 and "".join(block).count('"') % 2 == 0):
            return False
        if len(cells) != width or block[-1].endswith("\n") or not last_column_matters:
            return len(cells) < width
        above = [line.rpartition(mark)[2].strip(' "\n') for line in block[-1000:-1]]
        if cells[-1] in above or len(above) < _ENOUGH_ROWS:
            return False
        if cells[-1][-1:].isdigit():
            return _decimals(cells[-1]) < min((_decimals(cell) for cell in above if cell[-1:].isdigit()), default=0)
        return cells[-1].endswith(("-", ".", "\0")) or any(cell.startswith(cells[-1]) for cell in above)

    def _parse(self, text: str, first_number: int) -> pa.Table:
        names = [str(at) for at in range(len(self.header))]
        reading = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * len(text) + 1024)
        parsing = arrow_csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False)
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        if f"{self.delimiter} " not in text:
            with suppress(pa.ArrowInvalid):
                return arrow_csv.read_csv(pa.py_buffer(text.encode()), reading, parsing, as_text)
        return self._parse_uneven(text, first_number)

    def _parse_uneven(self, text: str, first_number: int) -> pa.Table:
        """Arrow takes neither spaces before a quote, nor the empty cells that a spreadsheet adds to some rows."""
        width, rows = len(self.header), list[list[str]]()
        try:
            for row in csv.reader(io.StringIO(text), delimiter=self.delimiter, skipinitialspace=True):
                if "".join(row[width:] if len(row) >= width else row).strip("\0 \t"):
                    place = f"{self.path}, row {first_number + len(rows)}"
                    raise RecordingError(f"{place}: {len(row)} cells, but the header names {width} columns")
                rows.append(row if len(row) >= width else [""] * width)
        except csv.Error as error:
            raise RecordingError(f"{self.path}: not readable as CSV: {error}") from error
        return pa.table({str(at): pa.array([row[at] for row in rows], pa.string()) for at in range(width)})

    def _with_data(self, table: pa.Table) -> Array:
        """The rows that are neither empty nor the header again, as where files were joined."""
        kept = np.ones(len(table), bool)
        for cells in ([""] * len(self.header), self.header):
            rows = np.arange(len(table))
            for column, cell in zip(table.columns, cells, strict=True):
                rows = rows[np.asarray(compute.equal(compute.utf8_trim(column.take(rows), " \t\ufeff"), cell))]
            kept[rows] = False
        return np.flatnonzero(kept)


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])
