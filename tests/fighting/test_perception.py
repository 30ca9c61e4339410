"""A bot knows only what a person would, and chooses as one might."""

import numpy as np
import pytest

from sparring.arrays import bearing_deg
from tests.support.duel import ANGLES, wrap
from tests.support.skirmish import at, named, skirmish, strafing
from tests.support.wire import match


def facing_ahead(game):
    game.view = np.zeros_like(game.view)


@pytest.mark.parametrize("engine", ANGLES)
def test_a_bot_finds_and_fights_an_enemy_in_any_convention(url, rate, engine):
    played = skirmish(url, rate, 3, lambda game: {"others": [strafing(game, yaw_deg=30)]}, bots=40, engine=engine)
    assert (played.since(2).chosen == 0).mean() > 0.97
    assert np.median(played.since(2).error_deg) < 6
    assert played.fire.any(axis=0).mean() > 0.8


@pytest.mark.parametrize(("field_deg", "yaw_deg", "seen"), [(None, 50, 1), (None, 60, 0), (60, 35, 0), (360, 175, 1)])
def test_only_what_is_in_the_field_of_view_is_seen(url, rate, field_deg, yaw_deg, seen):
    def script(game):
        facing_ahead(game)
        return {"others": [at(12, yaw_deg)]}

    played = skirmish(url, rate, 1.2, script, bots=10, field_of_view_deg=field_deg)
    assert (played.chosen[-1] == 0).mean() == seen


def test_an_enemy_is_noticed_later_toward_the_edge_at_a_distance_and_with_less_skill(url, rate):
    def delay_s(distance_m, yaw_deg, **controls):
        played = skirmish(url, rate, 1, lambda game: {"others": [at(distance_m, yaw_deg)]}, bots=30, **controls)
        return np.median(played.first_s(played.chosen == 0))

    assert delay_s(10, 0) + 0.15 < min(delay_s(10, 50), delay_s(60, 0))
    assert delay_s(10, 50, skill=1) + 0.15 < delay_s(10, 50, skill=0) < 0.9


@pytest.mark.parametrize("news", ["heard", "hurt_by"])
def test_a_bot_turns_to_a_noise_or_a_hit_from_behind(url, rate, news):
    def script(game):
        now = game.number == 3
        return {"others": [at(12, 160)], news: now if news == "heard" else now - 1}

    played = skirmish(url, rate, 3, script)
    assert (played.since(0, 0.12).chosen == -1).all()
    assert 0.4 < np.median(played.first_s(played.error_deg < 30)) < 1.1
    assert played.fire.any(axis=0).mean() > 0.75


def test_a_noise_through_a_wall_gives_only_a_rough_place_and_draws_no_fire(url, rate):
    played = skirmish(url, rate, 4, lambda game: {"others": [at(12, 90)], "clear": False, "heard": True}).since(2)
    assert 4 < np.median(np.abs(played.aside_deg[..., 0])) < 15
    assert not played.fire.any()


def test_a_lost_enemy_is_expected_further_on_and_not_followed_through_the_wall(url, rate):
    def play(behind_the_wall_m_s):
        def script(game):
            hidden_s = max(game.time_s - 2, 0)
            left_m = 4 * (min(game.time_s, 2) - 2) + behind_the_wall_m_s * hidden_s
            return {"others": [at(15) + np.array([0, left_m, 0])], "clear": not hidden_s}

        return skirmish(url, rate, 7.5, script, bots=30)

    goes_on, doubles_back = play(4), play(-6)
    assert (goes_on.view == doubles_back.view).all()
    assert 6 < np.median(goes_on.since(3.5, 4.5).view[..., 0]) < 20
    assert (goes_on.since(2.1, 6.9).chosen == 0).mean() > 0.9
    assert (goes_on.since(7.2).chosen == -1).all()
    assert not goes_on.since(2.05).fire.any()


def test_an_enemy_who_leaves_the_actors_is_dropped_at_once_for_the_next(url, rate):
    played = skirmish(url, rate, 2, lambda g: {"others": [at(8), at(20, 20)], "present": [g.time_s < 1, True]})
    assert (played.since(0.5, 1).chosen == 0).mean() > 0.9
    assert not (played.since(1).chosen == 0).any()
    assert (played.chosen[-1] == 1).mean() > 0.95


@pytest.mark.parametrize(
    ("others", "hurt_by"),
    [([at(12, -30), at(12, 8)], -1), ([at(30, -15), at(6, 15)], -1), ([at(12, -15), at(12, 15)], 1)],
    ids=["nearer the crosshair", "nearer", "the one who hurt it"],
)
def test_of_two_enemies_a_bot_takes(url, rate, others, hurt_by):
    played = skirmish(url, rate, 1.5, lambda game: {"others": others, "hurt_by": hurt_by if game.number == 1 else -1})
    assert (played.chosen[-1] == 1).mean() > 0.8


def test_a_bot_stays_with_its_choice_while_enemies_cross(url, rate):
    def script(game):
        swing_deg = 15 * np.sin(2.5 * game.time_s + 1)
        return {"others": [at(12, swing_deg), at(12.5, -swing_deg)]}

    chosen = skirmish(url, rate, 8, script, bots=40).since(1).chosen
    assert (np.diff(chosen, axis=0) != 0).sum(axis=0).mean() < 0.5  # they cross five times


def test_a_bot_leaves_a_harmless_target_for_one_who_shoots_it_in_the_back(url, rate):
    def script(game):
        shot = game.time_s > 1.5 and game.number % (rate // 4) == 0
        return {"others": [at(12, 170), at(12)], "hurt_by": 0 if shot else -1}

    played = skirmish(url, rate, 4, script, bots=40)
    assert (played.since(0.5, 1.5).chosen == 1).all()
    assert (played.since(2.2).chosen == 0).all()
    assert np.median(played.error_deg[-1]) < 8


def test_a_friend_is_never_a_target_but_with_no_team_everyone_is(url, rate):
    def script(game):
        return {"others": [at(6, 5)], "teams": 3, "heard": True, "hurt_by": 0}

    friendly = skirmish(url, rate, 2, script, bots=10, team=3)
    assert (friendly.chosen == -1).all()
    assert not friendly.fire.any()
    assert (skirmish(url, rate, 2, script, bots=10).chosen[-1] == 0).all()


@pytest.mark.parametrize("game_names_target", [False, True])
def test_fire_is_held_while_a_friend_crosses_the_line(url, rate, game_names_target):
    """All of the bots share one friend, who is in the line from 2.7 to 3.3 s."""

    def script(game):
        friend = at(6) + np.array([0, 1.5 * (game.time_s - 3), 0])
        present = np.column_stack([np.ones(game.bots, bool), np.arange(game.bots) == 0])
        world = {"others": [at(14), friend], "teams": [1, 0], "present": present}
        return world | (named(at(14)) if game_names_target else {})

    played = skirmish(url, rate, 5, script, team=0)
    assert not played.since(2.65, 3.35).fire.any()
    assert min(played.since(1, 2).fire.mean(), played.since(4).fire.mean()) > 0.4


def test_a_friend_behind_the_enemy_or_the_bot_or_overhead_is_not_in_the_line(url, rate):
    def script(game):
        return {"others": [at(10), at(20), at(-2), at(5) + np.array([0, 0, 4])], "teams": [1, 0, 0, 0]}

    assert skirmish(url, rate, 3, script, bots=40, team=0).since(1).fire.mean() > 0.4


@pytest.mark.parametrize("told", ["by visible", "by target_id", "by sees"])
def test_a_glimpse_lost_for_a_few_ticks_is_the_same_sighting(url, rate, told):
    def script(game):
        clear = game.number % 8 < 6
        if told == "by sees":
            return {"others": [at(12, 10)], "clear": clear}
        return named(at(12, 10), clear, 1 if clear or told == "by visible" else -1)

    played = skirmish(url, rate, 3, script, reaction_ms=250)
    assert not played.since(0, 0.25).fire.any()
    assert not played.fire[np.arange(len(played.fire)) % 8 >= 6].any()
    assert played.since(1.5).fire.mean() > 0.3


def test_a_crowd_does_not_hide_the_enemy_who_matters(url):
    crowd = [at(20 + number, number - 20) for number in range(40)]
    played = skirmish(url, 30, 2, lambda game: {"others": [*crowd, at(5, 3)]}, bots=6)
    assert (played.chosen[-1] == 40).all()


def test_a_bot_remembers_its_lost_enemy_after_a_replay(url, rate):
    def script(game):
        return {"others": [at(12, 25)], "clear": game.time_s < 1.7}

    played = skirmish(url, rate, 2, script, bots=20)
    with match(url, tick_rate=rate) as wire:
        wire.spawn(*range(20))
        for message in played.sent[-rate:-1]:
            wire.send(message | {"type": "replay"})
        reply = wire.ask(played.sent[-1])
    assert np.mean(np.array(reply["target_id"]) >= 0) == 1
    assert np.median(np.abs(wrap(np.array(reply["yaw"]) + bearing_deg(at(12, 25))[0]))) < 6
