"""Messages as msgpack."""

from typing import Any

import msgpack

Message = dict[str, Any]


def pack(message: Message) -> bytes:
    frame: bytes = msgpack.packb(message, default=_plain)
    return frame


def unpack(frame: bytes | str) -> Message:
    message: Message = msgpack.unpackb(frame)
    return message


def snapshot(settings: Message) -> Message:
    """A copy to send again later. A value that cannot be sent fails here, on the caller's thread."""
    return unpack(pack(settings))


def given(**options: object) -> Message:
    return {name: value for name, value in options.items() if value is not None}


def _plain(value: Any) -> Any:
    """numpy's arrays and scalars, and engines' vector types, as msgpack's own."""
    return value.tolist() if hasattr(value, "tolist") else list(value)
