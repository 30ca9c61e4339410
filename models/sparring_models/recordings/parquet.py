"""The recording format on disk. docs/recordings.md describes it."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.table import BUTTON, CELLS, RecordingError, columns_of

FORMAT_VERSION = 1
BLOCK_ROWS = 50_000
_VERSION_KEY, _CREDIT_KEY, _GROUP_KEY = b"sparring.recording", b"sparring.credit", b"sparring.group"
_TYPES = {"integer": pa.int32(), "number": pa.float32(), "vector": pa.float64(), "boolean": pa.bool_()}


def write_parquet(path: Path, episodes: Sequence[Episode]) -> None:
    """The episodes are all of one group."""
    parquet.write_table(to_table(episodes, {*columns_of(episodes), "engagement"}), path, compression="zstd")


def to_table(episodes: Sequence[Episode], columns: Collection[str]) -> pa.Table:
    """With who and when, and those of the format's other columns that are named."""
    lengths = [len(episode.time_s) for episode in episodes]
    whose = np.repeat(np.arange(len(episodes)), lengths)
    states = np.concatenate([episode.states for episode in episodes])
    table = {
        "player": pa.array([episode.player for episode in episodes]).take(whose),
        "episode": pa.array([episode.name for episode in episodes]).take(whose),
        "split": pa.array([episode.split for episode in episodes]).take(whose),
        "time": np.concatenate([episode.time_s for episode in episodes]),
    }
    if "engagement" in columns:
        table["engagement"] = np.concatenate([episode.engagement for episode in episodes])
    for name, cell in CELLS.items():
        if name in columns:
            table[name] = pa.array(states[:, cell], from_pandas=True).cast(_TYPES[c.COLUMN_AT[cell].kind])
    for name in sorted(name for name in columns if name.startswith(BUTTON)):
        held = [each.buttons.get(name.removeprefix(BUTTON), np.zeros(len(each.time_s), bool)) for each in episodes]
        table[name] = np.concatenate(held)
    metadata = {_VERSION_KEY: str(FORMAT_VERSION), _CREDIT_KEY: credit_of(episodes), _GROUP_KEY: episodes[0].group}
    return pa.table(table, metadata=metadata)


def credit_of(episodes: Sequence[Episode]) -> str:
    return "\n".join(dict.fromkeys(episode.credit for episode in episodes if episode.credit))


class ParquetLog:
    """A file with no version, as other programs write it, is taken for version 1."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            schema = file.schema_arrow
        metadata = schema.metadata or {}
        version = metadata.get(_VERSION_KEY, b"1").decode()
        if version != str(FORMAT_VERSION):
            raise RecordingError(
                f"{path}: recording format {version} needs a newer Sparring; this reads {FORMAT_VERSION}"
            )
        self.converted = _VERSION_KEY in metadata
        self.credit, self.group = (metadata.get(key, b"").decode() for key in (_CREDIT_KEY, _GROUP_KEY))
        self.header: list[str] = pa.Table.from_batches([], schema).flatten().column_names

    def blocks(
        self, _used: Collection[int], progress: Callable[[float], None]
    ) -> Generator[tuple[pa.Table, Array], None, None]:
        """A struct's fields are columns, such as `eye.x`. `progress` is told the share read."""
        done = 0
        with self._open() as file:
            for batch in file.iter_batches(BLOCK_ROWS, use_threads=False):
                yield pa.Table.from_batches([batch]).flatten(), done + 1 + np.arange(len(batch))
                done += len(batch)
                progress(done / max(file.metadata.num_rows, 1))

    @contextmanager
    def _open(self) -> Iterator[parquet.ParquetFile]:
        try:
            with parquet.ParquetFile(self.path, buffer_size=2**20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise RecordingError(f"{self.path}: not a readable Parquet file: {error}") from error
