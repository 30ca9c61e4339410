"""A worker that is one of several. Its supervisor hands it connections, signals and reloaded bundles."""

import asyncio
import logging
import signal
import socket
from time import monotonic

from fastapi import FastAPI

from sparring.aim.bundle import Bundle
from sparring.errors import SparringError
from sparring.serving.counts import Count
from sparring.serving.service import Service
from sparring.serving.workers.link import Channel, Generation, Report, SocketQueue
from sparring.serving.workers.worker import Worker

logger = logging.getLogger(__name__)

ADOPT_WITHIN_S = 30


class SupervisedWorker(Worker):
    def __init__(self, service: Service, app: FastAPI, channel: Channel, sockets: SocketQueue, generation: int) -> None:
        super().__init__(service, app, sockets.exit, self._report)
        self._channel, self._sockets = channel, sockets
        service.counts.set(Count.GENERATION, generation)
        service.publish = self._publish

    def on_signal(self, number: int) -> None:
        """A signal to the whole process group reaches the supervisor too, and must not count twice."""
        if number == signal.SIGTERM:
            self.service.drain()

    async def accept(self) -> socket.socket:
        loop, handle = asyncio.get_running_loop(), self._sockets.exit.fileno()
        while not (accepted := self._sockets.take()):
            readable = asyncio.Event()
            loop.add_reader(handle, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(handle)
        accepted.setblocking(False)
        return accepted

    def _report(self) -> None:
        asyncio.get_running_loop().add_reader(self._channel.socket.fileno(), self._listen)
        self._tell(Report.STARTED)

    def _tell(self, message: Report | list[Bundle]) -> None:
        self._channel.send(message)
        asyncio.get_running_loop().add_writer(self._channel.socket.fileno(), self._flush)

    def _flush(self) -> None:
        self._channel.flush()
        if not self._channel.unsent:
            asyncio.get_running_loop().remove_writer(self._channel.socket.fileno())

    def _listen(self) -> None:
        try:
            orders = self._channel.receive()
        except EOFError:  # the supervisor has died
            asyncio.get_running_loop().remove_reader(self._channel.socket.fileno())
            orders = [signal.SIGTERM]
        for order in orders:
            if isinstance(order, Generation):
                self.spawn(self._adopt(order))
            elif order == signal.SIGHUP:
                self.spawn(self.service.reload()).add_done_callback(lambda _: self._tell(Report.RELOAD_ENDED))
            elif order == signal.SIGTERM:
                self.service.drain()
            else:
                self.should_exit = True

    async def _adopt(self, generation: Generation) -> None:
        try:
            await self.service.adopt(generation.bundles)
        except SparringError as error:
            logger.error("this worker keeps its old models: %s", error, extra={"event": "reload_failed"})
        else:
            self.service.counts.set(Count.GENERATION, generation.number)

    async def _publish(self, bundles: list[Bundle]) -> None:
        """Returns once every ready worker serves them. One that hangs meanwhile is replaced, and so is not ready."""
        old, give_up_s = max(self.service.counts.each(Count.GENERATION)), monotonic() + ADOPT_WITHIN_S
        self._tell(bundles)
        while behind := self._not_past(old):
            if monotonic() > give_up_s:
                raise SparringError(f"the workers {behind} did not take the new models within {ADOPT_WITHIN_S} s")
            await asyncio.sleep(0.02)

    def _not_past(self, generation: int) -> list[int]:
        columns = map(self.service.counts.each, (Count.PID, Count.READY, Count.GENERATION))
        return [pid for pid, ready, number in zip(*columns, strict=True) if ready and number <= generation]
