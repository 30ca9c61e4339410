"""One bot of a team: the path that it has settled on, and its place on it."""

import math
from dataclasses import replace

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps import Map
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M
from sparring.navigation.planner.danger import Stance
from sparring.navigation.planner.flow_field import FlowField
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.local_search import Surroundings, nearest_m, search
from sparring.navigation.planner.path import SPACING_M, Path, standing
from sparring.navigation.planner.route import STEP_S
from sparring.navigation.planner.speed import STEPS, Traffic, schedule, speed_limits
from sparring.navigation.planner.style import Style

_SEARCH_EVERY_S, _SEARCH_SOONEST_S = 1.2, 0.6
_PROMISED_S = 0.4
"""A new path starts with this much of the old one, so that replanning never jerks the bot."""
_ASTRAY_M, _THERE_M = 0.7, 0.25
_PATIENCE_S, _SQUEEZE_S, _QUEUE_S = 2.0, 1.0, 6.0
_STUCK_S, _STUCK_M, _REMEMBER_STUCK_S = 1.0, 0.3, 10.0


class BotPlanner:
    def __init__(self, level: Map, goal: Goal, style: Style, speed_m_s: float, spawns: Array) -> None:
        self._level, self.goal, self.style, self.speed_m_s, self.spawns = level, goal, style, speed_m_s, spawns
        self.flow: FlowField | None = None
        self.point, self.area, self.cell = np.zeros(3), 0, 0
        self.to_go_m = self.to_goal_m = math.inf
        self.points = np.empty((0, 3))
        """Its latest route."""
        self.path: Path | None = None
        """What is left of its path. It is `final` if it ends at the goal."""
        self.chain = np.empty(0, int)
        """The cells that its last search chose."""
        self.heading = np.zeros(2)
        self.stance = Stance.CLEAR
        self.arrived = self.final = self.fighting = False
        self.held_s = 0.0
        """How long its plans have kept it standing."""
        self._stood, self._queueing_s = self.point, 0.0
        self._limits_m_s = np.empty((0, 2))
        self._time_s = self._searched_s = self._squeezing_until_s = -math.inf
        self._watched, self._behind = -1, 0
        self._along_m, self._speeds_m_s, self._elapsed_s = 0.0, np.zeros(1), 0.0
        self._trying: tuple[float, Array] = (math.inf, self.point)
        self._tried_m = 0.0
        self._stuck: list[tuple[float, Array]] = []

    def place(self, time_s: float, area: int, point: Array, cell: int, fighting: bool) -> None:
        self._elapsed_s, self._time_s = min(time_s - self._time_s, STEPS * STEP_S), time_s
        self.area, self.point, self.cell, self.fighting = area, point, cell, fighting
        if self.path is not None:
            self._advance(self.path)
        inside = bool(self.goal.inside[cell])
        if self.path is None:
            stayed = self.arrived and (inside or length(point - self._stood) < _THERE_M)
            self.arrived = bool(stayed) or (inside and self.goal.point is None)
            self.points = point[None]
        else:
            left_m = math.dist(point.tolist(), self.path.points[-1].tolist()) if self.final else math.inf
            self._queueing_s = self._queueing_s + self._elapsed_s if self.to_goal_m < 3 and not fighting else 0.0
            settles = left_m < _THERE_M or self.held_s > 0.6 or self._queueing_s > _QUEUE_S
            if left_m < 0.001 or (inside and settles):
                self.arrived, self._stood, self.points, self._queueing_s = True, point, point[None], 0.0
                self.path, self.heading, self.held_s, self._speeds_m_s = None, np.zeros(2), 0.0, np.zeros(1)
        self._notice_obstacle()

    def _advance(self, path: Path) -> None:
        """Drop what has been walked, or the whole path if the bot has left it."""
        offsets = path.points[: int(2 * self.speed_m_s * self._elapsed_s / SPACING_M) + 5] - self.point
        apart_m2 = (offsets * offsets) @ (1, 1, 0.1)
        nearest = int(apart_m2.argmin())
        if apart_m2[nearest] > _ASTRAY_M**2:
            self.path = None
            return
        self.path = path = path[min(nearest, len(path.points) - 2) :]
        (x0, y0, _), (x1, y1, _) = path.points[:2].tolist()
        x, y, _ = self.point.tolist()
        step_m = max(math.hypot(x1 - x0, y1 - y0), 1e-6)
        self._along_m = path.along_m.item(0) + min(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / step_m, step_m)
        ahead = path.points[:10][-1, :2] - self.point[:2]
        self.heading = ahead / max(math.hypot(*ahead.tolist()), 1e-6)

    def _notice_obstacle(self) -> None:
        """A bot that was told to move and has not has met something that the mesh does not show."""
        since_s, point = self._trying
        if self.fighting or math.dist(self.point.tolist(), point.tolist()) > _STUCK_M:
            self._trying, self._tried_m = (self._time_s, self.point), 0.0
        else:
            self._tried_m += self._speeds_m_s.item(0) * self._elapsed_s
        if self._time_s - since_s > _STUCK_S and self._tried_m > 2.5 * _STUCK_M:
            self._stuck.append((self._time_s, self.point + np.append(0.7 * self.heading, 0)))
            self.path, self._trying, self._tried_m = None, (self._time_s, self.point), 0.0
        self._stuck = [(at_s, spot) for at_s, spot in self._stuck if self._time_s - at_s < _REMEMBER_STUCK_S]

    def needs_search(self, watch: int) -> bool:
        if self.path is None:
            return True
        nearly_there = self.final and self.path.along_m[-1] - self._along_m < self.speed_m_s
        if nearly_there and self.held_s == 0:
            return False
        changed = watch != self._watched or self.held_s > 0
        return self._time_s - self._searched_s >= (_SEARCH_SOONEST_S if changed else _SEARCH_EVERY_S) - 1e-6

    def search(self, flow: FlowField, watch: int, around: Surroundings) -> None:
        level, kept, start, spot = self._level, standing(self.point, self.area), self.cell, -1
        if self.path is not None and self.held_s == 0:
            promised = self.path[: int(self._speeds_m_s[0] * _PROMISED_S / SPACING_M) + 2]
            (cell,) = level.cell_at(promised.area[-1:], promised.points[-1:])
            if np.isfinite(flow.to_go_m[cell]):
                kept, start = promised[:-1], cell
            if self.final and around.behind == self._behind:
                spot = self.chain[-1]
        obstacles = np.vstack([around.obstacles, *(spot for _, spot in self._stuck)])
        earlier = self.chain[: 0 if self.path is None else None]
        around = around._replace(obstacles=obstacles, earlier=earlier, spot=spot)
        length_m = (STEPS * STEP_S + _SEARCH_EVERY_S) * self.speed_m_s
        self.chain, self.final = search(level, flow, self.style, start, length_m, around)
        path = kept.through(level, self.chain)
        spare_m = np.maximum(nearest_m(path.points, obstacles) - 1.4 * PLAYER_WIDTH_M, 0)
        path = replace(path, room_m=np.minimum(path.room_m, spare_m)).smoothed(level)
        self._limits_m_s = speed_limits(path, level.mesh.gap[path.area], self.speed_m_s)
        self._searched_s, self._watched, self._behind = self._time_s, watch, around.behind
        self._advance(path)

    def move(self, path: Path, traffic: Traffic) -> bool:
        """Plan `points`. Returns whether to jump now."""
        if self.held_s >= _PATIENCE_S or self._queueing_s > _QUEUE_S:  # there is no way round, so it pushes past
            self._squeezing_until_s = self._time_s + _SQUEEZE_S
        if self._time_s < self._squeezing_until_s:
            traffic = traffic._replace(leader=None, others=[])
        now_m_s = self._speeds_m_s[: max(round(self._elapsed_s / STEP_S), 1)].item(-1)
        limits = self._limits_m_s[-len(path.points) :]
        along_m = schedule(path, limits, self._along_m, now_m_s, self.speed_m_s, traffic)
        # Steering heads straight for a point just ahead, which must not lie round a corner.
        straight_m = path.straight_m(self._level, self.area, self.point)
        if straight_m < self._along_m + 0.08:  # it is at that corner already
            straight_m = self._along_m + SPACING_M
        if (beyond_m := along_m[:3][-1] - straight_m) > 0:
            early_m = (along_m[:3] - along_m[0]) * beyond_m / (along_m[:3][-1] - along_m[0])
            along_m = np.concatenate([along_m[:3] - early_m, along_m[3:] - beyond_m])
        self._speeds_m_s = (along_m[1:] - along_m[:-1]) / STEP_S
        held = along_m[:6][-1] - along_m[0] < 0.05
        self.held_s = self.held_s + min(self._elapsed_s, 0.5) if held else 0.0
        self.points = path.at(self._level, along_m)
        self.points[0] = self.point
        heights_m = path.points[: int(1 / SPACING_M) + 2, 2]
        return bool((heights_m[1:] - heights_m[:-1]).max() > self._level.mesh.limits_m[0] + 0.1)
