import codecs
import gzip
import os
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.errors import SparringError
from sparring.navigation.maps import load_map
from sparring.navigation.maps.game_files import read_game_file
from sparring.protocol.navigation import LINK_KINDS
from tests.navigation.game_files import (
    SOURCE,
    Floor,
    area_json,
    islands,
    quake_aas,
    source2_nav,
    source_nav,
    spawns_and_items,
)
from tests.navigation.levels import nav_bytes, room
from tests.support.data import data_folder
from tests.support.tools import lacking

OPENARENA = Path("/usr/share/games/openarena/baseoa")
HALL = [Floor(0, 128, onto=(2,)), Floor(128, 256, onto=(1, 3), crouch=True), Floor(256, 384, onto=(2,))]
LOFT = [*HALL, Floor(384, 512, z=200)]
LADDER = [(3, 4)]
NAV_FILES = {f"16.{sub}": source_nav(LOFT, LADDER, sub) for sub in range(3)}
NAV_FILES |= {str(version): source2_nav(LOFT, LADDER, version) for version in range(30, 37)}
AAS_FILES = {f"aas {version}": quake_aas(LOFT, [(3, 4, 6), (4, 3, 6)], version) for version in (4, 5)}
BINARY_FILES = NAV_FILES | AAS_FILES
FILES = BINARY_FILES | {"json": area_json(HALL), "gzip": gzip.compress(area_json(HALL), mtime=0)}


def read(content):
    return read_game_file(content, SOURCE)


def links_of(file, floors):
    """Each link's kind, and the numbers of the floors that it joins."""

    def floor_at(point):
        x, _, z = SOURCE.native(point)
        return next(n for n, floor in enumerate(floors, 1) if floor.x0 <= x <= floor.x1 and abs(z - floor.z) < 1)

    links = zip(file.links.kind, file.links.start, file.links.end, strict=True)
    return sorted((LINK_KINDS[kind], floor_at(start), floor_at(end)) for kind, start, end in links)


@pytest.fixture(scope="module")
def maps_folder():
    return data_folder("maps", "other games' maps")


@pytest.mark.parametrize("name", BINARY_FILES)
def test_every_version_gives_the_same_floors_and_ladder(name, load):
    level = load(BINARY_FILES[name])
    assert SOURCE.native(level.mesh.centres) == pytest.approx(np.array([floor.middle for floor in LOFT]), abs=0.01)
    assert level.mesh.links.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert links_of(level, LOFT) == [("ladder", 3, 4), ("ladder", 4, 3)]
    assert (len(set(islands(level))), len(set(islands(level, links=False)))) == (1, 2)


@pytest.mark.parametrize("name", ["16.0", "16.1", "16.2", "35", "36", "aas 5"])
def test_crouch_only_areas_are_marked(name):
    assert read(FILES[name]).mesh.crouch.tolist() == [False, True, False, False]


def test_source_2_is_read_for_its_first_hull_and_without_areas_on_walls():
    floors = [Floor(0, 128, hull=1), Floor(0, 64, onto=(3,)), Floor(64, 128, flags=0x8000)]
    assert SOURCE.native(read(source2_nav(floors)).mesh.centres) == pytest.approx(np.array([floors[1].middle]))


def test_source_2s_flags_are_ignored_before_version_35_where_they_meant_other_things():
    mesh = read(source2_nav([Floor(0, 64, crouch=True), Floor(64, 128, flags=0x8000)], version=30)).mesh
    assert mesh.crouch.tolist() == [False, False]


@pytest.mark.parametrize("write", [source_nav, source2_nav, area_json])
def test_a_listed_gap_is_crossed_one_way(write, load):
    level = load(write([Floor(0, 128, onto=(2,)), Floor(160, 288, z=-40)]))
    assert level.mesh.gap.tolist() == [False, False, True]
    assert level.mesh.links.tolist() == [[0, 2], [2, 1]]


@pytest.mark.parametrize("write", [source_nav, source2_nav, area_json])
@pytest.mark.parametrize(("rise", "links"), [(75, [("jump", 1, 2)]), (200, [])])
def test_a_high_jump_that_the_file_lists_is_a_link_unless_no_player_could_make_it(write, rise, links):
    floors = [Floor(0, 128, onto=(2,)), Floor(128, 256, z=rise)]
    assert links_of(read(write(floors)), floors) == links


@pytest.mark.parametrize(
    ("travel", "kind"),
    [(4, "jump"), (5, "jump"), (6, "ladder"), (7, "drop"), (10, "teleporter"), (11, "lift"), (18, "jump_pad")],
)
def test_quakes_kinds_of_travel_become_one_way_links(travel, kind):
    floors = [*HALL, Floor(450, 600, z=-30)]
    assert links_of(read(quake_aas(floors, [(3, 4, travel)])), floors) == [(kind, 3, 4)]


def test_rocket_jumps_are_left_out():
    assert links_of(read(quake_aas(LOFT, [(3, 4, 12)])), LOFT) == []


def test_a_jump_into_a_teleporter_in_the_air_is_one_link():
    floors = [*HALL, Floor(400, 450, z=20, in_air=True), Floor(900, 1000, z=300)]
    assert links_of(read(quake_aas(floors, [(3, 4, 5), (4, 5, 10)])), floors) == [("teleporter", 3, 5)]


@pytest.mark.parametrize("contents", [2, 4, 256], ids=["lava", "slime", "do not enter"])
def test_floors_that_do_harm_are_left_out(contents):
    floors = [*HALL, Floor(384, 512, onto=(3,), flags=contents)]
    file = read(quake_aas(floors, [(3, 4, 2), (1, 4, 10)]))
    assert (len(file.mesh.corners), links_of(file, floors)) == (3, [])


@pytest.mark.parametrize("saved", [gzip.compress, codecs.BOM_UTF8.__add__, lambda text: text.replace(b"\n", b"\r\n")])
def test_json_is_read_however_it_was_saved(saved):
    assert np.array_equal(read(saved(area_json(HALL))).mesh.corners, read(source2_nav(HALL)).mesh.corners)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (struct.pack("<2I", 0xFEEDFACE, 4), "version 4, from Counter-Strike 1.6"),
        (struct.pack("<2I", 0xFEEDFACE, 5), "version 5, from Counter-Strike 1.6"),
        (struct.pack("<2I", 0xFEEDFACE, 9), "version 9, from Counter-Strike: Source"),
        (struct.pack("<3I", 0xFEEDFACE, 16, 14), "version 16.14, from Left 4 Dead 2"),
        (struct.pack("<3I", 0xFEEDFACE, 16, 7), "version 16.7, from a Source game or mod"),
        (struct.pack("<3I", 0xFEEDFACE, 37, 1), "version 37.1, from a newer Source 2 game"),
        (struct.pack("<3I", 0xFEEDFACE, 2**31, 0), "from no known game"),
        (struct.pack("<4sI", b"EAAS", 3), "version 3, from Quake 2"),
        (struct.pack("<4sI", b"EAAS", 8), "version 8, from Return to Castle Wolfenstein or Enemy Territory"),
        (b'DewmAAS "1.07"', "from Doom 3"),
        (quake_aas([Floor(0, 128)]), "does not say which areas lead to which"),
        (b'{"areas": [{"id": 1}]}', "a JSON map has `areas`"),
        (b"", "empty or truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_by_name(content, message, load):
    with pytest.raises(SparringError, match=message):
        load(content)


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_is_refused(name):
    for size in range(len(FILES[name])):
        with pytest.raises(SparringError, match=r"truncated|EOF while parsing"):
            read(FILES[name][:size])


def test_a_small_gzip_file_of_a_great_deal_of_json_is_refused():
    with pytest.raises(SparringError, match="longer than 32 MB"):
        read(gzip.compress(b" " * 2**20) * 2000)


def test_sight_that_is_too_much_to_hold_is_left_to_rays():
    rooms = [room(x, y, x + 1, y + 1) for x in range(60) for y in range(60)]
    everywhere = {0: dict.fromkeys(range(len(rooms)), 1)}
    assert len(read(nav_bytes(rooms, [], everywhere, sees_like={1: 0})).sight) == 2 * len(rooms)
    assert len(read(nav_bytes(rooms, [], everywhere, sees_like=dict.fromkeys(range(len(rooms)), 0))).sight) == 0


WORDS = st.one_of(
    st.binary(min_size=1, max_size=4),
    st.sampled_from([0, 1, 2, 5, -1, -2, 2**16, 2**31 - 1, -(2**31)]).map(struct.Struct("<i").pack),
    st.sampled_from([np.nan, np.inf, 1e-30, 3e38, 1e5, -1e5, 127.99]).map(struct.Struct("<f").pack),
)


@pytest.mark.parametrize("name", ["16.1", "30", "35", "36", "aas 4", "json", "gzip"])
@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_in_little_memory(name, data):
    content = bytearray(FILES[name])
    for place, word in data.draw(st.lists(st.tuples(st.integers(0, len(content) - 1), WORDS), min_size=1, max_size=3)):
        content[place : place + len(word)] = word
    tracemalloc.start()
    try:
        file = read(bytes(content))
    except SparringError:
        pass
    else:
        assert all(np.isfinite(part).all() for part in (file.mesh.corners, file.links.start, file.links.end))
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 200e6


@pytest.mark.slow
def test_ladders_lead_to_the_high_places_of_de_nuke(maps_folder):
    level = load_map(str(maps_folder / "csgo_de_nuke.nav"))
    climbing, walking = (labels == np.bincount(labels).argmax() for labels in (islands(level), islands(level, False)))
    for region in ("Heaven", "Rafters", "Crane", "Roof"):
        assert climbing[level.region_cells(region)].mean() > 0.8
        assert not walking[level.region_cells(region)].any()


@pytest.mark.parametrize(
    ("name", "areas", "ladders"), [("cs2_de_mirage.nav", 2519, True), ("gmod_ttt_casino_b2.nav", 1297, False)]
)
def test_nearly_all_of_a_real_map_is_one_island(maps_folder, name, areas, ladders):
    level = load_map(str(maps_folder / name))
    assert (~level.mesh.gap).sum() == areas
    assert level.mesh.crouch.any()
    assert (LINK_KINDS.index("ladder") in level.links.kind) == ladders
    assert np.bincount(islands(level)).max() > 0.95 * len(level.cells.area)


@pytest.fixture(scope="module")
def openarena():
    """The level and navigation files, by name. As in the game, a later pack's replace an earlier one's."""
    files = {}
    for path in sorted(OPENARENA.glob("*.pk3")):
        with zipfile.ZipFile(path) as pack:
            files |= {Path(name).name: (path, name) for name in pack.namelist() if name.endswith((".aas", ".bsp"))}
    if not {"oa_dm4.aas", "oa_dm4.bsp", "sleekgrinder.aas"} <= files.keys():
        lacking(f"OpenArena's maps are not in {OPENARENA}; .ci/install-openarena installs them")
    return files


def arena(files, name, load):
    """The map, and for each of its spawn points and items whether it is on the island that has the most of them."""

    def unpacked(suffix):
        path, member = files[name + suffix]
        with zipfile.ZipFile(path) as pack:
            return pack.read(member)

    level = load(unpacked(".aas"))
    places = SOURCE.canonical(np.array([origin for _, origin in spawns_and_items(unpacked(".bsp"))]))
    _, floors, cells = level.locate(places)
    labels = islands(level)[cells]
    return level, (labels == np.bincount(labels).argmax()) & (np.linalg.norm((floors - places)[:, :2], axis=1) < 1)


@pytest.mark.parametrize(("name", "kind"), [("oa_dm4", "teleporter"), ("slimefac", "jump_pad"), ("oa_bases5", "lift")])
def test_the_spawn_points_and_items_of_a_real_arena_all_reach_one_another(openarena, name, kind, load):
    level, joined = arena(openarena, name, load)
    assert LINK_KINDS.index(kind) in level.links.kind
    assert joined.all()


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_most_spawn_points_and_items_of_openarenas_maps_reach_one_another(openarena, load):
    every = bool(os.environ.get("SPARRING_EVERY_MAP"))
    names = sorted(name.removesuffix(".aas") for name in openarena if name.endswith(".aas"))[:: 1 if every else 9]
    joined = np.concatenate([arena(openarena, name, load)[1] for name in names if f"{name}.bsp" in openarena])
    print(f"{joined.sum():,} of {len(joined):,} spawn points and items reach one another")
    assert joined.mean() > 0.95
