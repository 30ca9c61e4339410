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
from sparring.serving.census import Census, Count
from sparring.serving.crew import SOCKET, STARTED, Generation, Hand
from sparring.serving.service import Service
from sparring.settings import Settings

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 0.2
QUIET_S, HUNG_S = 1.0, 10.0
"""A worker whose event loop has not turned for this long gets no new connection; and is killed."""
ARRIVING_S = 0.25
"""Connections handed out this close together count as matches before they have said hello."""
EXIT_WITHIN_S = 1.5


@dataclass
class _Post:
    process: BaseProcess
    pipe: Pipe
    started: bool = False


class Supervisor:
    def __init__(
        self, settings: Settings, bundles: list[Bundle], listener: socket.socket, app: Callable[[Service], FastAPI]
    ) -> None:
        self._settings, self._listener, self._app = settings, listener, app
        self._census, self._generation = Census(settings.workers), Generation(0, bundles)
        self._posts: dict[int, _Post] = {}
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
            for worker in range(self._census.workers):
                self._hire(worker)
            while (self._posts or not self._stopping) and monotonic() < self._stop_by_s:
                self._turn()
                if not self._serving and not self._stopping and all(post.started for post in self._posts.values()):
                    self._serving = True
                    on_started()
        finally:
            for post in self._posts.values():
                post.process.kill()
                post.process.join()

    def _turn(self) -> None:
        pipes = {post.pipe: worker for worker, post in self._posts.items()}
        accepting = self._serving and any(post.started for post in self._posts.values())
        for source in wait([self._signals, *pipes, *[self._listener] * accepting], QUIET_S):
            if source is self._signals:
                self._pass_on(signal.Signals(self._signals.recv(1)[0]))
            elif isinstance(source, Pipe):
                self._hear(pipes[source])
            else:
                self._hand_out()
        for worker, post in self._posts.items():
            if post.started and self._silent_s(worker) > HUNG_S:
                logger.error("worker %d is hung", post.process.pid, extra={"event": "worker_hung"})
                post.process.kill()

    def _hire(self, worker: int) -> None:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._work, args=(worker, ours, theirs))
        process.start()
        theirs.close()
        self._posts[worker] = _Post(process, ours)

    def _work(self, worker: int, supervisors: Pipe, pipe: Pipe) -> None:
        """Runs in the new process."""
        signal.set_wakeup_fd(-1)
        self._listener.close()
        for inherited in (supervisors, *(post.pipe for post in self._posts.values())):
            inherited.close()  # or a worker would never see its pipe end when the supervisor dies
        self._census.own = worker
        try:
            service = Service(self._settings, self._generation.bundles, self._census)
        except SparringError as error:
            pipe.send(error)
        else:
            Hand(service, self._app(service), pipe, self._generation.number).run([])

    def _hear(self, worker: int) -> None:
        try:
            message = self._posts[worker].pipe.recv()
        except (EOFError, OSError):
            self._replace(worker)
            return
        if message == STARTED:
            self._posts[worker].started = True
        elif isinstance(message, SparringError):
            if not self._serving:
                raise message
            logger.error("a worker cannot start: %s", message)
        else:
            self._generation = Generation(self._generation.number + 1, message)
            for post in self._posts.values():
                _tell(post, self._generation)

    def _replace(self, worker: int) -> None:
        post = self._posts.pop(worker)
        post.pipe.close()
        post.process.join(EXIT_WITHIN_S)
        post.process.kill()
        self._census.write_off(worker)
        if self._stopping:
            return
        if not self._serving:
            raise SparringError(f"a worker ended with status {post.process.exitcode} while starting")
        status = {"event": "worker_ended", "status": post.process.exitcode}
        logger.error("worker %d ended with status %s; replacing it", post.process.pid, status["status"], extra=status)
        if not post.started:
            sleep(RESTART_AFTER_S)
        self._hire(worker)

    def _pass_on(self, number: signal.Signals) -> None:
        if number == signal.SIGHUP:
            for post in [post for post in self._posts.values() if post.started][:1]:
                _tell(post, number)  # it checks the bundles, and publishes them if they are good
            return
        gentle = number == signal.SIGTERM and not self._stopping
        self._stop_by_s = monotonic() + gentle * self._settings.drain_timeout_s + EXIT_WITHIN_S
        for post in self._posts.values():
            _tell(post, signal.SIGTERM if gentle else signal.SIGINT)

    def _hand_out(self) -> None:
        if monotonic() - self._arrived_s > ARRIVING_S:
            self._arriving.clear()
            self._arrived_s = monotonic()
        ready, matches = self._census.each(Count.READY), self._census.each(Count.MATCHES)

        def burden(worker: int) -> tuple[bool, bool, int]:
            unfit = not self._posts[worker].started or self._silent_s(worker) > QUIET_S
            return unfit, not ready[worker], matches[worker] + self._arriving[worker]

        with contextlib.suppress(OSError), self._listener.accept()[0] as accepted:
            for worker in sorted(self._posts, key=burden)[:1]:
                post = self._posts[worker]
                self._arriving[worker] += 1
                post.pipe.send(SOCKET)
                send_handle(post.pipe, accepted.fileno(), post.process.pid)

    def _silent_s(self, worker: int) -> float:
        return monotonic() - self._census.each(Count.HEARTBEAT_MS)[worker] / 1000


def _tell(post: _Post, message: Generation | signal.Signals) -> None:
    with contextlib.suppress(OSError):  # it has died, which the next turn finds
        post.pipe.send(message)
