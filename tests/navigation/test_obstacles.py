"""Doors that the map does not show, teammates in the way, and a game's blocks and links, over a real socket."""

import numpy as np
import pytest

from sparring.local import local_server
from tests.support.walking import FLOOR_M, SPEED_M_S, TICK_RATE, Game, room_at, write_map
from tests.support.wire import match

HOUSE = {
    "West": (0, 0, 10, 20),
    "Near": (10, 2, 12, 5),
    "Far": (10, 16, 12, 18),
    "East": (12, 0, 22, 20),
    "Goal": (22, 0, 28, 6),
    "Island": (40, 0, 46, 6),
}
TUNNEL = {"West": (0, 0, 8, 8), "Tunnel": (8, 3.8, 22, 4.2), "East": (22, 0, 30, 8)}
FIELD = {"Field": (0, 0, 40, 40), "End": (40, 15, 46, 25)}
NEAR_DOOR, FAR_DOOR = {"door": (10.8, 1, 11.2, 6)}, {"other door": (10.8, 15, 11.2, 19)}
MAPS = {"house": HOUSE, "tunnel": TUNNEL, "field": FIELD}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    maps = [f"--map={write_map(folder, 'unreal', rooms, name)}" for name, rooms in MAPS.items()]
    with local_server(*maps, "--max-message-rate=1e6") as (url, _):
        yield url


@pytest.fixture
def play(server):
    with match(server) as wire:

        def play(name, feet, **controls):
            game = Game(wire, "unreal", feet, MAPS[name])
            wire.ask({"type": "configure", "bots": [{"id": bot, "map": name} | controls for bot in game.ids]})
            return game

        yield play


def codes(game):
    return {route["error"]["code"] for route in game.log if "error" in route}


def rooms_visited(game, done, **step):
    visited = set()

    def note():
        visited.update(room_at(foot, rooms=game.rooms) for foot in game.feet)
        return done()

    game.until(note, **step)
    return visited


def box(game, west, south, east, north):
    return game.to_game([[west, south, FLOOR_M], [east, north, FLOOR_M + 2]])


@pytest.mark.parametrize("identity", ["tactical", "high"])
@pytest.mark.parametrize("bots", [1, 4])
def test_bots_that_meet_a_shut_door_take_the_other_doorway(play, identity, bots):
    game = play("house", [(2, 2 + 1.5 * bot) for bot in range(bots)], identity=identity)
    game.shut, game.solid = NEAR_DOOR, True
    game.navigate("Goal")
    assert "Far" in rooms_visited(game, game.arrived, within_s=45)
    assert not codes(game)


def test_a_bot_with_no_way_round_says_that_it_is_stuck_and_goes_on_when_a_door_opens(play):
    game = play("house", [(2, 3)])
    game.shut = NEAR_DOOR | FAR_DOOR
    game.navigate("Goal")
    game.until(lambda: codes(game), within_s=45)
    assert (game.routes[0]["error"]["code"], game.routes[0]["arrived"]) == ("stuck", False)
    assert "Goal" in game.routes[0]["error"]["message"]
    game.shut = FAR_DOOR
    game.until(game.arrived, within_s=90)
    assert "error" not in game.routes[0]


def test_a_bot_that_the_game_holds_still_is_stuck_but_learns_of_no_obstacle(play):
    game = play("house", [(9, 3.5)])
    game.navigate("Goal")
    game.until(lambda: codes(game) == {"stuck"}, within_s=20, walk=False)
    assert "Far" not in rooms_visited(game, game.arrived, within_s=25)


@pytest.mark.parametrize("wall", [(20, 17, 21, 23), (20, 8, 20.3, 32)], ids=["crate", "fence"])
def test_a_bot_finds_its_way_round_something_in_the_open(play, wall):
    game = play("field", [(12, 20)])
    game.shut = {"wall": wall}
    game.navigate("End")
    game.until(game.arrived, within_s=60)


@pytest.mark.parametrize(("eastward", "westward"), [(1, 1), (2, 1), (3, 3)])
def test_teammates_who_meet_in_single_file_let_one_another_by(play, eastward, westward):
    feet = [(6 - 1.5 * bot, 4) for bot in range(eastward)] + [(24 + 1.5 * bot, 4) for bot in range(westward)]
    game = play("tunnel", feet)
    game.solid = True
    game.navigate("East", game.ids[:eastward])
    game.navigate("West", game.ids[eastward:])
    game.until(game.arrived, within_s=60)
    assert [room_at(foot, rooms=TUNNEL) for foot in game.feet] == ["East"] * eastward + ["West"] * westward


def test_a_bot_that_has_stopped_in_a_tunnel_makes_way_and_goes_back(play):
    game = play("tunnel", [(15, 4), (3, 4)])
    game.solid = True
    game.navigate(game.to_game([15, 4, FLOOR_M]), [0])
    game.navigate("East", [1])
    game.until(lambda: game.routes.get(1, {}).get("arrived"), within_s=45)
    game.until(game.arrived, within_s=30)
    assert game.feet[0, 0] == pytest.approx(15, abs=2.5)


@pytest.mark.parametrize("by_box", [False, True])
def test_a_block_turns_a_bot_aside_before_it_gets_there_and_a_free_lets_it_through(play, by_box):
    game = play("house", [(2, 3)])
    part = {"box": box(game, *NEAR_DOOR["door"])} if by_box else {"region": "Near"}
    game.navigate("Goal")
    game.next_plans()
    reply = game.wire.ask({"type": "block", "blocks": [{"id": 7} | part]})
    assert reply == {"type": "blocked", "ids": [7], "errors": []}
    assert "Near" not in rooms_visited(game, game.arrived, within_s=40)
    assert game.wire.ask({"type": "free", "ids": [7, 8]}) == {"type": "freed", "ids": [7, 8], "errors": []}
    game.navigate(game.to_game([2, 3, FLOOR_M]))
    assert "Near" in rooms_visited(game, game.arrived, within_s=40)


def test_a_goal_behind_blocks_is_unreachable_until_one_is_freed(play):
    game = play("house", [(2, 3)])
    game.wire.ask({"type": "block", "blocks": [{"id": 0, "region": "Near"}, {"id": 1, "region": "Far"}]})
    game.navigate("Goal")
    game.until(lambda: codes(game) == {"unreachable"}, within_s=2)
    game.wire.ask({"type": "free", "ids": [1]})
    game.until(game.arrived, within_s=40)


def test_one_matchs_blocks_are_nothing_to_another(server, play):
    play("house", []).wire.ask({"type": "block", "blocks": [{"id": 0, "region": "Near"}]})
    with match(server) as wire:
        game = Game(wire, "unreal", [(2, 3)], HOUSE)
        game.navigate("Goal")
        assert "Near" in rooms_visited(game, game.arrived)


@pytest.mark.parametrize("kind", ["ladder", "jump", "drop", "jump_pad", "teleporter", "lift"])
def test_a_games_link_is_announced_by_the_route_and_taken_with_the_right_buttons(play, kind):
    game = play("house", [(14, 3)])
    start, end = np.array([26, 3, FLOOR_M]), np.array([41, 3, FLOOR_M])
    link = {"id": 0, "kind": kind, "start": game.to_game(start), "end": game.to_game(end)}
    assert game.wire.ask({"type": "link", "links": [link]}) == {"type": "linked", "ids": [0], "errors": []}
    game.navigate("Island")
    replies = game.until(lambda: np.hypot(*(game.feet[0] - start)[:2]) < 0.4, within_s=30)
    replies += [game.step(walk=False) for _ in range(3)]
    assert any(reply["jump"][0] for reply in replies) == (kind == "jump")
    (action,) = game.routes[0]["actions"]
    assert (action["kind"], action["start"], action["end"]) == (kind, link["start"], link["end"])
    game.feet[0] = end
    game.until(game.arrived, within_s=20)
    assert not codes(game)


def test_a_link_that_never_carries_the_bot_ends_in_stuck(play):
    game = play("house", [(24, 3)])
    link = {"id": 0, "kind": "teleporter", "start": game.to_game([26, 3, 3]), "end": game.to_game([41, 3, 3])}
    game.wire.ask({"type": "link", "links": [link]})
    game.navigate("Island")
    game.until(lambda: codes(game) == {"stuck"}, within_s=45)


@pytest.mark.parametrize(
    ("kind", "entry", "code", "words"),
    [
        ("block", {}, "invalid_value", "either a region or a box"),
        ("block", {"region": "Attic"}, "unknown_region", "Attic"),
        ("block", {"region": "Near", "map": "moon"}, "unknown_map", "house, tunnel"),
        ("link", {"kind": "lift", "start": [0, 0, 300], "end": [0, 0, 9000]}, "invalid_value", "floor"),
    ],
)
def test_a_bad_block_or_link_is_refused_by_name(play, kind, entry, code, words):
    reply = play("house", []).wire.ask({"type": kind, f"{kind}s": [{"id": 3} | entry]})
    assert (reply["ids"], reply["errors"][0]["code"]) == ([], code)
    assert words in reply["errors"][0]["message"]


def test_a_match_has_a_limit_of_blocks(play):
    reply = play("house", []).wire.ask({"type": "block", "blocks": [{"id": n, "region": "Far"} for n in range(257)]})
    assert (len(reply["ids"]), reply["errors"][0]["code"]) == (256, "capacity")


def test_with_a_camera_for_its_eye_a_bot_still_stops_with_its_feet_at_the_goal(play):
    game = play("field", [(5, 5)])
    game.camera = np.array([-3, 0, 1])
    game.navigate(game.to_game([30, 10, FLOOR_M]))
    game.until(game.arrived)
    assert game.feet[0, :2] == pytest.approx((30, 10), abs=0.5)


def test_more_urgent_bots_arrive_sooner(play):
    game = play("field", [(2, 20)] * 24, identity="tactical")
    game.wire.ask({"type": "configure", "bots": [{"id": bot, "urgency": bot % 3 / 2} for bot in game.ids]})
    for bot in game.ids:
        game.navigate("End", [bot], team=bot)
    arrived_s = np.zeros(24)
    while not game.arrived():
        game.step()
        arrived_s += [not game.routes.get(bot, {}).get("arrived") for bot in game.ids]
    idle, usual, urgent = np.median(arrived_s.reshape(-1, 3), axis=0) / TICK_RATE
    assert idle > 1.3 * usual > 1.7 * urgent
    assert urgent < 1.35 * 39 / SPEED_M_S


def test_a_bot_that_has_only_keys_arrives_on_them(play):
    game = play("house", [(2, 3), (2, 6)], movement="keys", identity="tactical")
    game.navigate("Goal")
    replies = game.until(game.arrived, within_s=45)
    assert {value for reply in replies for value in reply["move_forward"] + reply["move_right"]} == {-1, 0, 1}


def test_navigating_bots_repeat_exactly_whatever_other_matches_do(server):
    def walk(company):
        with match(server) as wire, match(server) as other_wire:
            game, other = Game(wire, "unreal", [(2, 3), (3, 8)], HOUSE), Game(other_wire, "unreal", company, HOUSE)
            game.navigate("Goal")
            other.navigate("Far")
            replies = []
            for _ in range(150):
                replies.append(game.step() | {"server_ms": 0})
                if company:
                    other.step()
            return replies

    assert walk([]) == walk([(5, 5 + bot) for bot in range(9)])
