"""The default model's hand and keys, tick by tick, over a real socket."""

import re

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.local import http_get, local_server, read_metrics
from sparring_models.recordings.episode import runs
from tests.support.duel import CROWD, duel
from tests.support.wire import eventually, match, tick

MICE = {identity.name: identity.style.mice for identity in load_bundle("compact").manifest.identities}


def in_whole_counts(turns, count_deg):
    counts = turns / count_deg
    return np.abs(counts - np.rint(counts)).max() < 0.02


def holds(held):
    """The length in ticks of each press that both began and ended, from (ticks, bots)."""
    return np.array([stop - start for bot in held.T for start, stop in runs(bot) if start and stop < len(bot)])


@pytest.mark.parametrize(("rate", "engine"), [(20, "godot"), (64, "source"), (77, "unity"), (128, "unreal")])
@pytest.mark.parametrize("identity", ["qw01", "qw04", "tactical"])
def test_every_turn_is_whole_counts_of_the_identitys_mouse(url, identity, rate, engine):
    turns = duel(url, engine, rate, bots=10, seconds=1.5, controls={"identity": identity}).turns
    assert np.abs(turns).max() > 1
    assert in_whole_counts(turns, MICE[identity][0])


def test_each_bot_of_a_group_keeps_to_one_recorded_mouse_even_over_a_late_link(url):
    turns = duel(url, rate=128, seconds=2, late=2).turns.swapaxes(0, 1)
    fitting = [[mouse for mouse in MICE["high"] if in_whole_counts(bot, mouse)] for bot in turns]
    assert all(fitting)
    assert len({mice[0] for mice in fitting}) >= 5


@pytest.mark.parametrize("rate", [64, 77, 128])
def test_a_tick_seldom_repeats_the_last_turn_and_no_tick_of_a_frame_is_special(url, rate):
    turns = duel(url, rate=rate, bots=CROWD, seconds=2).turns[..., 0]
    changes = np.abs(np.diff(turns, axis=0))
    assert (changes[turns[1:] != 0] < 0.01).mean() < 0.4
    stride = round(rate / 30)
    by_place = [np.minimum(changes[stride + place :: stride], 1).mean() for place in range(stride)]
    assert max(by_place) < 2 * min(by_place)


def test_a_first_flick_gathers_speed_and_sheds_it(url):
    speeds = np.abs(duel(url, rate=64, bots=CROWD, seconds=1.5).turns[..., 0])
    speeds = np.pad(speeds[:, speeds.any(axis=0)], ((6, 6), (0, 0)))
    peaks = speeds.argmax(axis=0)
    shape = np.median([bot[peak - 6 : peak + 7] / bot[peak] for bot, peak in zip(speeds.T, peaks, strict=True)], axis=0)
    assert max(shape[0], shape[-1]) < 0.4 < 0.6 < min(shape[5], shape[7])


def test_a_game_that_rounds_its_view_does_not_round_a_slow_turn_away(url):
    def rounded(wire, number, message):
        message.update({axis: np.round(message[axis], 1).tolist() for axis in ("yaw", "pitch")})

    fine, coarse = (duel(url, rate=64, controls={"identity": "tactical"}, each_tick=each) for each in (None, rounded))
    assert coarse.views == pytest.approx(fine.views)


@pytest.mark.parametrize("rate", [64, 128])
def test_the_trigger_is_pulled_on_any_tick_and_held_as_people_hold_it(url, rate):
    firing = duel(url, rate=rate, bots=CROWD, seconds=5).firing
    ticks = holds(firing)
    assert (ticks % 2).mean() == pytest.approx(0.5, abs=0.12)
    assert 0.1 < np.median(ticks) / rate < 0.8


def test_a_professional_holds_still_aims_high_and_fires_in_taps_and_bursts(url):
    pro, duellist = (
        duel(url, rate=64, bots=CROWD, seconds=5, controls={"identity": each}) for each in ("tactical", "high")
    )
    centre_deg, height_deg = np.degrees(np.arctan2(-0.6, 12)), 8.3
    assert (np.median(pro.views[128:, :, 1]) - centre_deg) / height_deg == pytest.approx(0.4, abs=0.12)
    assert np.median(holds(pro.firing)) < 0.5 * 64
    assert pro.firing.any(axis=0).mean() > 0.9
    assert np.abs(pro.turns[128:, :, 1]).mean() < 0.8 * np.abs(duellist.turns[128:, :, 1]).mean()


def test_a_professional_stops_to_shoot(url):
    with match(url, tick_rate=64) as wire:
        wire.spawn(*({"id": bot, "seed": bot, "identity": "tactical"} for bot in range(CROWD)))
        view, replies = {"yaw": [20] * CROWD, "pitch": [0] * CROWD}, []
        for number in range(640):
            replies.append(wire.ask(tick(number, range(CROWD), visible=[number % 160 >= 80] * CROWD, **view)))
            view = {axis: replies[-1][axis] for axis in view}
    firing = np.array([reply["fire"] for reply in replies])
    running = np.array([np.hypot(reply["move_forward"], reply["move_right"]) > 0.75 for reply in replies])
    assert running[firing].mean() < 0.75 * running[~firing].mean()


def test_the_model_begins_most_pulls_and_the_metrics_say_how_many():
    with local_server() as (address, _):
        firing = duel(address, rate=30, bots=CROWD, seconds=6).firing
        eventually(lambda: read_metrics(address)["sparring_bots"] == 0)
        model, rule = map(float, re.findall(r'pulls_total{begun_by="\w+"} (\S+)', http_get(address, "/metrics")))
    seen = sum(len(runs(bot)) for bot in firing.T)
    assert seen <= model + rule <= seen + CROWD  # the last reply is never shown
    assert rule < 0.15 * seen
