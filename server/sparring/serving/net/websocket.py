"""A websocket that its owner reads at its own pace.

uvicorn hands over the transport at the upgrade. Its own websocket class parses all that has arrived at once, and puts
a queue and a task behind each message: a flood would hold the event loop, and a tick would cost twice as much.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from http import HTTPStatus
from time import perf_counter
from typing import NamedTuple, Protocol, cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from sparring.serving.net.frames import client_frame_bytes, server_frame, take_plain_frame

PARSED_BYTES, PARSED_HELLO_BYTES = 2048, 256
"""Parsed at a time. Even as empty frames, they take only a few milliseconds."""
MAX_UNREAD_BYTES = 64 << 10
"""Beyond this, or beyond one read until the hello, the input waits in the kernel, and then in the client."""
MAX_FRAGMENTS = 4096
PING_AFTER_S, LOST_AFTER_S, CLOSE_WITHIN_S = 20.0, 60.0, 2.0
DISCARD_EVERY_S = 0.01
_DATA = (Opcode.BINARY, Opcode.TEXT, Opcode.CONT)


class Owner(Protocol):
    def wake(self) -> None:
        """There is new input, or room to write again."""

    def closed(self, code: int | None) -> None:
        """Called once. The code is the one that this side sent, if any."""


class HandshakeError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class MessageLimits(NamedTuple):
    first_bytes: int
    """Of all that comes until the first message is whole."""
    later_bytes: int


class WebSocket(asyncio.Protocol):
    """`admit` gives an accepted socket its owner, or raises HandshakeError."""

    def __init__(
        self, admit: Callable[["WebSocket", Request], Owner], limits: MessageLimits, on_lost: Callable[[], None]
    ) -> None:
        self._admit, self._wire, self._on_lost = admit, ServerProtocol(max_size=limits.later_bytes), on_lost
        self._limits, self._first = limits, True
        self._owner: Owner | None = None
        self.unread = bytearray()
        self._parsed_bytes = 0
        """Since the last whole message."""
        self._parser_holds = 0
        """Bytes that `_wire` was given and has not made into frames. While there are any, it must get the rest."""
        self._fragments: list[bytes] = []
        self._messages: deque[bytes | str] = deque()
        self._text = self._reading_paused = self._pinged = False
        self._ending = False
        """Nothing more may be sent. What came before the end is still read, so that a recording loses nothing."""
        self.heard_s = perf_counter()
        self._blocked_s: float | None = None

    @property
    def has_input(self) -> bool:
        return bool(self._messages or self.unread or (self._ending and self._owner))

    @property
    def backlog_bytes(self) -> int:
        """What is still to be read, and what has been read of the next message."""
        return len(self.unread) + self._parsed_bytes

    @property
    def blocked(self) -> bool:
        """The client is not reading what it has been sent."""
        return self._blocked_s is not None

    def receive(self) -> bytes | str | None:
        """The next message, if a little parsing completes one."""
        if not self._messages and self.unread:
            between_messages = not (self._parser_holds or self._fragments or self._first)
            message = take_plain_frame(self.unread, self._limits.later_bytes) if between_messages else None
            if message is None:
                self._parse()
            if self._reading_paused and not self.unread:
                self._pause_reading(False)
            if message is not None:
                self._parsed_bytes = 0
                return message
        if self._messages:
            self._parsed_bytes = 0
            return self._messages.popleft()
        if self._ending and not self.unread:
            self._finish()
        return None

    def send(self, message: bytes | str) -> None:
        if not (self._ending or self._transport.is_closing()):
            self._transport.write(server_frame(message))

    def close(self, code: int, reason: str = "") -> None:
        if self._owner:
            self._wire.fail(code, reason)
            self._finish()

    def check(self, now_s: float) -> None:
        """Call this often: it finds a client that has vanished, or that has stopped reading for good."""
        if now_s - min(self.heard_s, self._blocked_s or now_s) > LOST_AFTER_S:
            self._transport.abort()
        elif now_s - self.heard_s > PING_AFTER_S and not (self._pinged or self._ending):
            self._pinged = True
            self._wire.send_ping(b"")
            self._flush()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._owner:
            self.heard_s, self._pinged = perf_counter(), False
            self.unread += data
            if len(self.unread) > (0 if self._first else MAX_UNREAD_BYTES):
                self._pause_reading(True)
            self._owner.wake()
        elif not self._ending:
            self._shake_hands(data)
        else:
            self._pause_reading(True)
            asyncio.get_running_loop().call_later(DISCARD_EVERY_S, self._pause_reading, False)

    def pause_writing(self) -> None:
        self._blocked_s = perf_counter()

    def resume_writing(self) -> None:
        self._blocked_s = None
        if self._owner:
            asyncio.get_running_loop().call_soon(self._owner.wake)  # this may be inside a write

    def connection_lost(self, exc: Exception | None) -> None:
        self._ending, self._blocked_s = True, None
        self._on_lost()
        if self._owner:
            self._owner.wake()

    def _shake_hands(self, request_bytes: bytes) -> None:
        """uvicorn gives the whole request at once."""
        self._wire.receive_data(request_bytes)
        for request in cast(list[Request], self._wire.events_received()[:1]):
            # We take up no offer, and the library would refuse an empty one, which some engines send.
            for offer in ("Sec-WebSocket-Protocol", "Sec-WebSocket-Extensions"):
                if offer in request.headers:
                    del request.headers[offer]
            response = self._wire.accept(request)
            try:
                if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
                    self._owner = self._admit(self, request)
            except HandshakeError as error:
                response = self._wire.reject(error.status, f"{error}\n")
            self._wire.send_response(response)
        self._flush()
        if not self._owner:
            self._ending = True
            self._transport.close()

    def _parse(self) -> None:
        size = min(len(self.unread), PARSED_HELLO_BYTES if self._first else PARSED_BYTES)
        self._parser_holds += size
        self._parsed_bytes += size
        self._wire.receive_data(self.unread[:size])
        del self.unread[:size]
        for frame in self._wire.events_received():
            self._collect(cast(Frame, frame))
        self._first &= not self._messages
        if self._first and self._parsed_bytes > self._limits.first_bytes:
            self._wire.fail(CloseCode.MESSAGE_TOO_BIG, f"a hello has at most {self._limits.first_bytes} bytes")
        if self._wire.state is not State.OPEN:
            self._ending = True
            self.unread.clear()
        elif (pongs := self._wire.data_to_send()) and not (self.blocked or self._ending):
            self._transport.write(b"".join(pongs))

    def _collect(self, frame: Frame) -> None:
        self._parser_holds -= client_frame_bytes(len(frame.data))
        if frame.opcode not in _DATA:
            return
        if frame.opcode is not Opcode.CONT:
            self._text = frame.opcode is Opcode.TEXT
        self._fragments.append(bytes(frame.data))
        if len(self._fragments) > MAX_FRAGMENTS:
            self._wire.fail(CloseCode.MESSAGE_TOO_BIG, f"a message has at most {MAX_FRAGMENTS} fragments")
        if not frame.fin:
            return
        message = b"".join(self._fragments)
        self._fragments.clear()
        try:
            self._messages.append(message.decode() if self._text else message)
        except UnicodeDecodeError:
            self._wire.fail(CloseCode.INVALID_DATA, "a text frame must be UTF-8")

    def _flush(self) -> None:
        if not self._transport.is_closing():
            self._transport.write(b"".join(self._wire.data_to_send()))

    def _pause_reading(self, paused: bool) -> None:
        self._reading_paused = paused
        if not self._transport.is_closing():
            (self._transport.pause_reading if paused else self._transport.resume_reading)()

    def _finish(self) -> None:
        """Leave no reference cycle, or thousands of closed connections would be freed in one long collection."""
        owner, self._owner, self._ending = self._owner, None, True
        self.unread.clear()
        self._messages.clear()
        self._fragments.clear()
        self._wire.parser.close()  # or what it holds would wait for the garbage collector
        self._flush()
        if not self._transport.is_closing():
            # Closing with input unread would reset the connection, and the client might never see why it ended.
            self._pause_reading(False)
            if self._transport.can_write_eof():
                with contextlib.suppress(OSError):  # asyncio's own loop raises if the client has gone
                    self._transport.write_eof()
            elif self._wire.close_rcvd:
                self._transport.close()
            asyncio.get_running_loop().call_later(CLOSE_WITHIN_S, self._transport.abort)
        if owner:
            owner.closed(self._wire.close_sent.code if self._wire.close_sent else None)
