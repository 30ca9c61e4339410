"""The floor as cells half a player wide, and the straight moves between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from sparring.arrays import Array, length
from sparring.navigation.maps.edges import STEP_OVER_M, Survey, survey_sides
from sparring.navigation.maps.limits import MAX_CELL_PAIRS, MAX_CELLS, MAX_CROSSINGS, check_count
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M, Mesh, square_key
from sparring.navigation.maps.polygons import normals
from sparring.navigation.maps.ragged import least

CELL_M = PLAYER_WIDTH_M / 2
_MOST_GRID_CELLS = 110_000
"""A map that would have more gets wider cells."""
_REACH_CELLS = 2.3
"""Far enough for a knight's move. With 16 headings a path is at most 3% longer than a straight line."""
_MAX_CLEARANCE_M, _SLIP_M = 3.0, 0.2
_CHUNK = 20_000


@dataclass(frozen=True)
class Cells:
    points: Array
    """(cells, 3) on the floor."""
    area: Array
    clearance_m: Array
    """To the nearest wall or ledge."""
    origin: Array
    """(moves,) sorted. A move is one-way, from `origin` to `onto`."""
    onto: Array
    length_m: Array
    toll_m: Array

    @cached_property
    def first_move(self) -> Array:
        return np.searchsorted(self.origin, np.arange(len(self.points) + 1)).astype(np.int32)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def _backward(self) -> csr_array:
        """Row by row, the index of every move onto a cell."""
        return csr_array((np.arange(len(self.onto)), self.onto, self.first_move), (len(self.area),) * 2).T.tocsr()

    def toward(self, goals: Array, costs: Array, limit: float = np.inf) -> tuple[Array, Array]:
        """The least cost (cells,) to any of these cells, given each move's, and the next cell: negative at the end."""
        moves = self._backward
        graph = csr_array((costs.take(moves.data).astype(float), moves.indices, moves.indptr), moves.shape)
        to_go, following, _ = dijkstra(graph, indices=goals, min_only=True, return_predecessors=True, limit=limit)
        return to_go, following

    def chain(self, following: Array, cell: int, length_m: float = np.inf) -> Array:
        """The cells from this one on, by `following`, for at least that far or to the end."""
        chain = [cell]
        while (cell := following.item(cell)) >= 0 and len(chain) * CELL_M < length_m:
            chain.append(cell)
        return np.array(chain)


def components(count: int, origin: Array, onto: Array) -> Array:
    """A label for each node, shared by those that can all reach one another."""
    graph = csr_array((np.ones(len(origin)), (origin, onto)), shape=(count, count))
    labels: Array = connected_components(graph, connection="strong")[1]
    return labels


def cell_width_m(mesh: Mesh) -> float:
    return max(CELL_M, float(np.abs(normals(mesh.corners)[:, 2]).sum() / _MOST_GRID_CELLS) ** 0.5)


def _grid(mesh: Mesh, cell_m: float) -> tuple[Array, Array]:
    """The areas and places of the grid's cells, one for each floor of a square, and of areas too small to have one."""
    area, squares = mesh.squares(cell_m, 1e-9)
    points = mesh.on_floor(area, (squares + 0.5) * cell_m)
    order = np.lexsort((points[:, 2], square_key(squares)))
    repeated = (np.diff(square_key(squares)[order]) == 0) & (np.diff(points[order, 2]) < 0.05)
    keep = np.delete(order, np.flatnonzero(repeated) + 1)
    small = np.setdiff1d(np.arange(len(mesh.corners)), area[keep])
    return np.concatenate([area[keep], small]), np.vstack([points[keep], mesh.on_floor(small, mesh.centres[small])])


def _awkwardness_m(mesh: Mesh, area: Array, start: Array, end: Array) -> Array:
    """An extra toll (n,) for moves over a ledge that are short, or that fail if the player is a little off."""
    size_m = length((end - start)[:, :2])
    x, y = (end - start)[:, :2].T * _SLIP_M / np.maximum(size_m, 1e-6)
    extra_m: Array = 2 * np.maximum(_REACH_CELLS * CELL_M - size_m, 0)
    for slip in ((-x, -y), (-y, x), (y, -x)):
        missed = end[:, :2] + np.column_stack(slip)
        trace = mesh.trace(area, start, missed)
        landed = (trace.share == 1) & (trace.toll_m > 0) & (np.abs(mesh.height_m(trace.area, missed) - end[:, 2]) < 0.3)
        extra_m += 6 * ~landed
    return extra_m


def _walkable(mesh: Mesh, area: Array, points: Array, pairs: Array) -> tuple[Array, Array]:
    """Which one-way moves (n, 2) between these pairs of cells are clear, and their tolls."""
    check_count(mesh.crowding(points)[pairs[:, 0]].sum(), MAX_CROSSINGS, "crossings of tiny faces between its cells")
    moves, tolls, linked = [], [], np.append(np.sort(square_key(mesh.links)), np.iinfo(np.int64).max)
    for chunk in np.array_split(np.vstack([pairs, pairs[:, ::-1]]), len(pairs) // _CHUNK + 1):
        origin, onto = chunk.T
        trace = mesh.trace(area[origin], points[origin], points[onto])
        # A cell on a shared side is reached without leaving the area next to its own.
        last_step = square_key(np.column_stack([trace.area, area[onto]]))
        beside = linked[linked.searchsorted(last_step)] == last_step
        beside &= np.abs(mesh.height_m(trace.area, points[onto]) - points[onto, 2]) < 0.1
        clear = (trace.share == 1) & ((trace.area == area[onto]) | beside)
        moves.append(chunk[clear])
        ledge = np.flatnonzero(clear & (trace.toll_m > 0))
        trace.toll_m[ledge] += _awkwardness_m(mesh, area[origin[ledge]], points[origin[ledge]], points[onto[ledge]])
        tolls.append(trace.toll_m[clear])
    return np.vstack(moves), np.concatenate(tolls)


def _nearby(points: Array, cell_m: float, first: int = 0) -> Array:
    """Pairs (n, 2) of cells within a move of one another from above, of which one is `first` or later."""
    check_count(len(points), MAX_CELLS, "cells")
    tree, reach_m = KDTree(points[:, :2]), _REACH_CELLS * cell_m
    check_count(tree.count_neighbors(tree, reach_m) / 2, MAX_CELL_PAIRS, "pairs of cells close together")
    pairs = tree.query_pairs(reach_m, output_type="ndarray")
    pairs = pairs[pairs[:, 1] >= first]
    steps = np.abs(points[pairs[:, 0], :2] - points[pairs[:, 1], :2]) / cell_m
    twice_straight = (np.abs(steps.max(axis=1) - 2) < 1e-6) & (steps.min(axis=1) < 1e-6)
    nearby: Array = pairs[~twice_straight]
    return nearby


def cut_cells(mesh: Mesh, margin_m: float, survey: Survey | None = None) -> Cells:
    cell_m = cell_width_m(mesh)
    area, points = _grid(mesh, cell_m)
    moves, tolls = _walkable(mesh, area, points, _nearby(points, cell_m))
    survey = survey or survey_sides(mesh)
    crossed = survey.onto >= 0
    walls = mesh.on_floor(survey.area[survey.wall], survey.points[survey.wall])
    links = np.column_stack([survey.area, survey.onto])[crossed]
    doors = np.stack([survey.points, survey.points + survey.normals * STEP_OVER_M], axis=1)[crossed]

    # A doorway narrower than a cell may lie between the grid's moves: it gets a cell on each side.
    keys = square_key(links)
    missed = np.flatnonzero(~np.isin(keys, square_key(area[moves])))
    order = missed[np.argsort(keys[missed], kind="stable")]
    _, first, counts = np.unique(keys[order], return_index=True, return_counts=True)
    middle, count = order[first + counts // 2], len(area)
    area = np.concatenate([area, links[middle].ravel()])
    points = np.vstack([points, mesh.on_floor(area[count:], doors[middle].reshape(-1, 2))])
    extra, extra_tolls = _walkable(mesh, area, points, _nearby(points, cell_m, count))
    moves, tolls = np.vstack([moves, extra]), np.concatenate([tolls, extra_tolls])

    # A sliver's cells may be more than a move apart. It is convex, so each can walk to the middle one.
    hub = least(area, length(points - mesh.centres[area]))[area]
    label = components(len(area), *moves[(area[moves[:, 0]] == area[moves[:, 1]])].T)
    apart = np.flatnonzero(label != label[hub])
    spokes = np.column_stack([apart, hub[apart]])
    moves, tolls = np.vstack([moves, spokes, spokes[:, ::-1]]), np.concatenate([tolls, np.zeros(2 * len(apart))])

    order = np.unique(square_key(moves), return_index=True)[1]
    origin, onto = moves[order].T.astype(np.int32, order="C")
    clearance_m = np.minimum(KDTree(walls).query(points)[0], _MAX_CLEARANCE_M) - margin_m
    length_m = np.maximum(length(points[onto, :2] - points[origin, :2]), 1e-3)
    return Cells(points, area, clearance_m, origin, onto, length_m.astype(np.float32), tolls[order].astype(np.float32))
