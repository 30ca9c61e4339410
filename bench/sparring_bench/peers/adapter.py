"""The job that every peer does, tick in and actions out, in the very core that Sparring's server calls.

The peers therefore differ from it only in how messages arrive, are batched and reach the model.
"""

import gc
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from sparring import _core
from sparring.aim.bundle import load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.aim.pool import Pool
from sparring.arrays import Array
from sparring.onnx_session import open_session
from sparring.protocol.codec import decode, pack, validate
from sparring.protocol.engines import Convention
from sparring.protocol.messages import Hello, Spawn
from sparring.protocol.replies import NO_ERRORS, reply_format
from sparring_bench.script import MAX_BOTS


class Recomputer:
    """Keeps each bot's last frames of features, and runs them all through `graph`, one bot a call."""

    def __init__(self, pool: Pool, capacity: int, graph: bytes) -> None:
        self._pool, self._session = pool, open_session(graph, threads=1)
        shape = (capacity, 1, pool.manifest.architecture.window, len(pool.manifest.features))
        self._styled = pool.manifest.architecture.styled
        self._history = np.zeros(shape, np.float32)

    def run(self) -> None:
        batch = self._pool.runner.batch
        for slot, frame, intent, outputs in zip(batch.slots, batch.features, batch.intent, batch.outputs, strict=False):
            history, style = self._history[slot], self._pool.core.controls(slot).style
            identity = np.array([style.vector], np.float32) if self._styled else np.array([style.token])
            history[0, :-1], history[0, -1] = history[0, 1:], frame
            feed = {"features": history, "intent": intent[None], "identity": identity}
            outputs[:] = self._session.run(None, feed)[0][0]


@dataclass
class _Game:
    hello: Hello
    convention: _core.Convention
    clock: _core.GameClock
    format: _core.ReplyFormat
    roster: _core.Roster = field(default_factory=_core.Roster)
    tick: _core.Tick = field(default_factory=_core.Tick)


class Games:
    """Slots are dealt round and round and never handed back, which serves one load after another."""

    def __init__(
        self,
        model: str,
        one_bot_a_call: bool = False,
        window_graph: Path | None = None,
        slot_order: Array | None = None,
    ) -> None:
        order = range(MAX_BOTS) if slot_order is None else slot_order.tolist()
        self._slots, self._pool = cycle(order), Pool(load_bundle(model), len(order))
        self._run: Callable[[], object] = self._pool.runner.run
        if window_graph:
            self._run = Recomputer(self._pool, len(order), window_graph.read_bytes()).run
        if one_bot_a_call:
            self._pool.runner.max_batch = 1
        self._games: dict[Hashable, _Game] = {}
        gc.freeze()  # as Sparring's server does

    def answer(self, messages: Sequence[tuple[Hashable, bytes]]) -> list[bytes]:
        """The replies to some matches' messages, at most one from each. Their ticks make one batch."""
        taken = [self._take(key, message) for key, message in messages]
        self._run()
        self._pool.core.end_frames()
        return [self._reply(each) if isinstance(each, _Game) else each for each in taken]

    def _take(self, key: Hashable, message: bytes) -> _Game | bytes:
        """A tick's game, or any other message's reply."""
        if not _core.is_tick(message):
            return pack(self._control(key, decode(message)))
        game = self._games[key]
        game.tick.read(message, game.convention, MAX_BOTS)
        game.clock.advance(game.tick)
        game.roster.assign_slots(game.tick)
        game.clock.answer(game.tick)
        self._pool.core.begin_tick(game.tick)
        return game

    def _reply(self, game: _Game) -> bytes:
        self._pool.core.end_tick(game.tick)
        return game.format.pack(game.tick, 0, NO_ERRORS, self._pool.core.actions, game.hello.packed_replies)

    def _control(self, key: Hashable, fields: dict[str, Any]) -> dict[str, Any]:
        manifest = self._pool.manifest
        if fields["type"] == "hello":
            hello = validate(Hello, fields)
            convention, clock = Convention(hello.engine).core, _core.GameClock(1 / hello.tick_rate, hello.plan_ticks)
            self._games[key] = _Game(hello, convention, clock, reply_format(convention, manifest.buttons))
            model = {"window": manifest.architecture.window, "frame_rate": FRAME_RATE}
            return {"type": "welcome", "limits": {"max_bots": MAX_BOTS}, "model": model}
        game = self._games[key]
        for bot, slot in zip(validate(Spawn, fields).bots, self._slots, strict=False):
            self._pool.spawn(slot, bot.seed or 0, bot, game.hello.plan_ticks)
            game.roster.add(bot.id, slot, 0)
        return {"type": "spawned"}
