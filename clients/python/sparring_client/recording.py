"""Which of people's ticks the server has taken, and telling the game of the others."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from sparring_client.types import Fault
from sparring_client.wire import Message

BACKLOG, NO_CONNECTION = "too many ticks await a reply", "there is no connection"
REFUSED, UNANSWERED = "a tick was refused", "the connection ended before the server answered"
_SMALLEST_BURST, _DEFAULT_BURST = 1500, 5000


class _Loss(NamedTuple):
    ticks: int
    last_tick: int


class Recording:
    def __init__(self) -> None:
        self.unrecorded_ticks = 0
        self.max_unanswered = 0
        """Up to this, a tick that names a person is still sent."""
        self._sent: deque[tuple[int, list[int]]] = deque()
        """Each tick that no reply has accounted for, and its people."""
        self._losses: dict[int, _Loss] = {}
        self._faults: list[Fault] = []

    @property
    def pending(self) -> bool:
        return any(people for _, people in self._sent)

    def fit(self, welcome: Message) -> None:
        """A fifth of the server's burst is left for a replay and for control messages."""
        self.max_unanswered = min(welcome["limits"].get("max_message_burst", _SMALLEST_BURST), _DEFAULT_BURST) * 4 // 5

    def sent(self, tick: int, people: list[int], unanswered: int) -> None:
        self._sent.append((tick, people))
        if len(self._sent) > unanswered + self.max_unanswered:  # the server refuses every tick, so no reply comes
            self.lose(*self._sent.popleft(), REFUSED)

    def answered(self, reply: Message) -> None:
        """An error does not say which message it refuses, so a refused tick shows as one that a later reply lacks."""
        settled = next((count for count, (tick, _) in enumerate(self._sent, 1) if tick == reply["tick"]), 0)
        at_fault = {error["id"] for error in reply.get("errors", ())}
        for later_ticks in reversed(range(settled)):
            tick, people = self._sent.popleft()
            if later_ticks > reply.get("skipped", 0):
                self.lose(tick, people, REFUSED)
            else:
                self.unrecorded_ticks += len(at_fault.intersection(people))
        self._end(person for person, loss in self._losses.items() if loss.last_tick < reply["tick"])

    def lose(self, tick: int, people: list[int], cause: str) -> None:
        for person in people:
            if person not in self._losses:
                self.report(Fault("unrecorded", f"person {person} is not being recorded: {cause}", person))
            ticks, last_tick = self._losses.get(person, (0, tick))
            self._losses[person] = _Loss(ticks + 1, max(last_tick, tick))
        self.unrecorded_ticks += len(people)

    def abandon(self) -> None:
        """The connection has ended."""
        while self._sent:
            self.lose(*self._sent.popleft(), UNANSWERED)

    def finish(self) -> None:
        """The client has closed."""
        self.abandon()
        self._end(self._losses)

    def report(self, fault: Fault) -> None:
        self._faults.append(fault)

    def take_faults(self) -> list[Fault]:
        faults, self._faults = self._faults, []
        return faults

    def _end(self, people: Iterable[int]) -> None:
        for person in sorted(people):
            message = f"{self._losses.pop(person).ticks} of person {person}'s ticks went unrecorded"
            self.report(Fault("unrecorded", message, person))
