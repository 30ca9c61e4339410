"""Feeds a websocket's messages to its match, within a fair share of the event loop."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from websockets.frames import CloseCode

from sparring.protocol.faults import ProtocolError
from sparring.serving.match.admission import Admission
from sparring.serving.match.match import GREETING, IDLE, Match
from sparring.serving.net.websocket import WebSocket
from sparring.serving.throttle import Throttle

TURN_S = 0.001
"""A connection reads for this long, and then lets the others."""
WASTE_REST = 9
"""After a turn of refused messages or empty frames it rests this many times as long, so that a flood costs little."""
LONGEST_REST_S = 0.5


class Connection:
    def __init__(self, socket: WebSocket, admission: Admission, on_closed: Callable[["Connection"], None]) -> None:
        self.socket, self.match, self._on_closed = socket, Match(socket, admission, self.wake), on_closed
        self._rate, self._metrics = admission.resources.settings.max_message_rate, admission.resources.metrics
        self._throttle = Throttle(self._rate, perf_counter())
        self._resting = False

    def wake(self) -> None:
        try:
            self._take_turn()
        except Exception:
            self.match.abort()

    def check(self) -> None:
        """Call this often."""
        self.socket.check(perf_counter())
        self.match.check()

    def closed(self, code: int | None) -> None:
        self._on_closed(self)
        if code == CloseCode.MESSAGE_TOO_BIG:
            self._metrics.refused("size")
        self.match.closed()

    def _take_turn(self) -> None:
        socket, match = self.socket, self.match
        started_s, refusals, reads, messages = perf_counter(), match.refusals, 0, 0
        while True:
            match.proceed()
            now_s = perf_counter()
            if now_s - started_s > TURN_S:
                if match.refusals > refusals or (reads and not messages):
                    self._rest(min((now_s - started_s) * WASTE_REST, LONGEST_REST_S))
                elif socket.has_input:
                    self._rest(0)
                return
            if self._resting or not (socket.has_input and match.listening):
                return
            reads += 1
            if (frame := socket.receive()) is not None:
                messages += 1
                if match.state is GREETING or self._throttle.allows(now_s) or self._slow_down(frame):
                    match.receive(frame, socket.heard_s)

    def _slow_down(self, frame: bytes | str) -> bool:
        """For a message past the rate: whether it is served all the same, because its client waits for each reply."""
        if self.match.state is IDLE and not self.socket.has_input:
            self._rest(1 / self._rate)
            return True
        self._metrics.refused("rate")
        error = ProtocolError("rate_limited", f"more than {self._rate:g} messages a second; this one was dropped")
        self.match.reject(error, isinstance(frame, bytes), overtake=True)
        return False

    def _rest(self, for_s: float) -> None:
        if not self._resting:
            self._resting = True
            asyncio.get_running_loop().call_later(for_s, self._rested)

    def _rested(self) -> None:
        self._resting = False
        self.wake()
