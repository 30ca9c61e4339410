"""Cells gathered into patches about 2 m across: the grain of sight, of enemy prediction and of danger."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.cells import CELL_M, Cells, components
from sparring.navigation.maps.mesh import Mesh, square_key
from sparring.navigation.maps.ragged import least
from sparring.navigation.maps.sight import sight_by_rays, sight_from_file

_MOST_SQUARES = 1500
"""A large map gets larger patches, since sight costs their number squared."""


@dataclass(frozen=True)
class Patches:
    of_cell: Array
    """(cells,) each cell's patch."""
    points: Array
    """(patches, 3) the middle cell of each."""
    origin: Array
    """(joins,) a player can walk from `origin` to `onto`."""
    onto: Array
    sight: Array
    """(patches, patches) whether a player standing on one sees a player standing on the other."""

    @cached_property
    def cell_count(self) -> Array:
        return np.bincount(self.of_cell)

    @cached_property
    def join_m(self) -> Array:
        return length(self.points[self.onto] - self.points[self.origin])


def gather_patches(mesh: Mesh, cells: Cells, area_sight: Array) -> Patches:
    """`area_sight` (n, 2) is the file's pairs of areas that see one another, if it has any."""
    size_m = CELL_M * max(5, round((len(cells.points) / _MOST_SQUARES) ** 0.5))
    square = square_key(np.floor(cells.points[:, :2] / size_m))
    within = (square[cells.origin] == square[cells.onto]) & (cells.toll_m == 0)
    of_cell = components(len(square), cells.origin[within], cells.onto[within]).astype(np.int64)
    means = np.column_stack([np.bincount(of_cell, axis) for axis in cells.points.T]) / np.bincount(of_cell)[:, None]
    middle = least(of_cell, length(cells.points - means[of_cell]) - 0.5 * np.minimum(cells.clearance_m, 1))
    joins = np.unique(of_cell[cells.origin] * len(middle) + of_cell[cells.onto])
    origin, onto = np.divmod(joins, len(middle))
    if len(area_sight):
        sight = sight_from_file(mesh, area_sight, cells.area[middle])
    else:
        sight = sight_by_rays(mesh, cells.points[middle])
    sight[origin, onto] = sight[onto, origin] = True
    np.fill_diagonal(sight, True)
    return Patches(of_cell, cells.points[middle], origin[origin != onto], onto[origin != onto], sight)
