"""Which of an OBJ's floors run on into one another."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps.cells import components
from sparring.navigation.maps.limits import MAX_AREAS, MAX_LOOKUPS, MAX_SIDES_M, check_count
from sparring.navigation.maps.mesh import CRACK_M, Mesh
from sparring.navigation.maps.polygons import sides

HEADROOM_M = 1.8
_BLOCK = 300_000


def bare_mesh(corners: Array, region: Array, names: list[str], crouch: Array, limits_m: Array) -> Mesh:
    """A mesh with no links yet."""
    check_count(len(corners), MAX_AREAS, "pieces of floor")
    check_count(length(sides(corners)).sum(), MAX_SIDES_M, "metres of sides to its floors")
    none = np.empty((0, 2), np.int64)
    return Mesh(corners, region, np.array(names, str), np.zeros(len(corners), bool), crouch, none, limits_m)


def blocks(mesh: Mesh, points: Array) -> Iterator[Array]:
    """The indices of these points (n, 2+), in blocks whose floors can be looked up in little memory."""
    lookups = np.cumsum(mesh.crowding(points) + 1)
    check_count(lookups.max(initial=0), MAX_LOOKUPS, "meetings of faces that are piled up or crowded together")
    yield from np.split(np.arange(len(points)), np.flatnonzero(np.diff(lookups // _BLOCK)) + 1)


def floors_at(mesh: Mesh, points: Array) -> tuple[Array, Array, Array]:
    """`Mesh.floors`, without the areas whose slack alone reaches a point, far beyond a sharp corner."""
    row, area, height_m = mesh.floors(points)
    near = length(mesh.on_floor(area, points[row])[:, :2] - points[row, :2]) <= 2 * CRACK_M
    return row[near], area[near], height_m[near]


def _links(mesh: Mesh, area: Array, points: Array, outward: Array, limits_m: Array) -> Array:
    step_m, jump_m, drop_m = limits_m
    row, other, height_m = floors_at(mesh, points + outward * CRACK_M / 2)
    rise_m = height_m - mesh.height_m(area, points)[row]
    near = (other != area[row]) & (rise_m >= -drop_m) & (rise_m < max(HEADROOM_M, step_m))
    row, other, height_m, rise_m = row[near], other[near], height_m[near], rise_m[near]
    level = np.abs(rise_m) <= step_m
    # Only the highest floor is dropped onto: the others are under it, or inside what it tops.
    highest_m = np.full(len(points), -np.inf)
    np.maximum.at(highest_m, row, height_m)
    drops = np.flatnonzero((rise_m < -step_m) & (height_m > highest_m[row] - step_m / 2))
    # A floor that also runs on under this one is another storey, and the side above it may have a railing.
    under_row, _, under_m = mesh.floors(points[row[drops]] - outward[row[drops]] * 3 * CRACK_M, slack_m=1e-6)
    drops = np.delete(drops, under_row[np.abs(under_m - height_m[drops][under_row]) < step_m / 2])
    links = np.column_stack([area[row], other])
    jumps = drops[rise_m[drops] >= -jump_m]
    return np.unique(np.vstack([links[level], links[level, ::-1], links[drops], links[jumps, ::-1]]), axis=0)


def joined(mesh: Mesh, limits_m: Array, spacing_m: float = 0.2) -> Mesh:
    """Link areas by looking just past each side, since exporters repeat vertices and leave T-junctions.

    `limits_m` are the highest step, jump and drop between areas that touch as seen from above.
    """
    area, points, outward = mesh.rim(spacing_m)
    found = [_links(mesh, area[block], points[block], outward[block], limits_m) for block in blocks(mesh, points)]
    return replace(mesh, links=np.unique(np.vstack(found), axis=0))


def islands(mesh: Mesh) -> Array:
    """A label (areas,) shared by the areas whose links lead from each to every other."""
    return components(len(mesh.corners), *mesh.links.T)


def only(mesh: Mesh, kept: Array) -> Mesh:
    """The mesh with just the areas where `kept` is true."""
    links = (np.cumsum(kept) - 1)[mesh.links[kept[mesh.links].all(axis=1)]]
    parts = {name: getattr(mesh, name)[kept] for name in ("corners", "region", "gap", "crouch")}
    return replace(mesh, links=links, **parts)
