"""What a server's workers must know of one another: a row of counts each, in shared memory."""

import mmap
import time
from enum import IntEnum

ALLOTTED_CELLS = 256


class Count(IntEnum):
    BOTS = 0
    SLOTS = 1
    MATCHES = 2
    READY = 3
    PID = 4
    HEARTBEAT_MS = 5
    GENERATION = 6
    """Of the models in use."""
    RESTARTS = 7


class SharedCounts:
    """Only its worker writes a row, so there is no lock for a crash to leave held. Forked processes share it."""

    def __init__(self, workers: int = 1) -> None:
        self.workers, self.own = workers, 0
        self._cells = memoryview(mmap.mmap(-1, 8 * workers * len(Count))).cast("q")
        self._unallotted = memoryview(mmap.mmap(-1, 8 * workers * ALLOTTED_CELLS)).cast("d")
        self.created_s = time.time()

    def allot(self, size: int) -> "list[memoryview[float]]":
        """A row of floats for each worker, which outlives it. Workers that ask in the same order get the same rows."""
        rows = [self._unallotted[worker * size : (worker + 1) * size] for worker in range(self.workers)]
        self._unallotted = self._unallotted[self.workers * size :]
        return rows

    def each(self, count: Count) -> list[int]:
        return self._cells[count * self.workers : (count + 1) * self.workers].tolist()

    def total(self, count: Count) -> int:
        return sum(self.each(count))

    def set(self, count: Count, value: int) -> None:
        self._cells[count * self.workers + self.own] = value

    def add(self, count: Count, change: int) -> None:
        self._cells[count * self.workers + self.own] += change

    def claim(self, count: Count, limit: int) -> bool:
        """Add one, unless the total would pass the limit. It adds first, so two workers cannot both take the last."""
        self.add(count, 1)
        granted = self.total(count) <= limit
        if not granted:
            self.add(count, -1)
        return granted

    def write_off(self, worker: int) -> None:
        """Give back all that a dead worker held."""
        for count in Count:
            cell = count * self.workers + worker
            self._cells[cell] = self._cells[cell] + 1 if count is Count.RESTARTS else 0
