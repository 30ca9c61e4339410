"""What a walk is judged by. It sees only positions and views, so the planner and the baseline are measured alike.

Distance to teammates, distance to unchecked danger, path length and cell use are from David Durst's blog post on
behaviour generators. The others' thresholds are ours. Of the time with a teammate ahead, a bot is blocking when it is
close behind one who may need to retreat, and baiting when it is far behind one who is committed.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sparring.arrays import Array, direction, length
from sparring.navigation.command.simulation import Track
from sparring.navigation.command.trip import Trip, shortest
from sparring.navigation.maps import Map
from sparring.navigation.maps.mesh import EYE_M, PLAYER_WIDTH_M
from sparring.navigation.planner.danger import DangerAssignment, DangerTracker, Pose, Stance
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.path import distances_along
from sparring.navigation.planner.route import STEP_S

BLOCKING_M, BAITING_M = 2.0, 3.0
USE_CELL_M = 1.5 * PLAYER_WIDTH_M
NEARBY_S, _UNCHECKED_S = 10.0, 5.0
_DANGER_BOX_M = np.array([1.0, 1.0, 0.9])
"""Half the size of a danger area's box."""

Samples = dict[str, list[float]]


def _held(values: list[Array]) -> Array:
    """(steps, bots, k) in which a bot that has arrived stays as it was."""
    steps = np.arange(max(map(len, values)))
    return np.stack([value[np.minimum(steps, len(value) - 1)] for value in values], axis=1)


def on_mesh(level: Map, points: Array) -> Array:
    """(n,) whether each point is within 1 cm of an area of the file: a leap over a gap is off the mesh."""
    row, area, height_m = level.mesh.floors(points, slack_m=0.01)
    return np.isin(np.arange(len(points)), row[~level.mesh.gap[area] & (np.abs(height_m - points[row, 2]) <= 0.01)])


def cells_used(tracks: list[Track]) -> set[tuple[int, int]]:
    """The squares, 48 Source units wide, that these paths have points in."""
    squares = np.floor(np.vstack([track.points[:, :2] for track in tracks]) / USE_CELL_M).astype(int)
    return set(map(tuple, squares.tolist()))


def shared(one: list[Track], other: list[Track]) -> float:
    """The share of the smaller walk's squares that the other uses too."""
    ones, others = cells_used(one), cells_used(other)
    return len(ones & others) / min(len(ones), len(others))


def assign_danger(trip: Trip, tracks: list[Track]) -> list[dict[int, DangerAssignment]]:
    return danger_along(trip.level, tracks, trip.enemy_spawns)


def danger_along(
    level: Map, tracks: list[Track], enemy_spawns: Sequence[str] = ()
) -> list[dict[int, DangerAssignment]]:
    """Each step's danger areas, predicted and shared out afresh from the tracks alone."""
    tracker = DangerTracker(level.patches)
    spawns = np.any([np.zeros(len(level.cells.area)), *map(level.region_cells, enemy_spawns)], axis=0)
    tracker.enemies.set_spawns(np.unique(level.patches.of_cell[spawns]))
    points, views = _held([track.points for track in tracks]), _held([track.view_deg for track in tracks])
    patches = level.patches.of_cell[level.locate(points.reshape(-1, 3))[2]].reshape(points.shape[:2])
    ahead = (points[np.minimum(np.arange(len(points)) + 5, len(points) - 1)] - points)[..., :2]
    headings = ahead / np.maximum(length(ahead), 1e-6)[..., None]
    return [
        tracker.update(step * STEP_S, dict(enumerate(map(Pose, *row))), {})
        for step, row in enumerate(zip(points, patches, views[..., 0], headings, strict=True))
    ]


def _meets_box(eye: Array, look: Array, centres: Array) -> Array:
    """(n,) whether a ray meets each danger area's box."""
    look = np.where(np.abs(look) < 1e-9, 1e-9, look)
    near, far = np.sort([(centres - _DANGER_BOX_M - eye) / look, (centres + _DANGER_BOX_M - eye) / look], axis=0)
    meets: Array = np.maximum(near.max(axis=1), 0) <= far.min(axis=1)
    return meets


def unchecked_danger_m(level: Map, tracks: list[Track], danger: list[dict[int, DangerAssignment]]) -> Array:
    """(steps, bots) the distance to the nearest danger area that nobody has lately looked at, or infinity."""
    places = level.patches.points
    points, looks = _held([track.points for track in tracks]), direction(_held([track.view_deg for track in tracks]))
    checked_s, nearest_m = np.full(len(places), -np.inf), np.full(points.shape[:2], np.inf)
    for step, team in enumerate(danger):
        for bot, assignment in team.items():
            boxes = places[assignment.in_view] + (0, 0, _DANGER_BOX_M[2])
            met = _meets_box(points[step, bot] + (0, 0, EYE_M), looks[step, bot], boxes)
            checked_s[assignment.in_view[met]] = step * STEP_S
        for bot, assignment in team.items():
            unchecked = assignment.in_view[checked_s[assignment.in_view] < step * STEP_S - _UNCHECKED_S]
            nearest_m[step, bot] = length(places[unchecked] - points[step, bot]).min(initial=np.inf)
    return nearest_m


def _sample_moments(trip: Trip, tracks: list[Track], samples: Samples) -> None:
    """Danger and the gap ahead, for every bot at every step outside the goal."""
    level, places, points = trip.level, trip.level.patches.points, _held([track.points for track in tracks])
    cells = level.locate(points.reshape(-1, 3))[2].reshape(points.shape[:2])
    to_goal_m, danger = shortest(level, Goal.on(level, trip.goal))[0][cells], assign_danger(trip, tracks)
    unchecked_m = unchecked_danger_m(level, tracks, danger)
    samples["unchecked_danger_m"] += unchecked_m[np.isfinite(unchecked_m) & (to_goal_m > 0)].tolist()
    for step, team in enumerate(danger):
        here = points[step]
        for bot in np.flatnonzero(to_goal_m[step] > 0).tolist():
            assignment, apart_m = team[bot], length(here - here[bot])
            samples["wall_m"].append(level.cells.clearance_m[cells[step, bot]])
            if assignment.watch >= 0:
                offset, stride = (
                    places[assignment.watch] - here[bot],
                    points[min(step + 1, len(points) - 1), bot] - here[bot],
                )
                samples["assigned_danger_m"].append(float(length(offset)))
                if (size := length(offset[:2]) * length(stride[:2])) > 1e-3:
                    samples["sideways"].append(abs(offset[0] * stride[1] - offset[1] * stride[0]) / size)
            mates_m = np.delete(apart_m, bot)
            samples["teammate_m"] += mates_m[mates_m <= NEARBY_S * trip.speed_m_s].tolist()
            gaps_m = np.where(to_goal_m[step] < to_goal_m[step, bot], apart_m, np.inf)
            if np.isfinite(gap_m := gaps_m.min()):
                stance = team[int(gaps_m.argmin())].stance(to_goal_m[step, gaps_m.argmin()])
                samples["blocking"].append(stance is Stance.WARY and gap_m < BLOCKING_M)
                samples["baiting"].append(stance is Stance.COMMITTED and gap_m > BAITING_M)
                samples[f"gap_{stance.name.lower()}_m"].append(gap_m)


def sample(trip: Trip, tracks: list[Track]) -> Samples:
    """Every observation of one walk, by measure."""
    samples: Samples = defaultdict(list)
    for track in tracks:
        samples["arrived"].append(track.arrived)
        samples["length_m"].append(distances_along(track.points)[-1])
        samples["time_s"].append((len(track.points) - 1) * STEP_S)
        samples["on_mesh"] += on_mesh(trip.level, track.points).tolist()
        strides = np.diff(track.points[:, :2], axis=0)
        moving = np.minimum(length(strides[1:]), length(strides[:-1])) > 0.05
        turns = np.diff(np.unwrap(np.arctan2(strides[:, 1], strides[:, 0])))
        samples["turn_deg"] += np.degrees(np.abs(turns[moving])).tolist()
    if len(tracks) > 1:
        points = _held([track.points for track in tracks])
        apart_m = [length(points[:, one] - points[:, other]) for one, other in combinations(range(len(tracks)), 2)]
        samples["touching"] = (np.min(apart_m, axis=0) < PLAYER_WIDTH_M).tolist()
    _sample_moments(trip, tracks, samples)
    return samples
