"""A websocket on a thread of its own, so that sending never blocks the game."""

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import msgpack
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from sparring_client.follower import Message

MAX_UNSENT = 4096
"""Past this many waiting messages the server has stopped reading, and the link counts as broken."""


def _plain(value: Any) -> Any:
    """numpy's arrays and scalars, and engines' vector types, as msgpack's own."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


class Link:
    """The callbacks run on the link's thread. `on_close` is called exactly once, with the reason."""

    def __init__(self, url: str, on_message: Callable[[Message], None], on_close: Callable[[str], None]) -> None:
        self._url, self._on_message, self._on_close = url, on_message, on_close
        self._unsent: deque[bytes] = deque()
        self._has_unsent, self._closing = asyncio.Event(), asyncio.Event()
        self._reason = "the client was closed"
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._work, name="sparring-client", daemon=True)
        self._thread.start()

    def send(self, message: Message) -> None:
        self._unsent.append(msgpack.packb(message, default=_plain))
        if len(self._unsent) > MAX_UNSENT:
            self._reason = "the server stopped reading"
            self._signal(self._closing)
        self._signal(self._has_unsent)

    def close(self) -> None:
        """Waits a moment for what is unsent, so that the last ticks of a recorded person arrive."""
        self._signal(self._closing)
        self._thread.join()

    def _signal(self, event: asyncio.Event) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed, and on_close has said why
            self._loop.call_soon_threadsafe(event.set)

    def _work(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._run())
        except* (OSError, WebSocketException) as errors:
            self._reason = f"{self._url}: {errors.exceptions[0]}"
        finally:
            self._on_close(self._reason)

    async def _run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            talking = tasks.create_task(self._talk())
            await self._closing.wait()
            self._has_unsent.set()
            await asyncio.wait([talking], timeout=1)
            talking.cancel()

    async def _talk(self) -> None:
        async with connect(self._url, compression=None, max_size=None, close_timeout=1, proxy=None) as socket:
            writing = asyncio.create_task(self._write(socket))
            try:
                async for frame in socket:
                    self._on_message(msgpack.unpackb(frame))
            finally:
                writing.cancel()
        if not self._closing.is_set():
            self._reason = "the server closed the connection"
            self._closing.set()

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(WebSocketException):  # the reader reports it
            while self._unsent or not self._closing.is_set():
                if self._unsent:
                    await socket.send(self._unsent.popleft())
                else:
                    await self._has_unsent.wait()
                    self._has_unsent.clear()
            await socket.close()
