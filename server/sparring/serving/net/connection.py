"""Feeds a websocket's messages to its match, within a fair share of the event loop."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from websockets.frames import CloseCode

from sparring.protocol.faults import ProtocolError
from sparring.serving.match.admission import Admission
from sparring.serving.match.match import GREETING, IDLE, Match
from sparring.serving.net.line import TURN_S, Line
from sparring.serving.net.websocket import WebSocket
from sparring.serving.throttle import Throttle

QUICK_BYTES = 16 << 10
"""A match's input is read as it comes unless there is more than this, when it waits in line. For a stranger it is the
other way round, since that much is soon welcomed or refused, and the many who might wait would each hold it."""
WASTE_REST = 9
"""After a turn of refused messages or empty frames it rests this many times as long, so that a flood costs little."""
LONGEST_REST_S = 0.5


class Connection:
    def __init__(
        self,
        socket: WebSocket,
        admission: Admission,
        lines: tuple[Line, Line],
        on_welcome: Callable[[], None],
        on_closed: Callable[["Connection"], None],
    ) -> None:
        """`lines` are the strangers' and the matches'."""
        self.socket, self.match, self._on_closed = socket, Match(socket, admission, self.wake), on_closed
        (self._strangers, self._matches), self._on_welcome = lines, on_welcome
        self._rate, self._metrics = admission.resources.settings.max_message_rate, admission.resources.metrics
        self._throttle = Throttle(self._rate, perf_counter())
        self._away = False
        """It is resting or in line."""

    def wake(self, has_turn: bool = False) -> None:
        try:
            self._serve(has_turn)
        except Exception:
            self.match.abort()

    def check(self) -> None:
        """Call this often."""
        try:
            self.socket.check(perf_counter())
            self.match.check()
        except Exception:
            self.match.abort()

    def closed(self, code: int | None) -> None:
        self._on_closed(self)
        if code == CloseCode.MESSAGE_TOO_BIG:
            self._metrics.refused("size")
        self.match.closed()

    def _serve(self, has_turn: bool) -> None:
        socket, match = self.socket, self.match
        started_s, refusals, read_bytes, messages = perf_counter(), match.refusals, 0, 0
        while True:
            match.proceed()
            now_s = perf_counter()
            if self._away:
                return
            more = match.working or (socket.has_input and match.listening)
            if now_s - started_s > TURN_S:
                # Less is parsed in a turn only if it comes in tiny frames.
                if match.refusals > refusals or (0 < read_bytes < QUICK_BYTES and not messages):
                    self._rest(min((now_s - started_s) * WASTE_REST, LONGEST_REST_S))
                elif more:
                    self._join_line()
                return
            if not more:
                return
            if match.working:
                match.work()
            elif not has_turn and (socket.backlog_bytes > QUICK_BYTES) != (match.state is GREETING):
                self._join_line()
            else:
                read_bytes += len(socket.unread)
                frame = socket.receive()
                read_bytes -= len(socket.unread)
                if frame is not None:
                    messages += 1
                    if match.state is GREETING:
                        self._greet(frame)
                    elif self._throttle.allows(now_s) or self._slow_down(frame):
                        match.receive(frame, socket.heard_s)

    def _greet(self, frame: bytes | str) -> None:
        self.match.receive(frame, self.socket.heard_s)
        if self.match.state is IDLE:
            self._on_welcome()

    def _slow_down(self, frame: bytes | str) -> bool:
        """For a message past the rate: whether it is served all the same, because its client waits for each reply."""
        if self.match.state is IDLE and not self.socket.has_input:
            self._rest(1 / self._rate)
            return True
        self._metrics.refused("rate")
        reason = f"more than {self._rate:g} messages a second; this one was dropped"
        self.match.drop(frame, ProtocolError("rate_limited", reason))
        return False

    def _rest(self, for_s: float) -> None:
        self._away = True
        asyncio.get_running_loop().call_later(for_s, self._join_line)

    def _join_line(self) -> None:
        self._away = True
        (self._strangers if self.match.state is GREETING else self._matches).join(self._take_turn)

    def _take_turn(self) -> None:
        self._away = False
        self.wake(has_turn=True)
