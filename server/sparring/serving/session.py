"""One match: its bots, its recorded people, and the answers to its control messages. No I/O."""

import secrets
import uuid
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol import journal
from sparring.protocol.codec import validate
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotCode, BotFault, ProtocolError, quoted
from sparring.protocol.journal import Person
from sparring.protocol.messages import BotControls, Configure, Despawn, Hello, NewBot, Spawn
from sparring.protocol.navigation import Navigate, Order
from sparring.protocol.tick import Tick
from sparring.serving.census import Census, Count
from sparring.serving.clock import Clock
from sparring.serving.metrics import Metrics
from sparring.serving.models import Models
from sparring.serving.recorder import Recorder
from sparring.serving.roster import PERSON, UNKNOWN, Bot, Roster
from sparring.settings import Settings

if TYPE_CHECKING:
    from sparring.navigation.live.match import MatchNavigation
    from sparring.navigation.live.service import NavigationService

Reply = dict[str, Any]
Entry = TypeVar("Entry", bound=BotControls | Order)


@dataclass(frozen=True)
class Commons:
    """What all of a worker's matches share."""

    settings: Settings
    census: Census
    metrics: Metrics
    models: Models
    recorder: Recorder | None
    navigation: "NavigationService | None"


class _RefusedError(Exception):
    def __init__(self, id: int, code: BotCode, message: str) -> None:
        self.fault = BotFault(id=id, code=code, message=message)


class Session:
    """Its control messages must not be handled while one of its ticks waits or runs. Times are the server's."""

    def __init__(self, hello: Hello, commons: Commons) -> None:
        self.hello, self.model = hello, commons.models.find(hello.model)
        self.convention = Convention(hello.engine, hello.units_per_metre)
        self.clock = Clock(hello)
        self.guide: MatchNavigation | None = None
        self._commons, self._roster = commons, Roster()

    @property
    def records(self) -> bool:
        return bool(self._roster.people)

    def control(self, fields: dict[str, Any], now_s: float) -> Reply:
        """Answer any message but a tick."""
        # Checking the entries that fit in one message would take most of a second.
        limit = 2 * max(self._commons.settings.max_connection_bots, Settings.max_connection_bots)
        for key, entries in fields.items():
            if isinstance(entries, list) and len(entries) > limit:
                raise ProtocolError("capacity", f"{quoted(key)}: {len(entries)} entries; a message may have {limit}")
        match fields.get("type"):
            case "spawn":
                return self.spawn(validate(Spawn, fields), now_s)
            case "configure":
                return self.configure(validate(Configure, fields))
            case "navigate":
                return self.navigate(validate(Navigate, fields))
            case "despawn":
                return self.despawn(validate(Despawn, fields))
            case other:
                known = "tick, replay, spawn, configure, navigate or despawn"
                raise ProtocolError("bad_message", f"type: {quoted(other)} is not {known}")

    def spawn(self, message: Spawn, now_s: float) -> Reply:
        seeds = {bot.id: secrets.randbelow(c.MAX_ID + 1) if bot.seed is None else bot.seed for bot in message.bots}
        ids, faults = _each(message.bots, lambda bot: self._spawn(bot, seeds[bot.id], now_s))
        return {"type": "spawned", "ids": ids, "seeds": [seeds[id_] for id_ in ids], "errors": faults}

    def configure(self, message: Configure) -> Reply:
        ids, faults = _each(message.bots, self._configure)
        return {"type": "configured", "ids": ids, "errors": faults}

    def navigate(self, message: Navigate) -> Reply:
        ids, faults = _each(message.bots, self._navigate)
        return {"type": "navigating", "ids": ids, "errors": faults}

    def despawn(self, message: Despawn) -> Reply:
        asked = dict.fromkeys(message.ids)
        ids = [id_ for id_ in asked if id_ in self._roster]
        faults = [self._roster.missing(id_) for id_ in asked if id_ not in self._roster]
        for id_ in asked:
            self._remove(id_)
        return {"type": "despawned", "ids": ids, "errors": faults}

    def expire(self, now_s: float, busy_slots: Container[int]) -> None:
        """Remove whoever has been in no tick for too long. This may be called at any time."""
        for id_ in self._roster.idle_since(now_s - self._commons.settings.idle_timeout_s):
            if id_ not in self._roster.bots or self._roster.bots[id_].slot not in busy_slots:
                self._remove(id_, expired=True)
                self._commons.metrics.expired.inc()

    def close(self) -> None:
        for id_ in self._roster.ids():
            self._remove(id_)
        if self.guide:
            self.guide.close()

    def admit(self, tick: Tick, now_s: float) -> tuple[Array, Array, list[BotFault]]:
        """Take in a tick as it arrives: record its people, and return its bots' slots and states, and its faults."""
        if gap := self.clock.advance(tick.header):
            self._commons.metrics.gaps.inc(gap)
        states = tick.states
        slots, all_bots = self._roster.name(states[:, c.ID].astype(np.int64).tolist(), now_s)
        if all_bots:
            return slots, states, tick.faults
        people, recorder = states[slots == PERSON], self._commons.recorder
        if recorder and len(people) and tick.header.type == "tick":
            who = [self._roster.people[id_] for id_ in people[:, c.ID].tolist()]
            time_s, hello = self.clock.time_s(tick.header), self.hello
            recorder.record(journal.Entry(time_s, who, people, hello.engine, hello.units_per_metre))
        missing = [self._roster.missing(int(id_)) for id_ in states[slots == UNKNOWN, c.ID].tolist()]
        return slots[slots >= 0], states[slots >= 0], tick.faults + missing

    def _spawn(self, bot: NewBot, seed: int, now_s: float) -> None:
        commons = self._commons
        if bot.id not in self._roster and len(self._roster) >= commons.settings.max_connection_bots:
            commons.metrics.refused("bots")
            raise _RefusedError(bot.id, "capacity", f"a connection has at most {len(self._roster)} bots")
        if bot.player is not None:
            self._spawn_person(bot, bot.player, now_s)
            return
        self._check_controls(bot)
        live = self._roster.bots.get(bot.id)
        slot = live.slot if live else commons.models.take_slot(self.model)
        if slot is None:
            commons.metrics.refused("bots")
            raise _RefusedError(bot.id, "capacity", "the server is full: it has as many bots as --max-bots allows")
        self._roster.add(bot.id, Bot(slot, seed), now_s)
        commons.census.add(Count.BOTS, live is None)
        self.model.pool.spawn(slot, seed, bot)
        if self.guide:
            self.guide.forget(bot.id)

    def _spawn_person(self, bot: NewBot, player: str, now_s: float) -> None:
        if self._commons.recorder is None:
            raise _RefusedError(bot.id, "invalid_value", "player: this server is not recording; start it with --record")
        if extra := bot.model_fields_set - {"id", "player", "seed"}:
            raise _RefusedError(bot.id, "invalid_value", f"{min(extra)}: a recorded player takes no controls")
        self._remove(bot.id)
        self._roster.add(bot.id, Person(player, uuid.uuid4().hex[:16]), now_s)

    def _configure(self, bot: BotControls) -> None:
        slot = self._live(bot.id).slot
        self._check_controls(bot)
        self.model.pool.configure(slot, bot)

    def _navigate(self, order: Order) -> None:
        bot, navigation = self._live(order.id), self._commons.navigation
        if navigation is None:
            raise _RefusedError(order.id, "unknown_map", "this server has no maps; start it with --map")
        self.guide = self.guide or navigation.for_match(self.convention)
        if fault := self.guide.set(order, bot.seed, self.model.pool.identity(bot.slot)):
            raise _RefusedError(**fault)

    def _live(self, id_: int) -> Bot:
        if id_ not in self._roster.bots:
            raise _RefusedError(**self._roster.missing(id_))
        return self._roster.bots[id_]

    def _remove(self, id_: int, expired: bool = False) -> None:
        if bot := self._roster.remove(id_, expired):
            self._commons.census.add(Count.BOTS, -1)
            self._commons.models.free_slot(self.model, bot.slot)
            if self.guide:
                self.guide.forget(id_)

    def _check_controls(self, bot: BotControls) -> None:
        identities, buttons = self.model.pool.identities, self.model.manifest.buttons
        if bot.identity is not None and bot.identity not in identities:
            message = f"identity: {quoted(bot.identity)} is not one of {', '.join(identities)}"
            raise _RefusedError(bot.id, "unknown_identity", message[:500])
        if lacking := bot.thresholds.keys() - buttons:
            message = f"thresholds: the model has no {min(lacking)} button, only {', '.join(buttons)}"
            raise _RefusedError(bot.id, "invalid_value", message)


def _each(entries: Sequence[Entry], apply: Callable[[Entry], None]) -> tuple[list[int], list[BotFault]]:
    """The ids for which `apply` succeeded, and the others' faults."""
    _check_unique(entry.id for entry in entries)
    ids, faults = [], []
    for entry in entries:
        try:
            apply(entry)
        except _RefusedError as refusal:
            faults.append(refusal.fault)
        else:
            ids.append(entry.id)
    return ids, faults


def _check_unique(ids: Iterable[int]) -> None:
    for id_, count in Counter(ids).most_common(1):
        if count > 1:
            raise ProtocolError("bad_message", f"bots: id {id_} appears more than once")
