"""A connection's time, which is the game's and never the server's, and how late its replies are."""

from collections import deque
from typing import NamedTuple

from sparring.aim.features import FRAME_RATE
from sparring.protocol.faults import ProtocolError
from sparring.protocol.messages import MAX_PLAN_TICKS, MAX_REPLAY_TICKS, Hello, TickHeader

MAX_GAP_TICKS = 1 << 20
"""A longer gap counts as this one, which is far past any window. Ticks near 2^53 would not be exact in float64."""


class Moment(NamedTuple):
    """One connection's value for each field of `Timing`. Ticks count from the connection's first."""

    tick: int
    time_s: float
    tick_s: float
    free_running: bool
    lag: int
    applied_tick: int
    plan_ticks: int


class Clock:
    def __init__(self, hello: Hello) -> None:
        self.tick_s, self._plan_ticks = 1 / hello.tick_rate, hello.plan_ticks
        self._origin, self._last_tick, self._last_time = 0, -1, -float("inf")
        self._answered: deque[int] = deque(maxlen=MAX_PLAN_TICKS + 1)
        self._lag, self._passed_over, self._replays_left = 0, 0, MAX_REPLAY_TICKS
        self._frame_ticks, self._replayed_tick = max(round(hello.tick_rate / FRAME_RATE), 1), -MAX_GAP_TICKS

    def advance(self, header: TickHeader) -> int:
        """Accept a tick as the newest, or refuse it. Returns how many were left out before it."""
        if header.type == "replay" and not self._replays_left:
            rule = f"at most {MAX_REPLAY_TICKS} ticks are replayed, all before the connection's first live one"
            raise ProtocolError("bad_message", f"type: {rule}")
        if header.tick <= self._last_tick:
            advice = "a game that restarts its count opens a new connection"
            raise ProtocolError("stale_tick", f"tick: {header.tick} is not after {self._last_tick}; {advice}")
        if header.time is not None:
            if header.time < self._last_time:
                raise ProtocolError("bad_message", f"time: {header.time} is before the last tick's {self._last_time}")
            self._last_time = header.time
        self._replays_left = self._replays_left - 1 if header.type == "replay" else 0
        missing = header.tick - self._last_tick - 1
        gap = min(missing, MAX_GAP_TICKS) if self._last_tick >= 0 else 0
        self._origin += missing - gap
        self._last_tick, passed_over, self._passed_over = header.tick, self._passed_over, 0
        return max(gap - passed_over, 0)

    def in_order(self, tick: object, later: object) -> bool:
        """Whether both of these, not yet checked, would be accepted."""
        return isinstance(tick, int | float) and isinstance(later, int | float) and self._last_tick < tick < later

    def pass_over(self) -> None:
        """A tick has come, and will never be shown to `advance`."""
        self._passed_over += 1

    def time_s(self, header: TickHeader) -> float:
        return (header.tick - self._origin) * self.tick_s if header.time is None else header.time

    def starts_frame(self, header: TickHeader) -> bool:
        """Whether the model would step on this replayed tick. Those between frames need no batch of their own."""
        return header.time is not None or header.tick - self._replayed_tick >= self._frame_ticks

    def answer(self, header: TickHeader) -> Moment:
        """Note that this tick is being answered, and work out how many views are in flight.

        The oldest reply that the game has not seen sets a floor, and the one it follows a ceiling. They differ when
        ticks were dropped, and then the last estimate stands.
        """
        tick, applied = header.tick, header.applied_tick
        unseen = (
            None if applied is None else next((answered for answered in self._answered if answered > applied), None)
        )
        if applied is None or unseen is None:
            self._lag, applied = 0, tick - 1
        else:
            self._lag = min(max(self._lag, tick - unseen), tick - 1 - applied, self._plan_ticks)
        if header.type == "tick":
            self._answered.append(tick)
        elif self.starts_frame(header):
            self._replayed_tick = tick
        time_s, free_running = self.time_s(header), header.time is not None
        return Moment(
            tick - self._origin, time_s, self.tick_s, free_running, self._lag, applied - self._origin, self._plan_ticks
        )
