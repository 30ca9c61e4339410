"""One match of a load: what it sends, and the account of what came back."""

import contextlib
import random
from array import array
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import msgpack
import numpy as np

from sparring.errors import SparringError
from sparring_bench.links import TIMEOUT_S, Link, WebSocketLink

PATH_TICKS = 128
_PACKED = {"i": "<i4", "f": "<f4", "b": "u1"}


@dataclass(frozen=True)
class Load:
    matches: int = 1
    bots: int = 10
    tick_rate: float = 30.0
    loss: float = 0.0
    seconds: float = 5.0
    seed: int = 0
    model: str | None = None
    packed: bool = False


@dataclass
class Tally:
    """The measured ticks of all of a load's matches."""

    latencies_s: "array[float]" = field(default_factory=lambda: array("d"))
    send_delays_s: "array[float]" = field(default_factory=lambda: array("d"))
    late: int = 0
    skipped: int = 0
    errors: int = 0


class Match:
    def __init__(self, link: Link, load: Load, number: int, tally: Tally) -> None:
        self.link, self._load, self._tally = link, load, tally
        self.rng = random.Random(f"{load.seed} {number}")
        self.waiting: deque[tuple[int, float, bool]] = deque()
        """Each unanswered tick's number, its scheduled time, and whether it is measured."""
        self._tick, self._applied_tick, self._tick_s = -1, -1, 1 / load.tick_rate
        self._pack = msgpack.Packer().pack
        self._yaw = self._pitch = self._column(np.zeros(load.bots))
        ids, offsets = np.arange(load.bots), [self.rng.random() for _ in range(load.bots)]
        sway = np.sin(2 * np.pi * (np.arange(PATH_TICKS)[:, None] / PATH_TICKS + offsets))
        targets = np.stack([np.full_like(sway, 1200), 150 * sway, np.full_like(sway, 100)], axis=-1)
        fixed = {
            "type": "tick",
            "id": self._column(ids),
            "eye": self._column(np.tile([0.0, 0.0, 160.0], (load.bots, 1))),
            "target_id": self._column(ids),
            "visible": self._column(np.ones(load.bots, bool)),
        }
        # All that does not depend on a reply is encoded once. A map's entries follow its one-byte header.
        header = msgpack.Packer().pack_map_header(len(fixed) + 5)
        self._starts = [header + self._pack({**fixed, "target": self._column(each)})[1:] for each in targets]

    def join(self, token: str | None) -> dict[str, Any]:
        """Say hello and spawn the bots. Returns the welcome."""
        load = self._load
        hello = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": load.tick_rate}
        welcome = self.ask(hello | {"model": load.model, "token": token, "packed_replies": load.packed})
        self.spawn()
        return welcome

    def spawn(self) -> None:
        bots = [{"id": bot, "seed": self.rng.randrange(2**31)} for bot in range(self._load.bots)]
        self.ask({"type": "spawn", "bots": bots})

    def ask(self, message: dict[str, Any]) -> dict[str, Any]:
        """Send a control message and wait for its reply, passing over late actions."""
        self.link.socket.settimeout(TIMEOUT_S)
        self.link.send(self._pack(message))
        while True:
            for reply in map(msgpack.unpackb, self.link.receive()):
                if reply["type"] != "actions":
                    for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
                        raise SparringError(f"the server refused the load: {fault['code']}: {fault['message']}")
                    return dict(reply)

    def next_tick(self) -> bytes:
        """The next tick's message, with the views of the latest reply."""
        self._tick = tick = self._tick + 1
        changing = {"tick": tick, "applied_tick": self._applied_tick, "yaw": self._yaw, "pitch": self._pitch}
        message: bytes = self._starts[tick % PATH_TICKS] + self._pack(changing)[1:]
        return message

    def send_tick(self, due_s: float, now_s: float, measured: bool) -> None:
        message = self.next_tick()
        if self._load.loss and self.rng.random() < self._load.loss:
            return
        self.link.send(message)
        self.waiting.append((self._tick, due_s, measured))
        if measured:
            self._tally.send_delays_s.append(now_s - due_s)

    def take_reply(self, message: bytes, now_s: float) -> None:
        reply, tally, waiting = msgpack.unpackb(message), self._tally, self.waiting
        if reply["type"] != "actions" or reply["errors"]:
            tally.errors += 1
            return
        self._yaw, self._pitch = reply["yaw"], reply["pitch"]
        self._applied_tick = answered = reply["tick"]
        # A merged tick is answered by the reply that took its place.
        while waiting and waiting[0][0] <= answered:
            tick, due_s, measured = waiting.popleft()
            if measured:
                tally.latencies_s.append(now_s - due_s)
                tally.late += now_s - due_s > self._tick_s
                tally.skipped += tick < answered

    def close(self) -> None:
        if isinstance(self.link, WebSocketLink):
            with contextlib.suppress(OSError):
                self.link.say_goodbye()
        self.link.socket.close()

    def _column(self, values: np.ndarray[Any, Any]) -> object:
        return values.astype(_PACKED[values.dtype.kind]).tobytes() if self._load.packed else values.tolist()
