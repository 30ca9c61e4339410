"""What a match of a load says: bots that stand and watch a strafing target, and look where they were told to."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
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
    navigate: str | None = None
    """A map, as for `--map`."""


class Script:
    def __init__(self, load: Load, rng: random.Random) -> None:
        self._load, self._rng = load, rng
        self._pack: Callable[[object], bytes] = msgpack.Packer().pack
        self._column = partial(_column, load)
        self.tick = self.applied_tick = -1
        self._views = self._pack(dict.fromkeys(("yaw", "pitch"), self._column(np.zeros(load.bots))))[1:]
        self._round, self._first_tick = None, 0
        if load.navigate:
            from sparring_bench import navigators  # scipy is slow to import

            journey = rng.randrange(navigators.JOURNEYS)
            self._round = navigators.match_round(load.navigate, journey, load.bots, load.tick_rate)
            self._starts = _navigating_starts(replace(load, matches=1, seconds=0), journey)
            self._first_tick = rng.randrange(len(self._starts))
            return
        offsets = [rng.random() for _ in range(load.bots)]
        sway = np.sin(2 * np.pi * (np.arange(PATH_TICKS)[:, None] / PATH_TICKS + offsets))
        scenes = [fighters.world(each, self._column) if load.fighters else self._targets(each) for each in sway]
        self._starts = _encoded(scenes, load)

    def hello(self, token: str | None = None) -> bytes:
        load = self._load
        hello = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": load.tick_rate}
        return bytes(self._pack(hello | {"model": load.model, "token": token, "packed_replies": load.packed}))

    def spawn(self) -> bytes:
        bots = [{"id": bot, "seed": self._rng.randrange(2**31)} for bot in range(self._load.bots)]
        if self._load.fighters:
            bots = [bot | fighters.controls(bot["id"]) for bot in bots]
        return bytes(self._pack({"type": "spawn", "bots": self._round.controls if self._round else bots}))

    def orders_due(self) -> bytes | None:
        """Before the next tick."""
        if self._round and (self.tick < 0 or (self._first_tick + self.tick + 1) % len(self._starts) == 0):
            return self._pack({"type": "navigate", "bots": self._round.orders})
        return None

    def despawn(self) -> bytes:
        return bytes(self._pack({"type": "despawn", "ids": list(range(self._load.bots))}))

    def next_tick(self) -> bytes:
        self.tick += 1
        numbers = self._pack({"tick": self.tick, "applied_tick": self.applied_tick})
        return b"".join((self._starts[(self._first_tick + self.tick) % len(self._starts)], numbers[1:], self._views))

    def follow(self, actions: dict[str, Any]) -> None:
        self.applied_tick = actions["tick"]
        self._views = self._pack({"yaw": actions["yaw"], "pitch": actions["pitch"]})[1:]

    def take_reply(self, reply: bytes) -> bool:
        """Follow a reply, unless it is a refusal or has errors."""
        if b"\xa6errors\x90" in reply[-32:] and (found := _VIEWS.search(reply)):
            self.applied_tick, self._views = msgpack.unpackb(found[1]), found[2]
            return True
        fields = msgpack.unpackb(reply)
        if fields["type"] not in ("actions", "navigating") or fields["errors"]:
            return False
        if fields["type"] == "actions":
            self.follow(fields)
        return True

    def _targets(self, sway: Array) -> dict[str, object]:
        return {
            "eye": self._column(np.tile([0.0, 0.0, 160.0], (len(sway), 1))),
            "target_id": self._column(np.arange(len(sway))),
            "visible": self._column(np.ones(len(sway), bool)),
            "target": self._column(np.column_stack([np.full_like(sway, 1200), 150 * sway, np.full_like(sway, 100)])),
        }


def _column(load: Load, values: Array) -> object:
    return values.astype(_PACKED[values.dtype.kind]).tobytes() if load.packed else values.tolist()


def _encoded(scenes: list[dict[str, object]], load: Load) -> list[bytes]:
    """All of each tick that does not depend on a reply. A map's entries follow its one-byte header."""
    fixed, packer = {"type": "tick", "id": _column(load, np.arange(load.bots))}, msgpack.Packer()
    header = packer.pack_map_header(len([*fixed, *scenes[0], "tick", "applied_tick", "yaw", "pitch"]))
    return [header + packer.pack(fixed | scene)[1:] for scene in scenes]


@cache
def _navigating_starts(load: Load, journey: int) -> list[bytes]:
    from sparring_bench import navigators

    played = navigators.match_round(load.navigate, journey, load.bots, load.tick_rate)
    return _encoded(navigators.scenes(played, load.tick_rate, partial(_column, load)), load)
