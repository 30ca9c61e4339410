"""Runs one model's waiting ticks, from every connection, as one batch.

Nothing waits for a batch to fill: a batch is what arrived while the last one ran. A connection has one place in the
queue however much it sends, and gives its newest state when its turn comes, so overload costs every match alike.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from time import perf_counter
from typing import NamedTuple, Protocol

import numpy as np

from sparring.aim.plan import Timing
from sparring.aim.pool import Actions, Pool
from sparring.arrays import Array
from sparring.serving.clock import Moment
from sparring.serving.metrics import Metrics

logger = logging.getLogger(__name__)

INLINE_S = 0.004
"""A batch expected to be shorter than this runs on the event loop, where it saves two changes of thread and a fight for
the interpreter. Any other runs on the model's own thread, so that health checks and other models go on."""
FULL_SHARE = 0.75
"""A batch closes at this share of the largest call, so that its last match seldom needs a call of its own."""
STALLED_S = 0.05
"""After a batch this slow, the next is not expected to be short either."""


class Job(NamedTuple):
    slots: Array
    states: Array
    moment: Moment


class Player(Protocol):
    """Neither method may raise."""

    def begin(self) -> Job | None:
        """Its turn has come. The job's slots must stay untouched until `end`."""

    def end(self, actions: Actions | None) -> None:
        """None if the batch failed."""


def act_together(pool: Pool, jobs: Sequence[Job]) -> list[Actions]:
    """Each job's own actions, from one batch."""
    slots, states, moments = zip(*jobs, strict=True)
    counts = [len(each) for each in slots]
    timing = Timing(*np.array(moments, np.float64).T.repeat(counts, axis=1))
    table = np.concatenate([each.T for each in states], axis=1)
    views, inputs = pool.act(np.concatenate(slots), table.T, timing)
    return [
        Actions(views[start:stop, : 1 + moment.plan_ticks], inputs[start:stop])
        for moment, (start, stop) in zip(moments, pairwise(accumulate(counts, initial=0)), strict=True)
    ]


class Scheduler:
    def __init__(self, pool: Pool, step_s: float, metrics: Metrics) -> None:
        """`step_s` is the time that one bot's step was measured to take."""
        self._pool, self._step_s, self._metrics = pool, step_s, metrics
        self._waiting: deque[Player] = deque()
        self._busy = self._stalled = False
        self._thread = ThreadPoolExecutor(1, "sparring-inference")

    def enqueue(self, player: Player) -> None:
        self._waiting.append(player)
        self._wake()

    def _wake(self) -> None:
        if self._waiting and not self._busy:
            self._busy = True
            asyncio.get_running_loop().call_soon(self._start)  # after every socket that is ready has been read

    def _start(self) -> None:
        players, jobs, bots = [], [], 0
        while self._waiting and bots < self._pool.runner.max_batch * FULL_SHARE:
            player = self._waiting.popleft()
            if job := player.begin():
                players.append(player)
                jobs.append(job)
                bots += len(job.slots)
        if not jobs:
            self._busy = False
        elif bots * self._step_s < INLINE_S and not self._stalled:
            self._deliver(players, self._run(jobs))
        else:
            running = asyncio.get_running_loop().run_in_executor(self._thread, self._run, jobs)
            running.add_done_callback(lambda done: self._deliver(players, done.result()))

    def _run(self, jobs: list[Job]) -> Sequence[Actions | None]:
        started_s = perf_counter()
        try:
            return act_together(self._pool, jobs)
        except Exception:
            logger.exception("a batch of model %r failed", self._pool.manifest.name, extra={"event": "batch_failed"})
            return [None] * len(jobs)
        finally:
            spent_s = perf_counter() - started_s
            self._stalled = spent_s > STALLED_S
            self._metrics.inference.observe(spent_s)

    def _deliver(self, players: list[Player], results: Sequence[Actions | None]) -> None:
        for player, actions in zip(players, results, strict=True):
            player.end(actions)
        self._busy = False
        self._wake()
