"""A websocket on a thread of its own, which reconnects by itself, so that sending never blocks the game."""

import asyncio
import contextlib
import random
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgpack
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from sparring_client.follower import Message

FIRST_WAIT_S, LONGEST_WAIT_S = 0.25, 5.0
_SILENCE_CHECKS = 10


def pack(message: Message) -> bytes:
    frame: bytes = msgpack.packb(message, default=_plain)
    return frame


def _plain(value: Any) -> Any:
    """numpy's arrays and scalars, and engines' vector types, as msgpack's own."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


@dataclass
class Backoff:
    ceiling_s: float = FIRST_WAIT_S

    def next_wait_s(self) -> float:
        wait_s = self.ceiling_s * random.uniform(0.5, 1)
        self.ceiling_s = min(2 * self.ceiling_s, LONGEST_WAIT_S)
        return wait_s


@dataclass(frozen=True)
class Listener:
    """These run on the link's thread."""

    opened: Callable[[], None]
    received: Callable[[Message], None]
    awaits_server: Callable[[], bool]
    lost: Callable[[str], bool]
    """Takes the reason, and says whether to try again."""


class Link:
    def __init__(self, url: str, timeout_s: float, listener: Listener) -> None:
        self._url, self._timeout_s, self._listener = url, timeout_s, listener
        self._unsent: deque[bytes] = deque()
        self._has_unsent, self._closing = asyncio.Event(), asyncio.Event()
        self._backoff, self._open = Backoff(), False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._work, name="sparring-client", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, message: Message) -> None:
        self._unsent.append(pack(message))
        self._signal(self._has_unsent)

    def close(self) -> None:
        """Waits a moment for what is unsent, so that the last ticks of a recorded person arrive."""
        self._signal(self._closing)
        self._thread.join()

    def _signal(self, event: asyncio.Event) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(event.set)

    def _work(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._run())

    async def _run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            talking = tasks.create_task(self._keep_talking())
            await self._closing.wait()
            self._has_unsent.set()
            await asyncio.wait([talking], timeout=1 if self._open else 0)
            talking.cancel()

    async def _keep_talking(self) -> None:
        while True:
            try:
                await self._talk()
            except TimeoutError:
                reason = f"the server was silent for {self._timeout_s:g} s"
            except (OSError, ValueError, WebSocketException) as error:
                reason = str(error) or type(error).__name__
            if self._closing.is_set() or not self._listener.lost(f"{self._url}: {reason}"):
                break
            await asyncio.sleep(self._backoff.next_wait_s())
        self._closing.set()

    async def _talk(self) -> None:
        """One connection, which always ends in an exception."""
        socket = await connect(self._url, compression=None, max_size=None, open_timeout=self._timeout_s, proxy=None)
        self._unsent.clear()
        writing, self._open = asyncio.create_task(self._write(socket)), True
        try:
            self._listener.opened()
            while True:
                self._deliver(await self._receive(socket))
        finally:
            self._open = False
            writing.cancel()
            socket.transport.abort()

    async def _receive(self, socket: ClientConnection) -> bytes | str:
        silent_checks = 0
        while silent_checks <= _SILENCE_CHECKS:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._timeout_s / _SILENCE_CHECKS):
                    return await socket.recv()
            silent_checks = silent_checks + 1 if self._listener.awaits_server() else 0
        raise TimeoutError

    def _deliver(self, frame: bytes | str) -> None:
        try:
            message = msgpack.unpackb(frame)
            self._listener.received(message)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"the server sent something that is not a Sparring message ({error!r})") from error
        if message.get("type") == "welcome":
            self._backoff = Backoff()

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):  # the reader reports it
            while self._unsent or not self._closing.is_set():
                if self._unsent:
                    await socket.send(self._unsent.popleft())
                else:
                    await self._has_unsent.wait()
                    self._has_unsent.clear()
            await socket.close()
