"""Errors that the user can mend, and how they are worded."""

from pydantic import ValidationError


class SparringError(Exception):
    """The message names the cause. Commands show it as one line, with no traceback."""


def describe_invalid(error: ValidationError) -> str:
    """The first few faults on one line, each with its field's path."""
    faults = []
    for fault in error.errors(include_input=False)[:5]:
        field = ".".join(str(part)[:64] for part in fault["loc"])
        reason = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"][:200]
        faults.append(f"{field}: {reason}" if field else reason)
    return "; ".join(faults)
