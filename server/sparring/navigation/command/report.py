"""Many walks, each beside the shortest-path baseline from the same starts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from sparring.navigation.command.measures import Samples, cells_used, sample, shared
from sparring.navigation.command.simulation import Track, walk, walk_shortest
from sparring.navigation.command.trip import Trip, starting_cells

NO_HUMAN_PATHS = "These runs have no human paths beside them; `sparring evaluate --walk` compares a walker with people."
_USE_BINS = (0.1, 0.25, 0.5, 0.75, 1.0)
_SHARES = ("arrived", "on_mesh", "touching", "blocking", "baiting")
_SPREADS = (
    "teammate_m", "unchecked_danger_m", "length_m", "assigned_danger_m", "gap_wary_m", "gap_committed_m", "wall_m",
    "sideways", "turn_deg", "time_s",
)  # fmt: skip


def _spread(values: Sequence[float]) -> dict[str, float] | None:
    if not values:
        return None
    marks = np.percentile(values, [0, 10, 50, 90, 100]).tolist()
    return dict(zip(("min", "p10", "median", "p90", "max"), marks, strict=True)) | {"mean": float(np.mean(values))}


class Tally:
    """One controller's walks."""

    def __init__(self) -> None:
        self.samples: Samples = defaultdict(list)
        self.walks: dict[str, list[list[Track]]] = defaultdict(list)
        """By journey: only walks between the same two places are compared."""

    def add(self, trip: Trip, tracks: list[Track]) -> None:
        for name, values in sample(trip, tracks).items():
            self.samples[name] += values
        self.walks[f"{trip.level.name} {trip.start} {trip.goal}"].append(tracks)

    def summary(self) -> dict[str, Any]:
        overlaps = [shared(*pair) for walks in self.walks.values() for pair in combinations(walks, 2)]
        use = [
            count / len(walks)
            for walks in self.walks.values()
            for count in Counter(square for tracks in walks for square in cells_used(tracks)).values()
        ]
        histogram = np.bincount(np.searchsorted(_USE_BINS, use), minlength=len(_USE_BINS)).tolist()
        return {
            **{name: float(np.mean(self.samples[name])) if self.samples[name] else None for name in _SHARES},
            **{name: _spread(self.samples[name]) for name in _SPREADS},
            "shared_cells": _spread(overlaps),
            "cell_use": {f"up to {top:.0%} of runs": count for top, count in zip(_USE_BINS, histogram, strict=True)},
        }


def compare(trips: Sequence[Trip]) -> dict[str, Any]:
    """The figures of both controllers, with distances in metres."""
    planner, baseline = Tally(), Tally()
    for trip in trips:
        cells = starting_cells(trip)
        planner.add(trip, walk(trip, cells))
        baseline.add(trip, walk_shortest(trip, cells))
    lengths_m = zip(planner.samples["length_m"], baseline.samples["length_m"], strict=True)
    return {
        "runs": len(trips),
        "planner": planner.summary(),
        "baseline": baseline.summary(),
        "length_ratio": _spread([walked / shortest for walked, shortest in lengths_m if shortest > 0]),
        "note": NO_HUMAN_PATHS,
    }


def _share(value: float) -> str:
    return f"{value:.2%}"


def _marks(*names: str, style: str = ".1f") -> Callable[[dict[str, float]], str]:
    return lambda spread: " / ".join(format(spread[name], style) for name in names)


_RANGE = _marks("p10", "median", "p90")
_ROWS: list[tuple[str, str, Callable[[Any], str]]] = [
    ("1. Distance to teammates within 10 s, m (p10 / median / p90)", "teammate_m", _RANGE),
    ("2. Distance to unchecked danger, m (p10 / median / p90)", "unchecked_danger_m", _RANGE),
    ("3. Path length, m (min / median / max)", "length_m", _marks("min", "median", "max")),
    ("4. Cell use: cells visited in", "", str),
    ("Cells shared by two seeds (median / p90 / max)", "shared_cells", _marks("median", "p90", "max", style=".0%")),
    ("Distance to assigned danger, m (median / mean)", "assigned_danger_m", _marks("median", "mean")),
    ("Movement across assigned danger, 0 to 1 (mean)", "sideways", _marks("mean", style=".2f")),
    ("Time blocking", "blocking", _share),
    ("Time baiting", "baiting", _share),
    ("Gap behind a teammate who may retreat, m (p10 / median / p90)", "gap_wary_m", _RANGE),
    ("Gap behind a committed teammate, m (p10 / median / p90)", "gap_committed_m", _RANGE),
    ("Time with teammates within a player's width", "touching", _share),
    ("Distance to a wall, m (p10 / median / p90)", "wall_m", _RANGE),
    ("Turn in 100 ms, degrees (median / p90)", "turn_deg", _marks("median", "p90")),
    ("Time to arrive, s (median)", "time_s", _marks("median")),
    ("Points on the mesh", "on_mesh", _share),
    ("Bots that arrived", "arrived", _share),
]


def table(report: dict[str, Any]) -> str:
    sides = report["planner"], report["baseline"]
    rows = [(f"{report['runs']} runs", "planner", "shortest-path baseline")]
    for label, name, show in _ROWS:
        if name:
            planner, baseline = ("-" if side[name] is None else show(side[name]) for side in sides)
            rows.append((label, planner, baseline))
        else:
            rows.append((label, "", ""))
            rows += [
                (f"     {top}", str(count), str(sides[1]["cell_use"][top]))
                for top, count in sides[0]["cell_use"].items()
            ]
    if ratio := report["length_ratio"]:
        rows.append(("Length over the baseline's (median / p90)", _marks("median", "p90", style=".2f")(ratio), ""))
    return "\n".join([*(f"{label:<62}{one:>22}{other:>24}".rstrip() for label, one, other in rows), report["note"]])
