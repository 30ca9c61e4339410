"""People's trips, walked by the two scripted baselines."""

from collections.abc import Sequence

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.command.bodies import Bodies
from sparring.navigation.command.simulation import Track, by_rules, follow, walk_shortest
from sparring.navigation.command.trip import Trip
from sparring.navigation.maps import Map
from sparring.navigation.planner.route import STEP_S
from sparring.navigation.planner.team import TeamPlanner
from sparring_models.walking.evaluation.served import LONGEST_S, Game
from sparring_models.walking.evaluation.trips import Walk, at_footsteps


def walk_by_rules(level: Map, team: Sequence[Walk], game: Game) -> list[Walk]:
    starts, planner = np.array([walk.poses[0] for walk in team]), TeamPlanner(level)
    try:
        for bot, walk in enumerate(team):
            goal, seed = walk.poses[-1, :3], game.seed + bot
            planner.order(bot, goal, seed=seed, identity=game.identity, speed_m_s=game.top_m_s)
    except SparringError:  # a goal is off the map
        return [_standing(start) for start in starts]
    bodies = Bodies(level, starts[:, :3], game.top_m_s, game.build)
    bodies.view_deg[:, 0] = starts[:, 3]
    return [_as_walk(track) for track in follow(bodies, by_rules(planner, bodies), LONGEST_S)]


def walk_straight(level: Map, team: Sequence[Walk], game: Game) -> list[Walk]:
    walks = []
    for walk in team:
        start, goal = walk.poses[0, :3], walk.poses[-1, :3]
        try:
            (track,) = walk_shortest(Trip(level, start, goal, speed_m_s=game.top_m_s), level.locate(start[None])[2])
            walks.append(_as_walk(track))
        except SparringError:
            walks.append(_standing(walk.poses[0]))
    return walks


def _as_walk(track: Track) -> Walk:
    poses = at_footsteps(np.column_stack([track.points, track.view_deg[:, 0]]), STEP_S)
    return Walk(poses, (len(track.points) - 1) * STEP_S if track.arrived else np.nan)


def _standing(pose: Array) -> Walk:
    return Walk(pose[None], np.nan)
