"""When the game moves the view, when the enemy is overhead, and when there is none."""

import numpy as np
import pytest

from tests.support.skirmish import NOBODY, at, named, skirmish


def hit_share(played):
    aside = np.abs(played.aside_deg)
    return ((aside[..., 0] < 1.7) & (aside[..., 1] < 4.1))[played.fire].mean()


def pushed(url, rate, kick_deg=(0, 0), steady_deg_s=(0, 0)):
    """The weapon fires ten shots a second."""

    def script(game):
        shot = game.fire & (int(game.time_s * 10) > int((game.time_s - 1 / rate) * 10))
        game.view = game.view + np.outer(shot, kick_deg) + np.divide(steady_deg_s, rate)
        return named(at(12))

    return skirmish(url, rate, 4, script, bots=100).since(1.5)


def test_recoil_and_steady_pushes_cost_few_hits(url, rate):
    calm = hit_share(pushed(url, rate))
    for push in [{"kick_deg": (0, 0.8)}, {"kick_deg": (0.6, 1.6)}, {"steady_deg_s": (15, -10)}]:
        assert hit_share(pushed(url, rate, **push)) > 0.72 * calm, push


@pytest.mark.parametrize("shove_deg", [3, 12, 25, 70])
def test_a_sudden_turn_is_taken_back_and_not_continued(url, rate, shove_deg):
    def script(game):
        game.view[:, 0] += shove_deg * (game.number == rate)
        return named(at(12))

    played = skirmish(url, rate, 2.5, script)
    aside_deg = np.median(played.since(1).aside_deg[..., 0], axis=1)
    assert -3 - shove_deg / 5 < aside_deg.min() < aside_deg.max() < shove_deg + 1.5
    assert abs(aside_deg[-1]) < 2


@pytest.mark.parametrize("height_m", [7, -6])
@pytest.mark.parametrize("circle_m", [0, 0.4])
def test_an_enemy_straight_up_or_down_is_fought_without_spinning(url, rate, height_m, circle_m):
    def script(game):
        return named(np.array([circle_m * np.cos(5 * game.time_s), circle_m * np.sin(5 * game.time_s), height_m]))

    played = skirmish(url, rate, 4, script, bots=40).since(2)
    assert played.yaw_speed_deg_s.mean() < 45
    assert np.median(played.error_deg) < 10
    assert played.fire.mean() > 0.3


def test_with_no_target_a_bot_looks_level_and_about(url, rate):
    def script(game):
        if game.number == 0:
            game.view[:, 1] = np.where(np.arange(game.bots) % 2, 85, -85)
        return NOBODY

    played = skirmish(url, rate, 12, script, bots=40)
    assert np.percentile(np.abs(played.since(2).view[..., 1]), 95) < 12
    assert np.percentile(np.ptp(np.unwrap(played.since(2).view[..., 0], axis=0, period=360), axis=0), 10) > 20
    assert played.since(2).yaw_speed_deg_s.mean() < 40
    assert not played.fire.any()


def test_an_idle_bot_looks_about_where_the_game_has_turned_it(url, rate):
    def script(game):
        game.view[:, 0] += 90 / rate * (1 <= game.time_s < 2)
        return NOBODY

    assert np.median(skirmish(url, rate, 5, script, bots=40).since(3).view[..., 0]) == pytest.approx(90, abs=15)
