"""One match: its bots, its recorded people, and the answers to its control messages. No I/O."""

import secrets
import uuid
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotCode, BotFault, ProtocolError, quoted
from sparring.protocol.messages import BotControls, Configure, Despawn, Hello, NewBot, Spawn
from sparring.protocol.tick import Tick
from sparring.serving.clock import Clock
from sparring.serving.models import Models
from sparring.serving.recorder import Person, Recorder

Reply = dict[str, Any]
_PERSON, _UNKNOWN = -1, -2


class _RefusedError(Exception):
    def __init__(self, bot: int, code: BotCode, message: str) -> None:
        self.fault = BotFault(id=bot, code=code, message=message)


class Session:
    """Its control messages must not be handled while one of its ticks is in a batch."""

    def __init__(self, hello: Hello, models: Models, recorder: Recorder | None, max_bots: int) -> None:
        self.hello, self.model = hello, models.find(hello.model)
        self.convention = Convention(hello.engine, hello.units_per_metre)
        self.clock = Clock(hello)
        self._models, self._recorder, self._max_bots = models, recorder, max_bots
        self._slots: dict[int, int] = {}
        self._people: dict[int, Person] = {}
        self._index: tuple[Array, Array] | None = None

    def spawn(self, message: Spawn) -> Reply:
        _check_unique(message.bots)
        ids, seeds, faults = [], [], []
        for bot in message.bots:
            seed = secrets.randbelow(c.MAX_ID + 1) if bot.seed is None else bot.seed
            try:
                self._spawn_one(bot, seed)
            except _RefusedError as refusal:
                faults.append(refusal.fault)
            else:
                ids.append(bot.id)
                seeds.append(seed)
        self._index = None
        return {"type": "spawned", "ids": ids, "seeds": seeds, "errors": faults}

    def configure(self, message: Configure) -> Reply:
        _check_unique(message.bots)
        ids, faults = [], []
        for bot in message.bots:
            if bot.id not in self._slots:
                faults.append(_unknown(bot.id))
                continue
            try:
                self._check_controls(bot)
            except _RefusedError as refusal:
                faults.append(refusal.fault)
            else:
                self.model.pool.configure(self._slots[bot.id], bot)
                ids.append(bot.id)
        return {"type": "configured", "ids": ids, "errors": faults}

    def despawn(self, message: Despawn) -> Reply:
        asked = dict.fromkeys(message.ids)
        faults = [_unknown(bot) for bot in asked if bot not in self._slots and bot not in self._people]
        ids = [bot for bot in asked if bot in self._slots or bot in self._people]
        self._remove(ids)
        return {"type": "despawned", "ids": ids, "errors": faults}

    def close(self) -> None:
        self._remove([*self._slots, *self._people])

    def admit(self, tick: Tick) -> tuple[Array, Array, list[BotFault]]:
        """Take in a tick as it arrives: record its people, and return its bots' slots and states, and its faults."""
        self.clock.advance(tick.header)
        if self._index is None:
            known = sorted({**self._slots, **dict.fromkeys(self._people, _PERSON), c.MAX_ID + 1: _UNKNOWN}.items())
            self._index = np.array([bot for bot, _ in known], np.float64), np.array([slot for _, slot in known])
        known_ids, known_slots = self._index
        states = tick.states
        places = known_ids.searchsorted(states[:, c.ID])
        slots = np.where(known_ids[places] == states[:, c.ID], known_slots[places], _UNKNOWN)
        if not (slots < 0).any():
            return slots, states, tick.faults
        people = states[slots == _PERSON]
        if self._recorder and len(people):
            who = [self._people[id_] for id_ in people[:, c.ID].tolist()]
            self._recorder.record(self.clock.time_s(tick.header), who, people, self.hello)
        unknown = [_unknown(int(bot)) for bot in states[slots == _UNKNOWN, c.ID]]
        return slots[slots >= 0], states[slots >= 0], tick.faults + unknown

    def _spawn_one(self, bot: NewBot, seed: int) -> None:
        live = bot.id in self._slots or bot.id in self._people
        if not live and len(self._slots) + len(self._people) >= self._max_bots:
            raise _RefusedError(bot.id, "capacity", f"a connection has at most {self._max_bots} bots")
        if bot.player is not None:
            if self._recorder is None:
                raise _RefusedError(
                    bot.id, "invalid_value", "player: this server is not recording; start it with --record"
                )
            if extra := bot.model_fields_set - {"id", "player", "seed"}:
                raise _RefusedError(bot.id, "invalid_value", f"{min(extra)}: a recorded player takes no controls")
            self._remove([bot.id])
            self._people[bot.id] = Person(bot.player, uuid.uuid4().hex[:16])
            return
        self._check_controls(bot)
        slot = self._slots[bot.id] if bot.id in self._slots else self._models.take_slot(self.model)
        if slot is None:
            raise _RefusedError(bot.id, "capacity", "the server is full: it has as many bots as --max-bots allows")
        self._people.pop(bot.id, None)
        self._slots[bot.id] = slot
        self.model.pool.spawn(slot, seed, bot)

    def _remove(self, ids: Iterable[int]) -> None:
        for bot in ids:
            self._people.pop(bot, None)
            if bot in self._slots:
                self._models.free_slot(self.model, self._slots.pop(bot))
        self._index = None

    def _check_controls(self, bot: BotControls) -> None:
        identities, buttons = self.model.pool.identities, self.model.manifest.buttons
        if bot.identity is not None and bot.identity not in identities:
            message = f"identity: {quoted(bot.identity)} is not one of {', '.join(identities)}"
            raise _RefusedError(bot.id, "unknown_identity", message[:500])
        if lacking := bot.thresholds.keys() - buttons:
            message = f"thresholds: the model has no {min(lacking)} button, only {', '.join(buttons)}"
            raise _RefusedError(bot.id, "invalid_value", message)


def _check_unique(bots: Iterable[BotControls]) -> None:
    for bot, count in Counter(bot.id for bot in bots).most_common(1):
        if count > 1:
            raise ProtocolError("bad_message", f"bots: id {bot} appears more than once")


def _unknown(bot: int) -> BotFault:
    return BotFault(id=bot, code="unknown_bot", message=f"no bot {bot} is spawned")
