"""Runs whatever is due from every connection as one batch per model, on a thread beside the event loop.

Nothing waits for a batch to fill: a batch is what arrived while the last one ran.
"""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from sparring.aim.plan import Timing
from sparring.aim.pool import Actions, Pool
from sparring.arrays import Array
from sparring.protocol.faults import ProtocolError
from sparring.serving.clock import Moment

logger = logging.getLogger(__name__)
Callback = Callable[[], object]


class _Job(NamedTuple):
    pool: Pool
    slots: Array
    states: Array
    moment: Moment
    done: asyncio.Future[Actions]


class Scheduler:
    def __init__(self) -> None:
        self._queue: SimpleQueue[_Job | Callback | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="sparring-inference", daemon=True)

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._thread.start()

    def stop(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def act(self, pool: Pool, slots: Array, states: Array, moment: Moment) -> asyncio.Future[Actions]:
        """The slots must stay untouched until the job is over, even if its future is cancelled: see `afterwards`."""
        job = _Job(pool, slots, states, moment, self._loop.create_future())
        self._queue.put(job)
        return job.done

    def afterwards(self, callback: Callback) -> None:
        """Call this on the event loop once every job given so far is over."""
        self._queue.put(callback)

    def _work(self) -> None:
        while True:
            waiting = [self._queue.get()]
            while not self._queue.empty():
                waiting.append(self._queue.get())
            batches: dict[Pool, list[_Job]] = defaultdict(list)
            for job in waiting:
                if isinstance(job, _Job):
                    batches[job.pool].append(job)
            for pool, jobs in batches.items():
                self._loop.call_soon_threadsafe(partial(_deliver, jobs, _run(pool, jobs)))
            for callback in waiting:
                if callback is None:
                    return
                if not isinstance(callback, _Job):
                    self._loop.call_soon_threadsafe(callback)


def _run(pool: Pool, jobs: list[_Job]) -> Actions | None:
    try:
        counts = [len(job.slots) for job in jobs]
        timing = Timing._make(
            np.array(field).repeat(counts) for field in zip(*(job.moment for job in jobs), strict=True)
        )
        return pool.act(
            np.concatenate([job.slots for job in jobs]), np.concatenate([job.states for job in jobs]), timing
        )
    except Exception:
        logger.exception("a batch of model %r failed", pool.manifest.name)
        return None


def _deliver(jobs: list[_Job], actions: Actions | None) -> None:
    stop = 0
    for job in jobs:
        start, stop = stop, stop + len(job.slots)
        if job.done.cancelled():
            continue
        if actions is None:
            job.done.set_exception(
                ProtocolError("inference_failed", "the model failed on this tick; see the server's log")
            )
        else:
            job.done.set_result(
                Actions(actions.views[start:stop, : 1 + job.moment.plan_ticks], actions.inputs[start:stop])
            )
