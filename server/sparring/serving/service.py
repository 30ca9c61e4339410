"""One worker's life: its connections, reloading its models, and draining."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from http import HTTPStatus
from time import monotonic, perf_counter

from websockets.frames import CloseCode
from websockets.http11 import Request

from sparring.aim.bundle import Bundle
from sparring.errors import SparringError
from sparring.serving.counts import Count, SharedCounts
from sparring.serving.match.admission import Admission
from sparring.serving.match.models import Models, load_bundles
from sparring.serving.match.resources import Resources
from sparring.serving.metrics import Metrics
from sparring.serving.net.connection import Connection
from sparring.serving.net.guards import Guards
from sparring.serving.net.line import Line
from sparring.serving.net.lobby import Lobby
from sparring.serving.net.websocket import HandshakeError, MessageLimits, WebSocket
from sparring.serving.recorder import Recorder
from sparring.settings import Settings

logger = logging.getLogger(__name__)

PLAY_PATH = "/v1/play"
CHECKS_A_TURN = 32
HELLO_BYTES = 8 << 10
"""As much again for each whole kilobyte of the token, which JSON may spell in six bytes a letter."""


class Service:
    def __init__(self, settings: Settings, bundles: Sequence[Bundle] = (), counts: SharedCounts | None = None) -> None:
        self.settings, self.counts = settings, counts or SharedCounts()
        self.metrics = Metrics(self.counts, settings.max_bots)
        self.models = Models(bundles or load_bundles(settings.models), settings, self.counts, self.metrics)
        recorder = Recorder(settings.record, settings.record_max_mb * 1e6, self.metrics) if settings.record else None
        self.navigation = None
        if settings.maps:
            from sparring.navigation.live.service import NavigationService  # scipy is slow to import, and large

            self.navigation = NavigationService(settings.maps, settings.walker)
        self.guards, self._line = Guards(settings), Line(self.models.are_behind)
        self.lobby = Lobby(Line(self.models.are_behind), self.metrics)
        hello_bytes = HELLO_BYTES * (1 + len(settings.token or "") // 1024)
        self._limits = MessageLimits(hello_bytes, settings.max_message_bytes)
        resources = Resources(settings, self.counts, self.metrics, self.models, recorder, self.navigation, perf_counter)
        self.admission = Admission(resources, self.guards.knows_token)
        self.publish: Callable[[list[Bundle]], Awaitable[None]] | None = None
        """Gives reloaded bundles to the other workers."""
        self._connections: set[Connection] = set()
        self._recorder = recorder
        self._reloading, self._loading = asyncio.Lock(), asyncio.Lock()
        self._drain_until_s = 0.0

    @property
    def ready(self) -> bool:
        return bool(self.counts.each(Count.READY)[self.counts.own])

    @property
    def drained(self) -> bool:
        return self.admission.draining and (not self.counts.total(Count.MATCHES) or monotonic() > self._drain_until_s)

    def start(self) -> None:
        if self._recorder:
            self._recorder.start()
        self._checking = asyncio.create_task(self._keep_checking())
        self.beat()
        self.counts.set(Count.PID, os.getpid())
        self.counts.set(Count.READY, 1)

    def stop(self) -> None:
        self.counts.set(Count.READY, 0)
        self._checking.cancel()
        for connection in list(self._connections):
            connection.socket.close(CloseCode.SERVICE_RESTART)
        if self._recorder:
            self._recorder.stop()

    def beat(self) -> None:
        self.counts.set(Count.HEARTBEAT_MS, int(monotonic() * 1000))

    def drain(self) -> None:
        """Take no new match, and go on serving the others while they move."""
        if self.admission.draining:
            return
        within_s = self.settings.drain_timeout_s
        if count := len(self._connections):
            logger.info("draining %d connections within %g s", count, within_s, extra={"event": "drain"})
        self.admission.draining, self._drain_until_s = True, monotonic() + within_s
        self.counts.set(Count.READY, 0)
        for connection in list(self._connections):
            connection.match.tell_to_move(within_s)

    def open_websocket(self, leave_lobby: Callable[[], None]) -> WebSocket:
        return WebSocket(partial(self._admit, leave_lobby), self._limits, leave_lobby)

    def _admit(self, leave_lobby: Callable[[], None], socket: WebSocket, request: Request) -> Connection:
        if request.path.partition("?")[0] != PLAY_PATH:
            raise HandshakeError(HTTPStatus.NOT_FOUND, f"the websocket is at {PLAY_PATH}")
        origin, host = (next(iter(request.headers.get_all(name)), None) for name in ("Origin", "Host"))
        if not self.guards.allows_origin(origin, host):
            self.metrics.refused("origin")
            raise HandshakeError(HTTPStatus.FORBIDDEN, "this page's origin is not among the server's --allow-origin")
        lines = self.lobby.line, self._line
        connection = Connection(socket, self.admission, lines, leave_lobby, self._connections.discard)
        self._connections.add(connection)
        return connection

    async def reload(self) -> None:
        """Read the bundles again. If one is bad, raise SparringError and change nothing."""
        try:
            async with self._reloading:
                bundles = await asyncio.to_thread(load_bundles, self.settings.models)
                await self.adopt(bundles)
                if self.publish:
                    await self.publish(bundles)
        except SparringError as error:
            self.metrics.reloads["failed"].inc()
            logger.error("reload failed, and old models serve on: %s", error, extra={"event": "reload_failed"})
            raise
        self.metrics.reloads["ok"].inc()
        versions = {bundle.manifest.name: bundle.manifest.version for bundle in bundles}
        logger.info("reloaded %s", versions, extra={"event": "reload", "models": versions})

    async def adopt(self, bundles: Sequence[Bundle]) -> None:
        """New matches get these. Running ones keep their version."""
        async with self._loading:
            self.models.by_name = await asyncio.to_thread(self.models.prepare, bundles)

    async def _keep_checking(self) -> None:
        every_s = min(1, self.settings.hello_timeout_s / 4, self.settings.idle_timeout_s / 4)
        while True:
            await asyncio.sleep(every_s)
            if self._recorder:
                self._recorder.check()
            for number, connection in enumerate(list(self._connections), 1):
                if connection in self._connections:
                    connection.check()
                if number % CHECKS_A_TURN == 0:
                    await asyncio.sleep(0)
