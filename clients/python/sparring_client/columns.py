"""Bots' states to a tick's columns, and a reply's columns to a bot's action."""

from collections.abc import Sequence
from dataclasses import fields

from sparring_client.types import Action, BotState
from sparring_client.wire import Message

_COLUMNS = [field.name for field in fields(BotState)]
_REQUIRED = _COLUMNS[: _COLUMNS.index("visible") + 1]
_BUTTONS = ("fire", "aim_down_sights", "crouch", "jump", "sprint")


def to_columns(states: Sequence[BotState]) -> Message:
    columns = {}
    for name in _COLUMNS:
        column = [getattr(state, name) for state in states]
        absent = sum(value is None for value in column)
        if absent == len(column) and name not in _REQUIRED:
            continue
        if absent:
            raise ValueError(f"{name} is given for only some of the bots; give it for all of them or for none")
        columns[name] = column
    return columns


def planned_action(reply: Message, row: int, tick: int) -> Action | None:
    """What the bot in a reply's `row` does at tick + 1, if its plan goes that far."""
    late = tick - reply["tick"]
    yaws, pitches = ([reply[axis][row], *reply[f"plan_{axis}"][row]] for axis in ("yaw", "pitch"))
    if not 0 <= late < len(yaws):
        return None
    buttons = {name: reply[name][row] for name in _BUTTONS if name in reply}
    return Action(yaws[late], pitches[late], reply["move_forward"][row], reply["move_right"][row], late, **buttons)
