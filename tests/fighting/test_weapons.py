"""Each kind of trigger, shots that take time, and shots that are better not fired."""

import numpy as np
import pytest

from tests.support.duel import ANGLES
from tests.support.skirmish import EYE_M, NOBODY, at, named, skirmish, strafing

ROCKET = {"speed": 30}
LEAD_DEG = np.degrees(np.arctan(6 / 30))


def gaps_s(played, events):
    return np.concatenate([np.diff(played.time_s[own]) for own in events.T])


def runner(game):
    """At 6 m/s, to the left, 15 m away."""
    return named(at(15, np.degrees(game.time_s * 6 / 15)))


@pytest.mark.parametrize("identity", ["high", "tactical"])
def test_a_semi_automatic_is_tapped_at_an_uneven_human_pace(url, rate, identity):
    played = skirmish(url, rate, 5, lambda g: named(strafing(g)), bots=40, identity=identity, weapon={"trigger": "tap"})
    in_bursts = gaps_s(played, played.presses)
    in_bursts = in_bursts[in_bursts < 0.4]
    assert 3 < played.since(1).presses.sum(axis=0).mean() / 4 < 6
    assert in_bursts.min() > 0.09
    assert in_bursts.std() / in_bursts.mean() > 0.15


def test_no_tap_comes_before_the_weapon_is_ready_and_a_slow_one_is_aimed(url, rate):
    played = skirmish(url, rate, 8, lambda game: named(strafing(game)), weapon={"trigger": "tap", "refire_ms": 900})
    assert 0.9 <= gaps_s(played, played.presses).min() < np.median(gaps_s(played, played.presses)) < 1.5
    assert np.median(played.error_deg[played.presses]) < 0.8 * np.median(played.error_deg)


def test_taps_go_on_when_the_game_reports_the_trigger_back(url, rate):
    played = skirmish(url, rate, 5, lambda g: named(strafing(g)) | {"fire": g.fire}, weapon={"trigger": "tap"})
    assert played.since(1).presses.sum(axis=0).mean() / 4 > 3


def test_a_charge_is_held_until_full_and_released_on_the_target(url, rate):
    weapon = {"trigger": "charge", "charge_ms": 800, "refire_ms": 200}
    played = skirmish(url, rate, 8, lambda game: named(strafing(game)), weapon=weapon)
    changes = [played.time_s[own] for own in (played.presses | played.releases).T]
    assert np.concatenate([np.diff(times)[::2] for times in changes]).min() >= 0.8
    assert np.concatenate([np.diff(times)[1::2] for times in changes]).min() >= 0.2
    assert played.releases.sum(axis=0).mean() > 3.5
    assert np.median(played.error_deg[played.releases]) < 0.8 * np.median(played.error_deg)


@pytest.mark.parametrize("reason", ["hidden", "gone", "out of range", "hold_fire"])
def test_a_charge_is_not_let_go_while_no_shot_is_allowed(url, rate, reason):
    def script(game):
        if not 1 <= game.time_s < 3:
            if game.number == 3 * rate:
                game.tell("configure", hold_fire=False)
            return named(at(12))
        if reason == "hold_fire" and game.number == rate:
            game.tell("configure", hold_fire=True)
        return NOBODY if reason == "gone" else named(at(40 if reason == "out of range" else 12), reason != "hidden")

    played = skirmish(url, rate, 5.5, script, bots=30, weapon={"trigger": "charge", "charge_ms": 900, "range": 30})
    assert not played.releases[(played.time_s >= 1) & (played.time_s < 3)].any()
    assert played.since(3).releases.any(axis=0).mean() > 0.7


@pytest.mark.parametrize("engine", ANGLES)
def test_a_slow_shot_is_led_and_lifted(url, rate, engine):
    played = skirmish(url, rate, 3, runner, engine=engine, weapon=ROCKET | {"gravity": 10}).since(1.5)
    ahead_deg, above_deg = np.median(played.aside_deg, axis=(0, 1))
    assert ahead_deg == pytest.approx(LEAD_DEG, abs=2.5)
    assert above_deg == pytest.approx(np.degrees(np.arcsin(10 * 15 / 30**2)) / 2, abs=1.3)


def test_the_error_of_the_lead_grows_as_skill_falls(url, rate):
    def error_deg(skill):
        played = skirmish(url, rate, 3, runner, skill=skill, weapon=ROCKET).since(1.5)
        return np.median(np.abs(played.aside_deg[..., 0] - LEAD_DEG))

    best, middling, worst = map(error_deg, (1, 0.55, 0))
    assert best < 1.5
    assert 1.3 * best < middling < worst / 1.3


def test_a_projectile_of_unknown_speed_is_aimed_ahead_of_a_runner(url, rate):
    played = skirmish(url, rate, 5, lambda game: runner(game) | {"projectile": True}, bots=120).since(2.5)
    assert np.median(played.aside_deg[..., 0]) > 1


@pytest.mark.parametrize(("raised_m", "aimed_m"), [(0, 0.1), (4, 4.9)])
def test_splash_goes_to_the_feet_unless_they_are_above_the_eye(url, rate, raised_m, aimed_m):
    target = at(12) + np.array([0, 0, raised_m])
    played = skirmish(url, rate, 3, lambda game: named(target), weapon=ROCKET | {"splash_radius": 3}).since(1.5)
    assert EYE_M + 12 * np.tan(np.radians(np.median(played.view[..., 1]))) == pytest.approx(aimed_m, abs=0.35)
    assert played.fire.mean() > 0.3


def test_splash_is_never_fired_within_its_radius_of_the_bot(url, rate):
    def script(game):
        if game.number == 2 * rate:
            game.view[:, 1] = -28  # the floor is 3 m away
        return named(at(np.interp(game.time_s, [3, 5], [12, 1])))

    played = skirmish(url, rate, 6, script, thresholds={"fire": 0}, weapon=ROCKET | {"splash_radius": 4})
    assert not played.fire[played.distance_m < 4.5].any()
    assert not played.fire[4.5 * np.tan(np.radians(-played.view[..., 1])) > EYE_M].any()
    assert played.since(1, 2).fire.mean() > 0.9


def test_splash_is_not_fired_at_an_enemy_beside_a_friend(url):
    def fired(aside_m):
        world = {"others": [at(15), at(15) + np.array([0, aside_m, 0])], "teams": [1, 0]}
        return skirmish(url, 30, 2, lambda game: world, bots=20, team=0, weapon={"splash_radius": 3}).fire.any()

    assert fired(8)
    assert not fired(2.5)


@pytest.mark.parametrize("weapon", [{"range": 20}, {"speed": 14, "gravity": 10}], ids=["range", "arc"])
def test_nothing_is_fired_beyond_the_weapons_reach(url, rate, weapon):
    played = skirmish(url, rate, 5, lambda game: named(at(24 if game.time_s < 2 else 15)), weapon=weapon, bots=40)
    assert not played.since(0, 2).fire.any()
    assert played.since(3).fire.mean() > 0.3


def test_a_new_weapon_replaces_the_last_one_whole(url):
    def script(game):
        if game.number == 60:
            game.tell("configure", weapon={"trigger": "hold"})
        return named(at(12))

    played = skirmish(url, 30, 4, script, bots=20, weapon={"range": 5})
    assert not played.since(0, 2).fire.any()
    assert played.since(2).fire.mean() > 0.3


@pytest.mark.parametrize("change", ["a new target", "the same one, moved", "the view, moved"])
def test_the_trigger_is_let_go_for_the_turn_to_a_target(url, rate, change):
    def script(game):
        later = game.time_s >= 2
        if change == "the view, moved" and game.number == 2 * rate:
            game.view[:, 0] += 80
        new = later and change == "a new target"
        return named(at(12, 80 * (later and change != "the view, moved")), target_id=1 + new)

    played = skirmish(url, rate, 4, script, bots=100)
    turning = played.since(2, 3)
    assert played.since(1.5, 2).fire.mean() > 0.4
    assert (turning.fire & (turning.error_deg > 20)).any(axis=0).mean() < 0.08
    assert played.since(3.5).fire.mean() > 0.4
