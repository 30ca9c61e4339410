"""One match of a load, and the account of what came back."""

import contextlib
import random
from array import array
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import msgpack

from sparring.errors import SparringError
from sparring_bench.links import TIMEOUT_S, Link, WebSocketLink
from sparring_bench.script import Load, Script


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
        self.link, self._tally = link, tally
        self._loss, self._tick_s = load.loss, 1 / load.tick_rate
        self.rng = random.Random(f"{load.seed} {number}")
        self.script = Script(load, self.rng)
        self.waiting: deque[tuple[int, float, bool]] = deque()
        """Each unanswered tick's number, its scheduled time, and whether it is measured."""

    def join(self, token: str | None) -> dict[str, Any]:
        """Say hello and spawn the bots. Returns the welcome."""
        welcome = self.ask(self.script.hello(token))
        self.ask(self.script.spawn())
        return welcome

    def ask(self, message: bytes) -> dict[str, Any]:
        """Send a control message and wait for its reply, passing over late actions."""
        self.link.socket.settimeout(TIMEOUT_S)
        self.link.send(message)
        while True:
            for reply in map(msgpack.unpackb, self.link.receive()):
                if reply["type"] != "actions":
                    for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
                        raise SparringError(f"the server refused the load: {fault['code']}: {fault['message']}")
                    return dict(reply)

    def send_tick(self, due_s: float, now_s: float, measured: bool) -> None:
        if orders := self.script.orders_due():
            self.link.send(orders)
        message = self.script.next_tick()
        if self._loss and self.rng.random() < self._loss:
            return
        self.link.send(message)
        self.waiting.append((self.script.tick, due_s, measured))
        if measured:
            self._tally.send_delays_s.append(now_s - due_s)

    def take_reply(self, message: bytes, now_s: float) -> None:
        tally, waiting = self._tally, self.waiting
        if not self.script.take_reply(message):
            tally.errors += 1
            return
        # A merged tick is answered by the reply that took its place.
        while waiting and waiting[0][0] <= self.script.applied_tick:
            tick, due_s, measured = waiting.popleft()
            if measured:
                tally.latencies_s.append(now_s - due_s)
                tally.late += now_s - due_s > self._tick_s
                tally.skipped += tick < self.script.applied_tick

    def close(self) -> None:
        if isinstance(self.link, WebSocketLink):
            with contextlib.suppress(OSError):
                self.link.say_goodbye()
        self.link.socket.close()
