"""The options with which `import`, `train` and `evaluate` read a game's logs."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.errors import needs_extra
from sparring_models.recordings.episode import Episode


@dataclass(frozen=True)
class Logs:
    """How to read recordings."""

    def read(self, paths: Sequence[Path]) -> list[Episode]:
        with needs_extra("evaluate"):
            from sparring_models.recordings.load import load_recordings
        return load_recordings(paths)


def log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options, which reach it as one argument, `logs`."""

    @functools.wraps(command)
    def with_logs(**arguments: Any) -> None:
        command(logs=Logs(), **arguments)

    return with_logs
