"""One websocket's conversation: its hello, the order of its replies, and its share of the event loop."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

from websockets.frames import CloseCode

from sparring.aim.pool import Actions
from sparring.protocol.codec import decode, encode
from sparring.protocol.faults import ProtocolError
from sparring.serving.door import Door
from sparring.serving.scheduler import Job
from sparring.serving.session import Reply, Session
from sparring.serving.throttle import Throttle
from sparring.serving.ticks import NO_ACTIONS, Ticks
from sparring.serving.websocket import WebSocket

logger = logging.getLogger(__name__)

TURN_S = 0.001
"""A connection reads for this long, and then lets the others."""
WASTE_REST = 9
"""After a turn of refused messages or empty frames it rests this many times as long, so that a flood costs little."""
LONGEST_REST_S = 0.5
DEFERRED_BYTES = 8 << 10
"""While queued for a batch it leaves this much unread: by its turn, all but the last tick can be skipped."""
CATCH_UP_S = 0.025
"""While more ticks are still to be read, the reply waits for them this long at most."""


class Connection:
    _session: Session

    def __init__(self, socket: WebSocket, door: Door, on_closed: Callable[["Connection"], None]) -> None:
        self._socket, self._door, self._on_closed = socket, door, on_closed
        self._settings, self._metrics = door.commons.settings, door.commons.metrics
        self._opened_s = perf_counter()
        self._throttle = Throttle(self._settings.max_message_rate, self._opened_s)
        self._ticks: Ticks | None = None
        self._held: Callable[[], None] | None = None
        """A message that waits for the ticks before it. That keeps replies in order, and the slots free to change."""
        self._open, self._binary = True, False
        self._resting = self._queued = self._wasteful = False

    def wake(self) -> None:
        if not self._queued or self._socket.unread_bytes > DEFERRED_BYTES:
            self._guarded(self._take_turn)

    def check(self, now_s: float) -> None:
        """Call this often."""
        self._socket.check(now_s)
        if self._ticks:
            self._session.expire(now_s, self._ticks.busy_slots())
        elif now_s - self._opened_s > (timeout_s := self._settings.hello_timeout_s):
            self._metrics.refused("hello_timeout")
            self._refuse(ProtocolError("hello_timeout", f"no hello came within {timeout_s:g} s"))

    def tell_to_move(self, within_s: float) -> None:
        if self._ticks:
            self._send({"type": "draining", "within_s": within_s}, self._binary)

    def close(self, code: int) -> None:
        self._socket.close(code)

    def closed(self, code: int | None) -> None:
        self._open, self._held = False, None
        self._on_closed(self)
        if code == CloseCode.MESSAGE_TOO_BIG:
            self._metrics.refused("size")
        self._leave()

    def begin(self) -> Job | None:
        if self._socket.has_input:
            self._guarded(self._take_turn)
        job = self._guarded(self._ticks.begin) if self._ticks else None
        if job and len(job.slots):
            return job
        self.end(NO_ACTIONS)
        return None

    def end(self, actions: Actions | None) -> None:
        self._queued = False
        if self._ticks and self._ticks.running:
            self._guarded(partial(self._ticks.end, actions))
        if not self._open:
            self._leave()
        elif self._held or self._socket.has_input:
            self.wake()
        self._offer()

    def _take_turn(self) -> None:
        started_s, self._wasteful, only_parsed = perf_counter(), False, True
        while self._open and not self._resting:
            if self._held:
                if self._socket.blocked or (self._ticks and not self._ticks.idle):
                    break
                held, self._held, only_parsed = self._held, None, False
                held()
            elif self._socket.has_input and not (self._ticks and self._ticks.sealed):
                if (frame := self._socket.receive()) is not None:
                    only_parsed = False
                    self._take(frame)
            else:
                break
            if (spent_s := perf_counter() - started_s) > TURN_S:
                if self._wasteful or only_parsed:
                    self._rest(min(spent_s * WASTE_REST, LONGEST_REST_S))
                elif self._socket.has_input or self._held:
                    self._rest(0)
        self._offer()

    def _take(self, frame: bytes | str) -> None:
        binary, now_s = isinstance(frame, bytes), perf_counter()
        if not self._ticks:
            self._greet(frame)
            return
        try:
            if self._throttle.allows(now_s) or self._slow_down(binary):
                fields = decode(frame)
                if fields.get("type") in ("tick", "replay"):
                    newest = self._skip_ahead(self._ticks, fields, frame, now_s)
                    self._ticks.take(newest, binary, self._socket.heard_s, now_s)
                else:
                    self._held = partial(self._control, fields, binary)
        except ProtocolError as error:
            self._held, self._wasteful = partial(self._send, error.reply(), binary), True

    def _skip_ahead(self, ticks: Ticks, fields: dict[str, Any], frame: bytes | str, now_s: float) -> dict[str, Any]:
        """Pass over a tick that the next one replaces. Checking its columns would cost an overloaded server most."""
        while ticks.waiting and perf_counter() - now_s < TURN_S:
            following = self._socket.peek(2 * len(frame))
            if following is None or type(following) is not type(frame):
                break
            try:
                newer = decode(following)
            except ProtocolError:
                break
            if not (ticks.replaces(newer, fields) and self._throttle.allows(now_s)):
                break
            ticks.skip(fields, newer)
            self._socket.receive()
            fields = newer
        return fields

    def _slow_down(self, binary: bool) -> bool:
        """For a message past the rate: whether it is served all the same, because its client waits for each reply."""
        assert self._ticks
        rate = self._settings.max_message_rate
        if self._ticks.idle and not self._socket.has_input:
            self._rest(1 / rate)
            return True
        self._wasteful = True
        self._metrics.refused("rate")
        error = ProtocolError("rate_limited", f"more than {rate:g} messages a second; this one was dropped")
        if self._socket.blocked:
            raise error
        self._send(error.reply(), binary)
        return False

    def _greet(self, frame: bytes | str) -> None:
        self._binary = isinstance(frame, bytes)
        try:
            self._session = self._door.join(decode(frame))
        except ProtocolError as error:
            self._refuse(error)
        else:
            self._ticks = Ticks(self._session, self._door.commons, self._send)
            self._send(self._door.welcome(self._session), self._binary)

    def _control(self, fields: dict[str, Any], binary: bool) -> None:
        try:
            reply = self._session.control(fields, perf_counter())
        except ProtocolError as error:
            reply = error.reply()
        self._wasteful |= bool(reply.get("errors", True))
        self._send(reply, binary)

    def _offer(self) -> None:
        """Queue for a batch, unless the waiting tick is better merged with what is to come."""
        if self._queued or not self._ticks or not (backlog := self._ticks.waiting) or self._socket.blocked:
            return
        if not (self._held or self._ticks.sealed):
            more_to_come = self._socket.has_input and backlog.waited_s + perf_counter() - backlog.arrived_s < CATCH_UP_S
            if more_to_come or backlog.header.type == "replay":
                return
        self._queued = True
        self._session.model.scheduler.enqueue(self)

    def _rest(self, for_s: float) -> None:
        if not self._resting:
            self._resting = True
            asyncio.get_running_loop().call_later(for_s, self._rested)

    def _rested(self) -> None:
        self._resting = False
        self.wake()

    def _leave(self) -> None:
        """A batch may still be running in this match's slots, and then this is called again when it ends."""
        if self._ticks and not self._ticks.running:
            self._ticks = None
            self._door.leave(self._session)

    def _refuse(self, error: ProtocolError) -> None:
        self._send(error.reply(), self._binary)
        self._socket.close(CloseCode.POLICY_VIOLATION, error.code)

    def _send(self, reply: Reply, binary: bool) -> None:
        for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
            self._metrics.errors[fault["code"]].inc()
        self._socket.send(encode(reply, binary))

    def _guarded(self, work: Callable[[], Job | None]) -> Job | None:
        """A fault of ours ends this match alone, and tells its client nothing of our insides."""
        try:
            return work()
        except Exception:
            logger.exception("a match failed", extra={"event": "match_failed"})
            self._socket.close(CloseCode.INTERNAL_ERROR)
            return None
