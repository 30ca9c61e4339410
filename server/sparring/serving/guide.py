"""One match's navigating bots: their orders in, and at each tick where they look and how they move."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.follow import Route, steer
from sparring.navigation.maps import Map
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotCode, BotFault, quoted
from sparring.protocol.navigation import Order
from sparring.serving.navigation_planner import Planner, Share
from sparring.serving.navigation_process import Errand
from sparring.serving.navigation_squad import STANDING, Squad, Walker, serials

MAX_TEAM_BOTS, MAX_MATCH_BOTS, MAX_WORKER_BOTS = 32, 128, 512
"""They bound the time of one plan, and the planning process's memory: a bot can hold a distance to every cell."""
MAX_REPLY_ROUTES = 32
"""Others wait for the next reply, which so stays within an engine's socket buffer."""
SPEED_LIMITS_M_S = (0.5, 50.0)
STALE_S = 6.0
"""A route this old has run out."""
WATCH_ID = c.MAX_ID + 1
"""The `target_id` of a place being watched, which nobody in a game can have."""
WATCH_SIZE = 0.03
"""The height given to that place, over its distance. The model misses a hidden target by about its apparent size."""
_JUMP = c.JUMP - c.INPUTS.start


class Guide:
    def __init__(self, maps: Mapping[str, Map], planner: Planner, convention: Convention) -> None:
        self._maps, self._planner, self._convention, self._share = maps, planner, convention, Share()
        self._walkers: dict[int, Walker] = {}
        self._squads: dict[tuple[str, int], Squad] = {}
        self._unsent: dict[int, Route] = {}
        self._time_s = 0.0
        self._decimals = math.ceil(math.log10(1000 * convention.metres))  # to a millimetre, which keeps JSON short

    def set(self, order: Order, seed: int, identity: str) -> BotFault | None:
        """A refused order leaves the bot with the one it had."""
        if order.goal is None:
            self.forget(order.id)
            return None
        level = self._maps.get(order.map or next(iter(self._maps)))
        if level is None:
            return _fault(order, "unknown_map", f"map: {quoted(order.map)} is not one of {', '.join(self._maps)}")
        speed_m_s = order.speed and order.speed * self._convention.metres
        if fault := self._check(order, level, speed_m_s) or self._check_room(order, level):
            return fault
        goal = order.goal if isinstance(order.goal, str) else self._convention.canonical_points(np.array(order.goal))
        errand = Errand(next(serials), goal, seed, identity, order.enemy_spawns, speed_m_s)

        walker, key = self._walkers.get(order.id), (level.name, order.team)
        if walker and walker.squad is self._squads.get(key):
            walker.errand, walker.failed = errand, False  # it keeps to its old route until there is a new one
            self._unsent.pop(order.id, None)
        else:
            self.forget(order.id)
            squad = self._squads[key] = self._squads.get(key) or Squad(level, order.team, self._unsent)
            walker = self._walkers[order.id] = Walker(order.id, squad, errand)
            self._planner.bots += 1
        walker.squad.add(walker)
        return None

    def forget(self, bot: int) -> None:
        if walker := self._walkers.pop(bot, None):
            self._planner.bots -= 1
            self._unsent.pop(bot, None)
            squad = walker.squad
            del squad.walkers[bot]
            if not squad.walkers:
                self._planner.drop(self._share, self._squads.pop((squad.level.name, squad.number)))

    def close(self) -> None:
        for bot in list(self._walkers):
            self.forget(bot)

    def before(self, time_s: float, states: Array) -> None:
        """Note a tick's canonical states (n, WIDTH), and give each bot that has no target its place to watch."""
        self._time_s, squads = time_s, {}
        for row, walker in self._rows(states):
            walker.state = state = states[row].copy()
            walker.named_s, squads[walker.squad.key] = time_s, walker.squad
            if _fighting(state):
                walker.sighting = state
            if walker.route and time_s - walker.began_s > STALE_S:
                walker.route = None
            if state[c.TARGET_ID] < 0 and walker.route and (watch := walker.route.watch) is not None:
                _show(states[row], watch)
            # An input that the game does not report is the one that was sent, which is not the model's own.
            for column, sent in zip((c.MOVE.start, c.MOVE.start + 1, c.JUMP), walker.steering, strict=True):
                if math.isnan(state[column]):
                    states[row, column] = sent
        for squad in squads.values():
            if squad.due(time_s):
                self._planner.ask(self._share, squad)

    def after(self, states: Array, views: Array, inputs: Array) -> list[dict[str, Any]]:
        """Steer by `inputs` (n, 7) each bot that is not fighting, for its next view. Returns the reply's `routes`."""
        for row, walker in self._rows(states):
            state = states[row]
            if _fighting(state):
                walker.steering = STANDING._make((inputs[row, 0], inputs[row, 1], inputs[row, _JUMP]))
                continue
            route, age_s = walker.route, self._time_s - walker.began_s
            walker.steering = steer(route, state[c.EYE], views[row, 0, 0], age_s) if route else STANDING
            inputs[row, 0], inputs[row, 1], inputs[row, _JUMP] = walker.steering
        bots = list(itertools.islice(self._unsent, MAX_REPLY_ROUTES))
        return [self._entry(bot, self._unsent.pop(bot)) for bot in bots]

    def _rows(self, states: Array) -> list[tuple[int, Walker]]:
        walkers = self._walkers
        return [(row, walkers[bot]) for row, bot in enumerate(states[:, c.ID].tolist()) if bot in walkers]

    def _entry(self, bot: int, route: Route) -> dict[str, Any]:
        def in_game(points: Array) -> Any:
            return self._convention.game_points(points).round(self._decimals).tolist()

        watch = None if route.watch is None else in_game(route.watch)
        entry = {"id": bot, "points": in_game(route.points), "watch": watch, "arrived": bool(route.arrived)}
        return entry | {"error": {"code": "unreachable", "message": route.error}} if route.error else entry

    def _check(self, order: Order, level: Map, speed_m_s: float | None) -> BotFault | None:
        regions = [("goal", order.goal), *(("enemy_spawns", name) for name in order.enemy_spawns)]
        for key, name in regions:
            try:
                if isinstance(name, str):
                    level.check_region(name)
            except SparringError as error:
                return _fault(order, "unknown_region", f"{key}: {error}")
        if speed_m_s is not None and not SPEED_LIMITS_M_S[0] <= speed_m_s <= SPEED_LIMITS_M_S[1]:
            low, high = (limit / self._convention.metres for limit in SPEED_LIMITS_M_S)
            return _fault(order, "invalid_value", f"speed: {order.speed:g} is not from {low:g} to {high:g} a second")
        return None

    def _check_room(self, order: Order, level: Map) -> BotFault | None:
        squad, new = self._squads.get((level.name, order.team)), order.id not in self._walkers
        for whole, count, limit in (
            ("a team", len(squad.walkers.keys() - {order.id}) + 1 if squad else 1, MAX_TEAM_BOTS),
            ("a match", len(self._walkers) + new, MAX_MATCH_BOTS),
            ("a server's worker", self._planner.bots + new, MAX_WORKER_BOTS),
        ):
            if count > limit:
                return _fault(order, "capacity", f"{whole} has at most {limit} navigating bots")
        return None


def _fighting(state: Array) -> bool:
    return bool(state[c.VISIBLE] > 0 and state[c.TARGET_ID] >= 0)


def _show(state: Array, watch: Array) -> None:
    """Make a place (3,) the hidden target in one bot's row."""
    state[c.TARGET_ID], state[c.VISIBLE], state[c.PROJECTILE] = WATCH_ID, 0, 0
    state[c.TARGET], state[c.TARGET_VELOCITY] = watch, 0
    state[c.TARGET_HEIGHT] = WATCH_SIZE * max(math.dist(watch.tolist(), state[c.EYE].tolist()), 1)


def _fault(order: Order, code: BotCode, message: str) -> BotFault:
    return BotFault(id=order.id, code=code, message=message[:1000])
