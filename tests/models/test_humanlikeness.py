"""The default model beside real people whom it never learned from."""

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models.evaluation import excerpts, ghost, judge, verdicts
from sparring_models.evaluation.bar import BARS
from sparring_models.evaluation.controllers import Scripted, Served
from sparring_models.evaluation.trace import whole
from sparring_models.recordings import counterstrike as counterstrike_tables
from sparring_models.recordings import quakeworld as quakeworld_tables
from tests.support.seeds import shifted

pytestmark = pytest.mark.slow
BUNDLE = load_bundle("compact")
SEEDS = [shifted(seed) for seed in range(3)]


def cast_of(matches):
    cast = verdicts.choose_cast([each for _, episodes in matches for each in episodes], BUNDLE.manifest)
    assert cast.held_out == "players"
    return cast


def pooled(trials):
    return whole(np.concatenate([trial.other.states for trial in trials]))


def auc(trials, aspect="view", **options):
    return judge.by_statistics(trials, aspect, **options)["auc"]


@pytest.fixture(scope="module")
def duellists(quakeworld):
    return excerpts.fights(cast_of(quakeworld_tables.read_matches(quakeworld)).judged)


@pytest.mark.parametrize("identity", ["high", "random"])
def test_at_quakeworlds_own_rate_the_view_and_the_keys_pass_a_judge_that_has_not_met_the_player(duellists, identity):
    trials = verdicts.replay_trials(duellists, Served(BUNDLE, Controls(identity=identity)), SEEDS)
    assert auc(trials, by_player=True) < BARS["view"].most
    assert auc(trials, "keys") < BARS["keys"].most
    assert (pooled(trials).states[..., c.FIRE] > 0).mean() == pytest.approx(0.3, abs=0.08)


def test_the_same_judge_always_spots_a_script(duellists):
    assert auc(verdicts.replay_trials(duellists, Scripted(), SEEDS[:1]), by_player=True) > 0.95


def test_error_and_energy_are_a_persons_and_skill_reaches_past_people_both_ways(duellists):
    def measured(seeds, **controls):
        return ghost.headline(pooled(verdicts.replay_trials(duellists, Served(BUNDLE, Controls(**controls)), seeds)))

    ours, theirs = measured(range(shifted(0), shifted(10))), ghost.headline(duellists.human)
    assert BARS["error"].admits(ours["yaw_error_deg"] / theirs["yaw_error_deg"])
    assert BARS["energy"].admits(ours["yaw_energy"] / theirs["yaw_energy"])
    assert measured(SEEDS, skill=0)["yaw_error_deg"] > 1.3 * theirs["yaw_error_deg"]
    assert measured(SEEDS, skill=1)["yaw_error_deg"] < 0.6 * ours["yaw_error_deg"]


def test_tactical_passes_for_a_professional_before_a_first_hit(counterstrike):
    clips = excerpts.first_hits(cast_of(counterstrike_tables.read_matches(counterstrike)).judged)
    trials = verdicts.replay_trials(clips, Served(BUNDLE, Controls(identity="tactical")), range(shifted(0), shifted(6)))
    assert auc(trials[:3]) <= 0.8
    assert np.median(np.abs(pooled(trials).error_deg[:, -1, 0])) <= 1.3
