"""Put a log's rows in order of episode and time, once each."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arrays import Array
from sparring_models.recordings.convention import Frame
from sparring_models.recordings.table import RecordingError
from sparring_models.recordings.tables.repeats import Repeats, find_repeats
from sparring_models.recordings.tables.spill import Sorted
from sparring_models.recordings.tables.staging import Group, Stage

logger = logging.getLogger(__name__)

_REPEATS = {
    "copies": "repeat an earlier row, and are left out",
    "contradictions": "give other values for an earlier row's time, and are left out",
    "sharing": "have the time of the row before, so a finer clock would teach a model more",
}
_COARSE_SHARE = 0.05
"""A few rows share a time in any real log."""


class Order:
    """An episode may run over a table's parts. But where two parts use its name at one time, each has its own."""

    def __init__(self, path: Path, stage: Stage, frame: Frame) -> None:
        self._path, self._stage, self._frame = path, stage, frame
        count = len(stage.files)
        together, by_folder = ("",) * count, tuple(file.unread_partitions for file in stage.files)
        choices = [*dict.fromkeys([together, by_folder, tuple(map(str, range(count)))])] if count > 1 else [together]
        for parts in choices:
            self.groups = [
                group._replace(match="/".join(filter(None, (group.match, parts[group.file]))), file=0)
                for group in stage.groups
            ]
            self.keys = self.ranks(lambda group: group)
            """For each group, the number of its episode."""
            self.rows = Sorted(stage.rows, stage.rows.dtype, self.keys)
            if parts == choices[-1] or not any(self._repeats(rows).overlap for rows in self.rows):
                break
            self.rows.close()

    def ranks(self, key: Callable[[Group], Any]) -> Array:
        """For each group, its key's place among the others'."""
        ranks = {value: rank for rank, value in enumerate(sorted({*map(key, self.groups)}))}
        return np.array([ranks[key(group)] for group in self.groups])

    def once_each(self) -> Iterator[Array]:
        """The ranges of rows, less what was sent twice. What Sparring wrote has been through this already."""
        stage = self._stage
        counts: Counter[str] = Counter()
        firsts: dict[str, int] = {}
        for rows in self.rows:
            as_written = (np.diff(rows["serial"]) > 0) | (np.diff(self.keys[rows["group"]]) != 0)
            if stage.files[0].source.converted and as_written.all():
                yield rows
                continue
            repeats = self._repeats(rows)
            if repeats.overlap:
                one, other = map(stage.place, repeats.overlap)
                raise RecordingError(
                    f"{one} and {other.removeprefix(f'{self._path}, ')}, column time: these and other rows put one "
                    "player in two places at once. If the clock restarts, give each round its own episode, or name "
                    "the column that tells rounds apart with --column match=COLUMN"
                )
            for kind in _REPEATS:
                if (mask := getattr(repeats, kind)).any():
                    counts[kind] += int(mask.sum())
                    firsts.setdefault(kind, int(rows["serial"][mask].min()))
            yield rows.compress(~repeats.copies & ~repeats.contradictions)
        for kind, count in counts.items():
            if kind != "sharing" or count > _COARSE_SHARE * stage.rows.count:
                logger.warning(
                    "%s: this and others like it, %d in all, %s", stage.place(firsts[kind]), count, _REPEATS[kind]
                )

    def _repeats(self, rows: Array) -> Repeats:
        return find_repeats(rows, self.keys[rows["group"]], self._frame)
