"""The bundled walker in stand-in bodies, on every kind of map."""

import numpy as np
import pytest

from sparring.navigation.command.map_report import find_islands
from sparring.navigation.command.simulation import walk
from sparring.navigation.command.trip import Trip, starting_cells
from sparring.navigation.maps import load_map
from sparring.navigation.maps.obj import read_faces
from tests.navigation.levels import obj_text, room, seeds
from tests.navigation.test_game_files import arena, openarena  # noqa: F401
from tests.navigation.test_obj_levels import EAST, HALL, WEST, box, cross_faces, stroke
from tests.support.data import data_folder


def walked(level, start, goal, bots=1, seed=0, **options):
    start, goal = (place if isinstance(place, str) else np.array(place, float) for place in (start, goal))
    trip = Trip(level, start, goal, bots, seed, **options)
    return walk(trip, starting_cells(trip))


def random_walks(level, count):
    """Between roomy places of the largest island."""
    places = level.cells.points[
        (find_islands(level).of_cell == 0) & (level.cells.clearance_m > 0.3) & ~level.mesh.gap[level.cells.area]
    ]
    return [walked(level, *np.random.default_rng(seed).choice(places, 2), seed=seed)[0] for seed in seeds(count)]


@pytest.mark.parametrize("seed", seeds(12))
def test_any_team_at_any_speed_and_urgency_arrives(level, seed):
    rng = np.random.default_rng(seed)
    start, goal = rng.choice([name for name in level.regions if name != "Island"], 2, replace=False).tolist()
    options = {"speed_m_s": rng.uniform(2, 12), "urgency": rng.random(), "identity": rng.choice(["tactical", "high"])}
    assert all(track.arrived for track in walked(level, start, goal, int(rng.integers(1, 7)), seed, **options))


@pytest.mark.parametrize("kind", ["Ladder", "Lift", "Jump", "JumpPad", "Teleporter"])
def test_a_team_takes_a_link_that_the_file_names(load, kind):
    height = 1 if kind == "Jump" else 5
    level = load(obj_text([HALL, room(14, 0, 24, 6, height, "Top")]) + stroke(kind, EAST, (15, 1, height)))
    assert all(track.arrived for track in walked(level, WEST, "Top", bots=3))


def test_a_bot_keeps_its_body_out_of_a_levels_walls(load):
    level = load([HALL, *box(5.9, 0, 6.1, 4.5, 3)])
    for seed in seeds(8):
        (track,) = walked(level, WEST, EAST, seed=seed)
        assert track.arrived
        assert track.points[np.abs(track.points[:, 0] - 6) < 0.3, 1].min(initial=9) > 4.6


@pytest.mark.parametrize("name", ["blender_level", "recast_nav_test"])
def test_walks_across_a_real_level_arrive_and_pass_through_no_face(name):
    path = data_folder("maps", "other people's maps") / f"{name}.obj"
    level, faces = load_map(str(path)), read_faces(path.read_bytes()).corners
    tracks = random_walks(level, 10)
    assert all(track.arrived for track in tracks)
    for track in tracks:
        waists = level.frame.native(track.points + np.array([0, 0, 0.9]))
        level_going = np.abs(np.diff(track.points[:, 2])) < 0.1
        assert not cross_faces(faces, waists[:-1], waists[1:])[level_going].any()


@pytest.mark.parametrize("region", ["Heaven", "Rafters", "Roof"])
def test_bots_climb_the_ladders_of_de_nuke(region):
    level = load_map(str(data_folder("maps", "other people's maps") / "csgo_de_nuke.nav"))
    assert all(track.arrived for track in walked(level, "CTSpawn", region, bots=2))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["oa_dm4", "slimefac", "oa_bases5"])
def test_walks_across_a_real_arena_arrive(openarena, name, load):  # noqa: F811
    assert np.mean([track.arrived for track in random_walks(arena(openarena, name, load)[0], 40)]) >= 0.9
