"""A map, ready to plan on."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arrays import Array, length
from sparring.errors import SparringError
from sparring.navigation.maps.cache import cached
from sparring.navigation.maps.cells import Cells, cut_cells
from sparring.navigation.maps.edges import Edges, find_edges, survey_sides
from sparring.navigation.maps.game_files import is_game_file, read_game_file
from sparring.navigation.maps.limits import MAX_FILE_BYTES, check_count
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.mesh import Mesh
from sparring.navigation.maps.obj import read_obj_map
from sparring.navigation.maps.patches import Patches, gather_patches
from sparring.navigation.maps.ragged import least
from sparring.navigation.maps.spec import FRAMES, Frame, MapSettings, parse_spec

OFF_MAP_M = 4.0
"""A point further than this from every floor is not on the map."""


@dataclass(frozen=True, eq=False)
class Map:
    name: str
    engine: str
    frame: Frame
    guessed: bool
    """Whether `engine` was inferred. The floor shows which way is up, but not whether the file is mirrored."""
    mesh: Mesh
    cells: Cells
    patches: Patches
    edges: Edges
    links: Links
    from_level: bool = False
    """Whether the floor was cut from a level's own faces, and not read as a navmesh."""

    @cached_property
    def regions(self) -> list[str]:
        return sorted({str(name) for name in self.mesh.region_names[self.mesh.region[self.mesh.region >= 0]]})

    def check_region(self, name: str) -> None:
        if name not in self.regions:
            known = f"its regions are {', '.join(self.regions)}" if self.regions else "it has none, so give a point"
            raise SparringError(f"{self.name} has no region {name[:64]!r}: {known}")

    def region_cells(self, name: str) -> Array:
        """(cells,) true inside the region."""
        self.check_region(name)
        inside: Array = np.append(self.mesh.region_names == name, False)[self.mesh.region][self.cells.area]
        return inside

    def area_at(self, positions: Array) -> Array:
        """The area (n,) under each position (n, 3), or the nearest for one that is off the mesh."""
        positions = np.clip(np.nan_to_num(positions), -1e8, 1e8)
        row, area, height_m = self.mesh.floors(positions)
        above_m = positions[row, 2] - height_m
        doubt_m = 0.2 * (self.mesh.gap[area] | (self.mesh.outside_m(area, positions[row]) > 0))
        best = least(row, np.where(above_m > -0.5, np.abs(above_m) + doubt_m, 1e9))
        best = best[above_m[best] > -0.5]
        areas = np.full(len(positions), -1)
        areas[row[best]] = area[best]
        # An eye beside a ledge's mesh, and high over another floor, belongs to the ledge.
        doubtful = np.ones(len(positions), bool)
        doubtful[row[best]] = above_m[best] > 2.5
        if doubtful.any():
            away_m, cell = self.cells.tree.query(positions[doubtful] - (0, 0, 1))
            areas[doubtful] = np.where((areas[doubtful] < 0) | (away_m < 1.2), self.cells.area[cell], areas[doubtful])
        return areas

    def cell_at(self, area: Array, points: Array) -> Array:
        """The nearest cell (n,) to each point (n, 3) on these areas, never one across a wall."""
        near = self.cells.tree.query(points, k=[*range(1, min(9, len(self.cells.area) + 1))])[1]
        own = self.cells.area[near] == area[:, None]
        cells: Array = near[np.arange(len(near)), own.argmax(axis=1)]
        for row in np.flatnonzero(~own.any(axis=1)):
            inside = np.flatnonzero(self.cells.area == area[row])
            cells[row] = inside[length(self.cells.points[inside] - points[row]).argmin()]
        return cells

    def locate(self, positions: Array) -> tuple[Array, Array, Array]:
        """The area (n,), floor point (n, 3) and cell (n,) under each position (n, 3)."""
        area = self.area_at(positions)
        points = self.mesh.on_floor(area, np.clip(np.nan_to_num(positions), -1e8, 1e8))
        return area, points, self.cell_at(area, points)


def _prepare(content: bytes, is_nav: bool, settings: MapSettings) -> dict[str, Array]:
    if is_nav:
        engine, frame = "source", settings.frame("source")
        if settings.engine not in (None, engine) or not 10 <= frame.units_per_metre <= 100:
            raise SparringError("a game's navigation file has `engine=source`, and 10 to 100 `units_per_metre`")
        (mesh, area_sight, links), solids = read_game_file(content, frame), None
    else:
        engine, frame, mesh, links, solids = read_obj_map(content, settings)
        area_sight = np.empty((0, 2), int)
    survey = survey_sides(mesh)
    cells, edges = cut_cells(mesh, settings.margin_m, survey), find_edges(mesh, survey, settings.margin_m)
    patches = gather_patches(mesh, cells, area_sight, solids)
    parts: dict[str, Any] = {"mesh": mesh, "cells": cells, "patches": patches, "edges": edges, "links": links}
    arrays = {
        f"{name}.{field.name}": getattr(part, field.name) for name, part in parts.items() for field in fields(part)
    }
    facts = {"engine": engine, "units_per_metre": frame.units_per_metre, "from_level": solids is not None}
    return arrays | {name: np.array(value) for name, value in facts.items()}


def _name_of(path: Path) -> str:
    """A mesh as JSON may have several suffixes, as in `de_dust2.nav.json.gz`."""
    for suffix in (".nav.json.gz", ".nav.json", ".json.gz"):
        if path.name.lower().endswith(suffix):
            return path.name[: -len(suffix)]
    return path.stem


def load_map(spec: str) -> Map:
    """Read `PATH?setting=value&...`. The first time, prepare it and keep the result in the user's cache."""
    path, settings = parse_spec(spec)
    try:
        check_count(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        content = path.read_bytes()
        is_nav = is_game_file(path, content)
        key = f"{is_nav}{settings.model_dump_json(exclude={'name'}, exclude_unset=True)}"
        arrays = cached(content, key, lambda: _prepare(content, is_nav, settings))
    except OSError as error:
        raise SparringError(f"{path}: {error.strerror}") from error
    except MemoryError as error:
        raise SparringError(f"{path}: there is not enough memory to prepare the map; export fewer faces") from error
    except SparringError as error:
        raise SparringError(f"{path}: {error}") from error

    def part(name: str, kind: Any) -> Any:
        return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

    engine = str(arrays["engine"])
    frame = FRAMES[engine]._replace(units_per_metre=float(arrays["units_per_metre"]))
    guessed = not is_nav and settings.engine is None
    name = settings.name or _name_of(path)
    parts = part("mesh", Mesh), part("cells", Cells), part("patches", Patches), part("edges", Edges)
    return Map(name, engine, frame, guessed, *parts, part("links", Links), bool(arrays["from_level"]))
