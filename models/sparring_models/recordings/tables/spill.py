"""Rows that are kept on disk, and put in order there, so that a log of any size takes the same memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from tempfile import SpooledTemporaryFile

import numpy as np

from sparring.arrays import Array
from sparring_models.recordings.table import writing_temporary

RANGE_ROWS = 100_000
"""About how many rows are held at once."""
_SAMPLES_IN_RANGE = 100
_IN_MEMORY_BYTES = 2**25


class Spill:
    """Blocks of records. A small log's never reach the disk."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.dtype, self.count = dtype, 0
        self.starts: list[int] = []
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115

    def append(self, block: Array) -> None:
        self._file.seek(self.count * self.dtype.itemsize)
        with writing_temporary():
            self._file.write(block.tobytes())
        self.starts.append(self.count)
        self.count += len(block)

    def read(self, spans: Iterable[tuple[int, int]]) -> Array:
        data, size = bytearray(), self.dtype.itemsize
        for start, stop in spans:
            self._file.seek(start * size)
            data += self._file.read((stop - start) * size)
        return np.frombuffer(data, self.dtype)

    def __iter__(self) -> Iterator[Array]:
        return (self.read([span]) for span in zip(self.starts, [*self.starts[1:], self.count], strict=True))

    def close(self) -> None:
        self._file.close()


class Sorted:
    """Records in order of their `group`'s key, `time` and `serial`. All those of one key and time are in one range.

    Each block is sorted and stored. A sample of them gives the bounds of ranges, and a range is a slice of each block.
    """

    def __init__(self, blocks: Iterable[Array], dtype: np.dtype[np.void], keys: Array) -> None:
        self._spill, self._keys = Spill(dtype), keys
        step, samples = max(RANGE_ROWS // _SAMPLES_IN_RANGE, 1), []
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            for block in blocks:
                ordered = self._in_order(block)
                samples.append(self._places(ordered[-self._spill.count % step :: step]))
                self._spill.append(ordered)
            on_failure.pop_all()
        bounds = np.sort(np.concatenate(samples))[_SAMPLES_IN_RANGE::_SAMPLES_IN_RANGE]
        cuts = [
            start + np.r_[0, np.searchsorted(self._places(block), bounds), len(block)]
            for start, block in zip(self._spill.starts, self._spill, strict=True)
        ]
        self._cuts = np.transpose(cuts)

    def __iter__(self) -> Iterator[Array]:
        for starts, stops in pairwise(self._cuts):
            if len(rows := self._spill.read(zip(starts[starts < stops], stops[starts < stops], strict=True))):
                yield self._in_order(rows)

    def close(self) -> None:
        self._spill.close()

    def _in_order(self, rows: Array) -> Array:
        return rows.take(np.lexsort((rows["serial"], rows["time"], self._keys[rows["group"]])))

    def _places(self, rows: Array) -> Array:
        """numpy orders complex numbers by their real part, and then by the other."""
        places: Array = self._keys[rows["group"]] + 1j * rows["time"]
        return places
