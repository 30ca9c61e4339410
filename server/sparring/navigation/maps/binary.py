"""Little-endian records, read in order. No count in a file is believed before its bytes are seen."""

import struct
from typing import Any

from sparring.errors import SparringError


class Reader:
    def __init__(self, content: bytes, at: int = 0) -> None:
        self._content, self._at = content, at

    def _need(self, size: int) -> None:
        if not 0 <= size <= len(self._content) - self._at:
            raise SparringError(
                f"the file is truncated or damaged: it ends after {len(self._content):,} bytes, inside a record"
            )

    def take(self, size: int) -> bytes:
        self._need(size)
        self._at += size
        return self._content[self._at - size : self._at]

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def count(self, layout: str, least_item_bytes: int) -> int:
        """The length of the list that follows, if the rest of the file can hold it."""
        count: int = self.read(layout)[0]
        self._need(count * least_item_bytes)
        return count

    def counted(self, layout: str, item_bytes: int) -> bytes:
        return self.take(self.read(layout)[0] * item_bytes)

    def ids(self, count_layout: str = "I") -> list[int]:
        """A count, and that many 32-bit numbers."""
        return [number for (number,) in struct.iter_unpack("<I", self.counted(count_layout, 4))]

    def skip_text(self) -> None:
        """Up to and including a NUL."""
        self.take(self._content.find(b"\0", self._at) - self._at)
        self.take(1)

    def align(self, size: int) -> None:
        self.take(-self._at % size)
