"""One match as a state machine. It has no socket, clock or event loop: its owner feeds it, and gives it those.

    GREETING -> IDLE -> WAITING -> QUEUED -> STEPPING <-> BEHIND
                 ^        |  ^                   |          |
                 +--------+--|-------------------+          |
                             +------------------------------+

A tick on which no bot's frame is due is answered straight from WAITING, and one with many bots is STEPPING for several
batches. When the socket closes, a match in a batch is LEAVING until that ends, and any other is CLOSED.

All else that may take long is done in steps, a call of `work` each.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import chain
from typing import Protocol

from websockets.frames import CloseCode

from sparring import _core
from sparring.protocol.bounded import Outline, Steps, as_json
from sparring.protocol.codec import encode, pack
from sparring.protocol.faults import BotFault, ProtocolError
from sparring.protocol.json_input import LONG_JSON, as_msgpack
from sparring.serving.match import control
from sparring.serving.match.admission import Admission
from sparring.serving.match.session import Session
from sparring.serving.match.ticks import Ticks
from sparring.settings import Settings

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
    """Its tick is in a batch, or between two, so its slots must not change."""
    BEHIND = auto()
    """The same, and another tick waits."""
    LEAVING = auto()
    CLOSED = auto()


GREETING, IDLE, WAITING, QUEUED, STEPPING, BEHIND, LEAVING, CLOSED = State
_DONE = object()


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
        """`wake` asks the owner for a turn: `proceed`, then `work` if it is `working` or input if it is `listening`."""
        self._socket, self._admission, self._wake = socket, admission, wake
        self._metrics, self._now = admission.resources.metrics, admission.resources.now
        self.state, self._opened_s, self._binary = GREETING, self._now(), False
        self._max_bots = max(admission.resources.settings.max_connection_bots, Settings.max_connection_bots)
        self._held: Iterator[None] | None = None
        """A message that waits for the ticks before it. That keeps replies in order, and the slots free to change."""
        self.working: Iterator[None] | None = None
        """A message or a reply that is under way. Nothing else of this match's goes on meanwhile."""
        self.refusals = 0
        """Messages and entries of control messages that were refused so far."""

    @property
    def listening(self) -> bool:
        return not (self._held or self.working or self.state is LEAVING or self.state is CLOSED)

    def receive(self, frame: bytes | str, arrived_s: float) -> None:
        """Take a message, while `listening`. Then call `proceed`."""
        binary, started_s = isinstance(frame, bytes), self._now()
        if self.state is GREETING:
            self._greet(frame, binary)
            return
        if isinstance(frame, str) and len(frame) > LONG_JSON:
            self._work_on(self._take_long(self._convert(frame), arrived_s))
            return
        try:
            self._take(as_msgpack(frame, self._max_bots), binary, arrived_s, started_s)
        except ProtocolError as error:
            self._held = self._refuse(error, binary)

    def drop(self, frame: bytes | str, error: ProtocolError) -> None:
        """Answer a message with an error, ahead of other replies, while `listening`."""
        refusal: Iterator[None] = self._refuse(error, isinstance(frame, bytes))
        if self._session.roster.people and isinstance(frame, str) and len(frame) > LONG_JSON:
            refusal = chain(self._count_long(self._convert(frame)), refusal)
        elif self._session.roster.people:
            with suppress(ProtocolError):
                self._ticks.count_dropped(as_msgpack(frame, self._max_bots))
        if self._socket.blocked:
            self._held = refusal
        else:
            self._work_on(refusal)

    def proceed(self) -> None:
        """Answer a tick if that can be done now, or else queue for a batch; and take up a message that was held."""
        if self.working:
            return
        if self.state is WAITING and not self._socket.blocked and not self._expects_more():
            if self._ticks.needs_model():
                self.state = QUEUED
                self._session.model.scheduler.enqueue(self)
            else:
                self.state = IDLE
                self._ticks.begin(max_frames=1)
                self._reply(failed=False)
        if self._held and self.state is IDLE and not (self.working or self._socket.blocked):
            self.working, self._held = self._held, None

    def work(self) -> None:
        """Take one step, while `working`. Then call `proceed`."""
        assert self.working
        if next(self.working, _DONE) is _DONE:
            self.working = None

    def join_batch(self, max_frames: int) -> bool:
        """Its turn in the queue has come. False if it has closed meanwhile."""
        if self.state is LEAVING:
            self._release()
        if self.state is CLOSED:
            return False
        try:
            if self.state is QUEUED:
                self.state = STEPPING
                self._ticks.begin(max_frames)
            else:
                self._ticks.begin_more(max_frames)
        except Exception:
            self.abort()
        return True

    def leave_batch(self, failed: bool) -> None:
        if self.state is LEAVING:
            self._release()
            return
        if not (failed or self._ticks.all_begun):
            self._session.model.scheduler.enqueue(self)
            return
        self.state = WAITING if self.state is BEHIND else IDLE
        try:
            self._reply(failed)
        except Exception:
            self.abort()
        if self._held or self.working or self.state is WAITING:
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
            self._socket.send(encode({"type": "draining", "within_s": within_s}, self._binary))

    def abort(self) -> None:
        """For an exception of ours: it ends this match alone, and tells its client nothing of our insides."""
        logger.exception("a match failed", extra={"event": "match_failed"})
        self._socket.close(CloseCode.INTERNAL_ERROR)

    def closed(self) -> None:
        self._held = self.working = None
        self._wake = lambda: None  # its owner is then freed now, and not by the garbage collector
        if self.state is GREETING:
            self.state = CLOSED
        elif self.state in (STEPPING, BEHIND):
            self.state = LEAVING
        elif self.state in (IDLE, WAITING, QUEUED):
            self._release()

    def _greet(self, frame: bytes | str, binary: bool) -> None:
        self._binary = binary
        try:
            self._session = self._admission.join(Outline(as_msgpack(frame, self._max_bots)).fields)
        except ProtocolError as error:
            self._turn_away(error)
        else:
            self.state = IDLE
            self._ticks = Ticks(self._session, self._admission.resources)
            self._socket.send(encode(self._admission.welcome(self._session), binary))

    def _work_on(self, steps: Iterator[None]) -> None:
        """A batch may end, and owe a reply, while other work is under way."""
        self.working = chain(self.working, steps) if self.working else steps

    def _take(self, message: bytes, binary: bool, arrived_s: float, started_s: float) -> None:
        if _core.is_tick(message):
            self._take_tick(message, binary, arrived_s, started_s)
        else:
            self._held = self._control(message, binary)

    def _convert(self, frame: str) -> Steps[bytes]:
        return self._admission.resources.long_json.as_msgpack(frame.encode(), self._max_bots)

    def _take_long(self, conversion: Steps[bytes], arrived_s: float) -> Steps[None]:
        try:
            message = yield from conversion
            self._take(message, False, arrived_s, self._now())
        except ProtocolError as error:
            self._held = self._refuse(error, binary=False)

    def _count_long(self, conversion: Steps[bytes]) -> Steps[None]:
        with suppress(ProtocolError):
            self._ticks.count_dropped((yield from conversion))

    def _take_tick(self, message: bytes, binary: bool, arrived_s: float, started_s: float) -> None:
        self._ticks.take(message, binary, arrived_s, merge=self.state in (WAITING, QUEUED, BEHIND))
        if self.state is IDLE:
            self.state = WAITING
        elif self.state is STEPPING:
            self.state = BEHIND
        if self._ticks.replays_a_frame():
            self._held = iter(())  # so that no later tick is merged into it
        self._metrics.decode.observe(self._now() - started_s)

    def _expects_more(self) -> bool:
        """Whether the waiting tick is better merged with what is to come."""
        if self._held:
            return False
        tick = self._ticks.waiting
        return tick.replay or (self._socket.has_input and self._now() - tick.first_arrived_s < CATCH_UP_S)

    def _reply(self, failed: bool) -> None:
        if (reply := self._ticks.end(failed)) is None:
            return
        if self._ticks.running.binary:
            self._socket.send(reply)
        else:
            self._work_on(self._send_steps(reply, binary=False))

    def _control(self, message: bytes, binary: bool) -> Steps[None]:
        try:
            reply = yield from control.answer(self._session, message, 2 * self._max_bots, self._count_fault)
        except ProtocolError as error:
            yield from self._refuse(error, binary)
        else:
            self._ticks.make_room()
            yield from self._send_steps(reply, binary)

    def _refuse(self, error: ProtocolError, binary: bool) -> Steps[None]:
        self.refusals += 1
        self._metrics.errors[error.code].inc()
        return self._send_steps(pack(error.reply()), binary)

    def _count_fault(self, fault: BotFault) -> None:
        self.refusals += 1
        self._metrics.errors[fault["code"]].inc()

    def _send_steps(self, reply: bytes, binary: bool) -> Steps[None]:
        self._socket.send(reply if binary else (yield from as_json(reply)))

    def _busy_ids(self) -> set[int]:
        """The bots of the ticks that are still to be answered."""
        waiting = [self._ticks.waiting] if self.state in (WAITING, QUEUED, BEHIND) else []
        running = [self._ticks.running] if self.state in (STEPPING, BEHIND) else []
        return {id_ for tick in waiting + running for id_ in tick.ids}

    def _release(self) -> None:
        self.state = CLOSED
        self._admission.leave(self._session)
        del self._session, self._ticks  # megabytes, which need not wait for its place in a queue

    def _turn_away(self, error: ProtocolError) -> None:
        self._metrics.errors[error.code].inc()
        self._socket.send(encode(error.reply(), self._binary))
        self._socket.close(CloseCode.POLICY_VIOLATION, error.code)
