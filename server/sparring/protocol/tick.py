"""A `tick` message, read and checked by the core, and the words for what it refuses."""

from difflib import get_close_matches
from typing import Any, NamedTuple

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.bounded import Outline
from sparring.protocol.codec import repack
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotFault, ProtocolError, quoted
from sparring.protocol.messages import TickHeader

REFUSALS = (_core.BadMessageError, _core.StaleTickError, _core.UnknownKeyError)
"""What the core raises for a whole message."""
_KEYS = [*c.COLUMNS, *TickHeader.model_fields, "actors", "sees", "hears", "walls", "buttons"]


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


def protocol_error(refusal: Exception, message: bytes) -> ProtocolError:
    """The client's error for one of REFUSALS."""
    if isinstance(refusal, _core.UnknownKeyError):
        key = next(key for key in Outline(message).fields if key not in _KEYS)
        hints = "".join(f" (did you mean {near}?)" for near in get_close_matches(key[:64], _KEYS, 1))
        return ProtocolError("bad_message", f"{quoted(key)}: unknown key{hints}")
    return ProtocolError("stale_tick" if isinstance(refusal, _core.StaleTickError) else "bad_message", str(refusal))


def invalid_value(bot: int, column: str, value: float) -> BotFault:
    reason = c.COLUMNS.get(column, c.WALLS).out_of_range(value)
    return BotFault(id=bot, code="invalid_value", message=f"{column}: {reason}")


def unlisted_actor(bot: int, actor: int) -> BotFault:
    """The bot is served all the same."""
    return BotFault(id=bot, code="invalid_value", message=f"sees: {actor} is not one of the tick's actors")
