"""Reading and writing a client's messages in steps of a few milliseconds, however wide or deep they are.

A megabyte can hold a million values, so a message is never unpacked whole.
"""

from collections.abc import Generator, Iterator
from io import BytesIO
from itertools import islice
from typing import Any, TypeVar

import msgpack
from pydantic_core import to_json

from sparring import _core
from sparring.protocol.codec import not_a_map, refusing_invalid, unpack
from sparring.protocol.faults import ProtocolError, quoted

T = TypeVar("T")
Steps = Generator[None, None, T]
"""Work that pauses at each `yield`, so that other matches can be served."""

MAX_KEYS = _core.MAX_KEYS
"""In a map; and entries in any list but a message's own."""
MAX_ENTRY_BYTES = 32 << 10
_LIST_TAGS, _MAP_TAGS = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD]), frozenset([*range(0x80, 0x90), 0xDE, 0xDF])
_READ_BYTES = 16 << 10
_SLICE_ENTRIES = 256


def as_json(reply: bytes) -> Steps[str]:
    """One of our own replies, a slice of a list at a time if it is long."""
    if len(reply) <= _READ_BYTES:
        return to_json(msgpack.unpackb(reply)).decode()
    reader, parts = _reader(reply), ["{"]
    for field in range(reader.read_map_header()):
        parts += ["," if field else "", to_json(reader.unpack()).decode(), ":"]
        if reply[reader.tell()] not in _LIST_TAGS:
            parts.append(to_json(reader.unpack()).decode())
            continue
        count = reader.read_array_header()
        parts.append("[")
        for start in range(0, count, _SLICE_ENTRIES):
            entries = [*islice(reader, min(count - start, _SLICE_ENTRIES))]
            parts += ["," if start else "", to_json(entries)[1:-1].decode()]
            yield
        parts.append("]")
    return "".join([*parts, "}"])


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
