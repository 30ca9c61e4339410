"""Results as JSON and as Markdown, saved as they come."""

import json
import shlex
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sparring.errors import SparringError
from sparring_bench.machine import describe_machine

FORMAT_VERSION = 1


class Report:
    """NAME.json and NAME.md in a folder."""

    def __init__(self, folder: Path, name: str, workers: int = 1) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / name
        self._runs = [
            {
                "command": shlex.join(["sparring", *sys.argv[1:]]),
                "started": datetime.now(UTC).isoformat(timespec="seconds"),
                "machine": describe_machine(workers),
            }
        ]

    def resume(self) -> dict[str, Any]:
        """The results saved before. From now on the report names their commands too."""
        path = self.path.with_suffix(".json")
        try:
            earlier: dict[str, Any] = json.loads(path.read_bytes())
            if earlier["format"] != FORMAT_VERSION:
                raise SparringError(f"{path} has format {earlier['format']}, and this version reads {FORMAT_VERSION}")
            self._runs[:0] = earlier["runs"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise SparringError(f"--append needs an earlier run's results in {path}: {error}") from error
        return earlier

    def save(self, results: dict[str, Any], markdown: str) -> None:
        commands = [f"`{run['command']}` on {run['machine']}." for run in self._runs]
        texts = {
            ".json": json.dumps({"format": FORMAT_VERSION, "runs": self._runs} | results, indent=1),
            ".md": "\n\n".join([*commands, markdown]),
        }
        for suffix, text in texts.items():
            # An interruption must not leave half a file in place of the results so far.
            draft = self.path.with_suffix(".part")
            draft.write_text(text + "\n", encoding="utf-8")
            draft.replace(self.path.with_suffix(suffix))


def rounded(value: Any) -> Any:
    """Results with five figures to each float."""
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return float(f"{value:.5g}") if isinstance(value, float) else value


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(cell, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def cell(value: object) -> str:
    """Three figures of a measurement are all that repeat."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
