"""The blog's four metrics of navigation, as distributions that can be set beside people's."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import wasserstein_distance

from sparring import _core
from sparring.arrays import Array, length
from sparring.navigation.command.measures import NEARBY_S, cells_used, danger_along, unchecked_danger_m
from sparring.navigation.command.simulation import Track
from sparring.navigation.maps import Map
from sparring.navigation.planner.route import STEP_S
from sparring_models.walking.evaluation.trips import FOOTSTEPS, TRIP_S, Walk

METRICS = {
    "teammate_m": "Distance to teammates within 10 s of running, m",
    "unchecked_danger_m": "Distance to unchecked danger, m",
    "length_m": "Path length, m",
    "cell_use": "Cell use: walks through each cell that is used",
}

Samples = dict[str, list[float]]


def sample(level: Map, teams: Sequence[Sequence[Walk]], top_m_s: float) -> Samples:
    """Distances are over the first TRIP_S. A path is the whole of the first walk of each team."""
    samples: Samples = {name: [] for name in METRICS}
    used: Counter[tuple[int, int]] = Counter()
    for team in teams:
        tracks = [_track(walk) for walk in team]
        for one, other in combinations(tracks, 2):
            apart_m = length(one.points - other.points)
            samples["teammate_m"] += apart_m[apart_m <= NEARBY_S * top_m_s].tolist()
        nearest_m = unchecked_danger_m(level, tracks, danger_along(level, tracks))
        samples["unchecked_danger_m"] += nearest_m[np.isfinite(nearest_m)].tolist()
        samples["length_m"].append(float(length(np.diff(team[0].poses[:, :2], axis=0)).sum()))
        used.update(cells_used([Track(team[0].poses[:, :3], team[0].poses[:, 3:])]))
    samples["cell_use"] = list(map(float, used.values()))
    return samples


def describe(values: Sequence[float], peoples: Sequence[float]) -> dict[str, Any] | None:
    if not values:
        return None
    marks = dict(zip(("min", "median", "max"), np.percentile(values, [0, 50, 100]).tolist(), strict=True))
    return marks | {"wasserstein": float(wasserstein_distance(values, peoples)) if peoples else None}


def _track(walk: Walk) -> Track:
    """With a level view, since most recordings of walks have no pitch."""
    poses: Array = walk.held(FOOTSTEPS + 1)
    time_s, at_s = np.arange(len(poses)) * _core.FOOTSTEP_S, np.arange(0, TRIP_S, STEP_S)
    *points, yaw = (np.interp(at_s, time_s, each) for each in (*poses[:, :3].T, np.unwrap(poses[:, 3], period=360)))
    return Track(np.column_stack(points), np.column_stack([yaw, np.zeros_like(yaw)]))
