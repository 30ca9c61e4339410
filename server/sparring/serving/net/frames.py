"""The one shape of websocket frame that nearly every tick and reply has (RFC 6455, section 5.2).

Through the `websockets` library the two frames cost more than the tick. It reads every other shape.
"""

import struct

from websockets.frames import apply_mask  # type: ignore[attr-defined]

_WHOLE_TEXT, _WHOLE_BINARY, _MASKED = 0x81, 0x82, 0x80
_SIZE_IN_16_BITS, _SIZE_IN_64_BITS, _MASK_BYTES = 126, 127, 4
_HEAD_16, _HEAD_64 = struct.Struct("!BBH").pack, struct.Struct("!BBQ").pack


def take_plain_frame(unread: bytearray, max_bytes: int) -> bytes | None:
    """If `unread` starts with all of a client's binary message in one frame, under 64 KiB: remove it, and return it."""
    if len(unread) < 2 + _MASK_BYTES or unread[0] != _WHOLE_BINARY:
        return None
    size, start = unread[1] - _MASKED, 2 + _MASK_BYTES
    if size == _SIZE_IN_16_BITS:
        size, start = unread[2] << 8 | unread[3], start + 2
    elif not 0 <= size < _SIZE_IN_16_BITS:
        return None
    if size > max_bytes or len(unread) < start + size:
        return None
    message: bytes = apply_mask(unread[start : start + size], unread[start - _MASK_BYTES : start])
    del unread[: start + size]
    return message


def client_frame_bytes(size: int) -> int:
    """The least that a client's frame with this much payload takes on the wire."""
    return 2 + (0 if size < _SIZE_IN_16_BITS else 2 if size < 1 << 16 else 8) + _MASK_BYTES + size


def server_frame(message: bytes | str) -> bytes:
    kind, payload = (_WHOLE_BINARY, message) if isinstance(message, bytes) else (_WHOLE_TEXT, message.encode())
    size = len(payload)
    if size < _SIZE_IN_16_BITS:
        return bytes((kind, size)) + payload
    head = _HEAD_16(kind, _SIZE_IN_16_BITS, size) if size < 1 << 16 else _HEAD_64(kind, _SIZE_IN_64_BITS, size)
    return head + payload
