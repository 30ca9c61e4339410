"""A worker that is one of several. Its supervisor hands it connections, signals and reloaded bundles down a pipe."""

import asyncio
import contextlib
import signal
import socket
import threading
from multiprocessing.connection import Connection as Pipe
from multiprocessing.reduction import recv_handle
from typing import NamedTuple

from fastapi import FastAPI

from sparring.aim.bundle import Bundle
from sparring.serving.counts import Count
from sparring.serving.service import Service
from sparring.serving.workers.worker import Worker

STARTED, SOCKET = "started", "socket"
"""A worker's first message, and the supervisor's word before a socket's handle."""
ADOPT_WITHIN_S = 30


class Generation(NamedTuple):
    number: int
    bundles: list[Bundle]


class SupervisedWorker(Worker):
    def __init__(self, service: Service, app: FastAPI, pipe: Pipe, generation: int) -> None:
        super().__init__(service, app, self._report)
        self._pipe, self._sending = pipe, asyncio.Lock()
        service.counts.set(Count.GENERATION, generation)
        service.publish = self._publish

    def on_signal(self, number: int) -> None:
        """A signal to the whole process group reaches the supervisor too, and must not count twice."""
        if number == signal.SIGTERM:
            self.service.drain()

    def _report(self) -> None:
        self._pipe.send(STARTED)
        threading.Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(EOFError, OSError):
                while True:
                    message = self._pipe.recv()
                    order = socket.socket(fileno=recv_handle(self._pipe)) if message == SOCKET else message
                    loop.call_soon_threadsafe(self._obey, order)
            loop.call_soon_threadsafe(self.service.drain)  # the supervisor has died

    def _obey(self, order: socket.socket | Generation | signal.Signals) -> None:
        if isinstance(order, socket.socket):
            self.spawn(self._serve_socket(order))
        elif isinstance(order, Generation):
            self.spawn(self._adopt(order))
        elif order == signal.SIGTERM:
            self.service.drain()
        else:
            super().on_signal(order)

    async def _serve_socket(self, accepted: socket.socket) -> None:
        def http() -> asyncio.Protocol:
            arguments = {"config": self.config, "server_state": self.server_state, "app_state": {}}
            return self.config.http_protocol_class(**arguments)

        with contextlib.suppress(OSError):  # the client left, or spoke no TLS
            await asyncio.get_running_loop().connect_accepted_socket(http, accepted, ssl=self.config.ssl)

    async def _adopt(self, generation: Generation) -> None:
        await self.service.adopt(generation.bundles)
        self.service.counts.set(Count.GENERATION, generation.number)

    async def _publish(self, bundles: list[Bundle]) -> None:
        """Returns once every ready worker serves them."""
        counts = self.service.counts
        async with self._sending:
            old = max(counts.each(Count.GENERATION))
            await asyncio.to_thread(self._pipe.send, bundles)
            async with asyncio.timeout(ADOPT_WITHIN_S):
                while any(
                    ready and number <= old
                    for ready, number in zip(counts.each(Count.READY), counts.each(Count.GENERATION), strict=True)
                ):
                    await asyncio.sleep(0.02)
