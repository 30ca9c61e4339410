"""Stand-ins for a game's players: a team that the planner steers, and one that runs the shortest paths."""

from typing import NamedTuple

import numpy as np

from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring.navigation.command.trip import Trip, shortest
from sparring.navigation.maps import Map
from sparring.navigation.maps.mesh import EYE_M
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.path import standing
from sparring.navigation.planner.route import STEP_S, Route, steer
from sparring.navigation.planner.team import Observation, TeamPlanner

_ACCELERATION_M_S2, _TURN_DEG_S = 25.0, 400.0
_SLIDES = np.radians([0, 15, -15, 35, -35, 55, -55, 75, -75])


class Track(NamedTuple):
    """One bot, every STEP_S until it arrives."""

    points: Array
    """(n, 3) the floor under it."""
    view_deg: Array
    """(n, 2)"""
    arrived: bool = True


class SimulatedBots:
    """Bodies with momentum that obey movement axes, slide along walls, and turn toward what they are told to watch."""

    def __init__(self, level: Map, cells: Array) -> None:
        self._mesh = level.mesh
        self.points, self._area = level.cells.points[cells], level.cells.area[cells]
        self.view_deg, self._velocity = np.zeros((len(cells), 2)), np.zeros((len(cells), 2))

    def seen(self) -> dict[int, Observation]:
        eyes = self.points + np.array([0, 0, EYE_M])
        return {bot: Observation(eye, view) for bot, (eye, view) in enumerate(zip(eyes, self.view_deg, strict=True))}

    def step(self, routes: dict[int, Route]) -> None:
        wanted, turn_deg = np.zeros_like(self._velocity), np.zeros_like(self.view_deg)
        for bot, route in routes.items():
            forward, right, _ = steer(route, self.points[bot], self.view_deg[bot, 0])
            cos, sin = np.cos(np.radians(self.view_deg[bot, 0])), np.sin(np.radians(self.view_deg[bot, 0]))
            wanted[bot] = np.array([forward * cos + right * sin, forward * sin - right * cos]) * route.speed_m_s
            if route.watch is not None:
                turn_deg[bot] = wrap_deg(
                    bearing_deg(route.watch - self.points[bot] - (0, 0, EYE_M)) - self.view_deg[bot]
                )
        self.view_deg = wrap_deg(self.view_deg + np.clip(turn_deg, -_TURN_DEG_S * STEP_S, _TURN_DEG_S * STEP_S))
        change = wanted - self._velocity
        change *= np.minimum(_ACCELERATION_M_S2 * STEP_S / np.maximum(length(change), 1e-9), 1)[:, None]
        self._move((self._velocity + change) * STEP_S)

    def _move(self, ways: Array) -> None:
        """Take the part of each way (bots, 2) that gets furthest: all of it, or its share along a wall."""
        x, y, cos, sin = ways[:, :1], ways[:, 1:], np.cos(_SLIDES), np.sin(_SLIDES)
        slides = (np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1) * cos[:, None]).reshape(-1, 2)
        starts = np.repeat(self.points[:, :2], len(_SLIDES), axis=0)
        trace = self._mesh.trace(np.repeat(self._area, len(_SLIDES)), starts, starts + slides)
        best = (trace.share.reshape(len(ways), -1) * cos**2).argmax(axis=1) + np.arange(len(ways)) * len(_SLIDES)
        self._area = trace.area[best]
        points = self._mesh.on_floor(self._area, starts[best] + slides[best] * trace.share[best, None])
        self._velocity, self.points = (points - self.points)[:, :2] / STEP_S, points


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


def walk(trip: Trip, cells: Array) -> list[Track]:
    """Walk from these cells with the planner in the loop. A bot that has not arrived in good time is given up."""
    team, bodies = ordered_team(trip), SimulatedBots(trip.level, cells)
    longest_m = shortest(trip.level, Goal.on(trip.level, trip.goal))[0][cells].max()
    points, views, arrivals = [], [], dict[int, int]()
    for step in range(int((30 + 2 * trip.bots + 6 * longest_m / trip.speed_m_s) / STEP_S)):
        routes = team.plan(step * STEP_S, bodies.seen())
        points.append(bodies.points)
        views.append(bodies.view_deg)
        arrivals = {bot: step + 1 for bot, route in routes.items() if route.arrived} | arrivals
        if len(arrivals) == trip.bots:
            break
        bodies.step(routes)
    return [
        Track(np.array(points)[: arrivals.get(bot), bot], np.array(views)[: arrivals.get(bot), bot], bot in arrivals)
        for bot in range(trip.bots)
    ]


def walk_shortest(trip: Trip, cells: Array) -> list[Track]:
    """The baseline: each bot runs its own shortest path at full speed, looking where it is going."""
    level, tracks = trip.level, []
    following = shortest(level, Goal.on(level, trip.goal))[1]
    for cell in cells:
        chain = level.cells.chain(following, cell)
        path = standing(level.cells.points[cell], level.cells.area[cell]).through(level, chain).smoothed(level)
        stride_m = trip.speed_m_s * STEP_S
        along_m = np.minimum(np.arange(0, path.along_m[-1] + stride_m, stride_m), path.along_m[-1])
        points = path.at(level, along_m)
        tracks.append(Track(points, bearing_deg(path.at(level, along_m + 3) - path.at(level, along_m - 0.1))))
    return tracks
