"""What designers set, over a real socket."""

import numpy as np
import pytest

from tests.support.duel import CROWD, duel
from tests.support.wire import match, tick

HEIGHT_DEG = 8.3
"""1.75 m at 12 m."""


def at(when, **controls):
    def configure(wire, number, message):
        if number == when:
            reply = wire.ask({"type": "configure", "bots": [{"id": bot, **controls} for bot in message["id"]]})
            assert reply == {"type": "configured", "ids": message["id"], "errors": []}

    return configure


def test_hold_fire_starts_on_the_very_next_tick_and_leaves_the_aim_alone(url):
    played = duel(url, rate=128, each_tick=at(253, hold_fire=True))
    assert played.firing[253].any()
    assert not played.firing[254:].any()
    assert played.held_error < 7


def test_the_turn_rate_is_capped_and_the_cap_can_be_lifted(url):
    played = duel(url, controls={"max_turn_deg_s": 30}, each_tick=at(30, max_turn_deg_s=None))
    speeds = np.linalg.norm(played.turns, axis=-1) * 60
    assert speeds[:30].max() == pytest.approx(30)
    assert speeds[30:].max() > 200


def test_a_bot_neither_turns_nor_fires_until_its_reaction_time_has_passed(url):
    def appear_at_30(wire, number, message):
        message["target_id"] = [-1 if number < 30 else 0] * len(message["id"])

    played = duel(url, controls={"reaction_ms": 400, "thresholds": {"fire": 0}}, each_tick=appear_at_30)
    assert np.abs(played.turns[:54]).max() < 1e-9
    assert not played.firing[:55].any()
    assert played.firing[58].all()
    assert np.median(played.errors[-30:]) < 7


@pytest.mark.parametrize("threshold", [0, 1])
def test_a_threshold_of_0_always_holds_its_button_and_1_never_does(url, threshold):
    with match(url) as wire:
        wire.spawn({"id": 1, "thresholds": {"jump": threshold, "fire": threshold}})
        replies = [wire.ask(tick(number, [1], yaw=[37], pitch=[-3])) for number in range(60)]
    assert {(*reply["jump"], *reply["fire"]) for reply in replies} == {(not threshold,) * 2}


def test_the_aim_point_moves_up_and_down_the_body(url):
    pitches = [
        duel(url, rate=30, bots=CROWD, controls={"aim_point": point}).views[45:, :, 1]
        for point in ("legs", "chest", "head")
    ]
    assert np.median(np.diff(pitches, axis=0), axis=(1, 2)) / HEIGHT_DEG == pytest.approx([0.45, 0.27], abs=0.1)


def test_a_spray_starts_at_the_head_and_pulls_down_to_the_chest(url):
    """Against bots that stay on the head, since any bot's aim creeps up a little as a fight goes on."""

    def pitches(point):
        controls = {"aim_point": point, "hold_fire": True, "thresholds": {"fire": 0}}
        return duel(url, rate=30, bots=CROWD, seconds=6, controls=controls, each_tick=at(90, hold_fire=False)).views[
            ..., 1
        ]

    head, spray = pitches("head"), pitches("head_to_chest")
    assert (spray[:90] == head[:90]).all()
    assert np.median(head[130:] - spray[130:]) / HEIGHT_DEG == pytest.approx(0.27, abs=0.1)


def test_more_skill_aims_better_and_low_has_no_constant_offset(url):
    def play(bots, **controls):
        return duel(url, rate=30, bots=bots, seconds=6, controls=controls)

    assert play(60, skill=0).held_error > play(60, skill=0.5).held_error > play(60, skill=1).held_error
    high, low = play(480, identity="high"), play(480, identity="low")
    assert low.held_error >= 1.25 * high.held_error
    assert low.acquired >= 0.75


def test_changing_everything_mid_fight_causes_no_snap(url):
    change = at(120, identity="qw14", skill=0.2, aim_point="head", reaction_ms=300, max_turn_deg_s=400)
    steady, changed = duel(url, bots=CROWD, seconds=2.2), duel(url, bots=CROWD, seconds=2.2, each_tick=change)
    assert (changed.views[:121] == steady.views[:121]).all()
    assert (changed.views[121:] != steady.views[121:]).any()
    assert np.abs(changed.turns[120:126]).mean() < 2 * np.abs(steady.turns[120:126]).mean()


def test_a_refused_configure_names_its_cause_and_changes_nothing(url):
    with match(url) as wire:
        wire.spawn({"id": 1, "thresholds": {"fire": 0}}, 2)
        bots = [{"id": 1, "identity": "nobody", "hold_fire": True}, {"id": 2, "thresholds": {"crouch": 0.2}}, {"id": 3}]
        reply = wire.ask({"type": "configure", "bots": bots})
        assert [fault["code"] for fault in reply["errors"]] == ["unknown_identity", "invalid_value", "unknown_bot"]
        assert wire.ask(tick(1, [1]))["fire"] == [True]
