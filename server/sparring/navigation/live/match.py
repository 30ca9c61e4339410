"""One match's navigating bots: their orders in, and at each tick where they look and how they move."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.live.follower import STEERED, RouteFollower
from sparring.navigation.live.messages import BotOrder
from sparring.navigation.live.planner_process import MatchQueue, PlannerProcess
from sparring.navigation.live.team import LiveTeam, serials
from sparring.navigation.maps import Map
from sparring.navigation.planner.route import Route
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotCode, BotFault, quoted
from sparring.protocol.navigation import Order

MAX_TEAM_BOTS, MAX_MATCH_BOTS, MAX_WORKER_BOTS = 32, 64, 256
"""They bound the time of one plan, and the planning process's memory: a bot can hold a distance to every cell."""
MAX_REPLY_ROUTES = 32
"""Others wait for the next reply, which so stays within an engine's socket buffer."""
SPEED_LIMITS_M_S = (0.5, 50.0)
_STEERED_INPUTS = np.array(STEERED) - c.INPUTS.start


class MatchNavigation:
    def __init__(self, maps: Mapping[str, Map], planner: PlannerProcess, convention: Convention) -> None:
        self._maps, self._planner, self._convention, self._queue = maps, planner, convention, MatchQueue()
        self._followers: dict[int, RouteFollower] = {}
        self._teams: dict[tuple[str, int], LiveTeam] = {}
        self._team_of: dict[int, LiveTeam] = {}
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
        canonical = BotOrder(next(serials), goal, seed, identity, order.enemy_spawns, speed_m_s)

        follower, key = self._followers.get(order.id), (level.name, order.team)
        team = self._teams.get(key)
        if follower and team and order.id in team.followers:
            follower.order, follower.failed = canonical, False  # it keeps to its old route until there is a new one
            self._unsent.pop(order.id, None)
        else:
            self.forget(order.id)
            team = self._teams[key] = self._teams.get(key) or LiveTeam(level, order.team, self._unsent)
            self._team_of[order.id] = team
            follower = self._followers[order.id] = RouteFollower(canonical)
            self._planner.bots += 1
        team.add(order.id, follower)
        return None

    def set_tactics(self, bot: int, tactics: _core.Tactics) -> None:
        if follower := self._followers.get(bot):
            follower.pushes = tactics.stance == _core.Stance.push
            follower.uses_keys = tactics.movement == _core.Movement.keys

    def forget(self, bot: int) -> None:
        if team := self._team_of.pop(bot, None):
            self._planner.bots -= 1
            self._unsent.pop(bot, None)
            del self._followers[bot], team.followers[bot]
            if not team.followers:
                self._planner.drop(self._queue, self._teams.pop((team.level.name, team.number)))

    def close(self) -> None:
        for bot in list(self._followers):
            self.forget(bot)

    def before(self, time_s: float, states: Array) -> None:
        """Note a tick's canonical states (n, WIDTH), and give each bot that has no target its place to watch."""
        rows, followers = self._find(states)
        if not rows:
            return
        # A match has few bots, and plain floats cost them less than numpy's calls do.
        self._time_s, table = time_s, states[rows].tolist()
        for follower, state in zip(followers, table, strict=True):
            follower.note(time_s, state)
        states[rows] = table
        for team in dict.fromkeys(self._team_of[state[c.ID]] for state in table):
            if team.due(time_s):
                self._planner.ask(self._queue, team)

    def after(
        self, states: Array, views: Array, inputs: Array, engaged: Callable[[int], bool] = lambda row: False
    ) -> list[dict[str, Any]]:
        """Steer by `inputs` (n, 7) each bot that is not `engaged`, for its next view. Returns the reply's `routes`."""
        rows, followers = self._find(states)
        if rows:
            cells = np.array(rows)[:, None], _STEERED_INPUTS
            choices = zip(followers, views[rows, 0, 0].tolist(), inputs[cells].tolist(), rows, strict=True)
            inputs[cells] = [each.move(self._time_s, yaw_deg, own, engaged(row)) for each, yaw_deg, own, row in choices]
        bots = list(itertools.islice(self._unsent, MAX_REPLY_ROUTES))
        return [self._entry(bot, self._unsent.pop(bot)) for bot in bots]

    def _find(self, states: Array) -> tuple[list[int], list[RouteFollower]]:
        """The rows of the bots that navigate, and those bots."""
        ids = states[:, c.ID].tolist()
        rows = [row for row, bot in enumerate(ids) if bot in self._followers]
        return rows, [self._followers[ids[row]] for row in rows]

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
        team, new = self._teams.get((level.name, order.team)), order.id not in self._followers
        for whole, count, limit in (
            ("a team", len(team.followers.keys() - {order.id}) + 1 if team else 1, MAX_TEAM_BOTS),
            ("a match", len(self._followers) + new, MAX_MATCH_BOTS),
            ("a server's worker", self._planner.bots + new, MAX_WORKER_BOTS),
        ):
            if count > limit:
                return _fault(order, "capacity", f"{whole} has at most {limit} navigating bots")
        return None


def _fault(order: Order, code: BotCode, message: str) -> BotFault:
    return BotFault(id=order.id, code=code, message=message[:1000])
