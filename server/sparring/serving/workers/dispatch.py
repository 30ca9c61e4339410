"""Hands each connection to the least busy worker. Left to the kernel, a few long matches would often land on one."""

import contextlib
import socket
from collections import Counter, deque
from collections.abc import Mapping
from time import monotonic

from sparring.serving.counts import Count, SharedCounts
from sparring.serving.workers.link import SocketQueue

ARRIVING_S = 0.25
"""Connections handed out this close together count as matches before they have said hello."""


class Dispatcher:
    def __init__(self, listener: socket.socket, counts: SharedCounts) -> None:
        listener.setblocking(False)
        self.listener, self._counts = listener, counts
        self.unplaced: deque[socket.socket] = deque()
        """While there are any, newer connections are better left with the kernel."""
        self._arriving: Counter[int] = Counter()
        self._arrived_s = 0.0

    def accept(self) -> None:
        with contextlib.suppress(OSError):  # the client has left
            self.unplaced.append(self.listener.accept()[0])

    def take_back(self, queue: SocketQueue) -> None:
        """Those that a worker has not taken yet."""
        self.unplaced.extend(iter(queue.take, None))

    def place(self, queues: Mapping[int, SocketQueue]) -> None:
        """`queues` are those of the workers that are fit to serve."""
        if monotonic() - self._arrived_s > ARRIVING_S:
            self._arriving.clear()
            self._arrived_s = monotonic()
        while self.unplaced and self._offer(self.unplaced[0], queues):
            self.unplaced.popleft()

    def close(self) -> None:
        for each in (self.listener, *self.unplaced):
            each.close()

    def _offer(self, accepted: socket.socket, queues: Mapping[int, SocketQueue]) -> bool:
        ready, matches = self._counts.each(Count.READY), self._counts.each(Count.MATCHES)
        for worker in sorted(queues, key=lambda worker: (not ready[worker], matches[worker] + self._arriving[worker])):
            if queues[worker].put(accepted):
                self._arriving[worker] += 1
                return True
        return False
