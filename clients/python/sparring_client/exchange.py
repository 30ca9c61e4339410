"""Where the game's thread meets the link's: the lock around a match, waiting for the server, and the faults."""

import logging
import ssl
import threading
from collections import deque
from collections.abc import Callable, Sequence

from sparring_client.link import Link, Listener
from sparring_client.match import Match
from sparring_client.pacing import LATE_REPLIES
from sparring_client.types import Action, Actor, BotState, ClientError, Fault
from sparring_client.wire import Message

logger = logging.getLogger("sparring_client")
MAX_KEPT_FAULTS = 1000
_BUSY_CODES = ("capacity", "draining", "hello_timeout")


class Exchange:
    def __init__(
        self, url: str, tls: ssl.SSLContext | None, hello: Message, max_unanswered_ticks: int, timeout_s: float
    ) -> None:
        """Waits for the first welcome."""
        self.changed = threading.Condition()
        self.refusal: Fault | None = None
        self._timeout_s = timeout_s
        self._faults: deque[Fault] = deque(maxlen=MAX_KEPT_FAULTS)
        self._failure: Fault | None = None
        self._busy: Fault | None = None
        """Why the first hello was refused, when the cause may pass."""
        self._logged: set[str] = set()
        self._link = Link(url, tls, timeout_s, Listener(self._opened, self._receive, self._awaits_server, self._lost))
        self.match = Match(hello, self._link.send, max_unanswered_ticks)
        self._link.start()
        try:
            self._wait(lambda: bool(self.match.welcome))
        except BaseException:
            self.close()
            raise

    def step(
        self, tick: int, states: Sequence[BotState], time: float | None, actors: Sequence[Actor] | None
    ) -> dict[int, Action]:
        with self.changed:
            self._send_tick(tick, states, time, actors, waiting=False)
            return self.match.actions(tick, states)

    def step_and_wait(
        self, tick: int, states: Sequence[BotState], time: float | None, actors: Sequence[Actor] | None
    ) -> dict[int, Action]:
        with self.changed:
            try:
                self._wait_for_room()
            except ClientError:
                self.match.drop_tick(tick, states)
                self._report_losses()
                raise
            while not self._ask(tick, states, time, actors):
                pass
            actions = self.match.actions(tick, states)
        return {bot: action for bot, action in actions.items() if not action.late_ticks}

    def take_faults(self) -> list[Fault]:
        with self.changed:
            faults = list(self._faults)
            self._faults.clear()
        return faults

    def close(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: not self.match.awaits_recording, self._timeout_s)
        self._link.close()
        with self.changed:
            self.match.recording.finish()
            self._report_losses()
            if self.match.status != "closed" and (ticks := self.match.recording.unrecorded_ticks):
                logger.warning("unrecorded: %d of people's ticks in all", ticks)
            self.match.status, self._failure = "closed", Fault("disconnected", "the client is closed")
            self.changed.notify_all()

    def _wait_for_room(self) -> None:
        if self.match.status != "ready" and not self.match.moving:
            fault = self.refusal or Fault("disconnected", f"the client is {self.match.status}")
            raise ClientError(fault.code, fault.message)
        self._failure = None
        self._wait(lambda: self.match.can_send_tick)

    def _send_tick(
        self, tick: int, states: Sequence[BotState], time: float | None, actors: Sequence[Actor] | None, waiting: bool
    ) -> None:
        try:
            self.match.send_tick(tick, states, time, actors, waiting)
        finally:
            self._report_losses()

    def _ask(self, tick: int, states: Sequence[BotState], time: float | None, actors: Sequence[Actor] | None) -> bool:
        """Whether the tick was answered before the match moved to another server."""
        match = self.match
        self._wait(lambda: match.can_send_tick)
        match.answered_tick, welcome = min(match.answered_tick, tick - 1), match.welcome
        self._send_tick(tick, states, time, actors, waiting=True)
        self._wait(lambda: match.answered_tick >= tick or match.welcome is not welcome)
        return match.answered_tick >= tick

    def _wait(self, done: Callable[[], bool]) -> None:
        with self.changed:
            self.changed.wait_for(lambda: done() or self._failure, self._timeout_s)
            if self._failure:
                raise ClientError(self._failure.code, self._failure.message)
            if not done():
                fault = self._busy or Fault("timeout", f"the server did not answer within {self._timeout_s:g} s")
                raise ClientError(fault.code, fault.message)

    def _opened(self) -> None:
        with self.changed:
            self.match.opened()

    def _awaits_server(self) -> bool:
        return self.match.awaits_server

    def _receive(self, message: Message) -> bool:
        with self.changed:
            was_ready, faults = self.match.status == "ready", self.match.receive(message)
            if message.get("type") == "welcome":
                self._logged.clear()
                self._busy = None
            if faults and self.match.status == "refused":
                self.refusal = faults[0]
            if faults and not self.match.welcome:
                self._busy = faults[0] if faults[0].code in _BUSY_CODES else None
            self._report(faults)
            self._report_losses()
            return not (was_ready and self.match.moving)

    def _lost(self, reason: str) -> float | None:
        with self.changed:
            wait_s = self.match.closed()
            self._report_losses()
            if self.match.status == "refused":
                return None
            if not self.match.moving:
                self._report([Fault("disconnected", reason)])
            return wait_s

    def _report_losses(self) -> None:
        if faults := self.match.recording.take_faults():
            self._report(faults)

    def _report(self, faults: list[Fault]) -> None:
        self._faults.extend(faults)
        for fault in faults:
            if fault.id is None and fault.change_id is None and fault is not LATE_REPLIES and not self._busy:
                self._failure = self._failure or fault
            if self.match.welcome and fault.code not in self._logged:
                self._logged.add(fault.code)
                logger.warning("%s: %s", fault.code, fault.message)
        self.changed.notify_all()
