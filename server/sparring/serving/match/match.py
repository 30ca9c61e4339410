"""One match as a state machine. It has no socket, clock or event loop: its owner feeds it, and gives it those.

    GREETING -> IDLE -> WAITING -> QUEUED -> STEPPING <-> BEHIND
                 ^        |  ^                   |          |
                 +--------+--|-------------------+          |
                             +------------------------------+

A tick on which no bot's frame is due is answered straight from WAITING. When the socket closes, a match in a batch is
LEAVING until that ends, and any other is CLOSED.
"""

import logging
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any, Protocol

from websockets.frames import CloseCode

from sparring import _core
from sparring.protocol import columns as c
from sparring.protocol.codec import decode, encode
from sparring.protocol.faults import ProtocolError
from sparring.protocol.tick import repack
from sparring.serving.match.admission import Admission
from sparring.serving.match.session import Reply, Session
from sparring.serving.match.ticks import Ticks

logger = logging.getLogger(__name__)

CATCH_UP_S = 0.025
"""While more ticks are still to be read, the reply waits for them this long at most."""


class State(Enum):
    GREETING = auto()
    """No hello has come."""
    IDLE = auto()
    WAITING = auto()
    """It has a tick, into which later ones are merged."""
    QUEUED = auto()
    """The same, with a place in the queue for a batch."""
    STEPPING = auto()
    """Its tick is in a batch, so its slots must not change."""
    BEHIND = auto()
    """The same, and another tick waits."""
    LEAVING = auto()
    CLOSED = auto()


GREETING, IDLE, WAITING, QUEUED, STEPPING, BEHIND, LEAVING, CLOSED = State


class Socket(Protocol):
    @property
    def has_input(self) -> bool: ...

    @property
    def blocked(self) -> bool:
        """The client is not reading what it has been sent."""

    def send(self, message: bytes | str) -> None: ...

    def close(self, code: int, reason: str = "") -> None:
        """Ends in a call of `Match.closed`."""


class Match:
    _session: Session
    _ticks: Ticks

    def __init__(self, socket: Socket, admission: Admission, wake: Callable[[], None]) -> None:
        """`wake` asks the owner for a turn: a call of `proceed`, and more input if the match is then `listening`."""
        self._socket, self._admission, self._wake = socket, admission, wake
        self._metrics, self._now = admission.resources.metrics, admission.resources.now
        self.state, self._opened_s, self._binary = GREETING, self._now(), False
        self._held: Callable[[], None] | None = None
        """A message that waits for the ticks before it. That keeps replies in order, and the slots free to change."""
        self.refusals = 0
        """Messages so far that were refused, in whole or in part."""

    @property
    def listening(self) -> bool:
        return self._held is None and self.state is not LEAVING and self.state is not CLOSED

    def receive(self, frame: bytes | str, arrived_s: float) -> None:
        """Take a message, while `listening`. Then call `proceed`."""
        binary, started_s = isinstance(frame, bytes), self._now()
        if self.state is GREETING:
            self._greet(frame, binary)
            return
        try:
            if isinstance(frame, bytes) and _core.is_tick(frame):
                self._take_tick(frame, binary, arrived_s, started_s)
            elif (fields := decode(frame)).get("type") in ("tick", "replay"):
                self._take_tick(repack(fields), binary, arrived_s, started_s)
            else:
                self._held = partial(self._control, fields, binary)
        except ProtocolError as error:
            self.reject(error, binary)

    def reject(self, error: ProtocolError, binary: bool, overtake: bool = False) -> None:
        """Answer a message with an error, while `listening`."""
        self.refusals += 1
        if overtake and not self._socket.blocked:
            self._send(error.reply(), binary)
        else:
            self._held = partial(self._send, error.reply(), binary)

    def proceed(self) -> None:
        """Answer whatever can be answered now, or else queue for a batch."""
        if self.state is WAITING and not self._socket.blocked and not self._expects_more():
            if self._ticks.needs_model():
                self.state = QUEUED
                self._session.model.scheduler.enqueue(self)
            else:
                self.state = IDLE
                self._ticks.begin()
                self._reply(failed=False)
        if self._held and self.state is IDLE and not self._socket.blocked:
            held, self._held = self._held, None
            held()

    def join_batch(self) -> bool:
        """Its turn in the queue has come. False if it has closed meanwhile."""
        if self.state is not QUEUED:
            return False
        self.state = STEPPING
        try:
            self._ticks.begin()
        except Exception:
            self.abort()
        return True

    def leave_batch(self, failed: bool) -> None:
        if self.state is LEAVING:
            self._release()
            return
        self.state = WAITING if self.state is BEHIND else IDLE
        try:
            self._reply(failed)
        except Exception:
            self.abort()
        if self._held or self.state is WAITING:
            self._wake()

    def check(self) -> None:
        """Call this often: it times out a hello, and removes bots that no tick names."""
        settings = self._admission.resources.settings
        if self.state is GREETING:
            if self._now() - self._opened_s > settings.hello_timeout_s:
                self._metrics.refused("hello_timeout")
                self._turn_away(ProtocolError("hello_timeout", f"no hello came within {settings.hello_timeout_s:g} s"))
        elif self.state not in (LEAVING, CLOSED) and (idle := self._session.idle_ids()):
            self._session.expire({*idle} - self._busy_ids())

    def tell_to_move(self, within_s: float) -> None:
        if self.state is not GREETING:
            self._send({"type": "draining", "within_s": within_s}, self._binary)

    def abort(self) -> None:
        """For an exception of ours: it ends this match alone, and tells its client nothing of our insides."""
        logger.exception("a match failed", extra={"event": "match_failed"})
        self._socket.close(CloseCode.INTERNAL_ERROR)

    def closed(self) -> None:
        self._held = None
        if self.state is GREETING:
            self.state = CLOSED
        elif self.state in (STEPPING, BEHIND):
            self.state = LEAVING
        elif self.state in (IDLE, WAITING, QUEUED):
            self._release()

    def _greet(self, frame: bytes | str, binary: bool) -> None:
        self._binary = binary
        try:
            self._session = self._admission.join(decode(frame))
        except ProtocolError as error:
            self._turn_away(error)
        else:
            self.state = IDLE
            self._ticks = Ticks(self._session, self._admission.resources)
            self._send(self._admission.welcome(self._session), binary)

    def _take_tick(self, message: bytes, binary: bool, arrived_s: float, started_s: float) -> None:
        self._ticks.take(message, binary, arrived_s, merge=self.state in (WAITING, QUEUED, BEHIND))
        if self.state is IDLE:
            self.state = WAITING
        elif self.state is STEPPING:
            self.state = BEHIND
        if self._ticks.replays_a_frame():
            self._held = _nothing  # so that no later tick is merged into it
        self._metrics.decode.observe(self._now() - started_s)

    def _expects_more(self) -> bool:
        """Whether the waiting tick is better merged with what is to come."""
        if self._held:
            return False
        tick = self._ticks.waiting
        return tick.replay or (self._socket.has_input and self._now() - tick.first_arrived_s < CATCH_UP_S)

    def _reply(self, failed: bool) -> None:
        if (reply := self._ticks.end(failed)) is not None:
            self._socket.send(reply)

    def _control(self, fields: dict[str, Any], binary: bool) -> None:
        try:
            reply = self._session.control(fields)
        except ProtocolError as error:
            reply = error.reply()
        self._ticks.make_room()
        self.refusals += reply["type"] == "error" or bool(reply["errors"])
        self._send(reply, binary)

    def _busy_ids(self) -> set[int]:
        """The bots of the ticks that are still to be answered."""
        waiting = [self._ticks.waiting] if self.state in (WAITING, QUEUED, BEHIND) else []
        running = [self._ticks.running] if self.state in (STEPPING, BEHIND) else []
        return {int(id_) for tick in waiting + running for id_ in tick.states[:, c.ID]}

    def _release(self) -> None:
        self.state = CLOSED
        self._admission.leave(self._session)

    def _turn_away(self, error: ProtocolError) -> None:
        self._send(error.reply(), self._binary)
        self._socket.close(CloseCode.POLICY_VIOLATION, error.code)

    def _send(self, reply: Reply, binary: bool) -> None:
        for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
            self._metrics.errors[fault["code"]].inc()
        self._socket.send(encode(reply, binary))


def _nothing() -> None:
    pass
