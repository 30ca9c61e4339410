"""Cells gathered into patches about 2 m across: the grain of sight, of enemy prediction and of danger."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.cells import Cells, cell_width_m, components
from sparring.navigation.maps.floor_sight import STOREY_M
from sparring.navigation.maps.limits import MAX_PATCHES, check_count
from sparring.navigation.maps.mesh import Mesh, square_key
from sparring.navigation.maps.ragged import least
from sparring.navigation.maps.sight import sight_by_rays, sight_from_file, sight_in_level, without_ceilings

_MOST_SQUARES = 1500
"""A large map gets larger patches, since sight costs their number squared."""
_MANY_PATCHES, _GROWTHS = 4000, (1, 1.2, 1.5, 2)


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


def _patch_of_cell(cells: Cells, cell_m: float) -> Array:
    """A patch is what can be walked within a square of a grid. The squares grow while that makes too many."""
    size_m = cell_m * max(5, round((len(cells.points) / _MOST_SQUARES) ** 0.5))
    for growth in _GROWTHS:
        square = square_key(np.floor(cells.points[:, :2] / (growth * size_m)))
        within = (square[cells.origin] == square[cells.onto]) & (cells.toll_m == 0)
        of_cell = components(len(square), cells.origin[within], cells.onto[within]).astype(np.int64)
        if of_cell.max() < _MANY_PATCHES:
            break
    check_count(of_cell.max() + 1, MAX_PATCHES, "separate patches of floor")
    return of_cell


def gather_patches(mesh: Mesh, cells: Cells, area_sight: Array, solids: Array | None = None) -> Patches:
    """`area_sight` (n, 2) is the file's pairs of areas that see one another, and `solids` its faces, if it has any."""
    of_cell = _patch_of_cell(cells, cell_width_m(mesh))
    means = np.column_stack([np.bincount(of_cell, axis) for axis in cells.points.T]) / np.bincount(of_cell)[:, None]
    middle = least(of_cell, length(cells.points - means[of_cell]) - 0.5 * np.minimum(cells.clearance_m, 1))
    joins = np.unique(of_cell[cells.origin] * len(middle) + of_cell[cells.onto])
    origin, onto = np.divmod(joins, len(middle))
    if len(area_sight):
        sight = without_ceilings(mesh, cells.points[middle], sight_from_file(mesh, area_sight, cells.area[middle]))
    elif solids is not None:
        sight = sight_in_level(solids, cells.points[middle], mesh.crouch[cells.area[middle]])
    else:
        sight = sight_by_rays(mesh, cells.points[middle])
    # The middle of a patch that one drops to may lie under the ledge.
    level = np.abs(cells.points[middle[origin], 2] - cells.points[middle[onto], 2]) < STOREY_M
    level |= np.isin(joins, (of_cell[cells.origin] * len(middle) + of_cell[cells.onto])[cells.toll_m == 0])
    sight[origin[level], onto[level]] = sight[onto[level], origin[level]] = True
    np.fill_diagonal(sight, True)
    return Patches(of_cell, cells.points[middle], origin[origin != onto], onto[origin != onto], sight)
