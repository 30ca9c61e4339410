"""Several workers on one port. It replaces one that dies or hangs, and never waits for one."""

import logging
import multiprocessing
import selectors
import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.process import BaseProcess
from time import monotonic, sleep

from fastapi import FastAPI

from sparring.aim.bundle import Bundle
from sparring.errors import SparringError
from sparring.serving import recorder
from sparring.serving.counts import Count, SharedCounts
from sparring.serving.service import Service
from sparring.serving.workers.dispatch import Dispatcher
from sparring.serving.workers.link import Channel, Generation, Report, SocketQueue
from sparring.serving.workers.supervised import SupervisedWorker
from sparring.settings import Settings

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 0.2
QUIET_S, HUNG_S = 0.5, 10.0
"""A worker whose event loop has not turned for this long gets no new connection; and is killed."""
CHECK_EVERY_S, RETRY_EVERY_S = 0.1, 0.005
EXIT_WITHIN_S = 1.5
RELOAD_TRIES = 2
"""It may be the bundle that ends the workers who read it."""


@dataclass
class _Child:
    process: BaseProcess
    channel: Channel
    sockets: SocketQueue
    started: bool = False
    killed: bool = False
    reloads: int = 0
    """SIGHUPs that it has been given and has not answered."""


class Supervisor:
    def __init__(
        self, settings: Settings, bundles: list[Bundle], listener: socket.socket, app: Callable[[Service], FastAPI]
    ) -> None:
        self._settings, self._app = settings, app
        self._counts, self._generation = SharedCounts(settings.workers), Generation(0, bundles)
        self._dispatcher = Dispatcher(listener, self._counts)
        self._children: dict[int, _Child] = {}
        self._stop_by_s = float("inf")
        self._awake_since_s = self._turned_s = monotonic()
        self._signals, self._signal_sink = socket.socketpair()
        self._serving = self._reload_wanted = False
        self._reload_tries = 0

    @property
    def _stopping(self) -> bool:
        return self._stop_by_s < float("inf")

    def run(self, on_started: Callable[[], object]) -> None:
        self._signal_sink.setblocking(False)
        signal.set_wakeup_fd(self._signal_sink.fileno())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        try:
            for worker in range(self._counts.workers):
                self._start_worker(worker)
            while (self._children or not self._stopping) and monotonic() < self._stop_by_s:
                self._answer_events()
                self._kill_the_hung()
                self._hand_out()
                if not self._serving and not self._stopping and all(child.started for child in self._children.values()):
                    self._serving = True
                    on_started()
        finally:
            for child in self._children.values():
                child.process.kill()
                child.process.join()

    def _answer_events(self) -> None:
        dispatcher = self._dispatcher
        with selectors.PollSelector() as selector:
            selector.register(self._signals, selectors.EVENT_READ, self._take_signal)
            if self._serving and not dispatcher.unplaced:
                selector.register(dispatcher.listener, selectors.EVENT_READ, dispatcher.accept)
            for worker, child in self._children.items():
                events = selectors.EVENT_READ | (selectors.EVENT_WRITE if child.channel.unsent else 0)
                selector.register(child.channel.socket, events, partial(self._exchange, worker))
            ready = selector.select(RETRY_EVERY_S if dispatcher.unplaced else CHECK_EVERY_S)
        for key, _ in ready:
            key.data()

    def _kill_the_hung(self) -> None:
        if monotonic() - self._turned_s > HUNG_S / 2:  # the whole machine was paused, and no worker is to blame
            self._awake_since_s = monotonic()
        self._turned_s = monotonic()
        for worker, child in self._children.items():
            silent_s = min(self._silent_s(worker), monotonic() - self._awake_since_s)
            if child.started and not child.killed and silent_s > HUNG_S:
                logger.error("worker %d is hung", child.process.pid, extra={"event": "worker_hung"})
                child.killed = True
                child.process.kill()

    def _hand_out(self) -> None:
        """Connections and a reload go to workers that are turning and have the newest models, and leave the others."""
        started = {worker: child for worker, child in self._children.items() if child.started}
        turning = {worker: child for worker, child in started.items() if self._silent_s(worker) < QUIET_S} or started
        generations = self._counts.each(Count.GENERATION)
        newest = max((generations[worker] for worker in turning), default=0)
        fit = {worker: child for worker, child in turning.items() if generations[worker] == newest}
        for worker in started.keys() - fit.keys():
            self._dispatcher.take_back(started[worker].sockets)
        self._dispatcher.place({worker: child.sockets for worker, child in fit.items()})
        if self._reload_wanted and fit:
            child, self._reload_wanted = fit[min(fit)], False
            child.reloads += 1
            child.channel.send(signal.SIGHUP)  # it checks the bundles, and publishes them if they are good

    def _start_worker(self, worker: int) -> None:
        ours, theirs = socket.socketpair()
        sockets = SocketQueue()
        process = multiprocessing.get_context("fork").Process(target=self._work, args=(worker, ours, theirs, sockets))
        process.start()
        theirs.close()
        self._children[worker] = _Child(process, Channel(ours), sockets)

    def _work(self, worker: int, supervisors: socket.socket, own: socket.socket, sockets: SocketQueue) -> None:
        """Runs in the new process."""
        signal.set_wakeup_fd(-1)
        self._dispatcher.close()
        supervisors.close()  # or a worker would never see its channel end when the supervisor dies
        for child in self._children.values():
            child.channel.socket.close()
            child.sockets.close()
        self._counts.own, channel = worker, Channel(own)
        try:
            service = Service(self._settings, self._generation.bundles, self._counts)
        except SparringError as error:
            channel.send(error)
        else:
            SupervisedWorker(service, self._app(service), channel, sockets, self._generation.number).run()
        finally:
            logging.shutdown()  # a forked process runs no exit handlers

    def _exchange(self, worker: int) -> None:
        child = self._children[worker]
        child.channel.flush()
        try:
            messages = child.channel.receive()
        except EOFError:
            self._replace(worker)
            return
        for message in messages:
            if message is Report.STARTED:
                child.started = True
            elif message is Report.RELOAD_ENDED:
                child.reloads -= 1
            elif isinstance(message, list):
                self._generation = Generation(self._generation.number + 1, message)
                for each in self._children.values():
                    each.channel.send(self._generation)
            elif isinstance(message, SparringError):
                if not self._serving:
                    raise message
                logger.error("a worker cannot start: %s", message)

    def _replace(self, worker: int) -> None:
        child = self._children.pop(worker)
        self._dispatcher.take_back(child.sockets)
        child.sockets.close()
        child.channel.socket.close()
        child.process.join(EXIT_WITHIN_S)
        child.process.kill()
        self._counts.write_off(worker)
        if self._stopping:
            return
        if not self._serving:
            raise SparringError(f"a worker ended with status {child.process.exitcode} while starting")
        status = {"event": "worker_ended", "status": child.process.exitcode}
        logger.error("worker %d ended with status %s; replacing it", child.process.pid, status["status"], extra=status)
        if child.reloads:
            self._retry_reload(child)
        if not child.started:
            sleep(RESTART_AFTER_S)
        self._start_worker(worker)

    def _retry_reload(self, ended: _Child) -> None:
        self._reload_tries += 1
        if self._reload_tries < RELOAD_TRIES:
            self._reload_wanted = True
        else:
            message = "reload failed: worker %d ended during it, as another had before"
            logger.error(message, ended.process.pid, extra={"event": "reload_failed"})

    def _take_signal(self) -> None:
        number = signal.Signals(self._signals.recv(1)[0])
        if number == signal.SIGHUP:
            self._reload_wanted, self._reload_tries = True, 0
            return
        gentle = number == signal.SIGTERM and not self._stopping
        recording_s = recorder.STALLED_S if self._settings.record else 0
        self._stop_by_s = monotonic() + gentle * self._settings.drain_timeout_s + recording_s + EXIT_WITHIN_S
        for child in self._children.values():
            child.channel.send(signal.SIGTERM if gentle else signal.SIGINT)

    def _silent_s(self, worker: int) -> float:
        return monotonic() - self._counts.each(Count.HEARTBEAT_MS)[worker] / 1000
