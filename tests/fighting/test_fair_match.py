"""`kill_share` steers skill."""

import numpy as np
import pytest

from sparring.arrays import bearing_deg
from tests.support.duel import wrap
from tests.support.seeds import shifted
from tests.support.skirmish import named, skirmish, strafing
from tests.support.wire import match, tick

ACCURACIES = (0.13, 0.19, 0.24)
HITS_TO_KILL = 8


def duels(url, rate, seconds, **controls):
    """Against scripted opponents who appear to one side, strafe, and hit with one of ACCURACIES after 0.5 s.

    Both sides fire ten shots a second. Returns the play, and (ticks, bots, 2) each bot's kills and deaths.
    """
    rng, accuracy = np.random.default_rng(shifted(0)), np.repeat(ACCURACIES, 10)
    hits, began_s, yaw_deg, outcomes = np.zeros((len(accuracy), 2)), np.zeros_like(accuracy), 0 * accuracy, []
    opponent = np.zeros(len(accuracy), int)

    def script(game):
        if int(game.time_s * 10) > int((game.time_s - 1 / rate) * 10):
            aside = np.abs(wrap(game.view - bearing_deg(strafing(game, 12, yaw_deg) - game.eye)))
            hits[:, 0] += game.fire & (aside[:, 0] < 1.7) & (aside[:, 1] < 4.1)
            hits[:, 1] += (game.time_s > began_s + 0.5) & (rng.random(game.bots) < accuracy)
        outcomes.append(hits >= HITS_TO_KILL)
        over = outcomes[-1].any(axis=1)
        hits[over], began_s[over], opponent[over] = 0, game.time_s, opponent[over] + 1
        yaw_deg[over] = game.view[over, 0] + rng.uniform(-50, 50, over.sum())
        kill, died = outcomes[-1].T
        return named(strafing(game, 12, yaw_deg), target_id=opponent) | {"kill": kill, "died": died}

    return skirmish(url, rate, seconds, script, bots=len(accuracy), **controls), np.array(outcomes)


def shares(outcomes):
    kills, deaths = outcomes.sum(axis=0).reshape(len(ACCURACIES), -1, 2).sum(axis=1).T
    return kills / (kills + deaths)


@pytest.mark.slow
def test_a_bot_settles_near_half_the_kills_against_weak_and_strong_opponents(url, rate):
    played, outcomes = duels(url, rate, 330, identity="qw01", kill_share=0.5)
    assert np.ptp(shares(outcomes[: 30 * rate])) > 0.08
    assert shares(outcomes[180 * rate :]) == pytest.approx([0.5] * 3, abs=0.07)
    assert np.abs(np.diff(played.skill, axis=0)).max() <= 0.0251
    assert (np.diff(played.skill[-1].reshape(3, -1).mean(axis=1)) > 0.05).all()


def test_the_steps_balance_at_the_stated_share(url):
    with match(url) as wire:
        wire.spawn({"id": 1, "skill": 0.5, "kill_share": 0.25}, {"id": 2, "skill": 0.5})
        events = [{"kill": [True] * 2}, *[{"died": [True] * 2}] * 3]
        skills = [wire.ask(tick(number, [1, 2], **event))["skill"] for number, event in enumerate(events)]
        assert np.transpose(skills).tolist() == [pytest.approx([0.4625, 0.475, 0.4875, 0.5]), [0.5] * 4]
        assert "skill" not in wire.ask(tick(9, [2]))


def test_a_steered_skill_outlasts_a_respawn_but_not_a_despawn_and_replays_do_not_count(url):
    bot = {"id": 1, "skill": 0.5, "kill_share": 0.5}
    with match(url) as wire:
        wire.spawn(bot)
        wire.send(tick(0, [1], kill=[True]) | {"type": "replay"})
        assert wire.ask(tick(1, [1], died=[True]))["skill"] == pytest.approx([0.525])
        wire.spawn(bot)
        assert wire.ask(tick(2, [1]))["skill"] == pytest.approx([0.525])
        wire.ask({"type": "despawn", "ids": [1]})
        wire.spawn(bot)
        assert wire.ask(tick(3, [1]))["skill"] == [0.5]


@pytest.mark.parametrize(("enemy", "counts"), [(2, False), (100, True)])
def test_only_fights_with_people_count_when_the_tick_says_who_is_who(url, enemy, counts):
    world = {"target_id": [-1], "actors": {"id": [enemy], "position": [[900, 0, 100]]}, "sees": [[enemy]]}
    with match(url) as wire:
        wire.spawn({"id": 1, "skill": 0.5, "kill_share": 0.5}, 2)
        for number in range(20):
            wire.ask(tick(number, [1], **world))
        assert wire.ask(tick(20, [1], kill=[True], **world))["skill"] == pytest.approx([0.5 - 0.025 * counts])
        assert wire.ask(tick(21, [1], died=[True], hurt_by=[enemy], **world))["skill"] == pytest.approx([0.5])
