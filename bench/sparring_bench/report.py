"""Results as JSON and as Markdown, saved as they come."""

import json
import shlex
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sparring_bench.machine import describe_machine

FORMAT_VERSION = 1


class Report:
    """NAME.json and NAME.md in a folder."""

    def __init__(self, folder: Path, name: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / name
        self._about = {
            "format": FORMAT_VERSION,
            "command": shlex.join(["sparring", *sys.argv[1:]]),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "machine": describe_machine(),
        }

    def save(self, results: dict[str, Any], markdown: str) -> None:
        texts = {
            ".json": json.dumps(self._about | results, indent=1),
            ".md": f"`{self._about['command']}` on {self._about['machine']}.\n\n{markdown}",
        }
        for suffix, text in texts.items():
            # An interruption must not leave half a file in place of the results so far.
            draft = self.path.with_suffix(".part")
            draft.write_text(text + "\n", encoding="utf-8")
            draft.replace(self.path.with_suffix(suffix))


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
