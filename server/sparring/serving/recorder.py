"""Appends people's ticks to journal files, on a thread of its own."""

import contextlib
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
MAX_WAITING_BYTES = 24 << 20
"""A stalled disk costs recorded ticks, and never the server's memory or a match's time."""
STALLED_S = 3.0
"""A write that takes this long is logged, and a server that is stopping waits no longer for one."""
_ENTRY_OVERHEAD_BYTES = 100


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
        self._waiting: deque[tuple[bytes, int]] = deque()
        """Each entry and its number of rows, until it has been written."""
        self._given_bytes = self._handled_bytes = 0
        """The event loop counts the first, and the writer the second."""
        self._path: Path | None = None
        self._writing_since_s: float | None = None
        self._failing = self._stalled = self._stopping = False
        self._hurry = threading.Event()
        self._thread = threading.Thread(target=self._work, name="sparring-recorder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._hurry.set()
        self._thread.join(STALLED_S)
        if rows := sum(rows for _, rows in self._waiting.copy()):
            details = {"event": "recording_lost", "rows": rows}
            logger.error("%s is stalled, and %d rows may not have been written", self._folder, rows, extra=details)

    def record(self, entry: Entry) -> str | None:
        """Returns why recording is paused, in words for a client, if it is."""
        waiting_bytes = self._given_bytes - self._handled_bytes
        if waiting_bytes > MAX_WAITING_BYTES:
            self._metrics.unrecorded.inc(len(entry.people))
            return "the server's disk is not keeping up"
        packed = pack_entry(entry)
        self._waiting.append((packed, len(entry.people)))
        self._given_bytes += len(packed) + _ENTRY_OVERHEAD_BYTES
        if waiting_bytes > MAX_WAITING_BYTES / 8:
            self._hurry.set()
        return "the server's folder is full, or cannot be written" if self._failing else None

    def check(self) -> None:
        """Call this often: the writer cannot say that it is stuck."""
        since_s, was_stalled = self._writing_since_s, self._stalled
        self._stalled = since_s is not None and time.monotonic() - since_s > STALLED_S
        if self._stalled and not was_stalled:
            message = "%s is stalled; recording pauses once %d MiB are waiting for it"
            logger.warning(message, self._folder, MAX_WAITING_BYTES >> 20, extra={"event": "recording_stalled"})

    def _work(self) -> None:
        while self._waiting or not self._stopping:
            if not self._stopping:
                self._hurry.wait(FLUSH_S)
                self._hurry.clear()
            if self._waiting:
                self._flush()

    def _flush(self) -> None:
        entries, counts = zip(*self._waiting.copy(), strict=True)
        self._writing_since_s = time.monotonic()
        try:
            self._append(list(entries))
        except OSError as error:
            if not self._failing:
                logger.warning("recording is paused: %s", error, extra={"event": "recording_paused"})
            self._failing = True
            self._metrics.unrecorded.inc(sum(counts))
        else:
            if self._failing:
                logger.info("recording goes on", extra={"event": "recording_resumed"})
            self._failing = False
            self._metrics.recorded.inc(sum(counts))
        self._writing_since_s = None
        for entry in entries:
            self._waiting.popleft()
            self._handled_bytes += len(entry) + _ENTRY_OVERHEAD_BYTES

    def _append(self, entries: list[bytes]) -> None:
        """All of them, or none."""
        sizes, path = self._journal_sizes(), self._path
        if path is None or not 0 < sizes.get(path, 0) < FILE_BYTES:
            name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}{JOURNAL_SUFFIX}"
            path, entries = self._folder / name, [pack_header(), *entries]
        if sum(sizes.values()) + sum(map(len, entries)) > self._max_bytes:
            raise OSError(f"{self._folder} is at its --record-max-mb; move some journals away to go on")
        self._path = None  # a failed write may leave half an entry, which a reader accepts only at a file's end
        try:
            with path.open("ab", buffering=1 << 18) as file:
                file.writelines(entries)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with contextlib.suppress(OSError):
                os.truncate(path, sizes[path]) if path in sizes else path.unlink()
            raise
        self._path = path

    def _journal_sizes(self) -> dict[Path, int]:
        sizes = {}
        for path in self._folder.glob(f"*{JOURNAL_SUFFIX}"):
            with contextlib.suppress(FileNotFoundError):  # it has just been moved away
                sizes[path] = path.stat().st_size
        return sizes
