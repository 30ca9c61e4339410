"""The states of the model's last window, from which another server takes a fight over."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sparring_client.wire import Message, given, pack, unpack


class _Frame(NamedTuple):
    serial: int
    tick: int
    time_s: float
    header: Message
    columns: bytes
    """Packed, since a game reuses its vectors."""


class History:
    def __init__(self, tick_rate: float) -> None:
        self.next_serial = 0
        self._tick_rate, self._window_s, self._max_ticks = tick_rate, math.inf, 256
        self._frames: deque[_Frame] = deque()

    def fit(self, welcome: Message) -> None:
        self._window_s = welcome["model"]["window"] / welcome["model"]["frame_rate"]
        self._max_ticks = welcome["limits"].get("max_replay_ticks", self._max_ticks)

    def keep(self, header: Message, columns: Message) -> None:
        """A tick replaces any from its number on, so that a replay always rises."""
        tick, frames = header["tick"], self._frames
        newest = _Frame(self.next_serial, tick, header.get("time", tick / self._tick_rate), header, pack(columns))
        while frames and frames[-1].tick >= tick:
            frames.pop()
        while frames and (len(frames) > self._max_ticks or newest.time_s - frames[0].time_s > self._window_s):
            frames.popleft()
        frames.append(newest)
        self.next_serial += 1

    def replay(self, first_serials: Mapping[int, int]) -> Iterator[Message]:
        """The ticks before the newest, with only the given bots, each from the frame that its life began with."""
        for frame in list(self._frames)[:-1]:
            columns = unpack(frame.columns)
            whole = given(actors=columns.pop("actors", None))
            rows = [row for row, bot in enumerate(columns["id"]) if frame.serial >= first_serials.get(bot, math.inf)]
            if rows:
                kept = {name: [column[row] for row in rows] for name, column in columns.items()}
                yield {"type": "replay", **frame.header, **kept, **whole}
