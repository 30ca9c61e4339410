"""Appends people's ticks to journal files, on a thread of its own."""

import logging
import os
import threading
import time
import uuid
from collections import deque
from pathlib import Path

from sparring.errors import SparringError
from sparring.protocol.journal import JOURNAL_SUFFIX, Entry, pack_entry, pack_header
from sparring.serving.metrics import Metrics

logger = logging.getLogger(__name__)

FLUSH_S = 1.0
FILE_BYTES = 64 << 20
MAX_WAITING_TICKS = 50_000
"""A stalled disk costs recorded ticks, and never the server's memory or a match's time."""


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
        self._waiting: deque[Entry] = deque()
        self._path: Path | None = None
        self._failing = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="sparring-recorder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def record(self, entry: Entry) -> None:
        if len(self._waiting) < MAX_WAITING_TICKS:
            self._waiting.append(entry)
        else:
            self._metrics.unrecorded.inc(len(entry.people))

    def _work(self) -> None:
        while not self._stopping.wait(FLUSH_S):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        ticks = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if not ticks:
            return
        rows = sum(len(entry.people) for entry in ticks)
        try:
            self._append(b"".join(map(pack_entry, ticks)))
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
            entries = pack_header() + entries
        if sum(sizes.values()) + len(entries) > self._max_bytes:
            raise OSError(f"{self._folder} is at its --record-max-mb; move some journals away to go on")
        with self._path.open("ab") as file:
            file.write(entries)
            file.flush()
            os.fsync(file.fileno())
