"""Holding ticks back from a transport that queues them out of sight. The other SDKs follow this file.

Four replies in a row that come too late for their plans show a queue. From then on only a window of ticks may await a
reply. It starts at two, widens while replies keep up with the steps, and narrows while they fall behind, so a link that
is only long ends up with every tick. A tick with a `kill` or `died` is never held, nor are ticks for over half a
second, and the match holds none that names a person or is waited for. A held tick's events go with the next one sent.
"""

from collections.abc import Sequence
from dataclasses import replace

from sparring_client.types import BotState, Fault

LATE_REPLIES = Fault(
    "late_replies",
    "replies keep coming later than their plans: the transport sends too slowly, the round trip is too long, or the "
    "server is overloaded. Raise plan_ticks, and in Unreal set ThreadTargetFrameTimeInSeconds=0.002",
)
_QUEUE_STREAK, _LEAST_WINDOW, _MOST_WINDOW, _FAULT_SCORE = 4, 2, 256, 20


class Pacing:
    """One connection's. It is not told of waiting steps."""

    def __init__(self, tick_rate: float, plan_ticks: int, window: int = 0) -> None:
        self._tick_rate, self._plan_ticks = tick_rate, plan_ticks
        self._window = window
        """How many ticks may await a reply. 0 is any number."""
        self._newest_tick = self._answered_tick = -1
        self._steps_since_reply = self._held_in_a_row = self._lag = self._streak = self._score = 0
        self._reported = False
        self._held: dict[int, BotState] = {}

    def for_next_connection(self) -> "Pacing":
        """A transport that was slow will be again, and has a replay to send first."""
        return Pacing(self._tick_rate, self._plan_ticks, min(self._window, _LEAST_WINDOW))

    def stepped(self, tick: int) -> None:
        self._newest_tick = tick
        self._steps_since_reply += 1

    def holds(self, states: Sequence[BotState], unanswered: int) -> bool:
        full = 0 < self._window <= unanswered and self._held_in_a_row < self._tick_rate / 2
        return full and not any(state.kill or state.died for state in states)

    def hold(self, states: Sequence[BotState]) -> None:
        self._held_in_a_row += 1
        self._held = {
            state.id: replace(state, hears=_listed(state)) for state in self._with_held_events(states, hearing=True)
        }

    def release(self, states: Sequence[BotState], has_actors: bool) -> Sequence[BotState]:
        """The states to send: these, with the events of the ticks that were held."""
        merged = self._with_held_events(states, hearing=has_actors) if self._held else states
        self._held_in_a_row, self._held = 0, {}
        return merged

    def answered(self, tick: int, unanswered: int) -> list[Fault]:
        gap, lag = self._steps_since_reply, self._newest_tick - tick
        self._streak = self._streak + 1 if gap and lag >= self._plan_ticks else 0
        self._window = self._next_window(gap, lag, unanswered)
        starved = self._newest_tick - self._answered_tick > self._plan_ticks
        self._steps_since_reply, self._lag, self._answered_tick = 0, lag, tick
        return self._keep_score(starved) if gap else []

    def _next_window(self, gap: int, lag: int, unanswered: int) -> int:
        if self._streak >= _QUEUE_STREAK:
            return _LEAST_WINDOW
        if not self._window:
            return 0
        if gap > 1:
            return max(_LEAST_WINDOW, min(self._window, unanswered - 1 if lag > self._lag else unanswered + 1))
        wider = self._window + 1 if gap else self._window * 2
        return 0 if wider > _MOST_WINDOW else wider

    def _keep_score(self, starved: bool) -> list[Fault]:
        self._score = min(self._score + 1, _FAULT_SCORE) if starved else max(self._score - 1, 0)
        due = self._score == _FAULT_SCORE and not self._reported
        self._reported = (self._reported or due) and self._score > 0
        return [LATE_REPLIES] if due else []

    def _with_held_events(self, states: Sequence[BotState], hearing: bool) -> list[BotState]:
        return [_merge(state, self._held[state.id], hearing) if state.id in self._held else state for state in states]


def _listed(state: BotState) -> list[int]:
    """A copy, since a game reuses its lists."""
    return [] if state.hears is None else list(state.hears)


def _merge(state: BotState, held: BotState, hearing: bool) -> BotState:
    return replace(
        state,
        fired=None if state.fired is None else bool(state.fired or held.fired),
        hit=None if state.hit is None else bool(state.hit or held.hit),
        hurt_by=held.hurt_by if state.hurt_by in (None, -1) else state.hurt_by,
        hears=list(dict.fromkeys(_listed(state) + _listed(held))) if hearing else state.hears,
    )
