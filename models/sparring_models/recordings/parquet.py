"""The recording format on disk. docs/recordings.md describes it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.table import (
    BUTTON,
    CELLS,
    IDS,
    TEXT,
    RecordingError,
    known_names,
    reading_column,
    to_episodes,
)

FORMAT_VERSION = 1
_VERSION_KEY, _CREDIT_KEY, _GROUP_KEY = b"sparring.recording", b"sparring.credit", b"sparring.group"
_TYPES = {"integer": pa.int32(), "number": pa.float32(), "vector": pa.float64(), "boolean": pa.bool_()}


def write_parquet(path: Path, episodes: Sequence[Episode]) -> None:
    """The episodes are all of one group."""
    lengths = [len(episode.time_s) for episode in episodes]
    states = np.concatenate([episode.states for episode in episodes])
    table = {
        "player": np.repeat([episode.player for episode in episodes], lengths),
        "episode": np.repeat([episode.name for episode in episodes], lengths),
        "split": np.repeat([episode.split for episode in episodes], lengths),
        "time": np.concatenate([episode.time_s for episode in episodes]),
        "engagement": np.concatenate([episode.engagement for episode in episodes]),
    }
    for name, cell in CELLS.items():
        if not np.isnan(states[:, cell]).all():
            table[name] = pa.array(states[:, cell], from_pandas=True).cast(_TYPES[c.COLUMN_AT[cell].kind])
    for name in sorted({name for episode in episodes for name in episode.buttons}):
        held = [each.buttons.get(name, np.zeros(len(each.time_s), bool)) for each in episodes]
        table[BUTTON + name] = np.concatenate(held)
    metadata = {_VERSION_KEY: str(FORMAT_VERSION), _CREDIT_KEY: credit_of(episodes), _GROUP_KEY: episodes[0].group}
    parquet.write_table(pa.table(table, metadata=metadata), path, compression="zstd")


def read_parquet(path: Path) -> list[Episode]:
    """A file with no version, as other programs write it, is taken for version 1."""
    try:
        table = parquet.ParquetFile(path).read()
    except (pa.ArrowException, OSError) as error:
        raise RecordingError(f"{path}: not a readable Parquet file: {error}") from error
    metadata = table.schema.metadata or {}
    version = metadata.get(_VERSION_KEY, b"1").decode()
    if version != str(FORMAT_VERSION):
        raise RecordingError(f"{path}: recording format {version} needs a newer Sparring; this reads {FORMAT_VERSION}")
    columns = {}
    for name in known_names(str(path), table.column_names):
        with reading_column(name):
            columns[name] = _column(path, name, table[name])
    credit, group = (metadata.get(key, b"").decode() for key in (_CREDIT_KEY, _GROUP_KEY))
    return [replace(each, group=group) for each in to_episodes(str(path), columns, np.arange(len(table)) + 1, credit)]


def credit_of(episodes: Sequence[Episode]) -> str:
    return "\n".join(dict.fromkeys(episode.credit for episode in episodes if episode.credit))


def _column(path: Path, name: str, values: pa.ChunkedArray) -> Array:
    try:
        if name in TEXT:
            text = values.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
            return np.array(text.dictionary.to_pylist(), str)[text.indices.to_numpy()]  # type: ignore[no-any-return]
        if name in IDS and pa.types.is_integer(values.type):
            ids = np.asarray(values.fill_null(0))
            return np.where(values.is_null(), np.nan, ids.astype(object)) if values.null_count else ids
        return np.asarray(values.cast(pa.float64()))
    except pa.ArrowException as error:
        raise RecordingError(f"{path}, column {name}: {error}") from error
