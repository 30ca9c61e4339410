"""An open-loop load: every match ticks on its own schedule, whether or not replies keep up.

Latency counts from a tick's scheduled time, so a server that stalls cannot hide it by slowing its clients down.
"""

import asyncio
import select
import selectors
import time
from collections import deque
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import msgpack
import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from sparring.errors import SparringError
from sparring_bench.server import read_metrics

WARM_UP_S, SETTLE_S = 1.0, 1.0
PATH_TICKS = 128


@dataclass(frozen=True)
class Load:
    matches: int
    bots: int
    tick_rate: float
    loss: float
    seconds: float
    seed: int
    model: str | None = None


class _Match:
    def __init__(self, socket: ClientConnection, load: Load, number: int) -> None:
        self._socket, self._load = socket, load
        self._rng = np.random.default_rng([load.seed, number])
        self._waiting: deque[tuple[int, float]] = deque()
        self._views: dict[str, Any] = {"yaw": [0.0] * load.bots, "pitch": [0.0] * load.bots}
        self.latencies_s: list[float] = []
        self.send_delays_s: list[float] = []
        self.errors = self.skipped = 0
        sway = np.sin(2 * np.pi * (np.arange(PATH_TICKS)[:, None] / PATH_TICKS + self._rng.random(load.bots)))
        self._targets = np.stack([np.full_like(sway, 1200), 150 * sway, np.full_like(sway, 100)], axis=-1).tolist()

    async def join(self, token: str | None) -> None:
        load = self._load
        hello = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": load.tick_rate}
        spawn = {
            "type": "spawn",
            "bots": [{"id": bot, "seed": int(self._rng.integers(2**31))} for bot in range(load.bots)],
        }
        for message in (hello | {"model": load.model, "token": token}, spawn):
            await self._socket.send(msgpack.packb(message))
            reply = msgpack.unpackb(await self._socket.recv())
            for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
                raise SparringError(f"the server refused the load: {fault['code']}: {fault['message']}")

    async def play(self, start_s: float) -> None:
        load = self._load
        ids, start_s = list(range(load.bots)), start_s + self._rng.random() / load.tick_rate
        fixed = {
            "type": "tick",
            "id": ids,
            "eye": [[0.0, 0.0, 160.0]] * load.bots,
            "target_id": ids,
            "visible": [True] * load.bots,
        }
        warm_ticks = round(WARM_UP_S * load.tick_rate)
        receiving = asyncio.create_task(self._receive())
        for tick in np.flatnonzero(
            self._rng.random(warm_ticks + round(load.seconds * load.tick_rate)) >= load.loss
        ).tolist():
            due_s = start_s + tick / load.tick_rate
            await asyncio.sleep(due_s - time.monotonic())
            if tick >= warm_ticks:
                self._waiting.append((tick, due_s))
                self.send_delays_s.append(time.monotonic() - due_s)
            await self._socket.send(
                msgpack.packb({**fixed, **self._views, "tick": tick, "target": self._targets[tick % PATH_TICKS]})
            )
        give_up_s = time.monotonic() + SETTLE_S
        while self._waiting and time.monotonic() < give_up_s:
            await asyncio.sleep(0.01)
        receiving.cancel()

    async def _receive(self) -> None:
        async for frame in self._socket:
            now_s, reply = time.monotonic(), msgpack.unpackb(frame)
            if reply["type"] != "actions" or reply["errors"]:
                self.errors += 1
                continue
            self._views = {"yaw": reply["yaw"], "pitch": reply["pitch"]}
            # A merged tick is answered by the reply that took its place.
            while self._waiting and self._waiting[0][0] <= reply["tick"]:
                tick, due_s = self._waiting.popleft()
                self.latencies_s.append(now_s - due_s)
                self.skipped += tick < reply["tick"]


class _PreciseSelector(selectors.DefaultSelector):
    """epoll rounds a timeout up to whole milliseconds, which would be charged to the server. select does not."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout and hasattr(self, "fileno"):
            select.select([self.fileno()], [], [], timeout)
            timeout = 0
        return super().select(timeout)


def run_load(url: str, load: Load, token: str | None = None) -> dict[str, Any]:
    """The results, by the names that docs/performance.md lists."""
    try:
        with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(_PreciseSelector())) as runner:
            return runner.run(_run(url, load, token))
    except (OSError, WebSocketException) as error:
        raise SparringError(f"{url}: {error}") from error


async def _run(url: str, load: Load, token: str | None) -> dict[str, Any]:
    async with AsyncExitStack() as sockets:
        matches = []
        for number in range(load.matches):
            socket = await sockets.enter_async_context(connect(url, compression=None, max_size=None, proxy=None))
            matches.append(_Match(socket, load, number))
            await matches[-1].join(token)
        start_s = time.monotonic() + 0.1

        async def sample(after_s: float) -> dict[str, float]:
            await asyncio.sleep(start_s + after_s - time.monotonic())
            return await asyncio.to_thread(read_metrics, url) | {
                "wall_s": time.monotonic(),
                "own_cpu_s": time.process_time(),
            }

        # The first sample is taken inside the warm-up, so that serving it delays no measured tick.
        samples = asyncio.gather(sample(WARM_UP_S * 0.8), sample(WARM_UP_S + load.seconds + 1 / load.tick_rate))
        await asyncio.gather(*(match.play(start_s) for match in matches))
        return _results(load, matches, *await samples)


def _results(load: Load, matches: list[_Match], before: dict[str, float], after: dict[str, float]) -> dict[str, Any]:
    def rate(name: str, per: str = "wall_s") -> float | None:
        known = name in after and after[per] > before[per]
        return (after[name] - before[name]) / (after[per] - before[per]) if known else None

    latencies_ms = 1000 * np.concatenate([match.latencies_s for match in matches])
    delays_ms = 1000 * np.concatenate([match.send_delays_s for match in matches])
    if not len(latencies_ms):
        raise SparringError(f"none of the {len(delays_ms)} measured ticks was answered")
    missed = len(delays_ms) - int((latencies_ms <= 1000 / load.tick_rate).sum())
    memory = after.get("process_resident_memory_bytes")
    return {
        "ticks": len(delays_ms),
        "p50_ms": np.percentile(latencies_ms, 50),
        "p99_ms": np.percentile(latencies_ms, 99),
        "p99_9_ms": np.percentile(latencies_ms, 99.9),
        "missed_deadlines": missed,
        "missed_share": missed / len(delays_ms),
        "skipped": sum(match.skipped for match in matches),
        "unanswered": len(delays_ms) - len(latencies_ms),
        "errors": sum(match.errors for match in matches),
        "mean_batch_size": rate("sparring_batch_size_sum", per="sparring_batch_size_count"),
        "server_cpu_cores": rate("process_cpu_seconds_total"),
        "server_memory_mb": memory and memory / 1e6,
        "generator_cpu_cores": rate("own_cpu_s"),
        "generator_delay_p99_ms": np.percentile(delays_ms, 99),
    }
