"""Several workers on one port: each connection goes to the least busy, and a worker that dies or hangs is replaced.

Left to the kernel, a few long matches would often all land on one worker.
"""

import contextlib
import logging
import multiprocessing
import signal
import socket
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection as Pipe
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import send_handle
from time import monotonic, sleep

from fastapi import FastAPI

from sparring.aim.bundle import Bundle
from sparring.errors import SparringError
from sparring.serving.counts import Count, SharedCounts
from sparring.serving.service import Service
from sparring.serving.workers.supervised import SOCKET, STARTED, Generation, SupervisedWorker
from sparring.settings import Settings

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 0.2
QUIET_S, HUNG_S = 1.0, 10.0
"""A worker whose event loop has not turned for this long gets no new connection; and is killed."""
ARRIVING_S = 0.25
"""Connections handed out this close together count as matches before they have said hello."""
EXIT_WITHIN_S = 1.5


@dataclass
class _Child:
    process: BaseProcess
    pipe: Pipe
    started: bool = False


class Supervisor:
    def __init__(
        self, settings: Settings, bundles: list[Bundle], listener: socket.socket, app: Callable[[Service], FastAPI]
    ) -> None:
        self._settings, self._listener, self._app = settings, listener, app
        self._counts, self._generation = SharedCounts(settings.workers), Generation(0, bundles)
        self._children: dict[int, _Child] = {}
        self._arriving: Counter[int] = Counter()
        self._arrived_s, self._stop_by_s = 0.0, float("inf")
        self._signals, self._signal_sink = socket.socketpair()
        self._serving = False

    @property
    def _stopping(self) -> bool:
        return self._stop_by_s < float("inf")

    def run(self, on_started: Callable[[], object]) -> None:
        self._listener.setblocking(False)
        self._signal_sink.setblocking(False)
        signal.set_wakeup_fd(self._signal_sink.fileno())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        try:
            for worker in range(self._counts.workers):
                self._start_worker(worker)
            while (self._children or not self._stopping) and monotonic() < self._stop_by_s:
                self._turn()
                if not self._serving and not self._stopping and all(child.started for child in self._children.values()):
                    self._serving = True
                    on_started()
        finally:
            for child in self._children.values():
                child.process.kill()
                child.process.join()

    def _turn(self) -> None:
        pipes = {child.pipe: worker for worker, child in self._children.items()}
        accepting = self._serving and any(child.started for child in self._children.values())
        for source in wait([self._signals, *pipes, *[self._listener] * accepting], QUIET_S):
            if source is self._signals:
                self._pass_on(signal.Signals(self._signals.recv(1)[0]))
            elif isinstance(source, Pipe):
                self._hear(pipes[source])
            else:
                self._hand_out()
        for worker, child in self._children.items():
            if child.started and self._silent_s(worker) > HUNG_S:
                logger.error("worker %d is hung", child.process.pid, extra={"event": "worker_hung"})
                child.process.kill()

    def _start_worker(self, worker: int) -> None:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._work, args=(worker, ours, theirs))
        process.start()
        theirs.close()
        self._children[worker] = _Child(process, ours)

    def _work(self, worker: int, supervisors: Pipe, pipe: Pipe) -> None:
        """Runs in the new process."""
        signal.set_wakeup_fd(-1)
        self._listener.close()
        for inherited in (supervisors, *(child.pipe for child in self._children.values())):
            inherited.close()  # or a worker would never see its pipe end when the supervisor dies
        self._counts.own = worker
        try:
            service = Service(self._settings, self._generation.bundles, self._counts)
        except SparringError as error:
            pipe.send(error)
        else:
            SupervisedWorker(service, self._app(service), pipe, self._generation.number).run([])

    def _hear(self, worker: int) -> None:
        try:
            message = self._children[worker].pipe.recv()
        except (EOFError, OSError):
            self._replace(worker)
            return
        if message == STARTED:
            self._children[worker].started = True
        elif isinstance(message, SparringError):
            if not self._serving:
                raise message
            logger.error("a worker cannot start: %s", message)
        else:
            self._generation = Generation(self._generation.number + 1, message)
            for child in self._children.values():
                _tell(child, self._generation)

    def _replace(self, worker: int) -> None:
        child = self._children.pop(worker)
        child.pipe.close()
        child.process.join(EXIT_WITHIN_S)
        child.process.kill()
        self._counts.write_off(worker)
        if self._stopping:
            return
        if not self._serving:
            raise SparringError(f"a worker ended with status {child.process.exitcode} while starting")
        status = {"event": "worker_ended", "status": child.process.exitcode}
        logger.error("worker %d ended with status %s; replacing it", child.process.pid, status["status"], extra=status)
        if not child.started:
            sleep(RESTART_AFTER_S)
        self._start_worker(worker)

    def _pass_on(self, number: signal.Signals) -> None:
        if number == signal.SIGHUP:
            for child in [child for child in self._children.values() if child.started][:1]:
                _tell(child, number)  # it checks the bundles, and publishes them if they are good
            return
        gentle = number == signal.SIGTERM and not self._stopping
        self._stop_by_s = monotonic() + gentle * self._settings.drain_timeout_s + EXIT_WITHIN_S
        for child in self._children.values():
            _tell(child, signal.SIGTERM if gentle else signal.SIGINT)

    def _hand_out(self) -> None:
        if monotonic() - self._arrived_s > ARRIVING_S:
            self._arriving.clear()
            self._arrived_s = monotonic()
        ready, matches = self._counts.each(Count.READY), self._counts.each(Count.MATCHES)

        def burden(worker: int) -> tuple[bool, bool, int]:
            unfit = not self._children[worker].started or self._silent_s(worker) > QUIET_S
            return unfit, not ready[worker], matches[worker] + self._arriving[worker]

        with contextlib.suppress(OSError), self._listener.accept()[0] as accepted:
            for worker in sorted(self._children, key=burden)[:1]:
                child = self._children[worker]
                self._arriving[worker] += 1
                child.pipe.send(SOCKET)
                send_handle(child.pipe, accepted.fileno(), child.process.pid)

    def _silent_s(self, worker: int) -> float:
        return monotonic() - self._counts.each(Count.HEARTBEAT_MS)[worker] / 1000


def _tell(child: _Child, message: Generation | signal.Signals) -> None:
    with contextlib.suppress(OSError):  # it has died, which the next turn finds
        child.pipe.send(message)
