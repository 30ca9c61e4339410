"""Doom's sectors as a mesh, judged by the server's own reading of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.navigation.maps import load_map
from sparring.navigation.maps.obj import read_faces
from sparring_demo.doom.floor import MAP_SETTINGS, UNITS_PER_METRE, Room, floor_obj

NOTHING = np.empty((0, 2))


def room(west, south, east, north, floor=0, ceiling=256):
    corners = np.array([[west, south], [east, south], [east, north], [west, north]], float)
    return Room(floor, ceiling, np.stack([corners, np.roll(corners, 1, axis=0)], axis=1))


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def load(rooms, obstacles=NOTHING, settings=MAP_SETTINGS):
        (tmp_path / "doom.obj").write_text(floor_obj(rooms, obstacles))
        return load_map(f"{tmp_path}/doom.obj?{settings}")

    return load


def walk(level, start, end):
    """The length of the shortest walk, in map units."""
    first, last = level.locate(np.array([start, end]) / UNITS_PER_METRE)[2]
    return level.cells.toward(np.array([last]), level.cells.length_m)[0][first] * UNITS_PER_METRE


def test_a_walk_goes_round_a_corner(load):
    level = load([room(-512, 0, 0, 96), room(-96, 96, 0, 512)])
    assert walk(level, (-472, 40, 0), (-40, 472, 0)) == pytest.approx(2 * np.hypot(376, 56), rel=0.05)


def test_no_floor_is_under_a_barrel_or_a_low_ceiling(load):
    barrel = np.array([[128, 128]])
    level = load([room(0, 0, 256, 256), room(256, 0, 512, 256, ceiling=55)], barrel)
    floor = level.cells.points[:, :2] * UNITS_PER_METRE
    assert 16 <= np.hypot(*(floor - barrel).T).min() < 40
    assert 240 < floor[:, 0].max() <= 256


def test_a_step_is_climbed_but_a_high_ledge_is_only_dropped_from(load):
    step, ledge = (load([room(0, 0, 256, 96), room(256, 0, 512, 96, floor=rise)]) for rise in (24, 25))
    assert walk(step, (40, 40, 0), (470, 40, 24)) < 450
    assert walk(ledge, (40, 40, 0), (470, 40, 25)) == np.inf
    assert walk(ledge, (470, 40, 25), (40, 40, 0)) < 450


def test_the_mesh_is_in_the_same_place_when_its_settings_are_forgotten(load):
    rooms = [room(-512, 64, 0, 256, floor=40)]
    assert np.array_equal(load(rooms, settings="").cells.points, load(rooms).cells.points)


@given(st.dictionaries(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), st.sampled_from([-8, 0, 96]), min_size=1))
def test_the_faces_cover_each_room_once_at_its_height(floors):
    rooms = [room(64 * x, 64 * y, 64 * x + 64, 64 * y + 64, floor) for (x, y), floor in floors.items()]
    covered = []
    for corners in read_faces(floor_obj(rooms, NOTHING).encode()).corners:
        (west, south, floor), (east, north, _) = (corners[[0, 2]] * UNITS_PER_METRE).astype(int).tolist()
        covered += [((x // 64, y // 64), floor) for x in range(west, east, 64) for y in range(south, north, 64)]
    assert sorted(covered) == sorted(floors.items())
