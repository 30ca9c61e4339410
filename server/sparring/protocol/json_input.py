"""A client's JSON becomes msgpack, and from there both go the same way. It is parsed whole, so it is counted first."""

import gc
from collections import deque
from collections.abc import Iterator

from pydantic_core import from_json

from sparring.protocol.bounded import Steps
from sparring.protocol.codec import repack
from sparring.protocol.faults import ProtocolError

JSON_VALUES_A_BOT, JSON_KEYS_A_BOT, JSON_LISTS_A_BOT = 44, 16, 6
"""Room for the most bots, each with every column but its senses (42 values and 5 lists) or 14 controls."""
LONG_JSON = 64 << 10
"""A longer frame goes through a `JsonQueue`."""


def as_msgpack(frame: bytes | str, max_bots: int) -> bytes:
    if isinstance(frame, bytes):
        return frame
    text = frame.encode()
    if len(text) > JSON_LISTS_A_BOT * max_bots:
        _check_counts(text, max_bots)
    return repack(_parse(text))


class JsonQueue:
    """Converts long frames in steps: counting, parsing and packing.

    A parsed frame takes megabytes, so only one is under way. Each client's step goes to the oldest frame, whoever
    sent it, so that none is spent waiting.
    """

    def __init__(self) -> None:
        self._conversions: deque[Iterator[None]] = deque()

    def as_msgpack(self, text: bytes, max_bots: int) -> Steps[bytes]:
        _check_counts(text, max_bots)
        outcome: list[bytes | ProtocolError] = []
        conversion = _convert(text, outcome)
        self._conversions.append(conversion)
        try:
            yield
            while not outcome:
                try:
                    next(self._conversions[0])
                except StopIteration:
                    self._conversions.popleft()
                yield
        finally:
            if conversion in self._conversions:  # its match has closed
                self._conversions.remove(conversion)
        [result] = outcome
        if isinstance(result, ProtocolError):
            raise result
        return result


def _convert(text: bytes, outcome: list[bytes | ProtocolError]) -> Iterator[None]:
    try:
        parsed = _parse(text)
        yield
        outcome.append(repack(parsed))
    except ProtocolError as error:
        outcome.append(ProtocolError(error.code, str(error)))  # without the traceback, which holds all that was parsed


def _parse(text: bytes) -> object:
    gc.disable()  # it would search the lists again and again as they are made
    try:
        return from_json(text, cache_strings=False)
    except ValueError as error:
        deep = "recursion limit" in str(error)
        reason = "the JSON is nested too deeply" if deep else f"the frame is not valid JSON: {error}"
        raise ProtocolError("bad_message", reason) from error
    finally:
        gc.enable()


def _check_counts(text: bytes, max_bots: int) -> None:
    lists = text.count(b"[") + text.count(b"{")
    for what, count, limit in (
        ("values", lists + text.count(b","), JSON_VALUES_A_BOT * max_bots),
        ("keys", text.count(b":"), JSON_KEYS_A_BOT * max_bots),
        ("lists and maps", lists, JSON_LISTS_A_BOT * max_bots),
    ):
        if count > limit:
            raise ProtocolError("capacity", f"the JSON has {count} {what}; a message may have {limit}")
