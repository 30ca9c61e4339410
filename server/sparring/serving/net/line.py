"""Work that is longer than a tick's waits in line, so that however many clients bring some, a tick waits for one."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter

TURN_S = 0.001
"""A client is served for this long, or to the end of a step, and then lets the others."""
LONGEST_ROUND_S = 0.005
LEAST_SHARE = 1 / 16
"""Of the time, which a line gets however far behind the ticks are."""


class Line:
    """It gives turns for one round, and then leaves the event loop to the ticks for as long, or until they catch up.

    The pause is a real sleep where there are no ticks, because a model's thread needs the interpreter too.
    """

    def __init__(self, ticks_are_behind: Callable[[], bool]) -> None:
        self._ticks_are_behind = ticks_are_behind
        self._waiting: deque[Callable[[], object]] = deque()
        self._called = False
        self._free_s = 0.0

    def join(self, turn: Callable[[], object]) -> None:
        self._waiting.append(turn)
        self._call()

    async def wait_turn(self) -> None:
        reached = asyncio.Event()
        self.join(reached.set)
        await reached.wait()

    def _call(self) -> None:
        if self._waiting and not self._called:
            now_s = perf_counter()
            self._called, self._free_s = True, max(self._free_s, now_s)
            asyncio.get_running_loop().call_later(self._free_s - now_s, self._serve)

    def _serve(self) -> None:
        started_s = perf_counter()
        earned_s = (started_s - self._free_s) * LEAST_SHARE
        if earned_s < TURN_S and self._ticks_are_behind():
            asyncio.get_running_loop().call_later(TURN_S, self._serve)
            return
        round_s = min(max(earned_s, TURN_S), LONGEST_ROUND_S)
        try:
            while self._waiting and perf_counter() - started_s < round_s:
                self._waiting.popleft()()
        finally:
            ended_s = perf_counter()
            overrun_s = ended_s - started_s - round_s
            self._called, self._free_s = False, ended_s + (TURN_S + overrun_s if overrun_s > 0 else 0)
            self._call()
