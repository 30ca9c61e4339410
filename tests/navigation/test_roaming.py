"""Bots that choose their own goals, over a real socket."""

import numpy as np
import pytest

from sparring.local import local_server
from tests.support.seeds import shifted
from tests.support.walking import FLOOR_M, TICK_RATE, Game, room_at, write_map
from tests.support.wire import match

# The closet is beside the west room, and is reached only round by the east one.
ROOMS = {
    "West": (0, 0, 10, 10),
    "Hall": (10, 3, 30, 7),
    "East": (30, 0, 40, 20),
    "Back": (8, 16, 30, 20),
    "Closet": (2, 12, 8, 20),
    "Island": (50, 0, 56, 6),
}
LEDGE = {"South": (0, 0, 24, 1.6), "East": (22.4, 1.6, 24, 12), "North": (0, 12, 24, 13.6), "West": (0, 1.6, 1.6, 12)}
WEST, MIDDLE, EAST, CLOSET = (4, 5), (20, 5), (36, 5), (5, 14)
RIFLE, ROCKETS = {"id": 2, "damage": 7, "refire_ms": 100}, {"id": 5, "damage": 100, "refire_ms": 800}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    maps = [f"--map={write_map(folder, 'unreal', rooms, name)}" for name, rooms in (("house", ROOMS), ("ledge", LEDGE))]
    with local_server(*maps, "--max-message-rate=1e6") as (url, _):
        yield url


class Hunt(Game):
    """Whoever comes within a metre of an item takes it, unless it is `fixed`."""

    def __init__(self, wire, feet, rooms=ROOMS, map="house", speed=None, **controls):
        super().__init__(wire, "unreal", feet, rooms)
        self.map, self.items, self.fixed, self.taken = map, {}, set(), []
        bots = [{"id": bot, "seed": shifted(bot), "urgency": 1} | controls for bot in self.ids]
        assert not wire.spawn(*bots)["errors"]
        orders = [{"id": bot, "roam": True, "map": map, "speed": speed} for bot in self.ids]
        assert wire.ask({"type": "navigate", "bots": orders})["ids"] == self.ids

    def place(self, id_, place, kind="bonus", height_m=0.4, **more):
        self.items[id_] = place
        position = self.to_game([*place, FLOOR_M + height_m])
        item = {"id": id_, "kind": kind, "position": position, "map": self.map}
        return self.wire.ask({"type": "item", "items": [item | more]})

    def step(self, **options):
        reply = super().step(**options)
        for id_, place in list(self.items.items()):
            near = np.hypot(*(self.feet[:, :2] - place).T) < 1
            if near.any() and id_ not in self.fixed:
                del self.items[id_]
                self.taken.append((id_, int(near.argmax())))
                self.wire.ask({"type": "free", "ids": [id_]})
        return reply

    def first_taken(self, **options):
        self.until(lambda: self.taken, within_s=40, **options)
        return self.taken[0][0]


@pytest.fixture
def wire(server):
    with match(server) as wire:
        assert "roaming" in wire.welcome["features"]
        yield wire


def test_it_collects_every_item_that_it_can_reach_nearest_by_foot_first(wire):
    game = Hunt(wire, [WEST])
    for id_, place in enumerate([CLOSET, EAST, MIDDLE, (53, 3)]):
        assert game.place(id_, place) == {"type": "placed", "ids": [id_], "errors": []}
    game.until(lambda: len(game.taken) == 3, within_s=40)
    assert [id_ for id_, _ in game.taken] == [2, 1, 0]


def test_a_better_item_is_worth_a_longer_way(wire):
    game = Hunt(wire, [(14, 5)])
    game.place(1, WEST)
    game.place(2, EAST, worth=5)
    assert game.first_taken() == 2


@pytest.mark.parametrize(("health", "wanted"), [(1, "bonus"), (0.3, "health")])
def test_it_goes_for_health_only_when_hurt(wire, health, wanted):
    game = Hunt(wire, [MIDDLE])
    game.columns = {"health": [health]}
    game.place(1, WEST, "health")
    game.place(2, EAST, "bonus")
    assert {1: "health", 2: "bonus"}[game.first_taken()] == wanted


@pytest.mark.parametrize(
    ("weapons", "wanted"),
    [([RIFLE], "weapon"), ([RIFLE, ROCKETS], "bonus"), ([RIFLE | {"ammo": 0.1}, ROCKETS], "ammo")],
)
def test_it_goes_for_the_weapon_or_ammunition_that_it_lacks(wire, weapons, wanted):
    game = Hunt(wire, [MIDDLE], weapons=weapons)
    game.place(0, WEST, "weapon", weapon=ROCKETS["id"])
    game.place(1, EAST, "bonus", worth=2)
    game.place(2, (36, 1), "ammo", weapon=RIFLE["id"], worth=3)
    game.place(3, (22, 5), "ammo", weapon=99, worth=100)
    game.fixed = {3}
    assert ["weapon", "bonus", "ammo"][game.first_taken()] == wanted


def test_teammates_share_out_the_items(wire):
    game = Hunt(wire, [(17, 4), (18, 6)])
    game.place(1, WEST)
    game.place(2, EAST)
    game.until(lambda: len(game.taken) == 2, within_s=6)
    assert {bot for _, bot in game.taken} == {0, 1}


@pytest.mark.parametrize("height_m", [0.4, 6])
def test_an_item_that_cannot_be_taken_does_not_hold_it(wire, height_m):
    game = Hunt(wire, [MIDDLE])
    game.place(1, WEST, worth=10, height_m=height_m)
    game.place(2, EAST)
    game.fixed = {1}
    assert game.first_taken() == 2


@pytest.mark.parametrize("told", [True, False])
def test_it_gives_up_on_items_behind_a_shut_door(wire, told):
    game = Hunt(wire, [(18, 5)])
    game.shut = {"door": (12, 2, 12.4, 8)}
    if told:
        box = game.to_game([[12, 2, FLOOR_M], [12.4, 8, FLOOR_M + 2]])
        assert not wire.ask({"type": "block", "blocks": [{"id": 9, "box": box}]})["errors"]
    game.place(1, WEST, worth=2)
    game.place(2, EAST)
    assert game.first_taken() == 2
    assert game.tick < (5 if told else 20) * TICK_RATE


def test_with_nothing_to_fetch_it_walks_the_whole_map(wire):
    game, visited = Hunt(wire, [WEST]), set()

    def has_been_everywhere():
        visited.add(room_at(game.feet[0], rooms=ROOMS))
        return visited >= {"West", "East", "Back"}

    game.until(has_been_everywhere, within_s=150)
    assert not any("error" in route for route in game.log)


def test_it_goes_to_where_it_lost_its_enemy(wire):
    game = Hunt(wire, [WEST])
    enemy = [*CLOSET, FLOOR_M + 0.9]
    game.until(lambda: room_at(game.feet[0], rooms=ROOMS) == "Closet", within_s=20, enemy=enemy, visible=False)
    assert game.tick > 5 * TICK_RATE


def test_a_beginner_does_not_know_where_far_items_are(wire):
    game = Hunt(wire, [WEST], skill=0)
    game.place(1, (5.5, 5), worth=0.1)
    game.place(2, CLOSET, worth=100)
    assert game.first_taken() == 1


def test_a_fast_body_with_momentum_keeps_to_a_ledge(wire):
    """Nothing holds it on: it is off once it is past the floor's edge by more than a foot's width."""
    game = Hunt(wire, [(1, 0.8)], LEDGE, "ledge", speed=1000)
    velocity, corners = 0j, [(23.2, 0.8), (23.2, 12.8), (0.8, 12.8), (0.8, 0.8)]
    while len(game.taken) < 24:
        if not game.items:
            game.place(1, corners[(2 * len(game.taken) + len(game.taken) // 4 + 2) % 4])
        game.step(walk=False)
        velocity += (game.ways[0] * 10 - velocity) / (0.15 * TICK_RATE)
        game.feet[0, :2] += np.array([velocity.real, velocity.imag]) / TICK_RATE
        assert room_at(game.feet[0], 0.1, LEDGE), (game.tick, game.feet)
        assert game.tick < 200 * TICK_RATE


def test_a_goal_ends_the_roaming(wire):
    game = Hunt(wire, [MIDDLE])
    game.place(1, WEST, worth=100)
    game.navigate("East")
    game.until(game.arrived, within_s=20)
    assert not game.taken


@pytest.mark.parametrize(
    ("order", "cause"), [({"roam": True, "goal": "East"}, "takes no goal"), ({"roam": False}, "goal"), ({}, "goal")]
)
def test_an_order_has_a_goal_or_roams(wire, order, cause):
    wire.spawn(0)
    reply = wire.ask({"type": "navigate", "bots": [{"id": 0} | order]})
    assert (reply["code"], cause in reply["message"]) == ("bad_message", True)


@pytest.mark.parametrize(
    ("fields", "code"),
    [({"kind": "weapon"}, "invalid_value"), ({"weapon": 3}, "invalid_value"), ({"map": "moon"}, "unknown_map")],
)
def test_a_bad_item_is_refused_alone(wire, fields, code):
    item = {"id": 1, "kind": "health", "position": [400, -500, 340]}
    reply = wire.ask({"type": "item", "items": [item | fields, item | {"id": 2}]})
    assert (reply["ids"], [(error["id"], error["code"]) for error in reply["errors"]]) == ([2], [(1, code)])


def test_a_match_has_a_limit_of_items_and_freeing_makes_room(wire):
    items = [{"id": id_, "kind": "health", "position": [400, -500, 340]} for id_ in range(513)]
    assert [(e["id"], e["code"]) for e in wire.ask({"type": "item", "items": items})["errors"]] == [(512, "capacity")]
    wire.ask({"type": "free", "ids": [0]})
    assert wire.ask({"type": "item", "items": items[-2:]})["ids"] == [511, 512]
