import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.errors import SparringError
from sparring.navigation.command.trip import shortest
from sparring.navigation.maps import load_map, prepared
from sparring.navigation.maps.cells import CELL_M, components, cut_cells
from sparring.navigation.maps.obj import build_mesh, read_faces
from sparring.navigation.maps.source_nav import read_nav
from sparring.navigation.maps.spec import FRAMES, MapSettings
from sparring.navigation.planner.goal import Goal
from tests.navigation.levels import nav_bytes, obj_text, room, town

ROW = [room(0, 0, 4, 4, group="A"), room(4, 0, 8, 4, group="B"), room(8, 0, 12, 4, group="C")]
BOTH_WAYS = [(0, 1), (1, 0), (1, 2), (2, 1)]


def walk_m(level, start, goal):
    return shortest(level, Goal.on(level, goal))[0][level.region_cells(start)].min()


def sees(level, one, other):
    patches = level.patches.of_cell[level.locate(np.array([one, other], float))[2]]
    return level.patches.sight[tuple(patches)]


def test_cells_are_half_a_player_wide(load):
    level = load([room(0, 0, 20 * CELL_M, 10 * CELL_M)])
    assert len(level.cells.points) == 200
    assert level.cells.length_m.min() * 39.37 == pytest.approx(16)


@pytest.mark.parametrize("engine", FRAMES)
def test_each_exporters_axes_and_units_give_the_same_floor(load, engine):
    rooms = [room(1, 2, 5, 4, group="Low"), room(5, 2, 9, 4, east_z=1.5, group="Ramp")]
    level = load(obj_text(rooms, engine, triangles=True), f"engine={engine}")
    assert level.locate(np.array([[7.0, 3, 2]]))[1] == pytest.approx(np.array([[7, 3, 0.75]]), abs=1e-4)
    assert walk_m(level, "Low", "Ramp") < 1
    assert not level.guessed


def test_unreals_recast_space_is_minus_x_z_minus_y():
    in_unreal = FRAMES["unreal"].canonical(np.array([100.0, 200, 300]))
    assert FRAMES["unreal-recast"].native(in_unreal) == pytest.approx([-100, 300, -200])


@pytest.mark.parametrize(("engine", "units"), [("godot", 1), ("source", 39.37), ("unreal-recast", 100)])
def test_the_up_axis_and_a_likely_unit_are_inferred(load, engine, units):
    level = load(obj_text(ROW, engine), "")
    assert (level.guessed, level.frame) == (True, FRAMES[engine]._replace(units_per_metre=units))


def test_faces_join_across_t_junctions_and_hairline_cracks_but_not_thin_walls(load):
    level = load(
        [room(0, 0, 4, 9, group="Hall"), room(4.01, 1, 8, 3, group="Cracked"), room(4.1, 5, 8, 8, group="Walled")]
    )
    assert walk_m(level, "Hall", "Cracked") < 1
    assert walk_m(level, "Hall", "Walled") == np.inf


@settings(max_examples=25)
@given(st.floats(0.06, 0.5), st.floats(0.5, 3), st.floats(-2, 2))
def test_a_passage_narrower_than_a_cell_stays_open(width, y, slant):
    passage = "", [(2, y, 0), (6, y + slant, 0), (6, y + slant + width, 0), (2, y + width, 0)]
    faces = read_faces(obj_text([room(0, 0, 2, 4), passage, room(6, -2, 7, 6)], triangles=True).encode())
    cells = cut_cells(build_mesh(faces, FRAMES["godot"], MapSettings()), 0)
    assert components(len(cells.area), cells.origin, cells.onto).max() == 0


@pytest.mark.parametrize(("height", "down", "up"), [(0.7, True, True), (2, True, False), (5, False, False)])
def test_a_step_goes_both_ways_a_drop_one_way_and_a_cliff_neither(load, height, down, up):
    level = load([room(0, 0, 4, 4, height, "Top"), room(4, 0, 8, 4, 0, "Foot")])
    assert (walk_m(level, "Top", "Foot") < np.inf, walk_m(level, "Foot", "Top") < np.inf) == (down, up)


def test_a_ramp_is_entered_from_the_side_only_where_it_is_low(load):
    level = load([room(0, 0, 12, 3, east_z=3), room(0, 3, 12, 6, group="Floor")])
    to_go_m = shortest(level, Goal.on(level, np.array([11.0, 1.5, 2.75])))[0]
    assert to_go_m[level.locate(np.array([[11.0, 4, 0]]))[2]] > 12


def test_a_bridge_stays_apart_from_the_floor_under_it(load):
    tiles = [room(x, 0, x + 3, 9, group="Under") for x in (0, 3, 6)]
    level = load([*tiles, room(3, 0, 6, 9, 3, "Over")])
    assert walk_m(level, "Over", "Under") == walk_m(level, "Under", "Over") == np.inf
    assert level.locate(np.array([[4, 4, 1.6], [4, 4, 4.6]]))[1][:, 2] == pytest.approx([0, 3])
    assert not sees(level, (4.5, 1, 0), (4.5, 8, 3))


def test_a_position_beside_the_mesh_belongs_to_the_nearest_floor(level):
    assert level.locate(np.array([[-0.3, 5, 1.6]]))[1][0] == pytest.approx([0, 5, 0], abs=0.01)


def test_rays_stop_at_walls_and_hills(level, load):
    assert sees(level, (23, 0, 0), (40, 1, 0))
    assert not sees(level, (23, 10, 0), (38, 10, 0))
    hill = load([room(0, 0, 8, 4, east_z=4), room(8, 0, 16, 4, 4, east_z=0)])
    assert sees(hill, (1, 2, 0.5), (7, 2, 3.5))
    assert not sees(hill, (1, 2, 0.5), (15, 2, 0.5))


def test_a_nav_files_own_sight_is_used_with_what_areas_inherit(load):
    rooms = [room(8 * number, 0, 8 * number + 8, 4) for number in range(5)]
    links = [pair for one in range(4) for pair in ((one, one + 1), (one + 1, one))]
    level = load(nav_bytes(rooms, links, sees={0: {3: 2, 4: 1}, 1: {3: 0}}, sees_like={1: 0}))
    seen = [[sees(level, (8 * one + 4, 2, 0), (8 * other + 4, 2, 0)) for other in (2, 3, 4)] for one in (0, 1)]
    assert seen == [[False, True, True], [False, False, True]]
    assert sees(load(nav_bytes(rooms, links)), (4, 2, 0), (20, 2, 0))


def test_a_nav_files_links_are_one_way_and_may_cross_a_gap(load):
    level = load(nav_bytes([*ROW[:2], room(8.7, 0, 12, 4, -2, "C")], [(1, 0), (1, 2)]))
    assert level.regions == ["A", "B", "C"]
    assert max(walk_m(level, "B", "A"), walk_m(level, "B", "C")) < 2
    assert walk_m(level, "A", "B") == walk_m(level, "C", "B") == np.inf


def test_a_nav_file_cut_anywhere_is_reported_as_truncated():
    content = nav_bytes(ROW, BOTH_WAYS, sees={0: {1: 2}})
    for size in range(len(content)):
        with pytest.raises(SparringError, match="truncated"):
            read_nav(content[:size], FRAMES["source"])


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (nav_bytes(ROW, [], version=9), "", "unsupported .nav version 9"),
        (b"PK\3\4 a zip file", "", "not a Source .nav file"),
        (nav_bytes([], []), "", "no areas"),
        (nav_bytes([room(0, 0, np.nan, 4)], []), "", "area 1 has impossible corners"),
        ("", "", "no faces"),
        ("v 0 0 0\nv 1,5 0 0\n", "", "line 2: a vertex needs three numbers"),
        ("v 0 0 0\nv nan 0 0\n", "", "line 2: a vertex needs three numbers"),
        ("v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 4\n", "", "line 4: a face needs three or more of the 3 vertices"),
        ("v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2", "", "truncated"),
        ("v 0 0 0\nv 9 0 0\nv 0 0 4\nv 19 0 9\nf 1 2 3 4\n", "", "line 5: the face is not convex"),
        (ROW, "engine=source", "almost no face is level with Z"),
        (ROW, "engine=unreal-recast", "check `units_per_metre`"),
        (ROW, "units_per_metre=0.001", "check `units_per_metre`"),
        (ROW, "engine=quake", "choose from source, unreal"),
        (ROW, "scale=2", "scale: unknown key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_a_bad_map_is_named_with_its_fault(load, content, settings, message):
    with pytest.raises(SparringError, match=rf"made\..*{re.escape(message)}"):
        load(content, settings)


def test_an_unknown_region_lists_the_known_ones(load):
    with pytest.raises(SparringError, match="no region 'D': its regions are A, B, C"):
        load(ROW).check_region("D")


def test_an_obj_is_read_as_editors_save_it(load):
    text = (
        "\ufeffv 0 0 0 1 1 1\r\nv\t6 0 0\r\nv 6 0 6\r\nv 0 0 6\r\nv 0 3 6\r\nvn 0 1 0\r\n\r\no Café 1\r\nusemtl a\r\n"
        "f 1/1/1 2//1 3 -2 # the floor\r\ng Wall\r\nf 1 4 5\r\n"
    )
    level = load(text, "engine=godot&mesh=navmesh")
    assert (level.regions, len(level.mesh.corners)) == (["Café 1"], 1)


def test_a_round_face_of_many_corners_is_one_floor(load):
    angles = np.linspace(0, 2 * np.pi, 17)[:-1]
    level = load([("Disc", [(4 * np.cos(angle), 4 * np.sin(angle), 0) for angle in angles])])
    assert shortest(level, Goal.on(level, np.zeros(3)))[0].max() < 2.5


def test_a_map_is_prepared_once_for_each_content_and_settings(load, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cuts = []
    monkeypatch.setattr(prepared, "cut_cells", lambda *arguments: cuts.append(1) or cut_cells(*arguments))
    first, again = load(ROW), load(ROW, "engine=godot&name=other")
    assert (len(cuts), again.name) == (1, "other")
    assert np.array_equal(first.patches.sight, again.patches.sight)
    load(ROW[:2]), load(ROW, "engine=godot&step_m=0.3")
    assert len(cuts) == 3


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:-99], lambda content: content[::-1]])
def test_a_damaged_cache_file_is_prepared_again(load, monkeypatch, tmp_path, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    points = load(ROW).cells.points
    (stored,) = (tmp_path / "cache" / "sparring" / "maps").iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert np.array_equal(load(ROW).cells.points, points)
    with np.load(stored) as arrays:
        assert np.array_equal(arrays["cells.points"], points)


def test_a_map_loads_where_nothing_can_be_written(load, monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert load(town()[:2]).regions == ["Gate", "HomeSpawn"]
    assert "not kept" in caplog.text


def test_de_dust2_is_read_as_its_makers_describe_it(nav_folder):
    level = load_map(str(nav_folder / "de_dust2.nav"))
    assert ((~level.mesh.gap).sum(), len(level.regions)) == (1118, 26)
    assert len(level.cells.points) == pytest.approx(32_000, rel=0.05)
    assert level.region_cells("LongDoors")[level.locate(level.frame.canonical(np.array([[1100.0, 500, 64]])))[2]]
