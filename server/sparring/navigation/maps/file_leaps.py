"""Links for the jumps and drops that a file lists between areas, and that a walk over its mesh does not find."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array

from sparring.arrays import Array, length
from sparring.navigation.maps.convex import point_inside
from sparring.navigation.maps.edges import survey_sides
from sparring.navigation.maps.file_links import FileLink
from sparring.navigation.maps.gaps import Pair, nearest_points
from sparring.navigation.maps.mesh import Mesh
from sparring.protocol.navigation import LinkKind

_WIDEST_CRACK, _STEP = 1, 19.5
_HIGHEST_JUMP, _DEEPEST_DROP = 80, 400
"""Meshes that were edited by hand have stray links beyond these, which no player can follow."""


def leap_links(mesh: Mesh, polygons: Sequence[Array], pairs: Sequence[Pair]) -> list[FileLink]:
    """In the file's units, for one-way pairs of the polygons that are the mesh's first areas."""
    if not pairs:
        return []
    survey = survey_sides(mesh)
    crossed = survey.onto >= 0
    count = len(mesh.corners)
    walks = csr_array((crossed[crossed], (survey.area[crossed], survey.onto[crossed])), (count, count))
    walks += eye_array(count, dtype=bool)
    walks @= walks
    ones, others = np.array(pairs).T
    within_four = walks[ones].multiply(walks.T.tocsr()[others]).sum(axis=1) > 0
    links: list[FileLink] = []
    for one, other in zip(ones[~within_four], others[~within_four], strict=True):
        start, end = nearest_points(polygons[one], polygons[other])
        apart = length((end - start)[:2]) > _WIDEST_CRACK or abs(end[2] - start[2]) > _STEP
        if apart and -_DEEPEST_DROP <= end[2] - start[2] <= _HIGHEST_JUMP:
            kind: LinkKind = "drop" if start[2] - end[2] > _STEP else "jump"
            links.append((kind, point_inside(polygons[one], start), point_inside(polygons[other], end)))
    return links
