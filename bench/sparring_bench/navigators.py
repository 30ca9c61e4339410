"""The load of `--navigate`: teams of five that cross a map again and again, and now and then see an enemy.

Bodies that obeyed the replies would take the generator longer than the ticks take the server. So each team replays a
walk that was simulated beforehand with the same seeds.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.command.simulation import walk
from sparring.navigation.command.trip import Trip, starting_cells
from sparring.navigation.maps import load_map
from sparring.navigation.maps.mesh import EYE_M
from sparring.navigation.planner.route import STEP_S
from sparring.protocol.engines import Convention
from sparring_bench.navigation import journeys

TEAM, JOURNEYS, IDENTITY = 5, 4, "tactical"
SIGHTING_EVERY_S, SIGHTING_S, ENEMY_M = 5.0, 1.0, 12.0
_GAME = Convention("unreal")


class Round(NamedTuple):
    """A match's, which begins again when its first team is there."""

    controls: list[dict[str, Any]]
    orders: list[dict[str, Any]]
    feet: Array
    """(ticks, bots, 3) canonical."""


@cache
def _walks(spec: str) -> list[tuple[Trip, list[Array]]]:
    trips = [replace(trip, bots=TEAM, identity=IDENTITY) for trip in journeys(load_map(spec), JOURNEYS, 0)]
    return [(trip, [track.points for track in walk(trip, starting_cells(trip))]) for trip in trips]


@cache
def match_round(spec: str, first_journey: int, bots: int, tick_rate: float) -> Round:
    walks = _walks(spec)
    controls, orders, tracks = [], [], []
    for bot in range(bots):
        team, place = divmod(bot, TEAM)
        trip, points = walks[(first_journey + team) % len(walks)]
        controls.append({"id": bot, "identity": IDENTITY, "seed": trip.seed * 1000 + place})
        orders.append({"id": bot, "goal": trip.goal, "team": team, "enemy_spawns": list(trip.enemy_spawns)})
        tracks.append(points[place])
    steps = np.arange(0, min(len(track) for track in tracks), 1 / (tick_rate * STEP_S))
    feet = [[np.interp(steps, np.arange(len(track)), axis) for axis in track.T] for track in tracks]
    return Round(controls, orders, np.transpose(feet, (2, 0, 1)))


def scenes(played: Round, tick_rate: float, column: Callable[[Array], object]) -> list[dict[str, object]]:
    """Each tick's fields."""
    ids, onward = np.arange(played.feet.shape[1]), played.feet[-1] - played.feet[0]
    to_enemy = ENEMY_M * onward * (1, 1, 0) / np.maximum(length(onward), 1e-6)[:, None]
    made = []
    for tick, feet in enumerate(played.feet):
        visible = (tick / tick_rate + ids) % SIGHTING_EVERY_S < SIGHTING_S
        made.append(
            {
                "eye": column(_GAME.game_points(feet + np.array([0, 0, EYE_M]))),
                "target_id": column(np.where(visible, ids + 1000, -1)),
                "visible": column(visible),
                "target": column(_GAME.game_points(feet + to_enemy + np.array([0, 0, 1]))),
            }
        )
    return made
