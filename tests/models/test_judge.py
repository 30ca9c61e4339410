import dataclasses

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.protocol import columns as c
from sparring_models.evaluation import evidence, excerpts, judge, verdicts
from sparring_models.evaluation.controllers import Scripted
from sparring_models.evaluation.judge import Trial
from sparring_models.evaluation.trace import whole
from tests.support.players import episode, play, with_mouse

CLIPS = 60


@pytest.fixture(scope="module")
def people():
    """Two sets of clips of one kind of player."""
    return np.array([play("someone", 2, seed) for seed in range(2 * CLIPS)]).reshape(2, CLIPS, -1, c.WIDTH)


def trial(human, other, players=None):
    return [Trial(whole(human), whole(other), np.arange(CLIPS) % 4 if players is None else players, 0)]


def spread_evenly(states):
    """Each pair of ticks shares its turn, as a model that gives whole frames would have it."""
    states = states.copy()
    states[:, 1:-1:2, c.VIEW] = (states[:, :-2:2, c.VIEW] + states[:, 2::2, c.VIEW]) / 2
    return states


@pytest.mark.parametrize("by", [judge.by_statistics, judge.by_sequences])
def test_each_judge_spots_an_evenly_spread_turn_and_cannot_tell_like_from_like(people, by):
    alike, spread = by(trial(*people), "view"), by(trial(people[0], spread_evenly(people[1])), "view")
    assert alike["auc"] == pytest.approx(0.5, abs=0.25)
    assert alike["interval_95"][0] < alike["auc"] < alike["interval_95"][1]
    assert 0.1 < np.ptp(alike["interval_95"]) < 0.3
    assert spread["auc"] > 0.9


def test_the_keys_are_judged_apart_from_the_view_and_the_tell_is_named(people):
    strafing = people[1].copy()
    strafing[:, ::2, c.MOVE.start + 1] = 1
    view, keys, both = (judge.by_statistics(trial(people[0], strafing), aspect) for aspect in evidence.ASPECTS)
    assert view["auc"] < 0.75
    assert keys["auc"] == both["auc"] == 1
    assert keys["tells"][0]["statistic"].startswith("strafe")
    assert keys["tells"][0]["human"] == 0 < keys["tells"][0]["other"]


def test_a_judge_that_has_not_met_a_player_cannot_know_them_by_a_habit_of_their_own(people):
    marked, players = people[0].copy(), np.arange(CLIPS) % 2
    marked[players == 0, :, c.MOVE.start], marked[players == 1, :, c.MOVE.start] = 1, -1
    met, new = (judge.by_statistics(trial(marked, people[1], players), "keys", each) for each in (False, True))
    assert met["auc"] == 1
    assert new["auc"] < 0.8


def test_excerpts_are_the_recorded_rows_and_a_replay_is_rounded_as_they_are():
    played = with_mouse(episode("runner", 12), 64, 0.1)
    played.states[:, c.VIEW] = played.states[:, c.VIEW].round(1)
    played.states[[200, 300], c.HIT] = 1
    fights, hits = excerpts.fights([played]), excerpts.first_hits([played])
    np.testing.assert_array_equal(fights.human.states, [played.states[32:161]])
    np.testing.assert_array_equal(hits.human.states, [played.states[104:201]])
    view = hits.replayed(Scripted(), 0).states[..., c.VIEW]
    assert view == pytest.approx(view.round(1))
    assert (view != hits.human.states[..., c.VIEW]).any()


def test_the_judged_are_new_players_or_else_the_validation_split():
    manifest = load_bundle("compact").manifest
    known, later = episode("qw01"), episode("qw02", split="validation")
    guest, stranger = episode("qw05"), episode("stranger")

    def cast(*episodes, **options):
        chosen = verdicts.choose_cast(episodes, manifest, **options)
        return [each.player for each in chosen.judged], [each.player for each in chosen.others], chosen.held_out

    assert cast(known, later, guest, stranger) == (["qw05", "stranger"], ["qw01", "qw02"], "players")
    assert cast(known, later, guest, matches_only=True) == (["qw02"], ["qw01", "qw05"], "matches")
    assert cast(known, later, dataclasses.replace(later, split="train")) == (["qw02"], ["qw01"], "matches")
    assert cast(known) == (["qw01"], [], None)
