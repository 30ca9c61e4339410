"""uvicorn's HTTP, held to what a stranger may have: a few kilobytes, a few seconds, and its turn."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from sparring.serving.metrics import Metrics
from sparring.serving.net.lobby import Lobby
from sparring.serving.net.websocket import WebSocket

REQUEST_WITHIN_S = 5.0
MAX_REQUEST_BYTES, BYTES_A_LINE = 24 << 10, 64
"""A line counts for so much more than its length, which stands for the time that it takes to parse."""
_TOO_LARGE = b"HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


class HttpConnection(H11Protocol):
    def __init__(
        self,
        config: uvicorn.Config,
        state: ServerState,
        lobby: Lobby,
        metrics: Metrics,
        open_websocket: Callable[[Callable[[], None]], WebSocket],
    ) -> None:
        """`open_websocket` is given the function that takes this socket out of the lobby."""
        super().__init__(config, state, {})
        self._lobby, self._metrics, self._open_websocket = lobby, metrics, open_websocket
        upgrade: Any = self._upgrade
        self.ws_protocol_class = upgrade
        self._request_bytes, self._in_line = 0, False
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_deadline()
        self._lobby.leave(self)
        self.ws_protocol_class = None  # so that it is freed now: much garbage at once would stall every match
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._request_bytes += _weight(data)
        if self._request_bytes <= MAX_REQUEST_BYTES:
            super().data_received(data)
        elif not self.transport.is_closing():
            self._metrics.refused("size")
            if not self._answering:
                self.transport.write(_TOO_LARGE)
            self.transport.close()

    def handle_events(self) -> None:
        if not self._in_line:
            self._in_line = True
            self.flow.pause_reading()
            self._lobby.line.join(self._take_turn)

    def on_response_complete(self) -> None:
        self._request_bytes = _weight(self.conn.trailing_data[0])
        if not self.transport.is_closing():
            self._await_request()
        super().on_response_complete()

    @property
    def _answering(self) -> bool:
        return bool(self.cycle and not self.cycle.response_complete)

    def _take_turn(self) -> None:
        self._in_line = False
        if not self.transport.is_closing():
            self.flow.resume_reading()
            super().handle_events()

    def _upgrade(self, **_: object) -> WebSocket:
        self._cancel_deadline()
        self._lobby.enter(self, self.transport.abort)
        self.ws_protocol_class = None
        return self._open_websocket(partial(self._lobby.leave, self))

    def _await_request(self) -> None:
        self._lobby.enter(self, self.transport.abort)
        self._cancel_deadline()
        self._deadline = self.loop.call_later(self.timeout_keep_alive, self._time_out)

    def _cancel_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None

    def _time_out(self) -> None:
        if self._in_line or (self._answering and not self.flow.write_paused):
            self._await_request()  # the wait is our own
            return
        if not self.cycle:
            self._metrics.refused("hello_timeout")
        self.transport.abort()


def _weight(data: bytes) -> int:
    return len(data) + BYTES_A_LINE * data.count(b"\n")
