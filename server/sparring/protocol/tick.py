"""A `tick` message's columns, checked by numpy and gathered into a state table.

This runs for every message, so the columns go straight to float64 bytes and are then checked all at once.
"""

import struct
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.codec import validate
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotFault, ProtocolError, quoted
from sparring.protocol.messages import TickHeader

_PACKED = {"integer": "<i4", "number": "<f4", "vector": "<f4", "boolean": "u1"}
_NUMBERS, _BOOLEANS, _LISTS = frozenset({int, float}), frozenset({bool, int, float}), frozenset({list})
_REQUIRED = frozenset(name for name, column in c.COLUMNS.items() if column.required)
_WHOLE_KINDS = ("integer", "boolean")
_ABOUT_TARGET = c.ABOUT_TARGET[:, None]
_WITHOUT_TARGET = np.array([[0 if column.name == "target" else np.nan] for column in c.COLUMN_AT])


class Tick(NamedTuple):
    header: TickHeader
    states: Array
    """(n, WIDTH) canonical, for the bots whose values are all valid."""
    faults: list[BotFault]
    """One for each of the others."""


class _Layout:
    """All that follows from a message's keys. The values sent make a matrix, with a row a cell and a column a bot."""

    def __init__(self, keys: tuple[str, ...]) -> None:
        self.header = [key for key in keys if key in TickHeader.model_fields]
        names = {*keys} - {*self.header}
        if unknown := names - c.COLUMNS.keys():
            name = min(unknown, key=str)
            near = get_close_matches(str(name)[:64], [*c.COLUMNS, *TickHeader.model_fields], 1)
            hint = f" (did you mean {near[0]}?)" if near else ""
            raise ProtocolError("bad_message", f"{quoted(name)}: unknown key{hint}")
        if missing := _REQUIRED - names:
            raise ProtocolError("bad_message", f"missing columns: {', '.join(sorted(missing))}")
        sent = [column for column in c.COLUMNS.values() if column.name in names]
        self.columns = sorted(sent, key=lambda column: column.kind not in _WHOLE_KINDS)  # the ids stay first
        self.whole = slice(sum(column.kind in _WHOLE_KINDS for column in sent))
        self.cells = np.array([column.start + axis for column in self.columns for axis in range(column.width)])
        self.low, self.high = c.LOW[self.cells, None], c.HIGH[self.cells, None]


_layout = lru_cache(maxsize=256)(_Layout)


def parse_tick(fields: dict[str, Any], convention: Convention, max_bots: int) -> Tick:
    layout = _layout(tuple(fields))
    header = validate(TickHeader, {name: fields[name] for name in layout.header})
    if header.applied_tick is not None and header.applied_tick >= header.tick:
        raise ProtocolError("bad_message", f"applied_tick: {header.applied_tick} is not before tick {header.tick}")
    ids = fields["id"]
    count = len(ids) if isinstance(ids, list) else len(ids) // 4 if isinstance(ids, bytes) else 0
    if count > max_bots:
        raise ProtocolError("bad_message", f"id: {count} entries, but a connection has at most {max_bots} bots")

    raw = b"".join([_read_column(column, fields[column.name], count) for column in layout.columns])
    sent = np.ndarray((len(layout.cells), count), np.float64, raw)
    ids, target_ids = sent[:2].tolist()
    if len(set(ids)) < count:
        values, counts = np.unique(ids, return_counts=True)
        raise ProtocolError("bad_message", f"id: {values[counts.argmax()]:.0f} appears more than once")
    table = np.empty((c.WIDTH, count))
    table.fill(np.nan)
    table[layout.cells] = sent
    if -1 in target_ids:
        np.copyto(table, _WITHOUT_TARGET, where=_ABOUT_TARGET & (sent[1] == -1))

    nearest_valid = np.fmin(np.fmax(sent, layout.low), layout.high)
    nearest_valid[layout.whole] = np.rint(nearest_valid[layout.whole])
    faults = []
    if nearest_valid.tobytes() != raw:
        bad = (nearest_valid != sent) > (_ABOUT_TARGET[layout.cells] & (sent[1] == -1))
        faults = _faults(sent, layout.cells, bad)
        table = table[:, ~bad.any(axis=0)]
    return Tick(header, convention.canonical(table.T), faults)


def same_shape(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two unchecked ticks name the same bots, with columns of the same kinds and lengths."""
    if one.keys() != other.keys() or "id" not in one or one["id"] != other["id"]:
        return False
    for name in one.keys() & c.COLUMNS.keys():
        mine, theirs = one[name], other[name]
        if type(mine) not in (list, bytes) or type(mine) is not type(theirs) or len(mine) != len(theirs):
            return False
    return True


def _read_column(column: c.Column, values: object, count: int) -> bytes:
    """The column as float64, a vector's axes one after another."""
    if isinstance(values, bytes):
        return _read_packed(column, values, count)
    if not isinstance(values, list):
        raise ProtocolError("bad_message", f"{column.name}: a column is a list or a bin, with an entry per bot")
    if len(values) != count:
        raise ProtocolError("bad_message", f"{column.name}: {len(values)} entries, but id has {count}")
    flat = _by_axis(column, values) if count and column.kind == "vector" else values
    allowed = _BOOLEANS if column.kind == "boolean" else _NUMBERS
    if not allowed.issuperset(map(type, flat)):
        wrong = next(value for value in flat if type(value) not in allowed)
        wanted = "a boolean" if bool in allowed else "a number"
        raise ProtocolError("bad_message", f"{column.name}: {quoted(wrong)} is not {wanted}")
    try:
        return struct.pack(f"{len(flat)}d", *flat)
    except struct.error as error:
        raise ProtocolError("bad_message", f"{column.name}: an integer is too large") from error


def _by_axis(column: c.Column, vectors: list[Any]) -> tuple[Any, ...]:
    try:
        if _LISTS.issuperset(map(type, vectors)):
            x, y, z = zip(*vectors, strict=True)
            return x + y + z
    except ValueError:
        pass
    raise ProtocolError("bad_message", f"{column.name}: each entry must be a list of three numbers")


def _read_packed(column: c.Column, values: bytes, count: int) -> bytes:
    packed = np.dtype(_PACKED[column.kind])
    size = packed.itemsize * column.width
    if len(values) != count * size:
        raise ProtocolError(
            "bad_message", f"{column.name}: a bin of {len(values)} bytes, for {count} bots of {size} bytes each"
        )
    numbers = np.ndarray((count, column.width), packed, values).T
    with np.errstate(invalid="ignore"):  # a signalling NaN is one more invalid value
        return (numbers > 0 if column.kind == "boolean" else numbers).astype(np.float64).tobytes()


def _faults(sent: Array, cells: Array, bad: Array) -> list[BotFault]:
    faults = []
    for bot in np.flatnonzero(bad.any(axis=0)):
        row = bad[:, bot].argmax()
        column = c.COLUMN_AT[cells[row]]
        message = f"{column.name}: {column.out_of_range(sent[row, bot])}"
        if column.start == c.ID:
            raise ProtocolError("bad_message", message)
        faults.append(BotFault(id=int(sent[0, bot]), code="invalid_value", message=message))
    return faults
