"""Runs one model's waiting ticks, from every match, as one batch.

Nothing waits for a batch to fill: a batch is what arrived while the last one ran. A match has one place in the
queue however much it sends, and gives its newest state when its turn comes, so overload costs every match alike.
A tick with many bots is stepped a slice at a time, and goes to the back of the queue in between.
"""

import asyncio
import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Protocol

from sparring.aim.pool import Pool
from sparring.serving.metrics import Metrics

logger = logging.getLogger(__name__)

INLINE_S = 0.004
"""A batch expected to be shorter than this runs on the event loop, where it saves two changes of thread and a fight for
the interpreter. Any other runs on the model's own thread, so that health checks and other models go on."""
FULL_SHARE = 0.75
"""A batch closes at this share of the largest call, so that its last match seldom needs a call of its own."""
SLICE_S, MIN_SLICE_BOTS = 0.002, 16
"""One match's share of a batch."""
STALLED_S = 0.05
"""After a batch this slow, the next is not expected to be short either."""


class Batched(Protocol):
    """A match, as its scheduler knows it. Neither method may raise."""

    def join_batch(self, max_frames: int) -> bool:
        """Begin its tick or the next slice of it, if it still has one. Its slots stay untouched until `leave_batch`."""

    def leave_batch(self, failed: bool) -> None: ...


class Scheduler:
    def __init__(self, pool: Pool, step_s: float, metrics: Metrics) -> None:
        """`step_s` is the time that one bot's step was measured to take."""
        self._pool, self._step_s, self._metrics = pool, step_s, metrics
        self._slice_bots = min(max(int(SLICE_S / step_s), MIN_SLICE_BOTS), pool.runner.max_batch)
        self._waiting: deque[Batched] = deque()
        self._busy = self._stalled = False
        self.behind = False
        """The last batch had no room for some match, or is still running."""
        self._thread = ThreadPoolExecutor(1, "sparring-inference")

    def enqueue(self, match: Batched) -> None:
        self._waiting.append(match)
        self._wake()

    def _wake(self) -> None:
        if self._waiting and not self._busy:
            self._busy = True
            asyncio.get_running_loop().call_soon(self._start)  # after every socket that is ready has been read

    def _start(self) -> None:
        runner, matches, started_s = self._pool.runner, [], perf_counter()
        while self._waiting and len(runner.batch) < runner.max_batch * FULL_SHARE:
            match = self._waiting.popleft()
            if match.join_batch(self._slice_bots):
                matches.append(match)
        if len(runner.batch) * self._step_s < INLINE_S and not self._stalled:
            self._finish(matches, started_s, self._run())
        else:
            self.behind = True
            running = asyncio.get_running_loop().run_in_executor(self._thread, self._run)
            running.add_done_callback(lambda done: self._finish(matches, started_s, done.result()))

    def _run(self) -> bool:
        """Returns whether the model ran."""
        try:
            self._metrics.onnx_seconds.observe(self._pool.runner.run())
        except Exception:
            logger.exception("a batch of model %r failed", self._pool.manifest.name, extra={"event": "batch_failed"})
            return False
        return True

    def _finish(self, matches: list[Batched], started_s: float, ran: bool) -> None:
        if ran:
            self._pool.core.end_frames()
        else:
            self._pool.runner.batch.clear()
        spent_s = perf_counter() - started_s
        self._stalled, self.behind = spent_s > STALLED_S, bool(self._waiting)
        self._metrics.inference.observe(spent_s)
        for match in matches:
            match.leave_batch(failed=not ran)
        self._busy = False
        self._wake()
