"""A match's members: its bots and its recorded people, and the changes that a game may make to each."""

import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sparring import _core
from sparring.aim.styles import UnknownIdentityError
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotRefusedError, quoted
from sparring.protocol.journal import new_episode
from sparring.protocol.messages import PERSON_CONTROLS, BotControls, Hello, NewBot
from sparring.protocol.navigation import NewBlock, NewItem, NewLink, Order
from sparring.serving.counts import Count
from sparring.serving.match.resources import Resources
from sparring.serving.match.roster import Bot, Roster

if TYPE_CHECKING:
    from sparring.navigation.live.match import MatchNavigation

NO_MAPS = "this server has no maps; start it with --map"


class Session:
    """Its members must not be changed while one of its ticks waits or runs."""

    def __init__(self, hello: Hello, resources: Resources) -> None:
        self.hello, self.model = hello, resources.models.find(hello.model)
        self.convention = Convention(hello.engine, hello.units_per_metre)
        self.navigation: MatchNavigation | None = None
        self._resources, self.roster = resources, Roster()

    def spawn(self, bot: NewBot) -> int:
        """Returns its seed."""
        if bot.id not in self.roster and len(self.roster) >= self._resources.settings.max_connection_bots:
            self._resources.metrics.refused("bots")
            raise BotRefusedError(bot.id, "capacity", f"a connection has at most {len(self.roster)} bots")
        seed = secrets.randbelow(c.MAX_ID + 1) if bot.seed is None else bot.seed
        if bot.player is None:
            self._spawn_bot(bot, seed)
        else:
            self._spawn_person(bot, bot.player)
        return seed

    def configure(self, bot: BotControls) -> None:
        if bot.id in self.roster.people:
            _check_person(bot)
            self.roster.senses[bot.id].configure(bot, self.convention.metres)
            return
        slot = self._live(bot.id).slot
        self._check_controls(bot)
        self.model.pool.configure(slot, bot, self.convention.metres)
        if "map" in bot.model_fields_set:
            self.model.pool.set_ground(slot, self._ground(bot))
        if self.navigation:
            self.navigation.take_controls(bot.id, self.model.pool.core.controls(slot))

    def navigate(self, order: Order) -> None:
        bot, navigation, pool = self._live(order.id), self._navigation(order.id), self.model.pool
        own, identity = pool.core.controls(bot.slot), pool.identity(bot.slot)
        grounds = self._resources.navigation.grounds if self._resources.navigation else {}
        known_maps = [name for name, ground in grounds.items() if ground is own.tactics.ground]
        level = order.map or next(iter(known_maps or grounds))
        team = order.team if "team" in order.model_fields_set else int(own.team or 0)
        placed = order.model_copy(update={"map": level, "team": team})
        navigation.order(placed, identity, bot.seed, pool.styles.is_group(identity))
        if not order.stops:
            pool.set_ground(bot.slot, grounds[level])
            navigation.take_controls(order.id, own)

    def block(self, block: NewBlock) -> None:
        self._navigation(block.id).block(block)

    def link(self, link: NewLink) -> None:
        self._navigation(link.id).link(link)

    def place_item(self, item: NewItem) -> None:
        self._navigation(item.id).place_item(item)

    def free(self, id_: int) -> None:
        self._navigation(id_).free(id_)

    def despawn(self, id_: int) -> None:
        missing = None if id_ in self.roster else self.roster.missing(id_)
        self._remove(id_)
        if missing:
            raise BotRefusedError(**missing)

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

    def _spawn_bot(self, bot: NewBot, seed: int) -> None:
        resources = self._resources
        self._check_controls(bot)
        live = self.roster.bots.get(bot.id)
        slot = live.slot if live else resources.models.take_slot(self.model)
        if slot is None:
            resources.metrics.refused("bots")
            raise BotRefusedError(bot.id, "capacity", "the server is full: it has as many bots as --max-bots allows")
        if live:
            self._count_pulls(slot)
            bot = _with_steered_skill(bot, self.model.pool.core.controls(slot))
        self.roster.add(bot.id, Bot(slot, seed), self._resources.now())
        resources.counts.add(Count.BOTS, live is None)
        self.model.pool.spawn(slot, seed, bot, self.hello.plan_ticks, self.convention.metres)
        if bot.map:
            self.model.pool.set_ground(slot, self._ground(bot))
        if self.navigation:
            self.navigation.forget(bot.id)

    def _spawn_person(self, bot: NewBot, player: str) -> None:
        if self._resources.recorder is None:
            raise BotRefusedError(
                bot.id, "invalid_value", "player: this server is not recording; start it with --record"
            )
        _check_person(bot)
        if "\0" in player:
            raise BotRefusedError(
                bot.id, "invalid_value", "player: a recording cannot hold a name with a NUL character"
            )
        self._remove(bot.id)
        self.roster.add(bot.id, new_episode(player), self._resources.now())
        if bot.model_fields_set & {*PERSON_CONTROLS}:
            self.roster.senses[bot.id].configure(bot, self.convention.metres)

    def _navigation(self, id_: int) -> "MatchNavigation":
        if self._resources.navigation is None:
            raise BotRefusedError(id_, "unknown_map", NO_MAPS)
        self.navigation = self.navigation or self._resources.navigation.for_match(self.convention)
        return self.navigation

    def _live(self, id_: int) -> Bot:
        if id_ not in self.roster.bots:
            raise BotRefusedError(**self.roster.missing(id_))
        return self.roster.bots[id_]

    def _remove(self, id_: int, expired: bool = False) -> None:
        if bot := self.roster.remove(id_, expired):
            self._count_pulls(bot.slot)
            self._resources.counts.add(Count.BOTS, -1)
            self._resources.models.free_slot(self.model, bot.slot)
            if self.navigation:
                self.navigation.forget(id_)

    def _count_pulls(self, slot: int) -> None:
        """At the end of a bot's life, so that its ticks pay nothing for it."""
        every, seeded = self.model.pool.core.pulls(slot)
        if every:
            self._resources.metrics.pulls["model"].inc(every - seeded)
            self._resources.metrics.pulls["rule"].inc(seeded)

    def _ground(self, bot: BotControls) -> _core.Ground | None:
        if bot.map is None:
            return None
        if self._resources.navigation is None:
            raise BotRefusedError(bot.id, "unknown_map", NO_MAPS)
        grounds = self._resources.navigation.grounds
        if bot.map not in grounds:
            message = f"map: {quoted(bot.map)} is not one of {', '.join(grounds)}"
            raise BotRefusedError(bot.id, "unknown_map", message)
        return grounds[bot.map]

    def _check_controls(self, bot: BotControls) -> None:
        self._ground(bot)
        buttons = self.model.manifest.buttons
        if bot.identity is not None:
            try:
                self.model.pool.styles.check(bot.identity)
            except UnknownIdentityError as error:
                raise BotRefusedError(bot.id, "unknown_identity", f"identity: {error}"[:500]) from error
        if lacking := bot.thresholds.keys() - buttons:
            message = f"thresholds: the model has no {min(lacking)} button, only {', '.join(buttons)}"
            raise BotRefusedError(bot.id, "invalid_value", message)


def _check_person(person: BotControls) -> None:
    if extra := person.model_fields_set - {"id", "player", "seed", *PERSON_CONTROLS}:
        message = f"{min(extra)}: a recorded player takes no controls but {', '.join(PERSON_CONTROLS)}"
        raise BotRefusedError(person.id, "invalid_value", message)


def _with_steered_skill(bot: NewBot, last_life: _core.Controls) -> NewBot:
    """Games spawn a bot again for each life, and a fair match takes many lives to find."""
    if bot.kill_share and last_life.kill_share and last_life.skill is not None:
        return bot.model_copy(update={"skill": last_life.skill})
    return bot
