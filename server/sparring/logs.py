"""A server's log on standard error, as lines for people or as JSON for a log store. It never holds up a tick."""

import contextlib
import json
import logging
import os
import sys
import threading
import time
from collections import Counter, deque
from datetime import UTC, datetime

from sparring.settings import LogFormat

MAX_WAITING_LINES = 1000
MAX_REPEATS, REPEAT_WINDOW_S = 10, 5.0
"""One place in the code logs so many warnings or errors in so long. The rest are counted."""
WRITE_WITHIN_S, LAST_WRITE_WITHIN_S = 0.005, 1.0
_STANDARD_FIELDS = frozenset({*vars(logging.makeLogRecord({})), "message", "color_message"})


class _JsonFormatter(logging.Formatter):
    """One object a line, with whatever the call gave as `extra`."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


class _BackgroundHandler(logging.Handler):
    """Writes on a thread of its own, since whatever reads the log may stop.

    The standard QueueListener writes through sys.stderr, whose lock a stalled write would hold at a fork or an exit.
    """

    def __init__(self) -> None:
        super().__init__()
        self._start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start)

    def emit(self, record: logging.LogRecord) -> None:
        with self._changed:
            if record.levelno >= logging.WARNING:
                place = record.pathname, record.lineno
                self._repeats[place] += 1
                if self._repeats[place] > MAX_REPEATS:
                    self._last_repeat[place] = record.getMessage()
                    return
            keeping_up = not self._lines
            self._add(record)
            if keeping_up:  # so that a line is out before the reply or the crash that follows it
                self._changed.wait_for(lambda: not self._lines, WRITE_WITHIN_S)

    def flush(self) -> None:
        with self._changed:
            self._add_counts()
            self._changed.wait_for(lambda: not self._lines, LAST_WRITE_WITHIN_S)

    def _start(self) -> None:
        self._changed = threading.Condition()
        self._lines: deque[str] = deque()
        self._repeats: Counter[tuple[str, int]] = Counter()
        self._last_repeat: dict[tuple[str, int], str] = {}
        self._dropped = 0
        threading.Thread(target=self._keep_writing, name="sparring-log", daemon=True).start()

    def _add(self, record: logging.LogRecord) -> None:
        if len(self._lines) < MAX_WAITING_LINES:
            self._lines.append(self.format(record))
            self._changed.notify_all()
        else:
            self._dropped += 1

    def _add_counts(self) -> None:
        if self._dropped and len(self._lines) < MAX_WAITING_LINES:
            self._add(_count_of(self._dropped, "lines_dropped", "lines were dropped while the log was not being read"))
            self._dropped = 0
        for place, message in self._last_repeat.items():
            self._add(_count_of(self._repeats[place] - MAX_REPEATS, "repeated", f"more like this: {message}"))
        self._repeats.clear()
        self._last_repeat.clear()

    def _keep_writing(self) -> None:
        count_at_s = time.monotonic() + REPEAT_WINDOW_S
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines, count_at_s - time.monotonic())
                if time.monotonic() >= count_at_s:
                    count_at_s = time.monotonic() + REPEAT_WINDOW_S
                    self._add_counts()
            if self._lines:
                _write(self._lines[0])
                with self._changed:
                    self._lines.popleft()
                    self._changed.notify_all()


def _count_of(count: int, event: str, what: str) -> logging.LogRecord:
    record = logging.LogRecord(__name__, logging.WARNING, __file__, 0, "%d %s", (count, what), None)
    vars(record).update(event=event, count=count)
    return record


def _write(line: str) -> None:
    unwritten = f"{line}\n".encode(sys.stderr.encoding, "backslashreplace")
    with contextlib.suppress(OSError):  # there is nowhere to say so
        while unwritten:
            unwritten = unwritten[os.write(sys.stderr.fileno(), unwritten) :]


def log_to_stderr(log_format: LogFormat = "text") -> None:
    handler = _BackgroundHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(_JsonFormatter() if log_format == "json" else text)
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("websockets").setLevel(logging.WARNING)
