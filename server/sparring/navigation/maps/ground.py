"""A map as the core takes it: to walk on, and to keep footing and find cover in a fight."""

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.navigation.maps.prepared import Map
from sparring.navigation.maps.ragged import least


def core_ground(level: Map) -> _core.Ground:
    mesh, cells, edges, links = level.mesh, level.cells, level.edges, level.links
    planes = np.stack(mesh.sides, axis=-1)
    sides = np.column_stack([np.arange(len(planes)).repeat(planes.shape[1]), planes.reshape(-1, 3)])
    squares = np.column_stack(mesh.buckets)
    tables = {
        "surfaces": np.column_stack([mesh.centres, mesh.surface, mesh.gap, mesh.crouch]),
        "sides": sides[sides[:, -1] < 1e9],  # less those of repeated corners
        "walls": np.column_stack([edges.area, edges.ends.reshape(-1, 6)]),
        "neighbours": edges.neighbours,
        "exits": mesh.links,
        "squares": squares[~mesh.gap[squares[:, 1]]],
        "patch_points": level.patches.points,
        "area_patches": np.unique(np.column_stack([cells.area, level.patches.of_cell]), axis=0),
        "joins": _level_joins(level),
        "sight": level.patches.sight,
        "cells": np.column_stack([cells.area, level.patches.of_cell, cells.points, cells.clearance_m]),
        "moves": np.column_stack([cells.origin, cells.onto]),
        "move_costs": np.column_stack([cells.length_m, cells.toll_m]),
        "links": np.column_stack([links.kind, links.start, links.end]),
    }
    return _core.Ground(tables, float(edges.margin_m), mesh.limits_m.tolist())


def _level_joins(level: Map) -> Array:
    """(n, 5) two patches with no jump or drop between them, and the roomiest place at which to enter the second."""
    cells, of_cell = level.cells, level.patches.of_cell
    crossing = (of_cell[cells.origin] != of_cell[cells.onto]) & (cells.toll_m == 0)
    origin, onto = cells.origin[crossing], cells.onto[crossing]
    room_m = np.minimum(cells.clearance_m[origin], cells.clearance_m[onto])
    best = least(of_cell[origin] * len(of_cell) + of_cell[onto], cells.length_m[crossing] - room_m)
    return np.column_stack([of_cell[origin[best]], of_cell[onto[best]], cells.points[onto[best]]])
