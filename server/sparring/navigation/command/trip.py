"""A team's journey across a map, for the tool and the benchmark: who goes where, and where each bot starts."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps import Map
from sparring.navigation.maps.cells import Cells
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M, square_key
from sparring.navigation.planner.goal import Goal
from sparring.protocol.navigation import RUN_M_S

_HUDDLE_M = 8.0


@dataclass(frozen=True)
class Trip:
    level: Map
    start: str | Array
    goal: str | Array
    bots: int = 3
    seed: int = 0
    identity: str = "default"
    enemy_spawns: tuple[str, ...] = ()
    speed_m_s: float = RUN_M_S
    walker: str | None = None
    """A folder, or "rules". None is the bundled one."""
    urgency: float | None = None


def read_place(level: Map, text: str) -> str | Array:
    """A region's name, or a canonical point (3,) from `X,Y,Z` in the map's units."""
    if text in level.regions:
        return text
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        return text
    return level.frame.canonical(np.array([x, y, z]))


def shortest(level: Map, goal: Goal) -> tuple[Array, Array]:
    """Metres (cells,) to the goal on foot and by links, and each cell's next."""
    cells = _with_links(level)
    return cells.toward(np.flatnonzero(goal.inside), cells.length_m)


@lru_cache(maxsize=1)
def _with_links(level: Map) -> Cells:
    """Its cells, with a move for each link."""
    cells, links = level.cells, level.links
    if not len(links.kind):
        return cells
    origin, onto = (
        np.append(cells.origin, level.locate(links.start)[2]),
        np.append(cells.onto, level.locate(links.end)[2]),
    )
    length_m = np.append(cells.length_m, length(links.end - links.start) + 1e-3)
    kept = np.unique(square_key(np.column_stack([origin, onto])), return_index=True)[1]
    toll_m = np.pad(cells.toll_m, (0, len(links.kind)))
    return replace(cells, origin=origin[kept], onto=onto[kept], length_m=length_m[kept], toll_m=toll_m[kept])


def starting_cells(trip: Trip) -> Array:
    """(bots,) a huddle somewhere in the start region, clear of walls and of one another if there is room."""
    level, cells, rng = trip.level, trip.level.cells, np.random.default_rng([trip.seed % 2**64, 1])
    start, goal = Goal.on(level, trip.start), Goal.on(level, trip.goal)
    able = np.isfinite(shortest(level, goal)[0])
    if not (start.inside & able).any():
        raise SparringError(f"{goal.name} is unreachable from {start.name} on {level.name}")
    inside = np.flatnonzero(start.inside & able)
    cramped = np.maximum(0.6 - cells.clearance_m, 0)
    away = rng.random(len(inside)) if start.point is None else length(cells.points[inside] - start.point)
    first = inside[(away + 3 * cramped[inside]).argmin()]
    walk_m = cells.toward(np.array([first]), cells.length_m + 3 * cells.toll_m)[0]
    cost = np.maximum(walk_m - _HUDDLE_M, 0) + 2 * rng.random(len(able)) + 5 * cramped
    cost[~able | level.mesh.gap[cells.area]] = np.inf
    chosen = [first]
    for _ in range(trip.bots - 1):
        apart_m = length(cells.points[:, :2] - cells.points[chosen[-1], :2])
        cost += np.where(apart_m < 1.05 * PLAYER_WIDTH_M, np.inf, 20 * np.maximum(1.4 - apart_m, 0))
        chosen.append((cost + 100 * ~start.inside).argmin())
        if np.isinf(cost[chosen[-1]]):
            raise SparringError(f"there is no room for {trip.bots} bots at {start.name} on {level.name}")
    return np.array(chosen)
