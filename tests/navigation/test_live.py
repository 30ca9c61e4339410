"""Navigation over a real socket, with a real server."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.arrays import bearing_deg, wrap_deg
from sparring.local import http_get, local_server
from sparring.navigation.maps import load_map
from tests.support.command import sparring
from tests.support.data import DATA
from tests.support.walking import ENGINES, EYE_M, FLOOR_M, Game, room_at, write_map
from tests.support.wire import match, tick

DUST2 = DATA / "nav" / "de_dust2.nav"
REGIONS = ["Bend", "Hall", "Island", "Site", "Start"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    specs = [write_map(folder, engine) for engine in ("unreal", "source", "unity", "godot")]
    specs += [DUST2] if DUST2.exists() else []
    with local_server(*(f"--map={spec}" for spec in specs)) as (url, process):
        yield url
    assert process.returncode == 0


@pytest.fixture
def game(server):
    """One bot in Start, with its first route to Site."""
    with match(server) as wire:
        game = Game(wire, "unreal", [(2, 3)])
        game.navigate("Site")
        game.until(lambda: game.routes, walk=False)
        yield game


@pytest.fixture
def pair(server):
    """Two teammates bound for Site. Bot 1's routes show that the team was planned when bot 0 is to get none."""
    with match(server) as wire:
        game = Game(wire, "unreal", [(2, 3), (4, 1)])
        game.navigate("Site")
        game.until(lambda: game.routes, walk=False)
        yield game


def twenty_plans(game):
    """The replies, standing still, until bot 1 has had that many more routes."""
    start = len(game.log)
    return game.until(lambda: sum(route["id"] == 1 for route in game.log[start:]) >= 20, walk=False)


def test_the_maps_and_their_regions_are_listed(server):
    with match(server) as wire:
        assert "navigate" in wire.welcome["features"]
        assert wire.welcome["maps"][0] == {"name": "unreal", "regions": REGIONS}
        assert json.loads(http_get(server, "/v1/maps")) == wire.welcome["maps"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_team_walks_to_a_region_and_a_bot_to_a_point_in_each_engines_convention(server, engine):
    with match(server, engine=engine, text=engine == "godot") as wire:
        game = Game(wire, engine, [(2, 2), (4, 4), (2, 4.5)])
        reply = game.navigate("Site", [0, 1], map=engine, enemy_spawns=["Site"])
        assert reply == {"type": "navigating", "ids": [0, 1], "errors": []}
        game.navigate(game.to_game([20, 9, FLOOR_M]), [2], map=engine, team=1)
        replies = game.until(game.arrived)
    assert [room_at(foot) for foot in game.feet] == ["Site", "Site", "Bend"]
    assert np.hypot(*game.feet[2, :2] - (20, 9)) < 1
    assert not any(any(reply["fire"]) or reply["errors"] or reply.get("routes") == [] for reply in replies)
    for route in game.log:
        points = game.to_metres(route["points"])
        assert 1 <= len(points) <= 51
        assert points[:, 2] == pytest.approx(FLOOR_M, abs=0.002)
        assert all(room_at(point, 0.03) for point in points)
        assert np.hypot(*np.diff(points[1:, :2], axis=0).T).max(initial=0) < 0.56


def test_a_team_reaches_a_bombsite_on_de_dust2(server, nav_folder):
    level = load_map(str(nav_folder / DUST2.name))
    mesh, cells = level.mesh, np.flatnonzero(level.region_cells("CTSpawn") & (level.cells.clearance_m > 1))[[0, 40, 80]]
    area = level.cells.area[cells]

    def move(ways):
        starts = game.feet[:, :2].copy()
        for slide in (1, 1), (1, 0), (0, 1):
            trace = mesh.trace(area, starts, starts + ways * slide)
            clear = trace.share == 1
            starts[clear], area[clear], ways[clear] = (starts + ways * slide)[clear], trace.area[clear], 0
        game.feet = mesh.on_floor(area, starts)

    with match(server, engine="source") as wire:
        game = Game(wire, "source", level.cells.points[cells])
        game.move = move
        game.navigate("BombsiteA", map="de_dust2", enemy_spawns=["TSpawn"])
        game.until(game.arrived)
    assert level.region_cells("BombsiteA")[level.locate(game.feet)[2]].all()


def test_the_axes_point_along_the_route_from_the_view_in_the_same_reply(game):
    for yaw in (0, 90, -135):
        game.views[:, 0] = yaw
        game.next_plans(walk=False)
        points = game.to_metres(game.routes[0]["points"])
        ahead = complex(*points[3, :2] - points[0, :2])
        assert abs(np.angle(game.ways[0] / ahead, deg=True)) < 25


def test_a_bot_with_no_target_looks_steadily_at_what_its_route_says_to_watch(server):
    with match(server) as wire:
        game = Game(wire, "unreal", [(20, 18)] * 12)
        for bot in game.ids:
            game.navigate("Site", [bot], team=bot)
        game.views[:] = 60, 30
        game.next_plans(walk=False)
        errors, yaws = [], []
        for _ in range(150):
            assert not any(game.step(walk=False)["fire"])
            watched = game.to_metres([game.routes[bot]["watch"] for bot in game.ids])
            errors.append(wrap_deg(bearing_deg(watched - game.feet - (0, 0, EYE_M)) - game.views))
            yaws.append(game.views[:, 0])
    assert (np.median(np.abs(errors[60:]), axis=(0, 1)) < (6, 3)).all()
    assert np.median(np.abs(wrap_deg(np.diff(yaws[60:], axis=0)))) < 0.5


def test_a_fight_hands_the_bot_to_the_aim_model_and_the_route_resumes_after_it(server, game):
    enemy = [14, 3.5, FLOOR_M + 1]
    with match(server) as wire:
        plain, guided = Game(wire, "unreal", [(2, 3)]), Game(game.wire, "unreal", [(2, 3)])
        guided.tick = plain.tick = game.tick
        guided.navigate("Site")
        wire.ask({"type": "configure", "bots": [{"id": 0, "map": wire.welcome["maps"][0]["name"]}]})
        fights = [[each.step(enemy, walk=False) for _ in range(45)] for each in (plain, guided)]
    for column in ("yaw", "pitch", "move_forward", "move_right", "jump", "fire"):
        assert [reply[column] for reply in fights[0]] == [reply[column] for reply in fights[1]]
    assert any(reply["fire"][0] for reply in fights[1])

    replies = guided.until(guided.arrived, enemy=enemy, visible=False)
    assert room_at(guided.feet[0]) == "Site"
    assert not any(reply["fire"][0] for reply in replies)


def test_routes_are_lists_beside_packed_columns(server):
    with match(server, packed_replies=True) as wire:
        wire.spawn(0)
        wire.ask({"type": "navigate", "bots": [{"id": 0, "goal": "Site"}]})
        for number in itertools.count():
            reply = wire.ask(tick(number, [0], eye=[[200, -300, 460]], target_id=[-1]))
            if "routes" in reply:
                break
    assert reply["routes"][0]["points"][0] == [200, -300, 300]
    assert np.frombuffer(reply["move_forward"] + reply["move_right"], "<f4").any()


def test_a_bot_that_is_moved_is_planned_for_where_it_now_is(game):
    game.feet[0, :2] = 20, 7
    game.next_plans(walk=False)
    assert game.to_metres(game.routes[0]["points"])[0] == pytest.approx(game.feet[0], abs=0.01)


@pytest.mark.parametrize(
    ("order", "code", "words"),
    [
        ({"id": 5}, "unknown_bot", "5"),
        ({"map": "nowhere"}, "unknown_map", "unreal, source, unity, godot"),
        ({"goal": "Attic"}, "unknown_region", ", ".join(REGIONS)),
        ({"enemy_spawns": ["Hall", "Attic"]}, "unknown_region", "enemy_spawns: unreal has no region 'Attic'"),
        ({"speed": 5.5}, "invalid_value", "speed: 5.5 is not from 50 to 5000"),
    ],
)
def test_a_bad_order_is_refused_by_name_and_the_bot_keeps_its_last(game, order, code, words):
    reply = game.wire.ask({"type": "navigate", "bots": [{"id": 0, "goal": "Start"} | order]})
    assert (reply["ids"], reply["errors"][0]["code"]) == ([], code)
    assert words in reply["errors"][0]["message"]
    game.next_plans(walk=False)
    assert len(game.routes[0]["points"]) > 10


@pytest.mark.parametrize(
    "order",
    [
        {},
        {"goal": [1, 2]},
        {"goal": [0, 0, float("nan")]},
        {"goal": 7},
        {"goal": "Site", "enemy_spawns": ["Hall"] * 33},
    ],
)
def test_a_malformed_order_is_a_bad_message(game, order):
    assert game.wire.ask({"type": "navigate", "bots": [{"id": 0} | order]})["code"] == "bad_message"


@pytest.mark.parametrize(
    ("goal", "foot", "words"),
    [("Island", (2, 3), "unreachable"), ([1e9, 0, 0], (2, 3), "no floor"), ("Site", (-50, 3), "is not on")],
)
def test_an_unreachable_goal_is_reported_once_and_the_bot_stands(pair, goal, foot, words):
    game = pair
    game.feet[0, :2] = foot
    game.navigate(goal, [0])
    game.log = []
    game.until(lambda: 0 in game.routes, walk=False)
    replies = twenty_plans(game)
    (route,) = (route for route in game.log if route["id"] == 0)
    assert (route["points"], route["arrived"], route["error"]["code"]) == ([], False, "unreachable")
    assert words in route["error"]["message"]
    assert {(reply["move_forward"][0], reply["move_right"][0]) for reply in replies} == {(0, 0)}
    game.navigate("Hall")
    game.feet[0, :2] = 2, 3
    game.until(game.arrived)


@pytest.mark.parametrize(
    "messages",
    [
        [{"type": "navigate", "bots": [{"id": 0, "goal": None}]}],
        [{"type": "spawn", "bots": [{"id": 0}]}],
        [{"type": "despawn", "ids": [0]}, {"type": "spawn", "bots": [{"id": 0}]}],
    ],
)
def test_a_null_goal_a_spawn_and_a_despawn_each_end_the_order(pair, messages):
    for message in messages:
        assert pair.wire.ask(message)["ids"] == [0]
    assert {route["id"] for reply in twenty_plans(pair) for route in reply.get("routes", [])} == {1}


def test_a_bot_without_an_order_acts_as_on_a_server_without_maps(server, url):
    def step(wire, number):
        return wire.ask(tick(number, [0, 1], target_id=[-1, number // 10 % 2 - 1]))

    def play(address, ticks):
        with match(address) as wire:
            wire.spawn(0, 1)
            return [step(wire, number) for number in range(ticks)]

    with match(server) as wire:
        wire.spawn(0, 1)
        wire.ask({"type": "navigate", "bots": [{"id": 0, "goal": "Site"}]})
        ordered = [step(wire, 0)]
        while "routes" not in ordered[-1]:
            ordered.append(step(wire, len(ordered)))
        ordered += [step(wire, len(ordered) + more) for more in range(40)]

    for plain, mapped, beside in zip(play(url, len(ordered)), play(server, len(ordered)), ordered, strict=True):
        assert plain | {"server_ms": 0} == mapped | {"server_ms": 0}
        assert all(plain[key][1] == beside[key][1] for key in ("yaw", "pitch", "move_forward", "move_right", "jump"))


def test_a_server_without_maps_says_so(url):
    with match(url) as wire:
        assert "navigate" not in wire.welcome["features"]
        (fault,) = Game(wire, "unreal", [(2, 3)]).navigate("Site")["errors"]
        assert (fault["code"], "--map" in fault["message"]) == ("unknown_map", True)


def test_teams_and_matches_have_limits(server):
    for _ in range(5):
        with match(server) as wire:
            wire.spawn(*range(70))
            orders = [{"id": bot, "goal": "Site", "team": bot * (bot > 32)} for bot in range(70)]
            reply = wire.ask({"type": "navigate", "bots": orders})
            assert len(reply["ids"]) == 64
            assert {fault["code"] for fault in reply["errors"]} == {"capacity"}
            assert [fault["message"][:7] for fault in reply["errors"][:2]] == ["a team ", "a match"]


coordinates = st.one_of(st.floats(-500, 3000), st.floats(-1e9, 1e9))
rows = st.tuples(st.lists(coordinates, min_size=3, max_size=3), st.sampled_from([-1, 0, 2**31 - 1]), st.booleans())


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from([1, 3, 200, 10**9]), st.dictionaries(st.integers(0, 3), rows)), max_size=8))
def test_teleports_subsets_and_gaps_never_break_a_reply_or_later_plans(server, ticks):
    with match(server) as wire:
        game = Game(wire, "unreal", [(2, 2), (4, 4), (2, 4), (4, 2)])
        game.navigate("Site", [0, 1, 2])
        game.ids, game.feet, game.views = game.ids[:3], game.feet[:3], game.views[:3]
        game.until(lambda: game.routes, walk=False)
        for gap, bots in ticks:
            game.tick += gap
            eye, target_id, visible = ([row[column] for row in bots.values()] for column in range(3))
            reply = wire.ask(tick(game.tick, bots, eye=eye, target=eye[::-1], target_id=target_id, visible=visible))
            assert (reply["id"], reply["errors"]) == (list(bots), [])
            assert (np.abs([reply["move_forward"], reply["move_right"]]) <= 1 + 1e-9).all()
        game.until(lambda: all(game.routes.get(bot, {}).get("points") for bot in game.ids), walk=False)


def test_a_missing_map_and_a_repeated_name_stop_the_server_with_a_message(tmp_path):
    spec = write_map(tmp_path, "unity")
    assert "absent.obj: No such file" in sparring("serve", "--port", 0, "--map", tmp_path / "absent.obj", fails=True)
    assert "two maps are named unity" in sparring("serve", "--port", 0, "--map", spec, "--map", spec, fails=True)
