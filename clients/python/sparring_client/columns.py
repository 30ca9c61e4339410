"""Bots' states to a tick's columns, and a reply's columns to a bot's action."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields

from sparring_client.types import BUILT_IN_BUTTONS, Action, Actor, BotState
from sparring_client.wire import Message

_COLUMNS = [field.name for field in fields(BotState) if field.name not in ("sees", "hears", "hurt_by", "buttons")]
_ACTOR_COLUMNS = [field.name for field in fields(Actor)]
_REQUIRED = {*_COLUMNS[: _COLUMNS.index("visible") + 1], "position", "team"}


def to_columns(states: Sequence[BotState], actors: Sequence[Actor] | None = None) -> Message:
    """All but `buttons`, which depends on the server."""
    for state in states:
        names = state.buttons
        if names is not None and (isinstance(names, str | Mapping) or not isinstance(names, Collection)):
            raise ValueError("buttons must be a list of the names that are held")
    columns = _transpose(states, _COLUMNS, "bots") | _senses(states)
    if actors is None:
        return columns
    if all(state.target_id == -1 for state in states):
        del columns["target_id"], columns["target"], columns["visible"]
    columns.setdefault("sees", [()] * len(states))
    return columns | {"actors": _transpose(actors, _ACTOR_COLUMNS, "actors")}


def _senses(states: Sequence[BotState]) -> Message:
    """Only the columns in which some bot has something."""
    sees = [() if state.sees is None else state.sees for state in states]
    hears = [() if state.hears is None else state.hears for state in states]
    hurt_by = [-1 if state.hurt_by is None else state.hurt_by for state in states]
    columns: Message = {name: lists for name, lists in (("sees", sees), ("hears", hears)) if any(map(len, lists))}
    return columns | ({"hurt_by": hurt_by} if any(actor != -1 for actor in hurt_by) else {})


def _transpose(rows: Sequence[object], names: list[str], noun: str) -> Message:
    columns = {}
    for name in names:
        column = [getattr(row, name) for row in rows]
        absent = sum(value is None for value in column)
        if absent == len(column) and name not in _REQUIRED:
            continue
        if absent:
            raise ValueError(f"{name} is given for only some of the {noun}; give it for all of them or for none")
        columns[name] = column
    return columns


def planned_action(reply: Message, row: int, own_buttons: Sequence[str], tick: int) -> Action | None:
    """What the bot in a reply's `row` does at tick + 1, if its plan goes that far."""
    late = tick - reply["tick"]
    yaws, pitches = ([reply[axis][row], *reply[f"plan_{axis}"][row]] for axis in ("yaw", "pitch"))
    if not 0 <= late < len(yaws):
        return None
    more = {name: reply[name][row] for name in (*BUILT_IN_BUTTONS, "target_id", "weapon") if name in reply}
    more["skill"] = reported_skill(reply, row)
    if own_buttons:
        more["buttons"] = tuple(name for name in own_buttons if name in reply and reply[name][row])
    return Action(yaws[late], pitches[late], reply["move_forward"][row], reply["move_right"][row], late, **more)


def reported_skill(reply: Message, row: int) -> float | None:
    skill: float | None = reply["skill"][row] if "skill" in reply else None
    return None if skill is None or math.isnan(skill) else skill
