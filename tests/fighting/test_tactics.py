"""Range, stance, cover, and the meaning of the movement axes."""

import time

import numpy as np
import pytest

from sparring.arrays import length
from tests.fighting.levels import PILLAR
from tests.support.skirmish import NOBODY, at, named, skirmish


def fight(url, rate, health=None, seconds=7, **controls):
    columns = named(at(12)) | ({} if health is None else {"health": health})
    return skirmish(url, rate, seconds, lambda game: columns, bots=30, speed_m_s=6, **controls)


@pytest.mark.parametrize(
    ("controls", "near_m", "far_m"),
    [
        ({"preferred_range": 22}, 18, 26),
        ({"preferred_range": 6, "identity": "tactical"}, 4, 8),
        ({"weapon": {"range": 8}}, 2, 8),
        ({"weapon": {"splash_radius": 5}}, 8, 40),
        ({"stance": "push"}, 2, 8),
        ({"stance": "retreat"}, 20, 40),
    ],
    ids=str,
)
def test_a_bot_keeps_its_range_and_goes_on_strafing(url, rate, controls, near_m, far_m):
    settled = fight(url, rate, **controls).since(4)
    assert ((settled.distance_m > near_m) & (settled.distance_m < far_m)).mean() > 0.85
    assert (settled.moves[..., 1] != 0).mean() > 0.35


def test_a_bot_told_to_hold_stays_where_it_was(url, rate):
    assert np.percentile(length(fight(url, rate, stance="hold").feet), 90) < 3
    idle = skirmish(url, rate, 3, lambda game: NOBODY, bots=30, speed_m_s=6, stance="hold")
    assert np.median(length(idle.feet[-1])) < 0.5


def test_a_hurt_bot_backs_off_and_fights_on_unless_told_to_push(url, rate):
    hurt = fight(url, rate, health=0.2, seconds=4)
    assert np.percentile(hurt.distance_m[-1], 10) > 16
    assert hurt.since(1).fire.mean() > 0.3
    assert np.median(fight(url, rate, health=0.2, seconds=4, stance="push").distance_m[-1]) < 8


def behind_pillar(feet, enemy):
    line = feet[..., None, :2] + (enemy - feet)[..., None, :2] * np.linspace(0, 1, 80)[:, None]
    return ((line > PILLAR[:2]) & (line < PILLAR[2:])).all(axis=-1).any(axis=-1)


@pytest.mark.parametrize("enemy", [at(15), at(15, 25), at(9, -60)], ids=["ahead", "left", "right"])
def test_with_a_map_a_hurt_bot_finds_cover_and_stays_there(map_url, rate, enemy):
    def script(game):
        clear = ~behind_pillar(game.feet, enemy)[:, None]
        return {"others": [enemy], "clear": clear, "health": 0.2, "hurt_by": 0 if game.number == 0 else -1}

    played = skirmish(map_url, rate, 7, script, bots=30, speed_m_s=6, map="hall")
    assert behind_pillar(played.since(4.5).feet, enemy).mean() > 0.8


def test_a_hurt_bot_does_not_hide_for_ever(url):
    played = skirmish(url, 30, 14, lambda game: NOBODY | {"health": 0.2}, bots=20)
    assert played.since(1, 9).moves.any(axis=-1).mean() < 0.15
    assert played.since(12).moves.any(axis=-1).mean() > 0.3


def sent_across(map_url, rate, columns, seconds=5, **controls):
    """To the far end of the hall. The game runs no faster than the planner can follow."""

    def script(game):
        if game.number == 0:
            game.tell("navigate", goal=game.in_game(np.array([26.0, -4, 0])), speed=6)
        time.sleep(0.25 / rate if game.number == 0 or any("routes" in reply for reply in game.replies) else 1)
        return columns(game)

    return skirmish(map_url, rate, seconds, script, bots=4, speed_m_s=6, map="hall", **controls)


def test_a_bot_told_to_push_fights_its_way_to_its_goal(map_url, rate):
    def enemy_behind(game):
        return named(at(9, 180))

    pushing = sent_across(map_url, rate, enemy_behind, seconds=8, stance="push")
    assert np.median(pushing.feet[..., 0].max(axis=0)) > 20
    assert pushing.fire.any()
    assert np.median(sent_across(map_url, rate, enemy_behind, seconds=4, stance="hold").feet[-1, :, 0]) < 4


def walk_then_fight(game):
    return NOBODY if game.time_s < 3 else named(game.feet + at(10, 40))


def test_with_a_map_the_axes_are_never_faster_than_a_run_on_a_route_or_in_a_fight(map_url, rate):
    played = sent_across(map_url, rate, walk_then_fight)
    assert length(played.since(0, 3).moves).max() == pytest.approx(1, abs=0.05)
    assert length(played.since(3).moves).max() == pytest.approx(1)


def test_the_axes_can_be_keys_on_a_route_and_in_a_fight(map_url, rate):
    played = sent_across(map_url, rate, walk_then_fight, movement="keys")
    walking = played.since(0, 3)
    assert set(np.unique(played.moves)) == {-1, 0, 1}
    assert walking.feet[-1, :, 0].max() > 5
    assert np.diff(walking.moves, axis=0).any(axis=-1).mean() * rate < 7
