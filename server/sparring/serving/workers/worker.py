"""A service under uvicorn, with our own answers to signals: uvicorn's would close every match at once."""

import asyncio
import contextlib
import gc
import signal
import socket
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

import uvicorn
from fastapi import FastAPI

from sparring.errors import SparringError
from sparring.serving.net.websocket import WebSocket
from sparring.serving.service import Service

RELOAD_SIGNALS = [signal.SIGHUP] if hasattr(signal, "SIGHUP") else []


class Worker(uvicorn.Server):
    def __init__(self, service: Service, app: FastAPI, on_started: Callable[[], object]) -> None:
        self.service, self._on_started, settings = service, on_started, service.settings
        self._tasks: set[asyncio.Task[None]] = set()
        websocket: Any = lambda **_: WebSocket(service.admit, settings.max_message_bytes)  # noqa: E731
        config = uvicorn.Config(
            app,
            ws=websocket,
            lifespan="off",
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            timeout_graceful_shutdown=1,
            log_config=None,
            log_level="warning",
            access_log=False,
        )
        super().__init__(config)

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM, *RELOAD_SIGNALS):
            signal.signal(number, lambda number, _: loop.call_soon_threadsafe(self.on_signal, number))
        yield
        for number in (signal.SIGINT, signal.SIGTERM, *RELOAD_SIGNALS):
            signal.signal(number, signal.SIG_IGN)  # the process is on its way out

    def on_signal(self, number: int) -> None:
        if number in RELOAD_SIGNALS:
            self.spawn(self.service.reload())
        elif number == signal.SIGTERM and not self.service.admission.draining:
            self.service.drain()
        else:
            self.should_exit = True

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def run() -> None:
            with contextlib.suppress(SparringError):  # the service has logged it
                await work

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # a full collection over everything imported would take several ticks
        self.service.start()
        self._on_started()

    async def on_tick(self, counter: int) -> bool:
        self.service.beat()
        return await super().on_tick(counter) or self.service.drained

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.stop()
        await super().shutdown(sockets)
