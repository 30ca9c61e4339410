"""A bot that carries several weapons chooses among them."""

import numpy as np
import pytest

from tests.support.skirmish import NOBODY, Skirmish, at, named
from tests.support.wire import match, tick

RATE, BOTS = 30, 20
KNIFE = {"id": 1, "damage": 50, "refire_ms": 400, "range": 1.5}
RIFLE = {"id": 2, "damage": 7, "refire_ms": 100}
SHOTGUN = {"id": 3, "damage": 200, "refire_ms": 1000, "spread_deg": 12}
ROCKETS = {"id": 5, "damage": 200, "refire_ms": 800, "speed": 25, "splash_radius": 3, "range": 50}


@pytest.fixture
def game(url):
    with match(url, engine="unity", tick_rate=RATE) as wire:
        assert "arsenal" in wire.welcome["features"]
        assert not wire.spawn(*({"id": bot, "seed": bot} for bot in range(BOTS)))["errors"]
        yield Skirmish(wire, "unity", RATE, BOTS, speed_m_s=0, grip_s=0.1, late=0)


def play(game, seconds, scene):
    """Returns the weapons and the triggers, as arrays (ticks, bots)."""
    first = len(game.replies)
    for _ in range(round(seconds * RATE)):
        game.step(dict(scene))
    return tuple(np.array([reply[column] for reply in game.replies[first:]]) for column in ("weapon", "fire"))


@pytest.mark.parametrize(("distance_m", "best"), [(2.5, SHOTGUN), (12, ROCKETS), (70, RIFLE)])
def test_it_holds_what_suits_the_distance(game, distance_m, best):
    game.tell("configure", weapons=[KNIFE, RIFLE, SHOTGUN, ROCKETS])
    weapons, _ = play(game, 2, named(at(distance_m)))
    assert set(weapons[-1]) == {best["id"]}


def test_it_gives_up_an_empty_weapon_at_once_and_keeps_the_last_that_it_has(game):
    game.tell("configure", weapons=[RIFLE, ROCKETS])
    assert set(play(game, 0.2, NOBODY)[0][-1]) == {ROCKETS["id"]}
    game.tell("configure", weapons=[RIFLE, ROCKETS | {"ammo": 0}])
    assert set(play(game, 0.1, NOBODY)[0][-1]) == {RIFLE["id"]}
    game.tell("configure", weapons=[ROCKETS | {"ammo": 0}, RIFLE | {"ammo": 0}])
    assert set(play(game, 2, NOBODY)[0].flat) == {RIFLE["id"]}


def test_an_enemy_who_keeps_changing_distance_does_not_keep_it_changing_weapons(game):
    game.tell("configure", weapons=[RIFLE, SHOTGUN, ROCKETS])
    weapons = np.vstack([play(game, 0.3, named(at(distance_m)))[0] for distance_m in [2.5, 70] * 10])
    assert 1 <= (np.diff(weapons, axis=0) != 0).sum(axis=0).max() <= 6 / 1.2


def test_no_tap_is_lost_while_a_weapon_is_drawn(game):
    game.tell("configure", weapons=[RIFLE])
    assert play(game, 1.5, named(at(12)))[1].any()
    game.tell("configure", weapons=[ROCKETS | {"trigger": "tap", "draw_ms": 900}])
    _, fire = play(game, 3, named(at(12)))
    assert not fire[1 : round(0.9 * RATE)].any()
    assert fire.any(axis=0).mean() > 0.7


def test_a_beginner_is_slow_to_open_fire(game):
    game.tell("configure", weapons=[RIFLE], skill=0)
    play(game, 0.5, NOBODY)
    _, fire = play(game, 3, named(at(6)))
    assert not fire[: round(0.75 * RATE)].any()
    assert fire.any(axis=0).mean() > 0.5


@pytest.mark.parametrize("cleared", [None, []])
def test_the_column_is_only_for_ticks_with_such_a_bot(url, cleared):
    with match(url) as wire:
        wire.spawn({"id": 1}, {"id": 2, "weapons": [RIFLE]})
        assert wire.ask(tick(1, [1, 2]))["weapon"] == [-1, 2]
        assert "weapon" not in wire.ask(tick(2, [1]))
        wire.ask({"type": "configure", "bots": [{"id": 2, "weapons": cleared}]})
        assert "weapon" not in wire.ask(tick(10, [1, 2]))


@pytest.mark.parametrize(
    ("weapons", "named_cause"),
    [
        ([RIFLE, RIFLE], "same id"),
        ([{"id": 1, "refire_ms": 100}], "damage"),
        ([RIFLE | {"ammo": 30}], "ammo"),
        ([RIFLE | {"id": number} for number in range(17)], "16"),
    ],
)
def test_a_bad_list_is_refused_by_its_cause(url, weapons, named_cause):
    with match(url) as wire:
        reply = wire.ask({"type": "spawn", "bots": [{"id": 1, "weapons": weapons}]})
    assert reply["code"] == "bad_message"
    assert named_cause in reply["message"]
