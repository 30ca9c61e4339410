"""How teammates go together: who leads, what gap to leave, and whom to keep out of the way of."""

import math

import numpy as np

from sparring.arrays import Array
from sparring.navigation.planner.bot import BotPlanner
from sparring.navigation.planner.danger import COMMITTED_M, Stance
from sparring.navigation.planner.speed import STEPS, Traffic

GROUP_M = 20.0
"""Bots with one goal go together if they are this near."""
_GAP_M = {Stance.WARY: 3.4, Stance.CLEAR: 2.5, Stance.COMMITTED: 1.5}
_SLOWEST_PACE = 0.4


def apart_m(member: BotPlanner, mate: BotPlanner) -> float:
    return math.dist(member.point.tolist(), mate.point.tolist())


def together(member: BotPlanner, mate: BotPlanner) -> bool:
    return mate.flow is member.flow and not mate.arrived and apart_m(member, mate) < GROUP_M


def has_passed(member: BotPlanner, mate: BotPlanner) -> bool:
    """Whether a bot is clearly ahead of one that was before it in the marching order."""
    if member.flow is not mate.flow or mate.arrived:
        return False
    if apart_m(member, mate) < GROUP_M / 2 and member.heading @ mate.heading > 0.5:
        return bool((member.point - mate.point)[:2] @ (member.heading + mate.heading) > 0.8)
    return member.to_go_m < mate.to_go_m - (0 if member.path is None else 2)


def _gap_m(leader: BotPlanner) -> float:
    """The gap to leave behind a bot. It narrows ahead of the last stretch, since closing it takes time."""
    before_m = max(leader.to_goal_m - COMMITTED_M, 0)
    return min(_GAP_M[leader.stance], _GAP_M[Stance.COMMITTED] + 0.5 * (before_m > 0) + 0.2 * before_m)


def traffic(ahead: list[BotPlanner], member: BotPlanner, behind: list[BotPlanner]) -> Traffic:
    slack_m, last = 0.0, member
    for mate in behind:
        if together(last, mate) and not mate.fighting:
            slack_m, last = slack_m + max(apart_m(last, mate) - _gap_m(last) - 0.4, 0), mate
    # Nobody goes in alone: the nearer the goal, the more a bot waits for those behind.
    before_m = 0 if member.stance is Stance.COMMITTED else member.to_goal_m - COMMITTED_M
    most = max(1 - slack_m * (0.04 + 0.36 * math.exp(-before_m / 10)), _SLOWEST_PACE)
    cruise = most * member.style.cruise
    group = [mate for mate in ahead if mate.flow is member.flow]
    leader = group[-1] if group and together(member, group[-1]) else None

    # Those further up the file are kept clear of by the ones between.
    moving = [mate for mate in ahead if not _stands(mate) and mate not in group[:-2]]
    others = [mate.points for mate in moving if apart_m(member, mate) < GROUP_M]
    others += [mate.point[None] for mate in ahead + behind if _stands(mate) and apart_m(member, mate) < GROUP_M]
    if leader is None:
        return Traffic(1 if group else cruise, most, None, 0, others)
    # In a fight the aim model moves a bot, so its route says nothing of where it will be.
    route = np.tile(leader.point, (STEPS + 1, 1)) if leader.fighting else leader.points
    return Traffic(1, most, route, _gap_m(leader), others)


def _stands(mate: BotPlanner) -> bool:
    return mate.arrived or mate.fighting


def obstacles(ahead: list[BotPlanner], member: BotPlanner, behind: list[BotPlanner]) -> Array:
    """Points (n, 3) to steer around: where teammates stand or will stop, and the next steps of oncoming ones."""
    points = [np.empty((0, 3))]
    for mate in ahead + behind:
        if mate.flow is not member.flow and mate.heading @ member.heading < 0:
            points.append(mate.points[:25:2])
        elif _stands(mate) or mate.held_s > 0 or (mate.path is None and apart_m(member, mate) < 2):
            points.append(mate.point[None])
        if mate in ahead and mate.final and mate.path is not None:
            points.append(mate.path.points[-1:])
    return np.concatenate(points)
