"""A `tick` message's columns, checked by numpy and gathered into a state table."""

from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from typing import Any

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.codec import validate
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotFault, ProtocolError, quoted
from sparring.protocol.messages import TickHeader

_PACKED = {"integer": "<i4", "number": "<f4", "vector": "<f4", "boolean": "u1"}
_NUMBERS, _BOOLEANS = frozenset({int, float}), frozenset({bool, int, float})
_REQUIRED = frozenset(name for name, column in c.COLUMNS.items() if column.required)
_HEADER = frozenset(TickHeader.model_fields)
_WHOLE = np.array([column.kind in ("integer", "boolean") for column in c.COLUMN_AT])


@dataclass(frozen=True)
class Tick:
    header: TickHeader
    states: Array
    """(n, WIDTH) canonical, for the bots whose values are all valid."""
    faults: list[BotFault]
    """One for each of the others."""


def parse_tick(fields: dict[str, Any], convention: Convention, max_bots: int) -> Tick:
    names = fields.keys() - _HEADER
    if unknown := names - c.COLUMNS.keys():
        name = min(unknown, key=str)
        hint = "".join(
            f" (did you mean {near}?)" for near in get_close_matches(str(name)[:64], [*c.COLUMNS, *_HEADER], 1)
        )
        raise ProtocolError("bad_message", f"{quoted(name)}: unknown key{hint}")
    header = validate(TickHeader, {name: fields[name] for name in fields.keys() & _HEADER})
    if missing := _REQUIRED - names:
        raise ProtocolError("bad_message", f"missing columns: {', '.join(sorted(missing))}")
    if header.applied_tick is not None and header.applied_tick >= header.tick:
        raise ProtocolError("bad_message", f"applied_tick: {header.applied_tick} is not before tick {header.tick}")

    ids = fields["id"]
    count = len(ids) if isinstance(ids, list) else len(ids) // 4 if isinstance(ids, bytes) else 0
    if count > max_bots:
        raise ProtocolError("bad_message", f"id: {count} entries, but a connection has at most {max_bots} bots")
    states, sent = c.blank_states(count), np.zeros(c.WIDTH, bool)
    for name, column in c.COLUMNS.items():
        if name in names:
            _read_column(column, fields[name], states)
            sent[column.cells] = True

    no_target = states[:, c.TARGET_ID] == -1
    valid = (states >= c.LOW) & (states <= c.HIGH) & ((states == np.rint(states)) >= _WHOLE)
    bad = sent > valid
    if no_target.any():
        ignored = no_target[:, None] & c.ABOUT_TARGET
        bad &= ~ignored
        states[ignored] = np.nan
        states[no_target, c.TARGET] = 0
    if len(set(states[:, c.ID].tolist())) < count:
        values, counts = np.unique(states[:, c.ID], return_counts=True)
        raise ProtocolError("bad_message", f"id: {values[counts.argmax()]:.0f} appears more than once")
    faults = []
    if bad.any():
        faults = _faults(states, bad)
        states = states[~bad.any(axis=1)]
    return Tick(header, convention.canonical(states), faults)


def _read_column(column: c.Column, values: object, states: Array) -> None:
    name, count = column.name, len(states)
    flat: Array | list[Any]
    if isinstance(values, bytes):
        packed = np.dtype(_PACKED[column.kind])
        size = packed.itemsize * column.width
        if len(values) != count * size:
            raise ProtocolError(
                "bad_message", f"{name}: a bin of {len(values)} bytes, for {count} bots of {size} bytes each"
            )
        with np.errstate(invalid="ignore"):  # a signalling NaN is one more invalid value
            flat = np.frombuffer(values, packed).astype(np.float64)
        if column.kind == "boolean":
            flat = flat > 0
    elif isinstance(values, list):
        if len(values) != count:
            raise ProtocolError("bad_message", f"{name}: {len(values)} entries, but id has {count}")
        flat = values
        if column.kind == "vector":
            if not (set(map(type, values)) <= {list} and set(map(len, values)) <= {3}):
                raise ProtocolError("bad_message", f"{name}: each entry must be a list of three numbers")
            flat = list(chain.from_iterable(values))
        allowed = _BOOLEANS if column.kind == "boolean" else _NUMBERS
        if not allowed.issuperset(map(type, flat)):
            wrong = next(value for value in flat if type(value) not in allowed)
            raise ProtocolError(
                "bad_message", f"{name}: {quoted(wrong)} is not {'a boolean' if bool in allowed else 'a number'}"
            )
    else:
        raise ProtocolError("bad_message", f"{name}: a column is a list or a bin, with an entry per bot")
    try:
        if column.kind == "vector":
            states[:, column.cells].flat[:] = flat
        else:
            states[:, column.start] = flat
    except OverflowError as error:
        raise ProtocolError("bad_message", f"{name}: an integer is too large") from error


def _faults(states: Array, bad: Array) -> list[BotFault]:
    faults = []
    for row in np.flatnonzero(bad.any(axis=1)):
        cell = bad[row].argmax()
        message = f"{c.COLUMN_AT[cell].name}: {c.COLUMN_AT[cell].out_of_range(states[row, cell])}"
        if cell == c.ID:
            raise ProtocolError("bad_message", message)
        faults.append(BotFault(id=int(states[row, c.ID]), code="invalid_value", message=message))
    return faults
