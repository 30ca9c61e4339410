"""The bundled models, over a real socket."""

from itertools import product

import numpy as np
import pytest

from tests.support.duel import ANGLES, CROWD, duel, wrap
from tests.support.wire import match, tick

RATES = [20, 30, 60, 128]
GAMES = [
    *product(["compact"], ANGLES, RATES),
    *(pytest.param("paper", *game, marks=pytest.mark.slow) for game in zip(ANGLES, RATES, strict=True)),
]
"""The model never sees the engine, so the costly one meets each engine and each rate once."""


@pytest.mark.parametrize(("model", "engine", "rate"), GAMES)
def test_standing_bots_acquire_track_and_fire(url, model, engine, rate):
    played = duel(url, engine, rate, model, bots=CROWD, seconds=3)
    assert played.acquired >= 0.9
    assert played.held_error < 7
    assert played.firing.any(axis=0).mean() >= 0.97  # a few bots in a thousand stare past their target for seconds


@pytest.mark.parametrize("rate", [35, 44.1, 75])
def test_odd_tick_rates_work_too(url, rate):
    played = duel(url, rate=rate, bots=CROWD)
    assert played.acquired >= 0.9
    assert played.held_error < 7


@pytest.mark.parametrize("rate", [60, 128])
@pytest.mark.parametrize("model", ["compact", "paper"])
def test_lost_ticks_and_late_replies_keep_the_aim_steady(url, model, rate):
    clean, rough = duel(url, rate=rate, model=model), duel(url, rate=rate, model=model, loss=0.1, late=2)
    assert rough.held_error <= 1.5 * clean.held_error
    assert rough.energy <= 2 * clean.energy


def test_replies_as_late_as_the_whole_plan_do_not_diverge(url):
    assert duel(url, rate=30, late=4).held_error < 10


def test_a_game_with_no_fixed_tick_is_timed_by_its_own_clock(url):
    def really_at_120(wire, number, message):
        message["time"] = 1000 + number / 120

    played = duel(url, rate=120, bots=CROWD, tick_rate=30, each_tick=really_at_120)
    assert played.acquired >= 0.9
    assert played.held_error < 7
    assert played.energy < 1.5 * duel(url, rate=120, bots=CROWD).energy


def test_the_view_moves_on_every_tick_of_a_fast_game(url):
    speeds = np.abs(duel(url, rate=128, seconds=2).turns[:252, :, 0]).reshape(-1, 4, 40).mean(axis=(0, 2))
    assert speeds.max() < 1.1 * speeds.min()


def test_with_no_target_a_bot_holds_its_fire_and_at_first_its_view(url):
    with match(url) as wire:
        wire.spawn(1, 2, 3)
        for number in range(100):
            reply = wire.ask(tick(number, [1, 2, 3], yaw=[50] * 3, target_id=[-1] * 3, target=[[np.nan] * 3] * 3))
            assert reply["yaw"] == pytest.approx([50] * 3) or number > 30
            assert reply["fire"] == [False] * 3


def test_a_bot_stops_firing_on_the_very_tick_its_target_hides(url):
    def blink(wire, number, message):
        message["visible"] = [number % 50 < 41] * len(message["id"])

    firing = duel(url, rate=128, each_tick=blink).firing[1:]
    hidden = np.arange(len(firing)) % 50 >= 41
    assert firing[~hidden].any()
    assert not firing[hidden].any()


@pytest.mark.parametrize("late", [0, 2])
def test_outputs_that_the_game_ignores_do_not_pile_up(url, late):
    with match(url, tick_rate=60) as wire:
        wire.spawn(*range(20))
        asked = [wire.ask(tick(n, range(20), applied_tick=max(n - 1 - late, -1)))["yaw"] for n in range(300)]
    assert np.percentile(np.abs(wrap(np.array(asked))), 95) < 15
