"""The scripted planner, which is the walker's baseline."""

from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.arrays import length
from sparring.errors import SparringError
from sparring.navigation.command import trip as journey
from sparring.navigation.command.bodies import Bodies
from sparring.navigation.command.measures import on_mesh, sample, shared
from sparring.navigation.command.simulation import RULES, obey, ordered_team, seen, walk
from sparring.navigation.command.trip import starting_cells
from sparring.navigation.maps.mesh import PLAYER_WIDTH_M
from sparring.navigation.planner import local_search
from sparring.navigation.planner.danger import DangerTracker, Pose
from sparring.navigation.planner.enemies import ENEMY_SPEED_M_S, EnemyPredictor
from sparring.navigation.planner.route import RUN_M_S, STEP_S, Route, steer
from sparring.navigation.planner.team import Observation, TeamPlanner
from tests.navigation.levels import nav_bytes, room, seeds

Trip = partial(journey.Trip, walker=RULES)


def bodies_on(level, cells):
    return Bodies(level, level.cells.points[cells], RUN_M_S)


def cells_at(level, *points):
    return level.locate(np.array([(*point, 0)[:3] for point in points], float))[2]


def patch_at(level, *point):
    return int(level.patches.of_cell[cells_at(level, point)][0])


def standing_at(x, y, enemy=None):
    return Observation(np.array([x, y, 1.6]), np.zeros(2), enemy)


def run(team, bodies, steps):
    """Each step's routes, until everyone has arrived."""
    history = []
    for step in range(steps):
        history.append(team.plan(step * STEP_S, seen(bodies)))
        if all(route.arrived for route in history[-1].values()):
            break
        obey(bodies, history[-1])
    return history


def test_a_route_is_five_seconds_of_floor_from_where_the_bot_stands(level):
    fastest_m_s = []
    for seed in seeds(15):
        points = ordered_team(Trip(level, "HomeSpawn", "Keep", 1, seed)).plan(0, {0: standing_at(3, 4)})[0].points
        assert points.shape == (51, 3)
        assert points[0] == pytest.approx([3, 4, 0])
        assert on_mesh(level, points).all()
        fastest_m_s.append(length(np.diff(points, axis=0)).max() / STEP_S)
    assert min(fastest_m_s) > 0.6 * RUN_M_S
    assert np.median(fastest_m_s) <= 1.01 * RUN_M_S  # one route in twenty has a longer stride, round a tight corner


@settings(max_examples=5)
@given(st.permutations(["HomeSpawn", "Gate", "Market", "Street", "Walk", "Keep"]), st.integers(1, 5), st.integers(0))
def test_any_team_arrives_without_crossing_a_wall_or_one_another(level, regions, bots, seed):
    trip = Trip(level, *regions[:2], bots, seed)
    tracks = walk(trip, starting_cells(trip))
    for points, _, arrived in tracks:
        assert arrived
        assert level.region_cells(trip.goal)[level.locate(points[-1:])[2]]
        assert on_mesh(level, points).all()
        assert (length(np.diff(points[:, :2], axis=0)) <= 1.001 * RUN_M_S * STEP_S).all()
        assert (np.diff(points[:, 2]) < 0.5).all()
    assert np.mean(sample(trip, tracks)["touching"] or 0) <= 0.02


@pytest.mark.slow
def test_replans_agree_on_the_next_half_second_and_the_walk_is_smooth(level):
    changes_m, turns_deg = [], []
    for seed in seeds(20):
        team = ordered_team(Trip(level, "HomeSpawn", "FoeSpawn", 1, seed))
        routes = [routes[0].points for routes in run(team, bodies_on(level, cells_at(level, (3, 4))), 400)]
        changes_m += [length(new[4] - old[5]) for old, new in pairwise(routes) if len(new) > 10]
        strides = np.diff([points[0, :2] for points in routes], axis=0)
        turns_deg.append(np.degrees(np.abs(np.diff(np.unwrap(np.arctan2(strides[:, 1], strides[:, 0]))))))
    assert np.percentile(changes_m, 95) < 0.3
    # About half of all walks have a sharper turn somewhere, mostly at a crawl beside a ledge or a corner.
    assert min(turns.max() for turns in turns_deg) < 30
    assert np.percentile(np.concatenate(turns_deg), 98) < 30


def test_paths_repeat_for_a_seed_and_vary_by_seed_and_identity(level):
    trip, cells = Trip(level, "HomeSpawn", "Keep", bots=1), cells_at(level, (3, 4))
    assert np.array_equal(walk(trip, cells)[0].points, walk(trip, cells)[0].points)
    for trips in ([replace(trip, seed=n) for n in seeds(8)], [replace(trip, identity=str(n)) for n in seeds(8)]):
        walks = [walk(each, cells) for each in trips]
        assert np.median([shared(*pair) for pair in combinations(walks, 2)]) < 0.6


@pytest.mark.slow
def test_the_gap_is_wide_near_danger_and_closes_when_the_leader_commits(level):
    trips = [Trip(level, "HomeSpawn", "Keep", 2, seed) for seed in seeds(16)]
    samples = [sample(trip, walk(trip, cells_at(level, (4, 5), (2, 5)))) for trip in trips]
    assert np.median([np.median(one["gap_wary_m"]) for one in samples]) > 2.8
    assert np.median([np.median(one["gap_committed_m"]) for one in samples]) < 2.3


def test_a_follower_closes_up_on_a_leader_who_has_found_an_enemy(level):
    fighter, gaps_m = {1: standing_at(16, 5.5, np.array([40, 0, 1.0]))}, []
    for seed in seeds(10):
        team = ordered_team(Trip(level, "HomeSpawn", "Keep", 2, seed))
        bodies = bodies_on(level, cells_at(level, (6, 5)))
        for step in range(35):
            obey(bodies, {0: team.plan(step * STEP_S, seen(bodies) | fighter)[0]})
        gaps_m.append(length(bodies.feet[0] - (16, 5.5, 0)))
    assert min(gaps_m) > PLAYER_WIDTH_M
    assert np.mean(gaps_m) < 2


@pytest.mark.slow
def test_danger_pushes_paths_away_and_turns_them_sideways(level, monkeypatch):
    def means():
        trips = [Trip(level, "HomeSpawn", "Street", 1, seed) for seed in seeds(40)]
        samples = [sample(trip, walk(trip, starting_cells(trip))) for trip in trips]
        return np.array(
            [np.mean([x for one in samples for x in one[name]]) for name in ("assigned_danger_m", "sideways")]
        )

    heeded = means()
    monkeypatch.setattr(local_search, "_DANGER_COST", 0)
    monkeypatch.setattr(local_search, "_HEAD_ON_COST", 0)
    assert (heeded > means()).all()


def test_enemies_spread_at_running_speed_and_not_through_a_watched_place(load):
    level = load([room(0, 0, 80, 2)])
    x, nothing = level.patches.points[:, 0], np.zeros(len(level.patches.points), bool)
    enemies = EnemyPredictor(level.patches)
    enemies.set_spawns(np.array([x.argmin()]))
    for step in range(31):
        enemies.update(step / 10, nothing, {})
    assert x[enemies.chance > 0].max() == pytest.approx(3 * ENEMY_SPEED_M_S, abs=2.5)
    assert enemies.chance.sum() == pytest.approx(1)
    for step in range(31, 100):
        enemies.update(step / 10, (x > 10) & (x < 30), {})
    assert x[enemies.chance > 0].max() <= 10
    enemies.update(10, nothing, {7: patch_at(level, 60, 1)})
    enemies.update(11, nothing, {})
    assert enemies.chance[np.abs(x - 60) < ENEMY_SPEED_M_S + 1].sum() == pytest.approx(0.5)


def test_teammates_watch_different_corners_that_none_of_them_can_see_into(level):
    def pose(x, y):
        return Pose(np.array([x, y, 0.0]), patch_at(level, x, y), 0.0, np.array([1.0, 0]))

    poses = {0: pose(19, 5), 1: pose(17, 5)}
    assignments = DangerTracker(level.patches).update(0, poses, {})
    watched = [assignment.watch for assignment in assignments.values()]
    assert length(np.subtract(*level.patches.points[watched])) >= 3
    assert not level.patches.sight[[pose.patch for pose in poses.values()]][:, watched].any()
    assert not set(assignments[0].owned) & set(assignments[1].owned)


def test_with_no_spawns_a_cleared_dead_end_stays_clear(load):
    level = load([room(0, 0, 40, 2)])
    x, enemies = level.patches.points[:, 0], EnemyPredictor(level.patches)
    enemies.update(0, x < 20, {})
    enemies.update(5, (x > 15) & (x < 20), {})
    assert np.array_equal(enemies.chance > 0, x >= 20)


def test_a_bot_watches_the_corner_where_an_enemy_went_out_of_sight(level):
    def miss_m(seed, enemy):
        team = ordered_team(Trip(level, "Market", "Keep", 1, seed))
        team.plan(0, {0: standing_at(30, 0, enemy)})
        watch = [team.plan(step / 10, {0: standing_at(30, 0)})[0].watch for step in range(1, 12)][-1]
        return length(watch - (24, 8, 1))

    assert max(miss_m(seed, np.array([24, 8, 1.0])) for seed in seeds(9)) < 7
    assert np.median([miss_m(seed, None) for seed in seeds(9)]) > 7  # now and then it watches that corner anyway


def test_bots_with_opposite_goals_pass_one_another(load):
    level = load([room(0, 0, 4, 3, group="West"), room(4, 0, 26, 3), room(26, 0, 30, 3, group="East")])
    team = TeamPlanner(level)
    for bot, goal in enumerate(["East", "West"]):
        team.order(bot, goal, seed=1, identity="same")
    history = run(team, bodies_on(level, cells_at(level, (2, 1.5), (28, 1.5))), 120)
    assert all(route.arrived for route in history[-1].values())
    assert min(length(routes[0].points[0] - routes[1].points[0]) for routes in history) > PLAYER_WIDTH_M


def test_a_bot_goes_round_something_that_the_mesh_does_not_show(load):
    level = load([room(0, 0, 20, 6), room(20, 0, 24, 6, group="End")])
    trip, start = Trip(level, "End", "End", bots=1), cells_at(level, (2, 3))
    barrel = walk(trip, start)[0].points[15]
    team, bodies = ordered_team(trip), bodies_on(level, start)
    for step in range(120):
        before, routes = bodies.feet, team.plan(step * STEP_S, seen(bodies))
        obey(bodies, routes)
        if length(bodies.feet[0] - barrel) < 0.5:
            bodies.feet = before
    assert routes[0].arrived


def test_a_bot_that_is_moved_elsewhere_is_routed_from_there(level):
    team = ordered_team(Trip(level, "HomeSpawn", "Gate", bots=1))
    assert team.plan(0, {0: standing_at(15, 5)})[0].arrived
    route = team.plan(0.1, {0: standing_at(30, 0)})[0]
    assert not route.arrived
    assert level.region_cells("Gate")[level.locate(route.points[-1:])[2]]


def test_the_first_bot_stops_on_a_goal_point_and_the_others_beside_it(level):
    trip = Trip(level, "HomeSpawn", np.array([30.0, 0, 1]), bots=3)
    away_m = sorted(length(track.points[-1] - (30, 0, 0)) for track in walk(trip, starting_cells(trip)))
    assert away_m[0] < 0.6
    assert away_m[-1] < 2.6


def test_a_goal_out_of_reach_is_an_error_for_that_bot_alone(level):
    team = ordered_team(Trip(level, "HomeSpawn", "Keep", bots=3))
    routes = team.plan(0, {0: standing_at(3, 27), 1: standing_at(3, 4), 2: standing_at(1e300, 0)})
    assert "Keep is unreachable" in routes[0].error
    assert (routes[1].error, len(routes[0].points)) == (None, 0)
    assert "not on town" in routes[2].error
    with pytest.raises(SparringError, match="is not on town"):
        team.order(0, np.array([0.0, -50, 0]), seed=0, identity="")


@pytest.mark.parametrize(("yaw_deg", "axes"), [(0, (1, 0)), (90, (0, 1)), (180, (-1, 0)), (-90, (0, -1))])
def test_the_axes_follow_a_route_whichever_way_the_bot_looks(yaw_deg, axes):
    route = Route(np.arange(51)[:, None] * [RUN_M_S * STEP_S, 0, 0], None, False)
    assert steer(route, route.points[3], yaw_deg, age_s=0.3)[:2] == pytest.approx(axes)
    assert steer(route._replace(speed_m_s=2 * RUN_M_S), np.zeros(3), yaw_deg)[:2] == pytest.approx(np.divide(axes, 2))
    assert steer(route._replace(arrived=True), np.zeros(3), yaw_deg) == (0, 0, False)


def test_a_bot_jumps_only_just_before_a_high_step(load):
    level = load(nav_bytes([room(0, 0, 10, 4), room(10, 0, 20, 4, 1.2, "Top")], [(0, 1), (1, 0)]))
    history = run(ordered_team(Trip(level, "Top", "Top", bots=1)), bodies_on(level, cells_at(level, (2, 2))), 60)
    jumps_x = [routes[0].points[0, 0] for routes in history if routes[0].jump]
    assert 8.4 < min(jumps_x) <= max(jumps_x) < 10.2
