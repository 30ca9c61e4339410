"""A team's walk in stand-in bodies: by the learned walker, by the rules, or along the shortest paths."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, bearing_deg, wrap_deg
from sparring.errors import SparringError
from sparring.navigation.command.bodies import Bodies
from sparring.navigation.command.trip import Trip, shortest
from sparring.navigation.live.match import MatchNavigation
from sparring.navigation.live.site import Site
from sparring.navigation.maps import Map
from sparring.navigation.maps.mesh import EYE_M
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.path import standing
from sparring.navigation.planner.route import STEP_S, Route, steer
from sparring.navigation.planner.team import Observation, TeamPlanner
from sparring.navigation.walker.bundle import load_walker
from sparring.navigation.walker.runner import WalkRunner
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotRefusedError
from sparring.protocol.navigation import Order

RULES = "rules"
_TURN_DEG_S, _TICKS_A_STEP = 400.0, 3
_EYE = np.array([0, 0, EYE_M])
_CANONICAL = Convention("source", 1)
_AXES, _JUMP, _VIEW, _ARRIVED = slice(0, 2), c.JUMP - c.INPUTS.start, slice(7, 9), 9
"""The columns of the core's `drive`."""


class Track(NamedTuple):
    """One bot, every STEP_S until it arrives."""

    points: Array
    """(n, 3) the floor under it."""
    view_deg: Array
    """(n, 2)"""
    arrived: bool = True


def walk(trip: Trip, cells: Array) -> list[Track]:
    """Walk from these cells. A bot that has not arrived in good time is given up."""
    bodies = Bodies(trip.level, trip.level.cells.points[cells], trip.speed_m_s)
    longest_m = shortest(trip.level, Goal.on(trip.level, trip.goal))[0][cells].max()
    steps = by_rules(ordered_team(trip), bodies) if trip.walker == RULES else _by_walker(trip, bodies)
    return follow(bodies, steps, 60 + 2 * trip.bots + 8 * longest_m / trip.speed_m_s)


def follow(bodies: Bodies, steps: Iterator[Array], longest_s: float) -> list[Track]:
    """`steps` says which bodies have arrived, and then moves them on by STEP_S."""
    points, views, arrivals = [], [], dict[int, int]()
    for step, arrived in enumerate(islice(steps, int(longest_s / STEP_S)), 1):
        points.append(bodies.feet)
        views.append(bodies.view_deg)
        arrivals = dict.fromkeys(np.flatnonzero(arrived).tolist(), step) | arrivals
        if len(arrivals) == len(arrived):
            break
    return [
        Track(np.array(points)[: arrivals.get(bot), bot], np.array(views)[: arrivals.get(bot), bot], bot in arrivals)
        for bot in range(len(bodies.feet))
    ]


@lru_cache(maxsize=1)
def _walker_on(level: Map, folder: str | None) -> tuple[WalkRunner, Site]:
    runner = WalkRunner(load_walker(Path(folder) if folder else None))
    return runner, Site(level, runner.habits.get(level.name))


def _by_walker(trip: Trip, bodies: Bodies) -> Iterator[Array]:
    """As on a server, but with no aim model: each view goes just where the walker looks."""
    runner, site = _walker_on(trip.level, trip.walker)
    navigation = MatchNavigation({trip.level.name: site}, runner, _CANONICAL)
    goal = trip.goal if isinstance(trip.goal, str) else trip.goal.tolist()
    for bot in range(trip.bots):
        order = Order(id=bot, goal=goal, enemy_spawns=list(trip.enemy_spawns), speed=trip.speed_m_s)
        try:
            navigation.order(order, trip.identity, (trip.seed * 1000 + bot) % 2**31, is_group=True)
        except BotRefusedError as refusal:
            raise SparringError(refusal.fault["message"]) from refusal
        navigation.core.set_manner(bot, runner.usual_urgency(trip.identity) if trip.urgency is None else trip.urgency)
    states, tick_s = c.blank_states(trip.bots), STEP_S / _TICKS_A_STEP
    states[:, c.ID], states[:, c.TARGET_ID], states[:, c.VISIBLE] = range(trip.bots), -1, 0
    for tick in count():
        states[:, c.FEET], states[:, c.EYE], states[:, c.VIEW] = bodies.feet, bodies.feet + _EYE, bodies.view_deg
        runner.run_for(navigation.core)
        drives = navigation.core.drive(states, tick * tick_s, tick_s)
        if tick % _TICKS_A_STEP == 0:
            yield drives[:, _ARRIVED] > 0
        bodies.step(drives[:, _AXES], drives[:, _VIEW], drives[:, _JUMP] > 0, tick_s)


def ordered_team(trip: Trip) -> TeamPlanner:
    team = TeamPlanner(trip.level)
    for bot in range(trip.bots):
        team.order(
            bot,
            trip.goal,
            seed=trip.seed * 1000 + bot,
            identity=trip.identity,
            enemy_spawns=trip.enemy_spawns,
            speed_m_s=trip.speed_m_s,
        )
    return team


def by_rules(team: TeamPlanner, bodies: Bodies) -> Iterator[Array]:
    for step in count():
        routes = team.plan(step * STEP_S, seen(bodies))
        yield np.array([routes[bot].arrived for bot in range(len(bodies.feet))])
        obey(bodies, routes)


def seen(bodies: Bodies) -> dict[int, Observation]:
    return dict(enumerate(map(Observation, bodies.feet + _EYE, bodies.view_deg)))


def obey(bodies: Bodies, routes: dict[int, Route]) -> None:
    """Follow the rules' routes for STEP_S. Each view turns steadily toward what its route says to watch."""
    turn_deg = np.zeros_like(bodies.view_deg)
    for bot, route in routes.items():
        if route.watch is not None:
            turn_deg[bot] = wrap_deg(bearing_deg(route.watch - bodies.feet[bot] - _EYE) - bodies.view_deg[bot])
    view_deg = wrap_deg(bodies.view_deg + np.clip(turn_deg, -_TURN_DEG_S * STEP_S, _TURN_DEG_S * STEP_S))
    steering = np.array([steer(routes[bot], feet, view_deg[bot, 0]) for bot, feet in enumerate(bodies.feet)])
    bodies.step(steering[:, :2], view_deg, steering[:, 2] > 0, STEP_S)


def walk_shortest(trip: Trip, cells: Array) -> list[Track]:
    """The baseline: each bot runs its own shortest path at full speed, looking ahead. Links take no time."""
    level, tracks = trip.level, []
    away_m, following = shortest(level, Goal.on(level, trip.goal))
    for cell in cells:
        chain = level.cells.chain(following, cell)
        on_foot = [onto in _cells_next_to(level, origin) for origin, onto in pairwise(chain)]
        legs = [
            _run(level, leg, trip.speed_m_s) for leg in np.split(chain, np.flatnonzero(np.logical_not(on_foot)) + 1)
        ]
        points, view_deg = map(np.concatenate, zip(*legs, strict=True))
        tracks.append(Track(points, view_deg, bool(np.isfinite(away_m[cell]))))
    return tracks


def _cells_next_to(level: Map, cell: int) -> Array:
    cells = level.cells
    return cells.onto[cells.first_move[cell] : cells.first_move[cell + 1]]


def _run(level: Map, chain: Array, speed_m_s: float) -> tuple[Array, Array]:
    """The points and the views along these cells."""
    path = standing(level.cells.points[chain[0]], level.cells.area[chain[0]]).through(level, chain).smoothed(level)
    stride_m = speed_m_s * STEP_S
    along_m = np.minimum(np.arange(0, path.along_m[-1] + stride_m, stride_m), path.along_m[-1])
    return path.at(level, along_m), bearing_deg(path.at(level, along_m + 3) - path.at(level, along_m - 0.1))
