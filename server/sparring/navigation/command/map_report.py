"""What a map holds: its area, islands, links and regions."""

import textwrap
from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps import Map
from sparring.navigation.maps.cells import components
from sparring.navigation.maps.polygons import normals
from sparring.navigation.maps.ragged import least
from sparring.protocol.navigation import LINK_KINDS

_LISTED_ISLANDS = 8
_ACCESS = {
    (True, True): "main",
    (True, False): "can be reached from the main island, but has no way back",
    (False, True): "leads to the main island, but cannot be reached from it",
    (False, False): "cut off from the main island",
}


class Islands(NamedTuple):
    """Floor on which every place can be reached from every other, links included. The largest is first."""

    of_cell: Array
    """(cells,) -1 for a cell over a gap that belongs to none."""
    size_m2: Array
    reached: Array
    """(islands,) whether there is a way from the first to each."""
    returns: Array
    """The reverse."""


def _floor_m2(level: Map) -> Array:
    """(areas,) as seen from above."""
    size_m2: Array = np.abs(normals(level.mesh.corners)[:, 2]) * ~level.mesh.gap
    return size_m2


def _cells_at(level: Map, points: Array) -> Array:
    return level.locate(points)[2] if len(points) else np.empty(0, int)


def _reached(count: int, ways: Array, first: int) -> Array:
    """(count,) true for what the one-way pairs (n, 2) lead to from `first`."""
    back = np.column_stack([np.arange(count), np.full(count, first)])
    label = components(count, *np.vstack([ways, back]).T)
    reached: Array = label == label[first]
    return reached


def find_islands(level: Map) -> Islands:
    cells = level.cells
    origin = np.append(cells.origin, _cells_at(level, level.links.start))
    onto = np.append(cells.onto, _cells_at(level, level.links.end))
    label = components(len(cells.area), origin, onto)
    size_m2 = np.bincount(label, _floor_m2(level)[cells.area] / np.bincount(cells.area)[cells.area])
    order = np.argsort(-size_m2, kind="stable")[: np.count_nonzero(size_m2)]
    rank = np.full(len(size_m2), -1)
    rank[order] = np.arange(len(order))
    ways = np.column_stack([label[origin], label[onto]])[label[origin] != label[onto]]
    reached, returns = (_reached(len(rank), pairs, order[0])[order] for pairs in (ways, ways[:, ::-1]))
    return Islands(rank[label], size_m2[order], reached, returns)


def _native(level: Map, point: Array) -> list[float]:
    native: list[float] = (level.frame.native(point).round(2) + 0.0).tolist()
    return native


def _describe_islands(level: Map) -> list[dict[str, Any]]:
    islands, cells, mesh = find_islands(level), level.cells, level.mesh
    own = np.flatnonzero((islands.of_cell >= 0) & ~mesh.gap[cells.area])
    island, points = islands.of_cell[own], cells.points[own]
    means = np.column_stack([np.bincount(island, axis) for axis in points.T]) / np.bincount(island)[:, None]
    middles = points[least(island, length(points - means[island]) - 3 * np.minimum(cells.clearance_m[own], 1))]
    regions: list[set[str]] = [set() for _ in middles]
    for number, region in np.unique(np.column_stack([island, mesh.region[cells.area[own]]]), axis=0):
        if region >= 0:
            regions[number].add(str(mesh.region_names[region]))
    return [
        {
            "area_m2": round(float(islands.size_m2[number]), 2),
            "point": _native(level, middle),
            "reached_from_main": bool(islands.reached[number]),
            "leads_to_main": bool(islands.returns[number]),
            "regions": sorted(regions[number]),
        }
        for number, middle in enumerate(middles)
    ]


def describe_map(level: Map) -> dict[str, Any]:
    """Ready for JSON. Sizes are in metres, and points in the file's own axes and units."""
    floor_m2, links = _floor_m2(level), level.links
    return {
        "name": level.name,
        "mesh": "level" if level.from_level else "navmesh",
        "engine": level.engine,
        "units_per_metre": level.frame.units_per_metre,
        "area_m2": round(float(floor_m2.sum()), 2),
        "crouch_area_m2": round(float(floor_m2[level.mesh.crouch].sum()), 2),
        "size_m": np.ptp(level.mesh.corners, axis=(0, 1)).round(2).tolist(),
        "cells": len(level.cells.area),
        "patches": len(level.patches.points),
        "gaps": int(level.mesh.gap.sum()),
        "islands": _describe_islands(level),
        "links": [
            {"kind": LINK_KINDS[kind], "start": _native(level, start), "end": _native(level, end)}
            for kind, start, end in zip(links.kind, links.start, links.end, strict=True)
        ],
        "regions": level.regions,
    }


def _island_lines(islands: list[dict[str, Any]]) -> list[str]:
    lines = [f"Islands: {len(islands):,}"]
    for island in islands[:_LISTED_ISLANDS]:
        access = _ACCESS[island["reached_from_main"], island["leads_to_main"]]
        names = island["regions"] if access != "main" else []
        within = f" ({', '.join(names[:3])}{', ...' * (len(names) > 3)})" if names else ""
        point = ",".join(f"{value:.10g}" for value in island["point"])
        lines.append(f"  {island['area_m2']:>10,.1f} m2 at {point}{within}: {access}")
    if rest := islands[_LISTED_ISLANDS:]:
        lines.append(f"  {sum(island['area_m2'] for island in rest):>10,.1f} m2 in {len(rest):,} more")
    return lines


def map_text(report: dict[str, Any]) -> str:
    """What `describe_map` gave, for a person."""
    kinds = [link["kind"] for link in report["links"]]
    links = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in LINK_KINDS if kind in kinds)
    gaps = f"; {report['gaps']:,} gaps or ledges are crossed without one" if report["gaps"] else ""
    crouch = f", of which {report['crouch_area_m2']:,.1f} m2 is crouch-only" if report["crouch_area_m2"] else ""
    regions = ", ".join(report["regions"]) or "none, so give places as points X,Y,Z"
    return "\n".join(
        [
            "{}: a {}, {:,.0f} by {:,.0f} m and {:,.0f} m high".format(
                report["name"], report["mesh"], *report["size_m"]
            ),
            f"Area: {report['area_m2']:,.1f} m2{crouch}, in {report['cells']:,} cells",
            *_island_lines(report["islands"]),
            f"Links: {links or 'none'}{gaps}",
            textwrap.fill(f"Regions: {regions}", 100, subsequent_indent="  ", break_on_hyphens=False),
        ]
    )
