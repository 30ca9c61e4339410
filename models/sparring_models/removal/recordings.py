"""Find one player's rows in a recording, and write the file again without them. Everything else stays as it was."""

import csv
import gzip
import shutil
import unicodedata
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.files import suffix_of
from sparring_models.recordings.journal import read_journal
from sparring_models.recordings.options import Logs
from sparring_models.recordings.tables.log_file import File
from sparring_models.recordings.tables.spreadsheet import Spreadsheet


class Count(NamedTuple):
    theirs: int
    others: int


def is_named(name: str, player: str) -> bool:
    return unicodedata.normalize("NFC", name) == unicodedata.normalize("NFC", player)


def count_rows(path: Path, player: str, logs: Logs) -> Count:
    if suffix_of(path) == JOURNAL_SUFFIX:
        read_journal(path)  # refuses a damaged one
        matches = [np.array([is_named(name, player) for entry in _values(path)[1] for name, _ in entry[1]], bool)]
    else:
        matches = list(_matches(File(path, logs), player))
    theirs = sum(int(each.sum()) for each in matches)
    return Count(theirs, sum(map(len, matches)) - theirs)


def remove_rows(path: Path, player: str, logs: Logs) -> None:
    """The file is replaced only once its copy is whole, and is deleted if it was all theirs."""
    path, draft = path.resolve(), path.resolve().with_name(f".without-{path.name}")
    size, count = path.stat().st_size, count_rows(path, player, logs)
    try:
        if count.others:
            _copy_without(path, draft, player, logs)
            if count_rows(draft, player, logs) != (0, count.others):
                raise SparringError(f"{path}: its rows could not be told apart safely, so it is unchanged")
            shutil.copymode(path, draft)
        if path.stat().st_size != size:
            raise SparringError(f"{path} is still being written, so it is unchanged: stop recording, and try again")
        if count.others:
            draft.replace(path)
        else:
            path.unlink()
    finally:
        draft.unlink(missing_ok=True)


def _matches(file: File, player: str) -> Iterator[Array]:
    for columns, _ in file.blocks(lambda _: None):
        names = file.text(columns[file.columns["player"]]).dictionary_encode()
        yield np.array([is_named(name, player) for name in names.dictionary.to_pylist()])[np.asarray(names.indices)]


def _copy_without(path: Path, draft: Path, player: str, logs: Logs) -> None:
    if suffix_of(path) == JOURNAL_SUFFIX:
        _copy_journal(path, draft, player)
        return
    file = File(path, logs)
    if isinstance(file.source, Spreadsheet):
        _copy_csv(path, draft, player, file.source.delimiter, file.columns["player"])
    else:
        _copy_parquet(path, draft, ~np.concatenate(list(_matches(file, player))))


def _values(path: Path) -> tuple[Any, list[Any]]:
    """A journal's header and whole entries."""
    with path.open("rb") as file:
        values = msgpack.Unpacker(file)
        return next(values, None), list(values)


def _copy_journal(path: Path, draft: Path, player: str) -> None:
    header, entries = _values(path)
    with draft.open("wb") as file:
        file.write(msgpack.packb(header))
        for time_s, people, rows, more in entries:
            if any(kept := [not is_named(name, player) for name, _ in people]):
                states = np.frombuffer(rows, "<f8").reshape(len(people), -1)[kept]
                more |= {key: [*compress(more[key], kept)] for key in ("ids", "people") if key in more}
                file.write(msgpack.packb([time_s, [*compress(people, kept)], states.tobytes(), more]))


def _copy_parquet(path: Path, draft: Path, kept: Array) -> None:
    with parquet.ParquetFile(path) as old, parquet.ParquetWriter(draft, old.schema_arrow, compression="zstd") as new:
        for batch in old.iter_batches():
            new.write_batch(batch.filter(pa.array(kept[: len(batch)])))
            kept = kept[len(batch) :]


def _copy_csv(path: Path, draft: Path, player: str, delimiter: str, column: int) -> None:
    """The other rows keep their bytes."""
    lines: list[str] = []

    def remembered(line: str) -> str:
        lines.append(line)
        return line

    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    as_it_is = {"encoding": "utf-8", "errors": "surrogateescape", "newline": ""}
    with opened(path, "rt", **as_it_is) as old, opened(draft, "wt", **as_it_is) as new:
        try:
            for cells in csv.reader(map(remembered, old), delimiter=delimiter, skipinitialspace=True):
                if not (column < len(cells) and is_named(cells[column].strip(), player)):
                    new.writelines(lines)
                lines.clear()
        except (EOFError, csv.Error) as error:
            raise SparringError(f"{path} cannot be copied whole, so it is unchanged: {error}") from error
