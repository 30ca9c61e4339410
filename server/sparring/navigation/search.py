"""The search near a bot: the next stretch of its course, bent around danger and teammates."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from sparring.arrays import Array, length
from sparring.navigation.course import Course, Style
from sparring.navigation.maps import Map
from sparring.navigation.mesh import PLAYER_WIDTH_M
from sparring.navigation.ragged import ranges

_STRETCH_M, _HALF_WIDTH_M = 12.0, 4.5
_DANGER_M, _DANGER_COST, _HEAD_ON_COST = 4.0, 3.0, 1.0
_ELBOW_M = 1.7 * PLAYER_WIDTH_M
_LOYALTY = 0.85


class Surroundings(NamedTuple):
    watch: Array
    """(0 or 1, 3) the danger area being watched."""
    share: Array
    """(n, 3) the bot's other danger areas."""
    obstacles: Array
    """(n, 3) where teammates stand or will stop, and where the bot got stuck."""
    behind: int
    """Teammates who still need room at the goal."""


def _window(level: Map, spine: Array, to_goal: bool) -> Array:
    """The cells beside these, sorted."""
    patches, points = level.patches, level.cells.points
    near = cdist(patches.points, points[spine[::-4]]).min(axis=1) < _HALF_WIDTH_M + to_goal
    near[patches.of_cell[spine]] = True
    return np.flatnonzero(near[patches.of_cell])


def _nearest_m(points: Array, others: Array) -> Array:
    nearest: Array = cdist(others, points).min(axis=0, initial=np.inf)
    return nearest


def _stopping_cost(level: Map, course: Course, window: Array, entry: int, around: Surroundings) -> Array:
    """(window,) The first to arrive go furthest in, and nobody stops on a teammate or against a wall."""
    points, goal = level.cells.points[window], course.goal
    if goal.point is None:
        cost = 2 * np.abs(length(points - level.cells.points[entry]) - 0.7 - 0.7 * min(around.behind, 6))
    else:
        cost = 6 * length(points - goal.point)
    cost += 3 * np.maximum(0.7 - level.cells.clearance_m[window], 0)
    cost += 60 * np.maximum(_ELBOW_M - _nearest_m(points, around.obstacles), 0) ** 2
    return np.where(goal.inside[window], cost, np.inf)


def search(
    level: Map, course: Course, style: Style, start: int, length_m: float, around: Surroundings, earlier: Array
) -> tuple[Array, bool]:
    """Cells from `start` on for that far, and whether they end at the goal. It favours the `earlier` answer's cells."""
    cells = level.cells
    ahead = cells.chain(course.following, start, max(length_m, _STRETCH_M))
    spine = cells.chain(course.following, start, _STRETCH_M)
    to_goal = bool(course.following[spine[-1]] < 0)
    window = _window(level, spine, to_goal)
    points, index = cells.points[window], np.full(len(cells.area), -1, np.int32)
    index[window] = np.arange(len(window))

    threat = np.exp(-_nearest_m(points, around.watch) / _DANGER_M)
    threat_share = np.exp(-_nearest_m(points, around.share) / _DANGER_M)
    cost = course.cell_cost[window] * np.exp(style.own_lanes(points))
    cost *= 1 + style.caution * _DANGER_COST * (threat + threat_share / 2)
    cost += 40 * np.maximum(1 - _nearest_m(points, around.obstacles) / _ELBOW_M, 0)
    cost[index[earlier][index[earlier] >= 0]] *= _LOYALTY

    origin, move = ranges(cells.first_move[window], cells.first_move[window + 1])
    onto = index[cells.onto[move]]
    within = np.flatnonzero(onto >= 0)
    origin, move, onto = origin[within], move[within], onto[within]
    length_of_move_m = cells.length_m[move]
    per_metre = (cost[origin] + cost[onto]) / 2
    if len(around.watch):
        # Walking across a corner's line of fire opens it slice by slice; walking at it gives a still target.
        range_m = length(points[:, :2] - around.watch[:, :2])
        closing = (range_m[origin] - range_m[onto]) / length_of_move_m
        per_metre *= 1 + _HEAD_ON_COST * closing**2 * np.sqrt(threat)[origin]
    first = origin.searchsorted(np.arange(len(window) + 1)).astype(np.int32)
    graph = csr_array((length_of_move_m * per_metre + 1.5 * cells.toll_m[move], onto, first), (len(window),) * 2)
    spent, previous = dijkstra(graph, indices=index[start], return_predecessors=True)

    end = index[spine[-1]]
    if to_goal:
        end = (0.4 * spent + _stopping_cost(level, course, window, spine[-1], around)).argmin()
    return np.concatenate([window[cells.chain(previous, int(end))[::-1]], ahead[len(spine) :]]), to_goal
