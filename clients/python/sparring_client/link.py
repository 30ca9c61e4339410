"""A websocket on a thread of its own, which reconnects by itself, so that sending never blocks the game."""

import asyncio
import contextlib
import random
import ssl
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from sparring_client.types import ClientError
from sparring_client.wire import Message, pack, unpack

_SILENCE_CHECKS = 10


@dataclass(frozen=True)
class Listener:
    """These run on the link's thread."""

    opened: Callable[[], None]
    received: Callable[[Message], bool]
    """Says whether to stay on this connection."""
    awaits_server: Callable[[], bool]
    lost: Callable[[str], float | None]
    """Takes the reason. Returns the longest wait before the next attempt, in seconds, or None to stop trying."""


def tls_context(url: str, ca_file: str | PathLike[str] | None) -> ssl.SSLContext | None:
    """Made once, since reading the system's authorities takes longer than a reconnection should."""
    if ca_file is None and not url.lower().startswith("wss:"):
        return None
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ClientError("disconnected", f"ca_file: cannot read certificates from {ca_file}: {error}") from error


class Link:
    def __init__(self, url: str, tls: ssl.SSLContext | None, timeout_s: float, listener: Listener) -> None:
        self._url, self._tls, self._timeout_s, self._listener = url, tls, timeout_s, listener
        self._unsent: deque[bytes] = deque()
        self._has_unsent, self._closing = asyncio.Event(), asyncio.Event()
        self._open = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._work, name="sparring-client", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, message: Message) -> None:
        self._unsent.append(pack(message))
        self._signal(self._has_unsent)

    def close(self) -> None:
        """Waits up to a second for what is unsent."""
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
                reason = "the server is draining"
            except TimeoutError:
                reason = f"the server was silent for {self._timeout_s:g} s"
            except (OSError, ValueError, WebSocketException) as error:
                reason = str(error) or type(error).__name__
            if self._closing.is_set() or (wait_s := self._listener.lost(f"{self._url}: {reason}")) is None:
                break
            await asyncio.sleep(wait_s * random.uniform(0.5, 1))
        self._closing.set()

    async def _talk(self) -> None:
        """One connection, which ends in an exception unless the listener chose to leave."""
        socket = await connect(
            self._url, ssl=self._tls, compression=None, max_size=None, open_timeout=self._timeout_s, proxy=None
        )
        self._unsent.clear()
        writing, self._open = asyncio.create_task(self._write(socket)), True
        try:
            self._listener.opened()
            while self._deliver(await self._receive(socket)):
                pass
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

    def _deliver(self, frame: bytes | str) -> bool:
        try:
            return self._listener.received(unpack(frame))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"the server sent something that is not a Sparring message ({error!r})") from error

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):  # the reader reports it
            while self._unsent or not self._closing.is_set():
                if self._unsent:
                    await socket.send(self._unsent.popleft())
                else:
                    await self._has_unsent.wait()
                    self._has_unsent.clear()
            await socket.close()
