"""A match's members: its bots, its recorded people, and the answers to the messages that change them."""

import secrets
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from sparring.protocol import columns as c
from sparring.protocol.codec import validate
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotCode, BotFault, ProtocolError, quoted
from sparring.protocol.journal import Person
from sparring.protocol.messages import BotControls, Configure, Despawn, Hello, NewBot, Spawn
from sparring.protocol.navigation import Navigate, Order
from sparring.serving.counts import Count
from sparring.serving.match.resources import Resources
from sparring.serving.match.roster import Bot, Roster
from sparring.settings import Settings

if TYPE_CHECKING:
    from sparring.navigation.live.match import MatchNavigation

Reply = dict[str, Any]
Entry = TypeVar("Entry", bound=BotControls | Order)


class _RefusedError(Exception):
    def __init__(self, id: int, code: BotCode, message: str) -> None:
        self.fault = BotFault(id=id, code=code, message=message)


class Session:
    """Its control messages must not be handled while one of its ticks waits or runs."""

    def __init__(self, hello: Hello, resources: Resources) -> None:
        self.hello, self.model = hello, resources.models.find(hello.model)
        self.convention = Convention(hello.engine, hello.units_per_metre)
        self.navigation: MatchNavigation | None = None
        self._resources, self.roster = resources, Roster()

    def control(self, fields: dict[str, Any]) -> Reply:
        """Answer any message but a tick."""
        # Checking the entries that fit in one message would take most of a second.
        limit = 2 * max(self._resources.settings.max_connection_bots, Settings.max_connection_bots)
        for key, entries in fields.items():
            if isinstance(entries, list) and len(entries) > limit:
                raise ProtocolError("capacity", f"{quoted(key)}: {len(entries)} entries; a message may have {limit}")
        match fields.get("type"):
            case "spawn":
                return self.spawn(validate(Spawn, fields))
            case "configure":
                return self.configure(validate(Configure, fields))
            case "navigate":
                return self.navigate(validate(Navigate, fields))
            case "despawn":
                return self.despawn(validate(Despawn, fields))
            case other:
                known = "tick, replay, spawn, configure, navigate or despawn"
                raise ProtocolError("bad_message", f"type: {quoted(other)} is not {known}")

    def spawn(self, message: Spawn) -> Reply:
        seeds = {bot.id: secrets.randbelow(c.MAX_ID + 1) if bot.seed is None else bot.seed for bot in message.bots}
        ids, faults = _each(message.bots, lambda bot: self._spawn(bot, seeds[bot.id]))
        return {"type": "spawned", "ids": ids, "seeds": [seeds[id_] for id_ in ids], "errors": faults}

    def configure(self, message: Configure) -> Reply:
        ids, faults = _each(message.bots, self._configure)
        return {"type": "configured", "ids": ids, "errors": faults}

    def navigate(self, message: Navigate) -> Reply:
        ids, faults = _each(message.bots, self._navigate)
        return {"type": "navigating", "ids": ids, "errors": faults}

    def despawn(self, message: Despawn) -> Reply:
        asked = dict.fromkeys(message.ids)
        ids = [id_ for id_ in asked if id_ in self.roster]
        faults = [self.roster.missing(id_) for id_ in asked if id_ not in self.roster]
        for id_ in asked:
            self._remove(id_)
        return {"type": "despawned", "ids": ids, "errors": faults}

    def idle_ids(self) -> list[int]:
        """Whoever has been in no tick for too long."""
        return self.roster.core.idle_since(self._resources.now() - self._resources.settings.idle_timeout_s)

    def expire(self, ids: Iterable[int]) -> None:
        """This may be called while other bots' ticks wait or run."""
        for id_ in ids:
            self._remove(id_, expired=True)
            self._resources.metrics.expired.inc()

    def close(self) -> None:
        for id_ in self.roster.ids():
            self._remove(id_)
        if self.navigation:
            self.navigation.close()

    def _spawn(self, bot: NewBot, seed: int) -> None:
        resources = self._resources
        if bot.id not in self.roster and len(self.roster) >= resources.settings.max_connection_bots:
            resources.metrics.refused("bots")
            raise _RefusedError(bot.id, "capacity", f"a connection has at most {len(self.roster)} bots")
        if bot.player is not None:
            self._spawn_person(bot, bot.player)
            return
        self._check_controls(bot)
        live = self.roster.bots.get(bot.id)
        slot = live.slot if live else resources.models.take_slot(self.model)
        if slot is None:
            resources.metrics.refused("bots")
            raise _RefusedError(bot.id, "capacity", "the server is full: it has as many bots as --max-bots allows")
        self.roster.add(bot.id, Bot(slot, seed), self._resources.now())
        resources.counts.add(Count.BOTS, live is None)
        self.model.pool.spawn(slot, seed, bot, self.hello.plan_ticks)
        if self.navigation:
            self.navigation.forget(bot.id)

    def _spawn_person(self, bot: NewBot, player: str) -> None:
        if self._resources.recorder is None:
            raise _RefusedError(bot.id, "invalid_value", "player: this server is not recording; start it with --record")
        if extra := bot.model_fields_set - {"id", "player", "seed"}:
            raise _RefusedError(bot.id, "invalid_value", f"{min(extra)}: a recorded player takes no controls")
        self._remove(bot.id)
        self.roster.add(bot.id, Person(player, uuid.uuid4().hex[:16]), self._resources.now())

    def _configure(self, bot: BotControls) -> None:
        slot = self._live(bot.id).slot
        self._check_controls(bot)
        self.model.pool.configure(slot, bot)

    def _navigate(self, order: Order) -> None:
        bot, navigation = self._live(order.id), self._resources.navigation
        if navigation is None:
            raise _RefusedError(order.id, "unknown_map", "this server has no maps; start it with --map")
        self.navigation = self.navigation or navigation.for_match(self.convention)
        if fault := self.navigation.set(order, bot.seed, self.model.pool.identity(bot.slot)):
            raise _RefusedError(**fault)

    def _live(self, id_: int) -> Bot:
        if id_ not in self.roster.bots:
            raise _RefusedError(**self.roster.missing(id_))
        return self.roster.bots[id_]

    def _remove(self, id_: int, expired: bool = False) -> None:
        if bot := self.roster.remove(id_, expired):
            self._resources.counts.add(Count.BOTS, -1)
            self._resources.models.free_slot(self.model, bot.slot)
            if self.navigation:
                self.navigation.forget(id_)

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
