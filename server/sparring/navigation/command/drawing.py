"""A map from above, with walks and the danger along them. It needs the `plot` extra."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.command.measures import assign_danger
from sparring.navigation.command.simulation import Track, walk_shortest
from sparring.navigation.command.trip import Trip, starting_cells
from sparring.navigation.planner.goal import Goal

_COLOURS = ("#1f62c4", "#e08a00", "#0d8a5f", "#8a3fc2", "#00a3b8")
_FLOOR = LinearSegmentedColormap.from_list("floor", ["#bfc3c9", "#eceef0"])
_GLANCE_STEPS = 10


def draw(trip: Trip, tracks: list[Track], path: Path) -> None:
    level, mesh = trip.level, trip.level.mesh
    # Seen from above, with the file's first level axis to the right.
    across, up = sorted(level.frame.axes[:2])

    def flat(points: Array) -> Array:
        return level.frame.native(points)[..., [across, up]]

    figure = Figure(figsize=(10, 10), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlabel="xyz"[across], ylabel="xyz"[up])

    def dots(points: Array, label: str, **style: Any) -> None:
        x, y = flat(points).T
        axes.scatter(x, y, linewidths=0, label=label, **style)

    order = np.argsort(mesh.centres[:, 2])
    order = order[~mesh.gap[order]]
    floor = PolyCollection(list(flat(mesh.corners[order])), array=mesh.centres[order, 2], cmap=_FLOOR, edgecolor="face")
    axes.add_collection(floor)
    dots(level.cells.points[Goal.on(level, trip.goal).inside], "goal", s=10, c="#9ad49a")
    for name in level.regions[:60]:
        x, y = np.median(flat(level.cells.points[level.region_cells(name)]), axis=0)
        axes.text(x, y, name, size=7, color="#555", ha="center", parse_math=False)

    steps, places = assign_danger(trip, tracks), level.patches.points
    danger = np.unique(np.concatenate([assignment.owned for team in steps for assignment in team.values()]))
    dots(places[danger], "danger at some moment", s=8, c="#d62728", alpha=0.3)
    watched = sorted({assignment.watch for team in steps for assignment in team.values()} - {-1})
    dots(places[watched], "danger assigned", s=30, c="#d62728", alpha=0.7)
    for bot, (track, shortest) in enumerate(zip(tracks, walk_shortest(trip, starting_cells(trip)), strict=True)):
        colour = _COLOURS[bot % len(_COLOURS)]
        axes.plot(*flat(shortest.points).T, ":", color="#333", linewidth=0.7, label=None if bot else "shortest paths")
        glances = [
            flat(np.array([track.points[step], places[watch]]))
            for step in range(0, len(track.points), _GLANCE_STEPS)
            if (watch := steps[step][bot].watch) >= 0
        ]
        label = None if bot else "to its danger, each second"
        axes.add_collection(LineCollection(glances, color=colour, linewidth=0.5, alpha=0.45, label=label))
        label = f"bot {bot}" if bot < len(_COLOURS) else None
        axes.plot(*flat(track.points).T, "-o", color=colour, markevery=[0, -1], markersize=4, label=label)
    (x0, y0), (x1, y1), (x2, y2) = flat(np.array([[0, 0, 0], [1.0, 0, 0], [0, 1.0, 0]]))
    axes.yaxis.set_inverted((x1 - x0) * (y2 - y0) < (y1 - y0) * (x2 - x0))
    start, end = Goal.on(level, trip.start).name, Goal.on(level, trip.goal).name
    axes.set_title(f"{level.name}: {start} to {end}, seed {trip.seed}", parse_math=False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=4, frameon=False, fontsize=9)
    try:
        figure.savefig(path, dpi=110, bbox_inches="tight")
    except ValueError as error:  # an unknown suffix
        raise SparringError(f"{path}: {error}") from error
