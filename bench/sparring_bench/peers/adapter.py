"""The job that every peer does, tick in and actions out, by the very functions that Sparring's server calls.

The peers therefore differ from it only in how messages arrive, are batched and reach the model.
"""

import gc
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from sparring.aim.bundle import Bundle, load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.aim.pool import Pool
from sparring.aim.runner import Runner, open_session
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.codec import decode, validate
from sparring.protocol.engines import Convention
from sparring.protocol.messages import Hello, Spawn
from sparring.protocol.replies import action_columns
from sparring.protocol.tick import Tick, parse_tick
from sparring.serving.clock import Clock
from sparring.serving.scheduler import Job, act_together

CAPACITY = 4096


class Recomputer(Runner):
    """Keeps each bot's last frames of features, and runs them all through `graph`, one bot a call."""

    def __init__(self, bundle: Bundle, capacity: int, graph: bytes) -> None:
        super().__init__(bundle, capacity)
        shape = bundle.manifest.architecture
        self._window_session = open_session(graph, threads=1)
        self._history = np.zeros((capacity, 1, shape.window, len(bundle.manifest.features)), np.float32)

    def step(self, slots: Array, features: Array, intent: Array) -> Array:
        outputs = []
        for slot, frame, wish in zip(slots, features, intent.astype(np.float32), strict=True):
            history = self._history[slot]
            history[0, :-1], history[0, -1] = history[0, 1:], frame[: history.shape[2]]
            feed = {"features": history, "intent": wish[None], "identity": self.windows.identity[slot, None]}
            outputs.append(self._window_session.run(None, feed)[0])
        return np.concatenate(outputs)


@dataclass
class _Game:
    hello: Hello
    convention: Convention
    clock: Clock
    slots: Array
    """By bot id: the generator's are 0, 1, 2 and so on."""


class Games:
    """Slots are dealt round and round and never handed back, which serves one load after another."""

    def __init__(
        self,
        model: str,
        one_bot_a_call: bool = False,
        window_graph: Path | None = None,
        slot_order: Array | None = None,
    ) -> None:
        bundle = load_bundle(model)
        self._slot_order = np.arange(CAPACITY) if slot_order is None else slot_order
        self._pool = Pool(bundle, len(self._slot_order))
        if window_graph:
            self._pool.runner = Recomputer(bundle, len(self._slot_order), window_graph.read_bytes())
        if one_bot_a_call:
            self._pool.runner.max_batch = 1
        self._games: dict[Hashable, _Game] = {}
        gc.freeze()  # as Sparring's server does

    def answer(self, messages: Sequence[tuple[Hashable, bytes]]) -> list[bytes]:
        """The replies to some matches' messages, at most one from each. Their ticks make one batch."""
        decoded = [(key, decode(message)) for key, message in messages]
        ticks = [
            (self._games[key], parse_tick(fields, self._games[key].convention, CAPACITY))
            for key, fields in decoded
            if fields["type"] == "tick"
        ]
        actions = iter(self._act(ticks) if ticks else ())
        return [
            msgpack.packb(next(actions) if fields["type"] == "tick" else self._control(key, fields))
            for key, fields in decoded
        ]

    def _control(self, key: Hashable, fields: dict[str, Any]) -> dict[str, Any]:
        if fields["type"] == "hello":
            hello = validate(Hello, fields)
            self._games[key] = _Game(hello, Convention(hello.engine), Clock(hello), np.arange(0))
            model = {"window": self._pool.manifest.architecture.window, "frame_rate": FRAME_RATE}
            return {"type": "welcome", "limits": {"max_bots": CAPACITY}, "model": model}
        bots = validate(Spawn, fields).bots
        self._games[key].slots = self._slot_order[: len(bots)].copy()
        self._slot_order = np.roll(self._slot_order, -len(bots))
        for slot, bot in zip(self._games[key].slots.tolist(), bots, strict=True):
            self._pool.spawn(slot, bot.seed or 0, bot)
        return {"type": "spawned"}

    def _act(self, ticks: list[tuple[_Game, Tick]]) -> list[dict[str, Any]]:
        ids, jobs = [tick.states[:, c.ID].astype(np.int64) for _, tick in ticks], []
        for (game, tick), each in zip(ticks, ids, strict=True):
            game.clock.advance(tick.header)
            jobs.append(Job(game.slots[each], tick.states, game.clock.answer(tick.header)))
        replies = []
        for (game, tick), each, actions in zip(ticks, ids, act_together(self._pool, jobs), strict=True):
            views, inputs = game.convention.game_views(actions.views), actions.inputs
            columns = action_columns(each, views, inputs, self._pool.manifest.buttons, game.hello.packed_replies)
            replies.append({"type": "actions", "tick": tick.header.tick, **columns, "errors": tick.faults})
        return replies
