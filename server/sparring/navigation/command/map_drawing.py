"""A map from above, with its islands, links and regions. It needs the `plot` extra."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.command.map_report import Islands, find_islands
from sparring.navigation.maps import Map
from sparring.protocol.navigation import LINK_KINDS

_FLOORS = {
    "main island": ("#aeb4bd", "#eceef0"),
    "joined to it one way": ("#dba23a", "#f7dc9c"),
    "cut off from it": ("#d4645c", "#f3b9b4"),
    "crouch-only": ("#4f8fd1", "#9cc4ee"),
}
"""The colours of the lowest and highest floors of each kind."""
_MOST_NAMES = 60


def _flat(level: Map, points: Array) -> Array:
    """Seen from above, with the file's first level axis to the right."""
    return level.frame.native(points)[..., sorted(level.frame.axes[:2])]


def _draw_floors(axes: Axes, level: Map, islands: Islands) -> list[Patch]:
    """Returns the legend's entries."""
    mesh = level.mesh
    island = np.zeros(len(mesh.gap), int)
    island[level.cells.area] = islands.of_cell
    kind = np.select([mesh.crouch, island == 0, (islands.reached | islands.returns)[island]], [3, 0, 1], 2)
    order = np.argsort(mesh.centres[:, 2])
    order = order[~mesh.gap[order]]
    shade, colours, legend = Normalize()(mesh.centres[order, 2]), np.zeros((len(order), 4)), []
    for number, (label, shades) in enumerate(_FLOORS.items()):
        if (own := kind[order] == number).any():
            colours[own] = LinearSegmentedColormap.from_list(label, shades)(shade[own])
            legend.append(Patch(color=shades[0], label=label))
    polygons = list(_flat(level, mesh.corners[order]))
    axes.add_collection(PolyCollection(polygons, facecolors=colours, edgecolors="face", linewidths=0.3))
    axes.add_collection(
        LineCollection(list(_flat(level, level.edges.ends[~mesh.gap[level.edges.area]])), color="#555", linewidth=0.3)
    )
    return legend


def _draw_links(axes: Axes, level: Map) -> None:
    links, gaps = level.links, level.mesh.centres[level.mesh.gap]
    if len(gaps):
        axes.plot(*_flat(level, gaps).T, ".", color="#333", markersize=2, label="gap or ledge that is crossed")
    for kind in np.unique(links.kind):
        ends = _flat(level, np.stack([links.start, links.end], axis=1)[links.kind == kind])
        colour = colormaps["Dark2"](kind)
        axes.add_collection(LineCollection(list(ends), color=colour, linewidth=1.2))
        axes.plot(*ends[:, 0].T, "o", color=colour, markersize=4, label=f"{LINK_KINDS[kind]} (its start)")


def draw_map(level: Map, path: Path) -> None:
    across, up = sorted(level.frame.axes[:2])
    figure, islands = Figure(figsize=(10, 10), layout="constrained"), find_islands(level)
    axes = figure.add_subplot(aspect="equal", xlabel="xyz"[across], ylabel="xyz"[up])
    floors = _draw_floors(axes, level, islands)
    _draw_links(axes, level)
    for name in level.regions[:_MOST_NAMES]:
        x, y = np.median(_flat(level, level.cells.points[level.region_cells(name)]), axis=0)
        axes.text(x, y, name, size=7, color="#222", ha="center", parse_math=False)
    axes.autoscale_view()
    (x0, y0), (x1, y1), (x2, y2) = _flat(level, np.array([[0, 0, 0], [1.0, 0, 0], [0, 1.0, 0]]))
    axes.yaxis.set_inverted((x1 - x0) * (y2 - y0) < (y1 - y0) * (x2 - x0))
    axes.set_title(f"{level.name}: {islands.size_m2.sum():,.0f} m² of floor; lighter is higher", parse_math=False)
    handles = [*floors, *axes.get_legend_handles_labels()[0]]
    axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=4, frameon=False, fontsize=9)
    try:
        figure.savefig(path, dpi=110, bbox_inches="tight")
    except ValueError as error:  # an unknown suffix
        raise SparringError(f"{path}: {error}") from error
