"""The first pass over a log's files: every cell is read and checked, and the rows are put aside as numbers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Split
from sparring_models.recordings.ids import Id, Ids
from sparring_models.recordings.table import IDS, TARGET, TEXT, BadCell, Table, checked, is_flag, reading_column
from sparring_models.recordings.tables import cells
from sparring_models.recordings.tables.log_file import File
from sparring_models.recordings.tables.spill import Spill

FILE_ROWS = 2**40
"""A row's `serial` is its file's number times this, plus its own number."""
_SPLITS: dict[str, Split] = {"train": "train", "validation": "validation"}


class Group(NamedTuple):
    """What some rows have in common. A column that the log lacks is ""."""

    player: str
    episode: str
    split: Split
    match: str
    file: int


class Stage:
    """Records of `group`, `serial`, `team` and the columns of numbers, in the game's own units."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self.groups: dict[Group, int] = {}
        self.ids = Ids()
        self.stamped = False
        """Its times were dates or clocks, and are now microseconds."""
        self.earliest = np.inf
        self._ignored: set[str] = set()
        self._words: dict[str, int] = {}
        self._named = {name for file in files for name in file.columns}
        derived = () if files[0].has_targets else ("target_id", *TARGET, "visible")
        numbers = sorted({*self._named, *derived, "alive"} - {*TEXT})
        fields = [(name, "f4" if is_flag(name) else "f8") for name in numbers]
        self.rows = Spill(np.dtype([("group", "i4"), ("team", "i4"), ("serial", "i8"), *fields]))

    @property
    def columns(self) -> set[str]:
        """Those that were read."""
        return self._named - self._ignored

    def read(self, progress: Callable[[float], None]) -> None:
        """`progress` is told the share read."""
        for number in range(len(self.files)):
            self._read(number, progress)

    def place(self, serial: int) -> str:
        return f"{self.files[serial // FILE_ROWS].path}, row {serial % FILE_ROWS}"

    def _read(self, number: int, progress: Callable[[float], None]) -> None:
        file, numbers = self.files[number], cells.Numbers()
        for columns, row_numbers in file.blocks(lambda share: progress((number + share) / len(self.files))):
            if not self.rows.count:
                file.warn_of_unread(columns)
            found = {name: columns[at] for name, at in file.columns.items()}
            table = self._numbers(file, found, row_numbers, numbers)
            table |= self._texts(number, found, row_numbers) | {"serial": number * FILE_ROWS + row_numbers}
            block = np.empty(len(row_numbers), self.rows.dtype)
            for name in self.rows.dtype.names or ():
                block[name] = table.get(name, np.nan)
            self.rows.append(block)
            self.earliest = min(self.earliest, table["time"].min())

    def _numbers(self, file: File, found: dict[str, pa.Array], row_numbers: Array, numbers: cells.Numbers) -> Table:
        table: Table = {}
        for name in sorted(found.keys() - {*TEXT} - self._ignored, key=lambda name: (name == "hurt_by", name)):
            values, ignorable = found[name], self._ignored if name in file.ignorable else None
            with reading_column(file.path, name, row_numbers, ignorable):
                if name in IDS:
                    table[name] = cells.each_distinct(values, partial(self._id, name))
                elif name == "time" and cells.is_stamp(values):
                    table[name], self.stamped = cells.microseconds(values), True
                else:
                    table[name] = numbers.read(values, is_flag(name), sets_mark=ignorable is None)
        no_target = np.zeros(len(row_numbers), bool)
        if file.has_targets:
            nowhere = np.isnan([table[name] for name in TARGET]).all(axis=0) & (table["visible"] != 1)
            no_target = nowhere | (table["target_id"] == c.NOBODY)
            table["target_id"][no_target] = c.NOBODY
        # Health out of 100 is no use to a model, but still tells who is dead.
        unsent = np.full(len(row_numbers), np.nan)
        table["alive"] = (table.get("alive", unsent) != 0) & ~(table.get("health", unsent) <= 0)
        if "health" in self._ignored and "health" in found:
            with suppress(BadCell):
                table["alive"] &= ~(numbers.read(found["health"], sets_mark=False) <= 0)
        for name in [name for name in table if name != "alive"]:
            with reading_column(file.path, name, row_numbers, self._ignored if name in file.ignorable else None):
                table[name] = checked(name, table[name], no_target)
        return table

    def _id(self, column: str, value: Id) -> float:
        return self.ids.stand_in(column, cells.as_id(value))

    def _texts(self, number: int, found: dict[str, pa.Array], row_numbers: Array) -> Table:
        file, blank = self.files[number], self._words.setdefault("", len(self._words))
        codes = {name: np.full(len(row_numbers), blank) for name in TEXT}
        for name in TEXT:
            if name in found or name == "split":
                with reading_column(file.path, name, row_numbers, None):
                    text = file.text(found.get(name, pa.repeat("", len(row_numbers))))
                    codes[name] = cells.each_distinct(text, partial(self._word, name)).astype(int)
        team, words = codes.pop("team"), list(self._words)
        combined = np.zeros(len(row_numbers), int)
        for column in codes.values():
            _, first, combined = np.unique(combined * len(words) + column, return_index=True, return_inverse=True)
        groups = [
            Group(words[player], words[episode], _SPLITS[words[split]], words[match], number)
            for player, episode, split, match in np.column_stack(list(codes.values()))[first].tolist()
        ]
        numbers = np.array([self.groups.setdefault(group, len(self.groups)) for group in groups])
        return {"group": numbers[combined], "team": np.where(team == blank, -1, team)}

    def _word(self, column: str, text: str) -> int:
        if column in ("player", "episode") and not text:
            raise ValueError("it is blank")
        if column in ("split", "team") and text.lower() in cells.BLANKS:
            text = "train" if column == "split" else ""
        if column == "split" and (text := text.lower()) not in _SPLITS:
            raise ValueError(f"{text[:40]!r} is neither train nor validation")
        return self._words.setdefault(text, len(self._words))
