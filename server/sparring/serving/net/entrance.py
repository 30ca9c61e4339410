"""Takes new sockets in, a few at a time.

asyncio's own server stops listening for good on Windows when a client resets during an accept (CPython issue 93821),
and would hide a socket from the lobby until its TLS handshake was over.
"""

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import Any

from sparring.serving.net.lobby import Lobby

logger = logging.getLogger(__name__)

ACCEPTS_A_TURN = 16
RETRY_AFTER_S = 0.01


class Entrance:
    def __init__(
        self, lobby: Lobby, http: Callable[[], asyncio.Protocol], tls: ssl.SSLContext | None, handshake_within_s: float
    ) -> None:
        self._lobby, self._http = lobby, http
        self._tls: dict[str, Any] = {"ssl": tls, "ssl_handshake_timeout": handshake_within_s} if tls else {}
        self._opening: set[asyncio.Task[None]] = set()

    async def keep_accepting(self, accept: Callable[[], Awaitable[socket.socket]]) -> None:
        while True:
            for _ in range(ACCEPTS_A_TURN):
                try:
                    accepted = await accept()
                except OSError as error:
                    logger.warning("a connection was not accepted: %s", error, extra={"event": "accept_failed"})
                    await asyncio.sleep(RETRY_AFTER_S)
                else:
                    task = asyncio.create_task(self._open(accepted))
                    self._opening.add(task)
                    task.add_done_callback(self._opening.discard)
            await self._lobby.line.wait_turn()

    async def _open(self, accepted: socket.socket) -> None:
        http, task = self._http(), asyncio.current_task()
        assert task
        self._lobby.enter(http, task.cancel)
        try:
            await asyncio.get_running_loop().connect_accepted_socket(lambda: http, accepted, **self._tls)
        except OSError:  # the client left, or spoke no TLS
            self._lobby.leave(http)
