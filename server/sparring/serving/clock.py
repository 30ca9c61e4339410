"""A connection's time, which is the game's and never the server's, and how late its replies are."""

from collections import deque
from typing import NamedTuple

from sparring.protocol.faults import ProtocolError
from sparring.protocol.messages import MAX_PLAN_TICKS, Hello, TickHeader


class Moment(NamedTuple):
    """One connection's value for each field of `Timing`."""

    tick: int
    time_s: float
    tick_s: float
    free_running: bool
    lag: int
    applied_tick: int
    plan_ticks: int


class Clock:
    def __init__(self, hello: Hello) -> None:
        self._tick_s, self._plan_ticks = 1 / hello.tick_rate, hello.plan_ticks
        self._first_tick = self._last_tick = -1
        self._last_time = -float("inf")
        self._answered: deque[int] = deque(maxlen=MAX_PLAN_TICKS + 1)
        self._lag = 0

    def advance(self, header: TickHeader) -> None:
        """Accept a tick as the newest, or refuse it."""
        if header.tick <= self._last_tick:
            advice = "a game that restarts its count opens a new connection"
            raise ProtocolError("stale_tick", f"tick: {header.tick} is not after {self._last_tick}; {advice}")
        if header.time is not None:
            if header.time < self._last_time:
                raise ProtocolError("bad_message", f"time: {header.time} is before the last tick's {self._last_time}")
            self._last_time = header.time
        if self._first_tick < 0:
            self._first_tick = header.tick
        self._last_tick = header.tick

    def time_s(self, header: TickHeader) -> float:
        # From the first tick, because float64 cannot tell apart the times of ticks near 2^53.
        return (header.tick - self._first_tick) * self._tick_s if header.time is None else header.time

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
        self._answered.append(tick)
        return Moment(
            tick, self.time_s(header), self._tick_s, header.time is not None, self._lag, applied, self._plan_ticks
        )
