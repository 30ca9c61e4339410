"""OBJ files that hold walls and ceilings, marks, or a baked mesh with gaps."""

import gzip
import json

import numpy as np
import pytest

from sparring.errors import SparringError
from sparring.navigation.command.map_report import find_islands
from sparring.navigation.maps import load_map
from sparring.navigation.maps.obj import read_faces
from sparring.navigation.maps.spec import FRAMES
from sparring.protocol.navigation import LINK_KINDS
from tests.navigation.levels import nav_bytes, obj_text, room
from tests.support.data import data_folder

HALL = room(0, 0, 12, 6)
WEST, EAST = (1, 1, 0), (11, 1, 0)


def wall(x0, y0, x1, y1, low=0.0, high=3.0):
    return "", [(x0, y0, low), (x1, y1, low), (x1, y1, high), (x0, y0, high)]


def ceiling(x0, y0, x1, y1, z):
    return "", room(x0, y0, x1, y1, z)[1][::-1]


def box(x0, y0, x1, y1, high, low=0.0):
    outline = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    sides = [wall(*outline[at - 1], *outline[at], low, high) for at in range(4)]
    return [*sides, room(x0, y0, x1, y1, high), ceiling(x0, y0, x1, y1, low)]


def stroke(name, start, end):
    ends = FRAMES["godot"].native(np.array([start, end], float))
    return f"o {name}\n" + "".join("v {} {} {}\n".format(*point) for point in ends) + "l -2 -1\n"


def cells_at(level, *points):
    return level.locate(np.array(points, float))[2]


def walk_m(level, start, end):
    first, last = cells_at(level, start, end)
    return level.cells.toward(np.array([last]), level.cells.length_m)[0][first]


def sees(level, one, other):
    return level.patches.sight[tuple(level.patches.of_cell[cells_at(level, one, other)])]


def crouches(level, point):
    return level.mesh.crouch[level.area_at(np.array([point], float))[0]]


def cross_faces(faces, starts, ends):
    """Whether each line meets any of these faces (Möller and Trumbore's test)."""
    blades = np.array([face[[0, at, at + 1]] for face in faces for at in range(1, len(face) - 1)])
    one, other, crossed = blades[:, 1] - blades[:, 0], blades[:, 2] - blades[:, 0], []
    for start, way in zip(starts, ends - starts, strict=True):
        across, offset = np.cross(way, other), start - blades[:, 0]
        size, up = np.vecdot(one, across), np.cross(offset, one)
        u, v, share = np.array([np.vecdot(offset, across), up @ way, np.vecdot(other, up)]) / (size + 1e-18)
        crossed.append(((np.abs(size) > 1e-9) & (u >= 0) & (v >= 0) & (u + v <= 1) & (share > 0) & (share < 1)).any())
    return np.array(crossed)


@pytest.mark.parametrize("triangles", [False, True])
@pytest.mark.parametrize("obstacle", [[wall(6, 0, 6, 4.5)], box(5.9, 0, 6.1, 4.5, 3), box(5, 0, 7, 4.5, 3, low=0.8)])
def test_a_walk_goes_round_a_wall_that_stands_on_the_floor(load, obstacle, triangles):
    level = load(obj_text([HALL, *obstacle], triangles=triangles))
    assert level.from_level
    assert 12 < walk_m(level, WEST, EAST) < 14
    assert not sees(level, WEST, EAST)
    assert sees(level, (1, 5.5, 0), (11, 5.5, 0))


def test_the_mesh_setting_overrules_the_guess(load):
    assert walk_m(load([HALL, wall(6, 0, 6, 6)]), WEST, EAST) == np.inf
    assert walk_m(load([HALL, wall(6, 0, 6, 6)], "engine=godot&mesh=navmesh"), WEST, EAST) < 11
    assert (load([HALL]).from_level, load([HALL], "engine=godot&mesh=level").from_level) == (False, True)


@pytest.mark.parametrize(
    ("width", "settings", "fits"), [(0.8, "", True), (0.5, "", False), (0.8, "radius_m=0.5", False)]
)
def test_a_door_is_open_to_a_body_that_fits(load, width, settings, fits):
    level = load([HALL, wall(6, 0, 6, 2), wall(6, 2 + width, 6, 6)], f"engine=godot&{settings}")
    assert (walk_m(level, WEST, EAST) < np.inf) == fits


@pytest.mark.parametrize("slab", [lambda z: [ceiling(5, 0, 7, 6, z)], lambda z: box(5, 0, 7, 6, 6, low=z)])
@pytest.mark.parametrize(("height", "passes", "crouching"), [(2.0, True, False), (1.3, True, True), (0.9, False, None)])
def test_a_low_ceiling_is_crouched_under_and_a_lower_one_shuts_the_way(load, slab, height, passes, crouching):
    level = load([HALL, *slab(height)])
    assert (walk_m(level, WEST, EAST) < np.inf) == passes
    assert not crouches(level, WEST)
    assert not passes or crouches(level, (6, 3, 0)) == crouching


def test_with_no_crouching_a_low_ceiling_shuts_the_way(load):
    assert walk_m(load([HALL, ceiling(5, 0, 7, 6, 1.3)], "engine=godot&crouch_m=0"), WEST, EAST) == np.inf


def test_stairs_are_walked_and_a_crate_is_jumped_onto(load):
    steps = [face for step in range(10) for face in box(4 + 0.3 * step, 0, 4.3 + 0.3 * step, 2, 0.2 * (step + 1))]
    level = load([HALL, *steps, *box(7, 0, 9, 2, 2), *box(2, 4, 4, 6, 0.7)])
    cells, (top, crate) = level.cells, cells_at(level, (8, 1, 2), (3, 5, 0.7))
    on_foot = np.where(cells.toll_m > 0, 1e6, cells.length_m)
    assert cells.toward(np.array([top]), on_foot)[0][cells_at(level, WEST)] < 8
    assert 1e6 < cells.toward(np.array([crate]), on_foot)[0][cells_at(level, WEST)] < np.inf


@pytest.mark.parametrize(("railing", "drops"), [([], True), ([wall(4, 0, 4, 6, 2.5, 3.6)], False)])
def test_a_ledge_is_dropped_from_unless_it_has_a_railing(load, railing, drops):
    level = load([HALL, *box(0, 0, 4, 6, 2.5), *railing])
    assert (walk_m(level, (1, 1, 2.5), EAST) < np.inf) == drops
    assert walk_m(level, EAST, (1, 1, 2.5)) == np.inf


def test_no_drop_passes_through_a_steep_roof_or_another_floor(load):
    roof = "", [(4, 0, 2.9), (4, 6, 2.9), (5.2, 6, 1), (5.2, 0, 1)]
    assert walk_m(load([HALL, *box(0, 0, 4, 6, 3), roof]), (1, 1, 3), EAST) == np.inf
    storeys = load([room(0, 0, 4, 6, 3.9), room(4, 0, 12, 6, 2.2), room(4, 0, 12, 6)])
    assert walk_m(storeys, (1, 1, 3.9), (11, 1, 2.2)) < 11
    assert walk_m(storeys, (1, 1, 3.9), EAST) == np.inf


def test_the_inside_of_a_solid_is_no_floor(load):
    points = load([HALL, *box(4, 1, 8, 5, 3)]).cells.points
    assert not ((np.abs(points[:, :2] - (6, 3)) < 2).all(axis=1) & (points[:, 2] < 1)).any()


@pytest.mark.parametrize("engine", ["godot", "source"])
def test_up_is_inferred_where_walls_outweigh_floors(load, engine):
    walls = [wall(0, y, 19, y) for y in range(0, 21, 2)] + [wall(x, 0, x, 19) for x in range(0, 21, 2)]
    assert load(obj_text([room(0, 0, 20, 20), *walls], engine), "").frame == FRAMES[engine]


def test_a_concave_floor_keeps_its_shape(load):
    level = load([("", [(0, 0, 0), (9, 0, 0), (9, 2, 0), (2, 2, 0), (2, 9, 0), (0, 9, 0)])])
    assert walk_m(level, (8, 1, 0), (1, 8, 0)) == pytest.approx(2 * np.hypot(6, 1), rel=0.1)


@pytest.mark.parametrize("source", ["navmesh", "level", "nav"])
def test_no_sight_passes_through_the_floor_of_a_storey(load, source):
    rooms = [room(0, 0, 20, 12), room(0, 0, 10, 12, 3.5)]
    level = (
        load(nav_bytes(rooms, [], sees={0: {1: 2}})) if source == "nav" else load(rooms, f"engine=godot&mesh={source}")
    )
    assert not sees(level, (3, 3, 0), (5, 7, 3.5))
    assert not sees(level, (12, 5, 0), (1, 5, 3.5))
    assert sees(level, (19, 5, 0), (9, 5, 3.5))


@pytest.mark.parametrize(
    ("name", "kind", "count"),
    [
        ("Ladder.001", "ladder", 2),
        ("lift", "lift", 2),
        ("Jump 2", "jump", 1),
        ("JumpPad", "jump_pad", 1),
        ("teleporter_a", "teleporter", 1),
        ("drop", "drop", 1),
    ],
)
def test_a_named_line_is_a_link(load, name, kind, count):
    links = load(obj_text([HALL, room(14, 0, 20, 6, 5)]) + stroke(name, EAST, (15, 1, 5))).links
    assert [LINK_KINDS[number] for number in links.kind] == [kind] * count
    assert (links.start[0].tolist(), links.end[0].tolist()) == (list(EAST), [15, 1, 5])


def test_other_lines_are_ignored_and_a_link_into_the_air_is_refused(load):
    assert not len(load(obj_text([HALL]) + stroke("Jumper cable", EAST, (15, 1, 5))).links.kind)
    with pytest.raises(SparringError, match=r"line 10: the end of the ladder is more than 1\.5 m from any floor"):
        load(obj_text([HALL]) + stroke("Ladder", EAST, (15, 1, 5)))


def test_a_floor_named_crouch_is_crouch_only(load):
    level = load([HALL, room(12, 2, 16, 4, group="Crouch.Vent")])
    assert (crouches(level, EAST), crouches(level, (14, 3, 0))) == (False, True)


@pytest.mark.parametrize(
    ("gap", "settings", "joined"), [(0.5, "jump_m=1.2", True), (0.5, "", False), (2, "jump_m=1.2", False)]
)
def test_a_baked_ledge_is_jumped_if_asked_for(load, gap, settings, joined):
    level = load([HALL, room(12 + gap, 0, 16, 6, 1)], f"engine=godot&{settings}")
    assert (walk_m(level, WEST, (15, 1, 1)) < np.inf) == (walk_m(level, (15, 1, 1), WEST) < np.inf) == joined


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("blender_level", (-3.96, 0.2, 5.36), (5, 0.2, -2)),
        ("recast_nav_test", (30.28, -3.17, -2.64), (59.94, -1.12, 15.24)),
    ],
)
def test_a_real_level_is_crossed_with_no_move_through_its_faces(name, start, end):
    path = data_folder("maps", "other people's maps") / f"{name}.obj"
    level = load_map(str(path))
    assert walk_m(level, *level.frame.canonical(np.array([start, end]))) < 40
    cells = level.cells
    moves = np.random.default_rng(0).choice(
        np.flatnonzero(~level.mesh.gap[cells.area[cells.origin]] & (cells.toll_m == 0)), 3000
    )
    waists = (level.frame.native(cells.points[ends[moves]] + (0, 0, 0.9)) for ends in (cells.origin, cells.onto))
    assert not cross_faces(read_faces(path.read_bytes()).corners, *waists).any()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "y_up"), [("de_dust2", False), ("de_mirage", True)])
def test_a_counter_strike_2_mesh_without_its_links_still_joins_where_people_stood(load, name, y_up):
    parquet = pytest.importorskip("pyarrow.parquet")
    folder = data_folder("counterstrike", "the Counter-Strike 2 matches")
    original = folder / "nav" / f"{name}.nav.json.gz"
    areas = json.loads(gzip.decompress(original.read_bytes()))["areas"]
    rooms = [("", [[corner[axis] for axis in "xyz"] for corner in area["corners"]]) for area in areas]
    inches = FRAMES["source"].units_per_metre
    if not y_up:
        rooms = [(group, np.array(corners) / inches) for group, corners in rooms]
        rooms.append(wall(0, 0, 2, 0))  # a stray, which must not make it a level
    level = load(obj_text(rooms, "godot" if y_up else "source"), "")
    assert (level.from_level, level.frame.units_per_metre) == (False, inches)

    match = next(line for line in (folder / "matches.csv").read_text().splitlines() if name in line).split(",")[0]
    table = parquet.read_table(folder / "rounds" / f"{match}.parquet", columns=["x", "y", "z"])
    stood = np.column_stack([column.to_numpy() for column in table.columns])[::20] / inches + (0, 0, 0.3)
    allowed, joined = (
        find_islands(each).of_cell[cells_at(each, *stood)] == 0 for each in (load_map(str(original)), level)
    )
    assert joined[allowed].mean() >= 0.99
