"""Logging to standard error, as lines for people or as JSON for a log store."""

import json
import logging
from datetime import UTC, datetime

from sparring.settings import LogFormat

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


def log_to_stderr(log_format: LogFormat = "text") -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(_JsonFormatter() if log_format == "json" else text)
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("websockets").setLevel(logging.WARNING)
