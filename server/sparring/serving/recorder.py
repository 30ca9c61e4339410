"""Appends people's ticks to journal files, on a thread of its own. docs/recordings.md describes the format."""

import logging
import os
import threading
import time
import uuid
from collections import deque
from pathlib import Path
from typing import NamedTuple

import msgpack

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring.protocol.messages import Hello
from sparring.serving.metrics import Metrics

logger = logging.getLogger(__name__)

JOURNAL_FORMAT, JOURNAL_VERSION, JOURNAL_SUFFIX = "sparring-journal", 1, ".msgpack"
FLUSH_S = 1.0
FILE_BYTES = 64 << 20
MAX_WAITING_TICKS = 50_000
"""A stalled disk costs recorded ticks, and never the server's memory or a match's time."""


class Person(NamedTuple):
    player: str
    episode: str


class Recorder:
    """When the folder's journals reach `max_bytes`, recording pauses until some are moved away. Nothing is deleted."""

    def __init__(self, folder: Path, max_bytes: float, metrics: Metrics) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SparringError(f"cannot record into {folder}: {error.strerror}") from error
        if not os.access(folder, os.W_OK):
            raise SparringError(f"cannot record into {folder}: it is not writable")
        self._folder, self._max_bytes, self._metrics = folder, max_bytes, metrics
        self._waiting: deque[tuple[float, list[Person], Array, dict[str, object]]] = deque()
        self._path: Path | None = None
        self._failing = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="sparring-recorder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def record(self, time_s: float, people: list[Person], states: Array, hello: Hello) -> None:
        """`states` are canonical. The convention that they came in is kept, so that a wrong one can be undone."""
        if len(self._waiting) < MAX_WAITING_TICKS:
            convention: dict[str, object] = {"engine": hello.engine, "units_per_metre": hello.units_per_metre}
            self._waiting.append((time_s, people, states, convention))
        else:
            self._metrics.unrecorded.inc(len(people))

    def _work(self) -> None:
        while not self._stopping.wait(FLUSH_S):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        ticks = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if not ticks:
            return
        rows = sum(len(people) for _, people, _, _ in ticks)
        try:
            self._append(
                b"".join(
                    msgpack.packb([time_s, people, states.astype("<f8").tobytes(), convention])
                    for time_s, people, states, convention in ticks
                )
            )
        except OSError as error:
            if not self._failing:
                logger.warning("recording is paused: %s", error)
            # A failed write may have left half an entry, which a reader accepts only at a file's end.
            self._failing, self._path = True, None
            self._metrics.unrecorded.inc(rows)
        else:
            self._failing = False
            self._metrics.recorded.inc(rows)

    def _append(self, entries: bytes) -> None:
        sizes = {path: path.stat().st_size for path in self._folder.glob(f"*{JOURNAL_SUFFIX}")}
        if self._path is None or sizes.get(self._path, FILE_BYTES) >= FILE_BYTES:
            name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}{JOURNAL_SUFFIX}"
            self._path = self._folder / name
            columns = [name for column in c.COLUMNS.values() for name in column.flat_names]
            entries = (
                msgpack.packb({"format": JOURNAL_FORMAT, "version": JOURNAL_VERSION, "columns": columns}) + entries
            )
        if sum(sizes.values()) + len(entries) > self._max_bytes:
            raise OSError(f"{self._folder} is at its --record-max-mb; move some journals away to go on")
        with self._path.open("ab") as file:
            file.write(entries)
            file.flush()
            os.fsync(file.fileno())
