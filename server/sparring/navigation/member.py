"""One bot of a team: the path that it has settled on, and its place on it."""

import math

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.course import Course, Goal, Style
from sparring.navigation.danger import Stance
from sparring.navigation.follow import STEP_S
from sparring.navigation.maps import Map
from sparring.navigation.pace import STEPS, Leader, Pace, schedule
from sparring.navigation.path import SPACING_M, Path, standing
from sparring.navigation.search import Surroundings, search

_SEARCH_EVERY_S, _SEARCH_SOONEST_S = 1.0, 0.5
_PROMISED_S = 0.4
"""A new path starts with this much of the old one, so that replanning never jerks the bot."""
_ASTRAY_M, _THERE_M = 0.7, 0.3
_STUCK_S, _STUCK_M, _REMEMBER_STUCK_S = 1.0, 0.3, 10.0


class Member:
    def __init__(self, level: Map, goal: Goal, style: Style, speed_m_s: float, spawns: Array) -> None:
        self._level, self.goal, self.style, self.speed_m_s, self.spawns = level, goal, style, speed_m_s, spawns
        self.course: Course | None = None
        self.point, self.area, self.cell = np.zeros(3), 0, 0
        self.points = np.empty((0, 3))
        """Its latest route."""
        self.path: Path | None = None
        """What is left of its path."""
        self.heading = np.zeros(2)
        self.stance = Stance.CLEAR
        self.arrived = self.final = self.fighting = False
        self.held_s = 0.0
        """How long its plans have kept it standing."""
        self._chain = np.empty(0, int)
        self._time_s, self._searched_s, self._searched_for = -math.inf, -math.inf, -1
        self._along_m, self._speeds_m_s, self._elapsed_s = 0.0, np.zeros(1), 0.0
        self._trying: tuple[float, Array] = (math.inf, self.point)
        self._stuck: list[tuple[float, Array]] = []

    def place(self, time_s: float, area: int, point: Array, cell: int, fighting: bool) -> None:
        self._elapsed_s, self._time_s = min(time_s - self._time_s, STEPS * STEP_S), time_s
        self.area, self.point, self.cell, self.fighting = area, point, cell, fighting
        if self.path is not None:
            self._advance(self.path)
        if self.path is None:
            self.arrived = bool(self.goal.inside[cell]) and (self.arrived or self.goal.point is None)
        elif self.goal.inside[cell]:
            there = self.final and self.path.along_m[-1] - self._along_m < _THERE_M
            self.arrived = there or self.held_s > 0.6
        if self.arrived:
            self.path, self.heading, self.held_s, self._speeds_m_s = None, np.zeros(2), 0.0, np.zeros(1)
        if self.path is None:
            self.points = point[None]
        self._notice_obstacle()

    def _advance(self, path: Path) -> None:
        """Drop what has been walked, or the whole path if the bot has left it."""
        reach = int(2 * self.speed_m_s * self._elapsed_s / SPACING_M) + 5
        apart_m = length((path.points[:reach] - self.point) * (1, 1, 0.3))
        if apart_m.min() > _ASTRAY_M:
            self.path = None
            return
        self.path = path = path[min(int(apart_m.argmin()), len(path.points) - 2) :]
        step = path.points[1, :2] - path.points[0, :2]
        self._along_m = min(
            float((self.point[:2] - path.points[0, :2]) @ step / max(length(step), 1e-6)), path.along_m[1]
        )
        self._face(path)

    def _face(self, path: Path) -> None:
        ahead = path.points[:10][-1, :2] - self.point[:2]
        self.heading = ahead / max(length(ahead), 1e-6)

    def _notice_obstacle(self) -> None:
        """A bot that was told to move and has not has met something that the mesh does not show."""
        since_s, point = self._trying
        if self.fighting or self._speeds_m_s[0] < 1 or length(self.point - point) > _STUCK_M:
            self._trying = self._time_s, self.point
        elif self._time_s - since_s > _STUCK_S:
            self._stuck.append((self._time_s, self.point + np.append(0.7 * self.heading, 0)))
            self.path, self._trying = None, (self._time_s, self.point)
        self._stuck = [(at_s, spot) for at_s, spot in self._stuck if self._time_s - at_s < _REMEMBER_STUCK_S]

    def needs_search(self, watch: int) -> bool:
        if self.path is None:
            return True
        age_s = self._time_s - self._searched_s
        if self.held_s > 0:
            return age_s >= _SEARCH_SOONEST_S
        if self.final and self.path.along_m[-1] < 4 + 2 * _PROMISED_S * self.speed_m_s:
            return False
        return age_s >= (_SEARCH_EVERY_S if watch == self._searched_for else _SEARCH_SOONEST_S) - 1e-6

    def search(self, course: Course, watch: int, around: Surroundings) -> None:
        kept, start = standing(self.point, self.area), self.cell
        if self.path is not None and self.held_s == 0:
            promised = self.path[: int(self._speeds_m_s[0] * _PROMISED_S / SPACING_M) + 2]
            (cell,) = self._level.cell_at(promised.area[-1:], promised.points[-1:])
            if np.isfinite(course.to_go[cell]):
                kept, start = promised[:-1], cell
        length_m = (STEPS * STEP_S + _SEARCH_EVERY_S) * self.speed_m_s
        around = around._replace(obstacles=np.vstack([around.obstacles, *(spot for _, spot in self._stuck)]))
        self._chain, self.final = search(self._level, course, self.style, start, length_m, around, self._chain)
        self.path = kept.through(self._level, self._chain).smoothed(self._level)
        self._searched_s, self._searched_for = self._time_s, watch
        self._advance(self.path)

    def move(self, path: Path, cruise: float, leader: Leader | None, others: list[Array]) -> bool:
        """Plan `points` at this share of its speed, out of the way of other routes. Returns whether to jump now."""
        now_m_s = np.interp(self._elapsed_s / STEP_S - 1, np.arange(len(self._speeds_m_s)), self._speeds_m_s)
        pace = Pace(float(now_m_s), cruise * self.speed_m_s, self.speed_m_s)
        along_m = schedule(path, self._along_m, pace, leader, others)
        self._speeds_m_s = np.diff(along_m) / STEP_S
        held = along_m[:6][-1] - along_m[0] < 0.05
        self.held_s = self.held_s + min(self._elapsed_s, 0.5) if held else 0.0
        self.points = path.at(self._level, along_m)
        self.points[0] = self.point
        soon = path.points[: int(1 / SPACING_M) + 2]
        return bool((np.diff(soon[:, 2]) > self._level.mesh.limits_m[0] + 0.1).any())
