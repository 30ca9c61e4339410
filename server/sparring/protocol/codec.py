"""Frames to maps and back: msgpack in a binary frame, JSON in a text frame. `bounded.py` is for clients' frames."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn, TypeVar

import msgpack
from pydantic import ValidationError

from sparring.errors import describe_invalid
from sparring.protocol.faults import ProtocolError
from sparring.protocol.messages import Message

M = TypeVar("M", bound=Message)
MAX_HUGE_INTEGERS = 1024
"""Each takes a call of Python's."""


def _refuse_ext(code: int, data: bytes) -> NoReturn:
    raise ValueError(f"ext type {code} is not part of the protocol")


pack: Callable[[object], bytes] = msgpack.Packer().pack
unpack: Callable[..., Any] = partial(msgpack.unpackb, ext_hook=_refuse_ext)
_dump = json.JSONEncoder(separators=(",", ":")).encode


def decode(frame: bytes | str) -> dict[str, Any]:
    with refusing_invalid("JSON" if isinstance(frame, str) else "msgpack"):
        fields = json.loads(frame) if isinstance(frame, str) else unpack(frame)
    if not isinstance(fields, dict):
        raise not_a_map(fields)
    return fields


def encode(message: Mapping[str, object], binary: bool) -> bytes | str:
    return pack(message) if binary else _dump(message)


def repack(decoded: object) -> bytes:
    """As msgpack, which is all that the core reads. JSON's integers have no limit, so huge ones become floats."""
    huge = itertools.count(1)

    def nearest_float(integer: int) -> float:
        if next(huge) > MAX_HUGE_INTEGERS:
            raise ProtocolError("bad_message", f"over {MAX_HUGE_INTEGERS} integers do not fit in 64 bits")
        return float(min(max(integer, -sys.float_info.max), sys.float_info.max))

    try:
        return bytes(msgpack.packb(decoded, default=nearest_float, unicode_errors="replace"))
    except ValueError as error:
        raise ProtocolError("bad_message", "the message is nested too deeply") from error


def validate(kind: type[M], fields: Mapping[str, Any]) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise ProtocolError("bad_message", describe_invalid(error)) from error


@contextmanager
def refusing_invalid(encoding: str) -> Iterator[None]:
    """Turn a decoder's errors into the client's."""
    try:
        yield
    except (RecursionError, msgpack.StackError) as error:
        raise ProtocolError("bad_message", f"the {encoding} is nested too deeply") from error
    except msgpack.ExtraData as error:
        hint = "send one msgpack message a binary frame, and JSON in text frames"
        raise ProtocolError("bad_message", f"trailing bytes after the message: {hint}") from error
    except msgpack.OutOfData as error:
        raise ProtocolError("bad_message", f"the frame is not valid {encoding}: it is cut short") from error
    except ValueError as error:
        raise ProtocolError("bad_message", f"the frame is not valid {encoding}: {str(error) or 'bad byte'}") from error


def not_a_map(message: object) -> ProtocolError:
    return ProtocolError("bad_message", f"a message is a map with a type, not a {type(message).__name__}")
