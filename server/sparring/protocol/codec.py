"""Frames to maps and back: msgpack in a binary frame, JSON in a text frame."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

import msgpack
from pydantic import ValidationError

from sparring.errors import describe_invalid
from sparring.protocol.faults import ProtocolError
from sparring.protocol.messages import Message

M = TypeVar("M", bound=Message)
pack: Callable[[object], bytes] = msgpack.Packer().pack
_dump = json.JSONEncoder(separators=(",", ":")).encode


def decode(frame: bytes | str) -> dict[str, Any]:
    encoding = "JSON" if isinstance(frame, str) else "msgpack"
    try:
        fields = json.loads(frame) if isinstance(frame, str) else msgpack.unpackb(frame, ext_hook=_refuse_ext)
    except (RecursionError, msgpack.StackError) as error:
        raise ProtocolError("bad_message", f"the {encoding} is nested too deeply") from error
    except msgpack.ExtraData as error:
        hint = "send one msgpack message a binary frame, and JSON in text frames"
        raise ProtocolError("bad_message", f"trailing bytes after the message: {hint}") from error
    except ValueError as error:
        raise ProtocolError("bad_message", f"the frame is not valid {encoding}: {str(error) or 'bad byte'}") from error
    if not isinstance(fields, dict):
        raise ProtocolError("bad_message", f"a message is a map with a type, not a {type(fields).__name__}")
    return fields


def encode(message: Mapping[str, object], binary: bool) -> bytes | str:
    return pack(message) if binary else _dump(message)


def validate(kind: type[M], fields: Mapping[str, Any]) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise ProtocolError("bad_message", describe_invalid(error)) from error


def _refuse_ext(code: int, data: bytes) -> NoReturn:
    raise ValueError(f"ext type {code} is not part of the protocol")
