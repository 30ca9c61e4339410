"""Errors that the user can mend, and how they are worded."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class SparringError(Exception):
    """The message names the cause. Commands show it as one line, with no traceback."""


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Around a command's lazy imports: name the extra that a missing module comes with."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SparringError(
            f"this command needs {error.name}, from Sparring's `{name}` extra: in a clone, pip install '.[{name}]'"
        ) from error


def describe_invalid(error: ValidationError, within: tuple[str | int, ...] = ()) -> str:
    """The first few faults on one line, each with its field's path, which starts with `within`."""
    faults = []
    for fault in error.errors(include_input=False)[:5]:
        field = ".".join(str(part)[:64] for part in (*within, *fault["loc"]))
        reason = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"][:200]
        faults.append(f"{field}: {reason}" if field else reason)
    return "; ".join(faults)
