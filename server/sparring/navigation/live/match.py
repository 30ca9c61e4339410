"""One match's orders and changes to its maps, checked and handed to the core, which does each tick's work."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.live.site import Site
from sparring.navigation.walker.runner import WalkRunner
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotRefusedError, quoted
from sparring.protocol.navigation import ITEM_KINDS, LINK_KINDS, RUN_M_S, NewBlock, NewItem, NewLink, Order

MAX_TEAM_BOTS, MAX_MATCH_BOTS, MAX_CHANGES, MAX_ITEMS = 32, 64, 256, 512
"""They bound the time of one tick."""
SPEED_LIMITS_M_S = (0.5, 50.0)


class _Member(NamedTuple):
    team: tuple[str, int]
    usual_urgency: float


class MatchNavigation:
    """Its methods raise BotRefusedError, and then change nothing."""

    def __init__(self, sites: Mapping[str, Site], runner: WalkRunner, convention: Convention) -> None:
        self._sites, self._runner, self._convention = sites, runner, convention
        self.core = _core.Navigation(convention.core, runner.batch)
        self._members: dict[int, _Member] = {}
        self._changes: set[int] = set()
        self._items: set[int] = set()
        self.needs_crouch = False
        """Whether a bot has been sent across a map with places that it must crouch in."""

    def order(self, order: Order, identity: str, seed: int, is_group: bool) -> None:
        """If the identity stands for a group of players, the seed picks one to walk as."""
        if order.stops:
            self.forget(order.id)
            return
        site = self._site(order.id, order.map)
        name, region, point = "", None, None
        if isinstance(order.goal, str):
            name, region = order.goal, _region(order.id, site, "goal", order.goal)
        elif order.goal:
            name, point = "({:.9g}, {:.9g}, {:.9g})".format(*order.goal), self._canonical(order.goal).tolist()
        spawns = [_region(order.id, site, "enemy_spawns", each) for each in order.enemy_spawns]
        top_m_s, team = self._top_speed_m_s(order), (site.level.name, order.team)
        self._check_room(order.id, team)
        self.core.order(
            order.id,
            *team,
            goal_name=name,
            region=region,
            point=point,
            enemy_spawns=spawns,
            seed=seed << 32 | zlib.crc32(identity.encode()),
            style=self._runner.style(identity, seed if is_group else None),
            top_m_s=top_m_s,
            full_m_s=self._runner.full_m_s(top_m_s),
        )
        self._members[order.id] = _Member(team, self._runner.usual_urgency(identity))
        self.needs_crouch |= site.needs_crouch

    def take_controls(self, bot: int, controls: _core.Controls) -> None:
        if member := self._members.get(bot):
            urgency = controls.tactics.urgency
            self.core.set_manner(bot, member.usual_urgency if urgency is None else urgency, controls)

    def forget(self, bot: int) -> None:
        if self._members.pop(bot, None):
            self.core.forget(bot)

    def block(self, block: NewBlock) -> None:
        site = self._site_to_change(block.id, block.map)
        if (block.region is None) == (block.box is None):
            raise BotRefusedError(block.id, "invalid_value", "a block has either a region or a box")
        region = _region(block.id, site, "region", block.region) if block.region else None
        box = np.sort(self._canonical(block.box), axis=0).tolist() if block.box else None
        self.core.block(block.id, site.level.name, region, box)
        self._items.discard(block.id)
        self._changes.add(block.id)

    def link(self, link: NewLink) -> None:
        name = self._site_to_change(link.id, link.map).level.name
        start, end = self._canonical([link.start, link.end]).tolist()
        if not self.core.link(link.id, name, LINK_KINDS.index(link.kind), start, end, link.both_ways):
            raise BotRefusedError(
                link.id, "invalid_value", f"start and end must each be within 2.5 m of {name}'s floor"
            )
        self._items.discard(link.id)
        self._changes.add(link.id)

    def place_item(self, item: NewItem) -> None:
        if item.id not in self._items and len(self._items) >= MAX_ITEMS:
            raise BotRefusedError(item.id, "capacity", f"a match has at most {MAX_ITEMS} items")
        if (item.weapon is None) == (item.kind in ("weapon", "ammo")):
            raise BotRefusedError(
                item.id, "invalid_value", "weapon: it is for the kinds weapon and ammo, which need it"
            )
        name, position = self._site(item.id, item.map).level.name, self._canonical(item.position).tolist()
        self.core.place_item(item.id, name, ITEM_KINDS.index(item.kind), position, item.weapon or 0, item.worth)
        self._changes.discard(item.id)
        self._items.add(item.id)

    def free(self, change: int) -> None:
        self._changes.discard(change)
        self._items.discard(change)
        self.core.free(change)

    def begin_tick(self, tick: _core.Tick) -> None:
        self._runner.run_for(self.core)
        self.core.begin_tick(tick)

    def _canonical(self, points: list[float] | list[list[float]]) -> Array:
        return self._convention.canonical_points(np.array(points))

    def _site(self, id_: int, name: str | None) -> Site:
        site = self._sites.get(name or next(iter(self._sites)))
        if site is None:
            raise BotRefusedError(id_, "unknown_map", f"map: {quoted(name)} is not one of {', '.join(self._sites)}")
        self.core.add_site(site.level.name, site.ground, site.habits)
        return site

    def _site_to_change(self, id_: int, name: str | None) -> Site:
        if id_ not in self._changes and len(self._changes) >= MAX_CHANGES:
            raise BotRefusedError(id_, "capacity", f"a match has at most {MAX_CHANGES} blocks and links")
        return self._site(id_, name)

    def _top_speed_m_s(self, order: Order) -> float:
        speed_m_s = order.speed * self._convention.metres if order.speed else RUN_M_S
        if not SPEED_LIMITS_M_S[0] <= speed_m_s <= SPEED_LIMITS_M_S[1]:
            low, high = (limit / self._convention.metres for limit in SPEED_LIMITS_M_S)
            raise BotRefusedError(
                order.id, "invalid_value", f"speed: {order.speed:g} is not from {low:g} to {high:g} a second"
            )
        return speed_m_s

    def _check_room(self, bot: int, team: tuple[str, int]) -> None:
        others = Counter(member.team for id_, member in self._members.items() if id_ != bot)
        for whole, count, limit in (
            ("a team", others[team], MAX_TEAM_BOTS),
            ("a match", others.total(), MAX_MATCH_BOTS),
        ):
            if count >= limit:
                raise BotRefusedError(bot, "capacity", f"{whole} has at most {limit} navigating bots")


def _region(id_: int, site: Site, key: str, name: str) -> _core.Region:
    try:
        return site.region(name)
    except SparringError as error:
        raise BotRefusedError(id_, "unknown_region", f"{key}: {error}") from error
