"""The search near a bot: the next stretch of its flow field's way, bent around danger and teammates."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from sparring.arrays import Array, length
from sparring.navigation.maps import Map
from sparring.navigation.maps.cells import CELL_M
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M
from sparring.navigation.maps.ragged import ranges
from sparring.navigation.planner.flow_field import FlowField
from sparring.navigation.planner.style import Style

_STRETCH_M, _HALF_WIDTH_M = 12.0, 4.5
_DANGER_M, _DANGER_COST, _HEAD_ON_COST = 5.0, 1.8, 3.0
_ELBOW_M = 1.6 * PLAYER_WIDTH_M
_LOYALTY, _TRAIL = 0.85, 0.6
_KEPT_CELLS = 20


class Surroundings(NamedTuple):
    watch: Array
    """(0 or 1, 3) the danger area being watched."""
    owned: Array
    """(n, 3) the bot's other danger areas."""
    obstacles: Array
    """(n, 3) where teammates stand or will stop, and where the bot got stuck."""
    behind: int
    """Teammates who still need room at the goal."""
    trail: Array
    """The cells chosen by the teammate ahead, which are worth keeping to."""
    earlier: Array = np.empty(0, int)
    """The cells that the last search chose, if the bot is still on them. Favouring them stops dithering."""
    spot: int = -1
    """The cell where the bot meant to stop, if that choice still holds."""


def _window(level: Map, spine: Array, to_goal: bool) -> Array:
    """The cells beside these, sorted."""
    patches, points = level.patches, level.cells.points
    near = cdist(patches.points, points[spine[::-4]]).min(axis=1) < _HALF_WIDTH_M + to_goal
    near[patches.of_cell[spine]] = True
    return np.flatnonzero(near[patches.of_cell])


def nearest_m(points: Array, others: Array) -> Array:
    """(n,) from each point to the nearest of the others; infinite if there are none."""
    nearest: Array = cdist(others, points).min(axis=0, initial=np.inf)
    return nearest


def _spot(level: Map, flow: FlowField, window: Array, spent: Array, around: Surroundings) -> int:
    """Where in the window to stop. The nearest places are left to the teammates behind, who then pass nobody."""
    goal = flow.goal
    inside = np.flatnonzero(goal.inside[window] & np.isfinite(spent))
    points = level.cells.points[window[inside]]
    # What was spent orders the places; metres weigh them, since costs vary a hundredfold from one goal to another.
    depth_m = length(points - points[spent[inside].argmin()])
    cost = (
        depth_m
        + np.log1p(spent[inside] - spent[inside].min())
        + 2 * np.maximum(0.6 - level.cells.clearance_m[window[inside]], 0)
    )
    cost += 8 * flow.threshold[window[inside]]
    if goal.point is not None:
        cost += 6 * length(points - goal.point)
    free_m = nearest_m(points, around.obstacles)
    if len(around.obstacles):  # near enough to help those who are there
        cost += 2 * np.clip(free_m - 2, 0, 3)
    kept = inside[(window[inside] == around.spot) & (free_m >= 0.9 * _ELBOW_M)]
    if len(kept):
        return int(kept[0])
    for spacing_m in (_ELBOW_M, 1.15 * PLAYER_WIDTH_M):
        left = np.where(free_m >= spacing_m, cost, np.inf)
        for _ in range(around.behind if goal.point is None else 0):
            left[length(points - points[left.argmin()]) < spacing_m] = np.inf
        if np.isfinite(left.min()):
            return int(inside[left.argmin()])
    return int(inside[(4 * np.minimum(free_m, spacing_m) + 0.3 * depth_m * (around.behind > 0)).argmax()])


def _way(level: Map, flow: FlowField, start: int, length_m: float, earlier: Array) -> Array:
    """The way from `start`. Near a fork the next cell may prefer the other branch, so a way once taken is kept."""
    cells = level.cells
    if not len(earlier):
        return cells.chain(flow.following, start, length_m)
    here = int(length(cells.points[earlier] - cells.points[start]).argmin())
    taken = earlier[here : here + _KEPT_CELLS]
    return np.concatenate([[start], taken[:-1], cells.chain(flow.following, taken[-1], length_m)])


def search(
    level: Map, flow: FlowField, style: Style, start: int, length_m: float, around: Surroundings
) -> tuple[Array, bool]:
    """Cells from `start` on for that far, and whether they end at the goal."""
    cells = level.cells
    ahead = _way(level, flow, start, max(length_m, _STRETCH_M), around.earlier)
    spine = ahead[: int(_STRETCH_M / CELL_M) + 1]
    to_goal = bool(flow.following[spine[-1]] < 0)
    window = _window(level, spine, to_goal)
    points, index = cells.points[window], np.full(len(cells.area), -1, np.int32)
    index[window] = np.arange(len(window))

    threat = np.exp(-nearest_m(points, around.watch) / _DANGER_M)
    other_threat = np.exp(-nearest_m(points, around.owned) / _DANGER_M)
    fear = np.exp(style.caution * _DANGER_COST * (threat + other_threat / 2))
    cost = flow.cell_cost[window] * np.exp(style.own_lanes(points))
    cost += 60 * np.clip((_ELBOW_M - nearest_m(points, around.obstacles)) / 0.4, 0, None) ** 2
    for favoured, discount in ((index[around.earlier], _LOYALTY), (index[around.trail], _TRAIL)):
        cost[favoured[favoured >= 0]] *= discount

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
    costs = (length_of_move_m * per_metre + 2 * cells.toll_m[move]) * fear[origin]
    graph = csr_array((costs, onto, first), (len(window),) * 2)
    spent, previous = dijkstra(graph, indices=index[start], return_predecessors=True)
    if np.isinf(spent[index[spine[-1]]]):  # the earlier way is over a ledge from here
        return search(level, flow, style, start, length_m, around._replace(earlier=np.empty(0, int)))

    end = _spot(level, flow, window, spent, around) if to_goal else index[spine[-1]]
    return np.concatenate([window[cells.chain(previous, int(end))[::-1]], ahead[len(spine) :]]), to_goal
