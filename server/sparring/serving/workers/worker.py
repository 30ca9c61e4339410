"""A service under uvicorn, with our own entrance and answers to signals: uvicorn's would close every match at once."""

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
from sparring.serving.net.entrance import Entrance
from sparring.serving.net.http import REQUEST_WITHIN_S, HttpConnection
from sparring.serving.service import Service

RELOAD_SIGNALS = [signal.SIGHUP] if hasattr(signal, "SIGHUP") else []


class Worker(uvicorn.Server):
    def __init__(self, service: Service, app: FastAPI, source: socket.socket, on_started: Callable[[], object]) -> None:
        """New sockets come from `source`."""
        self.service, self._source, self._on_started, settings = service, source, on_started, service.settings
        self._tasks: set[asyncio.Task[None]] = set()
        source.setblocking(False)
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            timeout_keep_alive=min(REQUEST_WITHIN_S, settings.hello_timeout_s),  # type: ignore[arg-type]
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

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def run() -> None:
            with contextlib.suppress(SparringError):  # the service has logged it
                await work

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def accept(self) -> socket.socket:
        return (await asyncio.get_running_loop().sock_accept(self._source))[0]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        gc.freeze()  # a full collection over everything imported would take several ticks
        self.service.start()
        entrance = Entrance(self.service.lobby, self._http, self.config.ssl, self.config.timeout_keep_alive)
        self._accepting = self.spawn(entrance.keep_accepting(self.accept))
        self._on_started()

    async def on_tick(self, counter: int) -> bool:
        self.service.beat()
        return await super().on_tick(counter) or self.service.drained

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting])
        self._source.close()
        self.service.stop()
        await super().shutdown([])

    def _http(self) -> HttpConnection:
        service = self.service
        return HttpConnection(self.config, self.server_state, service.lobby, service.metrics, service.open_websocket)
