"""What a match of a load says: bots that stand and watch a strafing target, and look where they were told to."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgpack
import numpy as np

from sparring.arrays import Array
from sparring_bench import fighters

MAX_BOTS = 10_240
"""What a server that is searched may hold."""
PATH_TICKS = 128
_PACKED = {"i": "<i4", "f": "<f4", "b": "u1"}
_VIEWS = re.compile(rb"\xa4tick(.{1,9}?)\xa2id.*?(\xa3yaw.*?)\xa8plan_yaw", re.DOTALL)
"""A reply's tick number and its `yaw` and `pitch` fields, as Sparring lays them out. Unpacking all of a reply would
take the generator longer than the tick took the server."""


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
    fighters: bool = False


class Script:
    def __init__(self, load: Load, rng: random.Random) -> None:
        self._load, self._rng = load, rng
        self._pack: Callable[[object], bytes] = msgpack.Packer().pack
        self.tick = self.applied_tick = -1
        self._views = self._pack(dict.fromkeys(("yaw", "pitch"), self._column(np.zeros(load.bots))))[1:]
        ids, offsets = np.arange(load.bots), [rng.random() for _ in range(load.bots)]
        sway = np.sin(2 * np.pi * (np.arange(PATH_TICKS)[:, None] / PATH_TICKS + offsets))
        fixed = {"type": "tick", "id": self._column(ids)}
        scenes = [
            fixed | (fighters.world(each, self._column) if load.fighters else self._targets(each)) for each in sway
        ]
        # All that does not depend on a reply is encoded once. A map's entries follow its one-byte header.
        header = msgpack.Packer().pack_map_header(len([*scenes[0], "tick", "applied_tick", "yaw", "pitch"]))
        self._starts = [header + self._pack(scene)[1:] for scene in scenes]

    def hello(self, token: str | None = None) -> bytes:
        load = self._load
        hello = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": load.tick_rate}
        return bytes(self._pack(hello | {"model": load.model, "token": token, "packed_replies": load.packed}))

    def spawn(self) -> bytes:
        bots = [{"id": bot, "seed": self._rng.randrange(2**31)} for bot in range(self._load.bots)]
        if self._load.fighters:
            bots = [bot | fighters.controls(bot["id"]) for bot in bots]
        return bytes(self._pack({"type": "spawn", "bots": bots}))

    def despawn(self) -> bytes:
        return bytes(self._pack({"type": "despawn", "ids": list(range(self._load.bots))}))

    def next_tick(self) -> bytes:
        self.tick += 1
        numbers = self._pack({"tick": self.tick, "applied_tick": self.applied_tick})
        return b"".join((self._starts[self.tick % PATH_TICKS], numbers[1:], self._views))

    def follow(self, actions: dict[str, Any]) -> None:
        self.applied_tick = actions["tick"]
        self._views = self._pack({"yaw": actions["yaw"], "pitch": actions["pitch"]})[1:]

    def take_reply(self, reply: bytes) -> bool:
        """Follow a reply, unless it is anything but actions with no errors."""
        if b"\xa6errors\x90" in reply[-32:] and (found := _VIEWS.search(reply)):
            self.applied_tick, self._views = msgpack.unpackb(found[1]), found[2]
            return True
        fields = msgpack.unpackb(reply)
        if fields["type"] != "actions" or fields["errors"]:
            return False
        self.follow(fields)
        return True

    def _targets(self, sway: Array) -> dict[str, object]:
        return {
            "eye": self._column(np.tile([0.0, 0.0, 160.0], (len(sway), 1))),
            "target_id": self._column(np.arange(len(sway))),
            "visible": self._column(np.ones(len(sway), bool)),
            "target": self._column(np.column_stack([np.full_like(sway, 1200), 150 * sway, np.full_like(sway, 100)])),
        }

    def _column(self, values: Array) -> object:
        return values.astype(_PACKED[values.dtype.kind]).tobytes() if self._load.packed else values.tolist()
