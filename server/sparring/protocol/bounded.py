"""Reading and writing a client's messages in steps of a few milliseconds, however wide or deep they are.

A megabyte can hold a million values, so a message is never unpacked whole. JSON has to be, so its values are counted
first; it then becomes msgpack, and from there both go the same way.
"""

import gc
from collections.abc import Generator, Iterator
from io import BytesIO
from typing import Any, TypeVar

import msgpack
from pydantic_core import from_json, to_json

from sparring import _core
from sparring.protocol.codec import not_a_map, refusing_invalid, repack, unpack
from sparring.protocol.faults import ProtocolError, quoted

T = TypeVar("T")
Steps = Generator[None, None, T]
"""Work that pauses at each `yield`, so that other matches can be served."""

MAX_KEYS = _core.MAX_KEYS
"""In a map; and entries in any list but a message's own."""
MAX_ENTRY_BYTES = 32 << 10
JSON_VALUES_A_BOT, JSON_KEYS_A_BOT, JSON_LISTS_A_BOT = 40, 16, 6
"""A tick with every column has 36 values and 4 lists a bot, and a spawn with every control has 14 keys."""
_LIST_TAGS, _MAP_TAGS = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD]), frozenset([*range(0x80, 0x90), 0xDE, 0xDF])
_READ_BYTES = 16 << 10


def as_msgpack(frame: bytes | str, max_bots: int) -> bytes:
    if isinstance(frame, bytes):
        return frame
    if len(frame) > JSON_LISTS_A_BOT * max_bots:
        _check_counts(frame, max_bots)
    gc.disable()  # it would search the lists again and again as they are made, and they are gone at once
    try:
        return repack(from_json(frame, cache_strings="keys"))
    except ValueError as error:
        deep = "recursion limit" in str(error)
        reason = "the JSON is nested too deeply" if deep else f"the frame is not valid JSON: {error}"
        raise ProtocolError("bad_message", reason) from error
    finally:
        gc.enable()


def as_json(reply: bytes) -> Steps[str]:
    """One of our own replies, a field at a time if it is long."""
    if len(reply) <= _READ_BYTES:
        return to_json(msgpack.unpackb(reply)).decode()
    reader, fields = _reader(reply), []
    for _ in range(reader.read_map_header()):
        fields.append(to_json(reader.unpack()) + b":" + to_json(reader.unpack()))
        yield
    return (b"{" + b",".join(fields) + b"}").decode()


class Outline:
    """A msgpack message, with its lists and maps still packed."""

    def __init__(self, message: bytes) -> None:
        self.fields: dict[str, Any] = {}
        """An empty list or map stands in for each of those."""
        self._message = message
        self._starts: dict[str, int] = {}
        with refusing_invalid("msgpack"):
            self._read(_reader(message))

    def count(self, key: str) -> int:
        return int(_reader(self._message, self._starts[key]).read_array_header())

    def entries(self, key: str) -> Iterator[object]:
        """Those of a list, each unpacked only when it is asked for."""
        start = self._starts[key]
        reader, rest = _reader(self._message, start), memoryview(self._message)[start:]
        for number in range(reader.read_array_header()):
            entry = _skip(reader, rest)
            try:
                if len(entry) > MAX_ENTRY_BYTES:
                    raise ValueError(f"it has over {MAX_ENTRY_BYTES} bytes")
                value = unpack(entry, max_array_len=MAX_KEYS, max_map_len=MAX_KEYS)
            except ValueError as error:
                raise ProtocolError("bad_message", f"{key}.{number}: cannot be read: {error}") from error
            yield value

    def _read(self, reader: Any) -> None:
        whole = memoryview(self._message)
        if not whole or whole[0] not in _MAP_TAGS:
            raise not_a_map(_shallow(_skip(reader, whole)))
        keys = reader.read_map_header()
        if keys > MAX_KEYS:
            raise ProtocolError("bad_message", f"the message has {keys} keys; it may have {MAX_KEYS}")
        for _ in range(keys):
            key = _shallow(_skip(reader, whole))
            if not isinstance(key, str):
                raise ProtocolError("bad_message", f"{quoted(key)}: a key must be a string")
            self._starts[key] = reader.tell()
            self.fields[key] = _shallow(_skip(reader, whole))
        if reader.tell() < len(whole):
            raise msgpack.ExtraData(None, b"")


def _check_counts(text: str, max_bots: int) -> None:
    lists = text.count("[") + text.count("{")
    for what, count, limit in (
        ("values", lists + text.count(","), JSON_VALUES_A_BOT * max_bots),
        ("keys", text.count(":"), JSON_KEYS_A_BOT * max_bots),
        ("lists and maps", lists, JSON_LISTS_A_BOT * max_bots),
    ):
        if count > limit:
            raise ProtocolError("capacity", f"the JSON has {count} {what}; a message may have {limit}")


def _reader(message: bytes, start: int = 0) -> Any:
    """It copies only a little of the message at a time, and counts its place from `start`."""
    file = BytesIO(message)
    file.seek(start)
    return msgpack.Unpacker(file, read_size=_READ_BYTES, max_buffer_size=0)


def _skip(reader: Any, source: memoryview) -> memoryview:
    """The bytes of the reader's next value."""
    start = reader.tell()
    reader.skip()
    return source[start : reader.tell()]


def _shallow(value: memoryview) -> object:
    return [] if value[0] in _LIST_TAGS else {} if value[0] in _MAP_TAGS else unpack(value)
