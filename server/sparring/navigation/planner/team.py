"""The planner: routes for the bots that share danger and a prediction of the enemy."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.navigation.maps import OFF_MAP_M, Map
from sparring.navigation.maps.mesh import EYE_M
from sparring.navigation.planner import formation
from sparring.navigation.planner.bot import BotPlanner
from sparring.navigation.planner.danger import DangerAssignment, DangerTracker, Pose
from sparring.navigation.planner.flow_field import FlowField
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.local_search import Surroundings
from sparring.navigation.planner.route import Route
from sparring.navigation.planner.style import Style
from sparring.protocol.navigation import RUN_M_S

_CHEST_M = 1.1


class Observation(NamedTuple):
    position: Array
    """(3,) at or above the floor, such as the eye."""
    view_deg: Array
    enemy: Array | None = None
    """(3,) where an enemy in sight is."""
    enemy_id: int = -1


class TeamPlanner:
    def __init__(self, level: Map) -> None:
        self._level = level
        self._members: dict[int, BotPlanner] = {}
        """In marching order."""
        self._danger = DangerTracker(level.patches)
        self._time_s = -np.inf

    def order(
        self,
        bot: int,
        goal: str | Array,
        *,
        seed: int,
        identity: str,
        enemy_spawns: Sequence[str] = (),
        speed_m_s: float | None = None,
    ) -> None:
        """Send a bot to a region or a point (3,). An unknown region, or a point off the map, is a SparringError."""
        level = self._level
        spawns = [level.patches.of_cell[level.region_cells(name)] for name in set(enemy_spawns)]
        member = BotPlanner(
            level,
            Goal.on(level, goal),
            Style(seed, identity),
            speed_m_s or RUN_M_S,
            np.unique(np.concatenate([[], *spawns])),
        )
        self._members[bot] = member
        self._tell_spawns()

    def remove(self, bot: int) -> None:
        self._members.pop(bot, None)
        self._tell_spawns()

    def _tell_spawns(self) -> None:
        spawns = np.concatenate([[], *(member.spawns for member in self._members.values())])
        self._danger.enemies.set_spawns(np.unique(spawns).astype(int))

    def plan(self, time_s: float, seen: Mapping[int, Observation]) -> dict[int, Route]:
        """A route for each ordered bot in `seen`. Call it every 100 ms, and when a bot enters a new area."""
        time_s = self._time_s = max(time_s, self._time_s)
        routes = self._place(time_s, {bot: seen[bot] for bot in self._members if bot in seen})
        self._rank([bot for bot in self._members if bot in seen and bot not in routes])
        members = {bot: member for bot, member in self._members.items() if bot in seen and bot not in routes}
        if not members:
            return routes
        level = self._level
        poses = {
            bot: Pose(member.point, level.patches.of_cell[member.cell], seen[bot].view_deg[0], member.heading)
            for bot, member in members.items()
        }
        enemies = {seen[bot].enemy_id: enemy for bot in members if (enemy := seen[bot].enemy) is not None}
        cells = level.locate(np.array(list(enemies.values())))[2] if enemies else np.empty(0, int)
        assignments = self._danger.update(time_s, poses, dict(zip(enemies, level.patches.of_cell[cells], strict=True)))
        for bot, member in members.items():
            member.stance = assignments[bot].stance(member.to_goal_m, member.fighting)
        file = list(members.values())
        for place, bot in enumerate(members):
            routes[bot] = self._route(file[:place], file[place], file[place + 1 :], assignments[bot])
        return routes

    def _place(self, time_s: float, seen: Mapping[int, Observation]) -> dict[int, Route]:
        """Find each bot's floor and flow field. Returns the errors of those that cannot reach their goal."""
        if not seen:
            return {}
        level, errors = self._level, {}
        positions = np.clip(np.array([state.position for state in seen.values()], float), -1e8, 1e8)
        for bot, position, area, point, cell in zip(seen, positions, *level.locate(positions), strict=True):
            member = self._members[bot]
            if not math.dist(position[:2], point[:2]) <= OFF_MAP_M:
                errors[bot] = f"the bot is not on {level.name}: check the map's `engine` and `units_per_metre`"
                continue
            member.place(time_s, area, point, cell, seen[bot].enemy is not None)
            flow = member.flow = member.flow or self._flow_field(member)
            member.to_go_m, member.to_goal_m = flow.to_go_m.item(cell), flow.to_goal_m.item(cell)
            if math.isinf(member.to_go_m) and not member.arrived:
                errors[bot] = f"{member.goal.name} is unreachable from where the bot stands on {level.name}"
        return {bot: Route(np.empty((0, 3)), None, False, error) for bot, error in errors.items()}

    def _flow_field(self, member: BotPlanner) -> FlowField:
        for mate in self._members.values():
            together = mate.goal.name == member.goal.name and formation.apart_m(member, mate) < formation.GROUP_M
            if together and mate.flow and np.isfinite(mate.flow.to_go_m[member.cell]):
                mate.flow.admit(member.cell)
                return mate.flow
        return FlowField(self._level, member.goal, member.style, member.cell)

    def _rank(self, bots: list[int]) -> None:
        """Keep the marching order, but let a bot that has got clearly ahead of another go before it."""
        members, file = self._members, list[int]()
        for bot in bots:
            passed = (at for at, mate in enumerate(file) if formation.has_passed(members[bot], members[mate]))
            file.insert(next(passed, len(file)), bot)
        self._members = {bot: self._members[bot] for bot in file} | self._members

    def _route(
        self, ahead: list[BotPlanner], member: BotPlanner, behind: list[BotPlanner], assignment: DangerAssignment
    ) -> Route:
        patches = self._level.patches.points
        watch = patches[assignment.watch] + (0, 0, _CHEST_M) if assignment.watch >= 0 else None
        if member.arrived:
            return Route(member.points, watch, True, None, member.speed_m_s)
        assert member.flow
        if member.needs_search(assignment.watch):
            watched = patches[[assignment.watch] if assignment.watch >= 0 else []]
            followers = sum(formation.together(member, mate) for mate in behind)
            trail = next((mate.chain for mate in ahead if mate.flow is member.flow), np.empty(0, int))
            obstacles = formation.obstacles(ahead, member, behind)
            around = Surroundings(watched, patches[assignment.owned], obstacles, followers, trail)
            member.search(member.flow, assignment.watch, around)
        jump = member.path is not None and member.move(member.path, formation.traffic(ahead, member, behind))
        if watch is None:
            watch = member.point + np.append(10 * member.heading, EYE_M)
        return Route(member.points, watch, False, None, member.speed_m_s, jump)
