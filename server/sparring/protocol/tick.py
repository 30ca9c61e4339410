"""A `tick` message, read and checked by the core, and the words for what it refuses."""

import sys
from difflib import get_close_matches
from typing import Any, NamedTuple

import msgpack

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.codec import decode
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotFault, ProtocolError, quoted
from sparring.protocol.messages import TickHeader

REFUSALS = (_core.BadMessageError, _core.StaleTickError, _core.UnknownKeyError)
"""What the core raises for a whole message."""
_KEYS = [*c.COLUMNS, *TickHeader.model_fields]


class Tick(NamedTuple):
    header: TickHeader
    states: Array
    """(n, WIDTH) canonical, for the bots whose values are all valid."""
    faults: list[BotFault]
    """One for each of the others."""


def parse_tick(fields: dict[str, Any], convention: Convention, max_bots: int) -> Tick:
    """A message as arrays. A match leaves its ticks in the core."""
    tick, message = _core.Tick(), repack(fields)
    try:
        tick.read(message, convention.core, max_bots)
    except REFUSALS as refusal:
        raise protocol_error(refusal, message) from refusal
    header = TickHeader(**{key: fields[key] for key in TickHeader.model_fields if key in fields})
    faults = [invalid_value(bot, column, value) for bot, column, value in tick.faults if column]
    return Tick(header, tick.states, faults)


def repack(fields: dict[str, Any]) -> bytes:
    """A decoded tick as msgpack, which is all that the core reads."""
    try:
        return bytes(msgpack.packb(fields, default=_nearest_float, unicode_errors="replace"))
    except ValueError as error:
        raise ProtocolError("bad_message", "the message is nested too deeply") from error


def _nearest_float(integer: int) -> float:
    """JSON's integers have no limit, and msgpack's have."""
    return float(min(max(integer, -sys.float_info.max), sys.float_info.max))


def protocol_error(refusal: Exception, message: bytes) -> ProtocolError:
    """The client's error for one of REFUSALS."""
    if isinstance(refusal, _core.UnknownKeyError):
        key = next(key for key in decode(message) if key not in _KEYS)
        hints = "".join(f" (did you mean {near}?)" for near in get_close_matches(str(key[:64]), _KEYS, 1))
        return ProtocolError("bad_message", f"{quoted(key)}: unknown key{hints}")
    return ProtocolError("stale_tick" if isinstance(refusal, _core.StaleTickError) else "bad_message", str(refusal))


def invalid_value(bot: int, column: str, value: float) -> BotFault:
    return BotFault(id=bot, code="invalid_value", message=f"{column}: {c.COLUMNS[column].out_of_range(value)}")
