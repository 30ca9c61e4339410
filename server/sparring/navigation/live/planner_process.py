"""The event loop's end of the planning process: whose turn it is, and replacing a process that dies."""

import asyncio
import logging
import multiprocessing
import pickle
import signal
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from typing import Protocol

from sparring.navigation.live import planner_child
from sparring.navigation.live.messages import SIZE, Plan, PlanRequest
from sparring.navigation.live.planner_child import STOP_SIGNALS
from sparring.navigation.maps import Map

logger = logging.getLogger(__name__)
STUCK_S = 30.0
"""A process that takes this long over one request is replaced."""
RESTART_PAUSE_S = 0.25


class PlanRequester(Protocol):
    """A team. Its request is made only when its turn comes, so nothing piles up or goes stale while it waits."""

    key: int

    def request(self) -> PlanRequest: ...

    def receive(self, request: PlanRequest, plans: dict[int, Plan]) -> None: ...


@dataclass(eq=False)
class MatchQueue:
    """One match's teams that wait for a plan, and the processor time that its plans have taken."""

    waiting: dict[int, PlanRequester] = field(default_factory=dict)
    spent_s: float = 0.0


class PlannerProcess:
    """Starts the child process and sends it one request at a time.

    The match that has had the least processor time goes next, however many teams it has or however fast it ticks.
    """

    def __init__(self, maps: Mapping[str, Map]) -> None:
        self.bots = 0
        """How many are navigating, in all matches."""
        self._maps = dict(maps)
        self._queues: dict[MatchQueue, None] = {}
        self._level_s = 0.0
        self._held: set[int] = set()
        self._dropped: list[int] = []
        self._wanted = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._process: BaseProcess | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._supervise())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._kill()

    def ask(self, queue: MatchQueue, team: PlanRequester) -> None:
        queue.spent_s = max(queue.spent_s, self._level_s)  # time left unused is not saved up
        queue.waiting[team.key] = team
        self._queues[queue] = None
        self._wanted.set()

    def drop(self, queue: MatchQueue, team: PlanRequester) -> None:
        self._withdraw(queue, team.key)
        if team.key in self._held:
            self._held.remove(team.key)
            self._dropped.append(team.key)
            self._wanted.set()

    def _withdraw(self, queue: MatchQueue, key: int) -> None:
        queue.waiting.pop(key, None)
        if not queue.waiting:
            self._queues.pop(queue, None)

    async def _supervise(self) -> None:
        while True:
            try:
                await self._serve()
            except (EOFError, OSError) as error:
                logger.warning("the planning process was lost (%s); starting another", type(error).__name__)
            except Exception:
                logger.exception("planning failed; starting another process")
            finally:
                self._kill()
            await asyncio.sleep(RESTART_PAUSE_S)

    async def _serve(self) -> None:
        """One process's life."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._process = await asyncio.to_thread(_spawn, theirs)
            await asyncio.to_thread(_send_maps, ours.dup(), self._maps)
            reader, writer = await asyncio.open_connection(sock=ours.dup())
            try:
                while True:
                    await self._wanted.wait()
                    async with asyncio.timeout(STUCK_S):
                        await self._exchange(reader, writer)
            finally:
                writer.transport.abort()

    async def _exchange(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        queue = min(self._queues, key=lambda queue: queue.spent_s, default=None)
        team = request = None
        if queue:
            team = next(iter(queue.waiting.values()))
            self._withdraw(queue, team.key)
            self._held.add(team.key)
            self._level_s, request = max(self._level_s, queue.spent_s), team.request()
        if not self._queues:
            self._wanted.clear()
        dropped, self._dropped = self._dropped, []
        if writer.is_closing():
            raise EOFError
        writer.write(pickle.dumps((dropped, request)))
        (size,) = SIZE.unpack(await reader.readexactly(SIZE.size))
        plans, spent_s = pickle.loads(await reader.readexactly(size))
        if queue and team and request:
            queue.spent_s += spent_s
            self._level_s += spent_s / (len(self._queues) + 1)  # or a stream of new matches would always go first
            if isinstance(plans, str):
                logger.error("planning failed on %s: %s", request.map, plans)
            else:
                team.receive(request, plans)

    def _kill(self) -> None:
        if self._process:
            self._process.kill()  # multiprocessing reaps it when it next starts a process, or at exit
        self._process = None


def _send_maps(link: socket.socket, maps: dict[str, Map]) -> None:
    """From memory, so that a later process has the same maps whatever has become of their files. It blocks."""
    with link, link.makefile("wb") as file:
        pickle.dump(maps, file, protocol=5)  # which writes arrays without copying them


def _spawn(link: socket.socket) -> BaseProcess:
    """Blocks for some milliseconds, so it runs on a thread."""
    if sys.platform != "win32":
        # The process inherits this thread's mask, which covers it until it can ignore these signals itself.
        resource_tracker.ensure_running()  # first, because starting the tracker unblocks them
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    process = multiprocessing.get_context("spawn").Process(target=planner_child.run, args=[link], name="planner")
    process.start()
    return process
