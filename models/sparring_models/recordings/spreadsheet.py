"""Read CSV logs in the recording format's columns, as programs and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sparring.arrays import Array
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.table import (
    DISPENSABLE,
    IDS,
    REQUIRED,
    TEXT,
    RecordingError,
    known_names,
    reading_column,
    to_episodes,
)

_WORDS = {"": "nan", "true": "1", "false": "0", "yes": "1", "no": "0"}
_INTEGER = re.compile(r"[-+]?[0-9]{1,20}")
_HEADER_LINES = 20
"""A title or a `sep=` line may stand above the header."""


def read_csv(path: Path) -> list[Episode]:
    try:
        lines = io.StringIO(unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))).readlines()
    except UnicodeDecodeError as error:
        raise RecordingError(f"{path}: byte {error.start} is not UTF-8; save the file as 'CSV UTF-8'") from error
    try:
        skipped, delimiter = _find_header(path, lines)
        header, *body = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise RecordingError(f"{path}: not readable as CSV: {error}") from error
    names = [_name(cell) for cell in header]
    known = known_names(str(path), [name for name in names if name])
    rows = {number: row for number, row in enumerate(body, skipped + 2) if "".join(row).strip() and row != header}
    width = max(index for index, name in enumerate(names) if name) + 1
    for number, row in rows.items():
        if len(row) < width or "".join(row[width:]).strip():
            raise RecordingError(f"{path}, row {number}: {len(row)} cells, but the header names {width} columns")

    numbers = np.array(list(rows))
    columns = {name: [row[index].strip() for row in rows.values()] for index, name in enumerate(names) if name in known}
    numeric = {name: cells for name, cells in columns.items() if name not in TEXT}
    # A comma is a decimal mark only in a file with no decimal point. Beside one it would be grouping thousands.
    mark = "." if any("." in "".join(cells) for name, cells in numeric.items() if name not in DISPENSABLE) else ","
    table = {name: np.array(cells, str) for name, cells in columns.items() if name in TEXT}
    for name, cells in numeric.items():
        with reading_column(name):
            table[name] = _numbers(path, name, cells, numbers, mark)
    return to_episodes(str(path), table, numbers)


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _find_header(path: Path, lines: Sequence[str]) -> tuple[int, str]:
    """The line and the delimiter that give the most of the required names."""
    found, line, delimiter = max(
        (
            (
                len({_name(cell) for cell in next(csv.reader([text], delimiter=delimiter))} & set(REQUIRED)),
                -line,
                delimiter,
            )
            for line, text in enumerate(lines[:_HEADER_LINES])
            for delimiter in ",;\t|"
        ),
        default=(0, 0, ","),
    )
    if found < 2:
        raise RecordingError(f"{path}: no header row; it needs the columns {', '.join(REQUIRED)}")
    return -line, delimiter


def _numbers(path: Path, name: str, cells: list[str], numbers: Array, mark: str) -> Array:
    values = np.empty(len(cells), object if name in IDS else np.float64)
    for index, cell in enumerate(cells):
        text = _WORDS.get(cell.lower(), cell).replace(mark, ".").replace("\N{MINUS SIGN}", "-")
        try:
            values[index] = int(text) if name in IDS and _INTEGER.fullmatch(text) else float(text)
        except ValueError:
            advice = "write plain numbers, with one decimal mark throughout and no units or thousands separators"
            raise RecordingError(
                f"{path}, row {numbers[index]}, column {name}: {cell[:40]!r} is not a number; {advice}"
            ) from None
    return values
