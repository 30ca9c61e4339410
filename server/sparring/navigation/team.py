"""The planner: routes for the bots that share danger and a prediction of the enemy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.course import Course, Goal, Style
from sparring.navigation.danger import Duty, Lookout, Post, Stance
from sparring.navigation.follow import RUN_M_S, Route
from sparring.navigation.maps import OFF_MAP_M, Map
from sparring.navigation.member import Member
from sparring.navigation.mesh import EYE_M
from sparring.navigation.pace import Leader
from sparring.navigation.search import Surroundings

_GAP_M = {Stance.WARY: 3.4, Stance.CLEAR: 2.6, Stance.COMMITTED: 1.6}
_WARY_PACE = 0.85
_SQUAD_M = 20.0
"""Bots with one goal go together if they are this near."""
_PATIENCE_S = 2.0
_CHEST_M = 1.1


class Seen(NamedTuple):
    position: Array
    """(3,) at or above the floor, such as the eye."""
    view_deg: Array
    enemy: Array | None = None
    """(3,) where an enemy in sight is."""
    enemy_id: int = -1


class Team:
    def __init__(self, level: Map) -> None:
        self._level = level
        self._members: dict[int, Member] = {}
        """In marching order."""
        self._lookout = Lookout(level.patches)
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
        member = Member(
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
        self._lookout.enemies.set_spawns(np.unique(spawns).astype(int))

    def plan(self, time_s: float, seen: Mapping[int, Seen]) -> dict[int, Route]:
        """A route for each ordered bot in `seen`. Call it every 100 ms, and when a bot enters a new area."""
        time_s = self._time_s = max(time_s, self._time_s)
        routes = self._place(time_s, {bot: seen[bot] for bot in self._members if bot in seen})
        self._rank([bot for bot in self._members if bot in seen and bot not in routes])
        members = {bot: member for bot, member in self._members.items() if bot in seen and bot not in routes}
        if not members:
            return routes
        level = self._level
        posts = {
            bot: Post(member.point, level.patches.of_cell[member.cell], seen[bot].view_deg[0], member.heading)
            for bot, member in members.items()
        }
        enemies = {seen[bot].enemy_id: enemy for bot in members if (enemy := seen[bot].enemy) is not None}
        cells = level.locate(np.array(list(enemies.values())))[2] if enemies else np.empty(0, int)
        duties = self._lookout.update(time_s, posts, dict(zip(enemies, level.patches.of_cell[cells], strict=True)))
        for bot, member in members.items():
            assert member.course
            member.stance = duties[bot].stance(member.course.to_goal_m[member.cell], member.fighting)
        file = list(members.values())
        for place, bot in enumerate(members):
            routes[bot] = self._route(file[:place], file[place], file[place + 1 :], duties[bot])
        return routes

    def _place(self, time_s: float, seen: Mapping[int, Seen]) -> dict[int, Route]:
        """Find each bot's floor and course. Returns the errors of those that cannot reach their goal."""
        if not seen:
            return {}
        level, errors = self._level, {}
        positions = np.clip(np.array([state.position for state in seen.values()], float), -1e8, 1e8)
        for bot, position, area, point, cell in zip(seen, positions, *level.locate(positions), strict=True):
            member = self._members[bot]
            if not length(position[:2] - point[:2]) <= OFF_MAP_M:
                errors[bot] = f"the bot is not on {level.name}: check the map's `engine` and `units_per_metre`"
                continue
            member.place(time_s, area, point, cell, seen[bot].enemy is not None)
            member.course = member.course or self._course(member)
            if np.isinf(member.course.to_go[cell]) and not member.arrived:
                errors[bot] = f"{member.goal.name} is unreachable from where the bot stands on {level.name}"
        return {bot: Route(np.empty((0, 3)), None, False, error) for bot, error in errors.items()}

    def _course(self, member: Member) -> Course:
        for mate in self._members.values():
            together = mate.goal.name == member.goal.name and length(mate.point - member.point) < _SQUAD_M
            if together and mate.course and np.isfinite(mate.course.to_go[member.cell]):
                return mate.course
        return Course(self._level, member.goal, member.style, member.cell)

    def _rank(self, bots: list[int]) -> None:
        """Keep the marching order, but let a bot that has got clearly ahead of another go before it."""
        file: list[int] = []
        for bot in bots:
            passed = (at for at, mate in enumerate(file) if _has_passed(self._members[bot], self._members[mate]))
            file.insert(next(passed, len(file)), bot)
        self._members = {bot: self._members[bot] for bot in file} | self._members

    def _route(self, ahead: list[Member], member: Member, behind: list[Member], duty: Duty) -> Route:
        patches = self._level.patches.points
        watch = patches[duty.watch] + (0, 0, _CHEST_M) if duty.watch >= 0 else None
        if member.arrived:
            return Route(member.points, watch, True, None, member.speed_m_s)
        assert member.course
        followers = [mate for mate in behind if _together(member, mate)]
        if member.needs_search(duty.watch):
            spots = [mate.path.points[-1] for mate in ahead if mate.path is not None and mate.final]
            spots += [point for mate in ahead + behind for point in _in_the_way(mate, member)]
            watched = patches[[duty.watch] if duty.watch >= 0 else []]
            around = Surroundings(watched, patches[duty.share], np.reshape(spots, (-1, 3)), len(followers))
            member.search(member.course, duty.watch, around)
        if member.path is None:
            return Route(member.points, watch, False, None, member.speed_m_s)

        leaders = [mate for mate in ahead if _together(member, mate)]
        leader = Leader(leaders[-1].points, _GAP_M[leaders[-1].stance]) if leaders else None
        cruise = member.style.cruise * (_WARY_PACE if member.stance is Stance.WARY else 1)
        if followers and not followers[0].fighting:
            slack_m = length(followers[0].point - member.point) - _GAP_M[member.stance]
            cruise *= float(np.clip(1.1 - 0.2 * slack_m, 0.55, 1))
        mates = [mate for mate in ahead + behind if mate.arrived or mate.fighting or mate in ahead]
        others = [mate.point[None] if mate.fighting else mate.points for mate in mates if _near(member, mate)]
        jump = member.move(member.path, cruise, leader, others if member.held_s < _PATIENCE_S else [])
        if watch is None:
            watch = member.point + np.append(10 * member.heading, EYE_M)
        return Route(member.points, watch, False, None, member.speed_m_s, jump)


def _near(member: Member, mate: Member) -> bool:
    return bool(length(mate.point - member.point) < _SQUAD_M)


def _together(member: Member, mate: Member) -> bool:
    return mate.course is member.course and not mate.arrived and _near(member, mate)


def _in_the_way(mate: Member, member: Member) -> Array:
    """Points (n, 3) to steer around: a mate who stands, or the next steps of one who comes the other way."""
    if mate.heading @ member.heading < 0 and mate.course is not member.course:
        return mate.points[:25:2]
    standing = len(mate.points) < 2 or mate.fighting or mate.held_s > 0
    return mate.point[None][: int(standing)]


def _has_passed(member: Member, mate: Member) -> bool:
    if member.course is None or member.course is not mate.course or mate.arrived:
        return False
    offset = member.point - mate.point
    if length(offset) < 4 and member.heading @ mate.heading > 0.5:
        return bool(offset[:2] @ (member.heading + mate.heading) > 0.8)
    margin = 0 if member.path is None else 4
    return bool(member.course.to_go[member.cell] < member.course.to_go[mate.cell] - margin)
