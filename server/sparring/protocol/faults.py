"""The contract's errors."""

from typing import Literal, TypedDict

MessageCode = Literal[
    "bad_message", "stale_tick", "rate_limited", "inference_failed",
    "unauthorized", "unsupported_protocol", "unknown_model", "capacity", "draining", "hello_timeout",
]  # fmt: skip
BotCode = Literal[
    "unknown_bot", "unknown_identity", "invalid_value", "capacity", "expired", "unknown_map", "unknown_region",
    "unrecorded",
]  # fmt: skip


class ProtocolError(Exception):
    """A fault of a whole message."""

    def __init__(self, code: MessageCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def reply(self) -> dict[str, object]:
        return {"type": "error", "code": self.code, "message": str(self)}


class BotFault(TypedDict):
    """A fault of one bot, as a reply's `errors` lists it."""

    id: int
    code: BotCode
    message: str


class BotRefusedError(Exception):
    """One entry of a message is refused, and its bot stays as it was."""

    def __init__(self, id: int, code: BotCode, message: str) -> None:
        self.fault = BotFault(id=id, code=code, message=message[:1000])


def quoted(text: object) -> str:
    """A client's value, short and escaped enough to repeat in an error or a log."""
    return repr(text[:64]) if isinstance(text, str | bytes) else f"a value of type {type(text).__name__}"
