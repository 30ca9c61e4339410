"""The verdict: which play it rests on, when it is given, which model it prefers, and how it is worded."""

from dataclasses import replace

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.aim.manifest import Identity
from sparring.protocol.messages import Controls
from sparring_models.evaluation import bar, evidence, excerpts
from sparring_models.evaluation.controllers import Scripted, Served
from sparring_models.evaluation.decision import decide
from sparring_models.evaluation.learned import learned_any
from sparring_models.evaluation.page import parts, tells
from sparring_models.evaluation.trace import whole
from sparring_models.evaluation.verdicts import choose_cast, replay_trials
from sparring_models.recordings.fingerprint import fingerprints
from sparring_models.training import holdout
from tests.support.players import episode

COMPACT = load_bundle("compact").manifest
NARROW_MISS, CLEAR_MISS, NARROW = {"met": False, "clear": False}, {"met": False}, {"clear": False}


def trained_on(episodes):
    """The manifest of a model fine-tuned from the bundled one."""
    added = [Identity(name=name, skill=0.5) for name in {each.player for each in episodes}]
    changes = {"identities": (*COMPACT.identities, *added), "learned_from": fingerprints(episodes, {})}
    return COMPACT.model_copy(update=changes)


def test_play_counts_as_learned_only_if_it_was_whatever_it_is_called():
    taught, later = episode("ann", seed=1), episode("ann", seed=2)
    manifest = trained_on([taught])
    assert learned_any(manifest, [later]) == "no"
    for same in (taught, replace(taught, player="renamed"), replace(taught, split="validation")):
        assert learned_any(manifest, [later, same]) == "yes"
        assert choose_cast([later, same], manifest).judged == [later]


def test_a_bundle_without_fingerprints_is_suspected_only_of_the_bundled_models_own_play():
    earlier = trained_on([episode("ann")]).model_copy(update={"learned_from": {}})
    public = replace(episode("qw01", seed=3), credit=COMPACT.credit.splitlines()[1])
    assert learned_any(earlier, [episode("ann")]) == "unknown"
    for manifest in (COMPACT, earlier, trained_on([episode("ann")])):
        assert learned_any(manifest, [public]) == "yes"
        assert learned_any(manifest, [replace(public, split="validation"), replace(public, player="qw05")]) == "no"


def test_the_logs_that_a_model_was_trained_on_are_judged_on_the_part_that_training_held_out():
    logs = [episode("ann", 125, seed) for seed in range(9)]
    training, held_out = holdout.divide(logs, 0.25)
    cast = choose_cast(logs, trained_on(training))
    assert cast.held_out == "matches"
    assert [each.name for each in cast.judged] == [each.name for each in held_out]
    assert choose_cast(logs, trained_on(logs)).held_out is None


def test_one_short_new_episode_does_not_stop_the_rest_from_being_judged():
    logs = [episode("ann", 3, seed) for seed in range(10)]
    cast = choose_cast([*logs, episode("guest", 3, 10)], trained_on(logs))
    assert (len(cast.judged), cast.held_out) == (11, None)


def test_as_players_a_bot_takes_the_identity_of_whom_it_replaces_if_the_model_has_it():
    clips = excerpts.fights([episode(player, 3) for player in ("qw05", "stranger")])

    def views(identity, **options):
        served = Served(load_bundle("compact"), Controls(identity=identity), **options)
        return replay_trials(clips, served, [0])[0].other.turn_deg

    own, named, group = views("high", as_players=True), views("qw05"), views("high")
    np.testing.assert_array_equal(own, [named[0], group[1]])
    assert (named[0] != group[0]).any()


def figures(clips=100, players=3, learned="no", script_passes=False, **changes):
    checks = {name: {"met": True, "clear": True, "clips": clips} | changes.get(name, {}) for name in bar.BARS}
    checks.pop(changes.get("without"), None)
    contestants = {"model": {"checks": checks}, "scripted": {"checks": {"view": {"met": script_passes}}}}
    return {
        "model": "model",
        "identity": changes.get("identity", "high"),
        "as_players": changes.get("as_players", False),
        "learned": {"model": learned},
        "bar": {"contestants": contestants},
        "judges": {"players": ["ann"], "clips": {"fight": {"players": players}}},
    }


@pytest.mark.parametrize(
    ("case", "decision"),
    [
        ({}, ("pass", False, None)),
        ({"learned": "unknown"}, ("pass", False, None)),
        ({"keys": NARROW}, ("pass", True, None)),
        ({"energy": NARROW_MISS}, ("fail", True, None)),
        ({"error": CLEAR_MISS, "clips": 10, "learned": "yes"}, ("fail", False, None)),
        ({"clips": 49}, ("undecided", False, "few_fights")),
        ({"clips": 49, "view": NARROW_MISS}, ("undecided", False, "few_fights")),
        ({"learned": "yes"}, ("undecided", False, "learned")),
        ({"script_passes": True}, ("undecided", False, "weak_judge")),
        ({"without": "keys"}, ("undecided", False, "no_keys")),
        ({"players": 1, "view": CLEAR_MISS}, ("undecided", False, "one_player")),
        ({"players": 1, "view": CLEAR_MISS, "identity": "ann"}, ("fail", False, None)),
        ({"players": 1, "view": CLEAR_MISS, "as_players": True}, ("fail", False, None)),
    ],
)
def test_a_pass_takes_enough_new_play_and_a_clear_miss_takes_none(case, decision):
    assert decide(figures(**case)) == decision


def test_a_model_is_better_only_where_it_is_clearly_closer_to_people():
    """The people are a script here, so the same script is as human as can be."""
    recorded = excerpts.fights([episode(f"player {seed % 2}", 3, seed) for seed in range(40)])
    played = excerpts.replay(Scripted(), whole(recorded.states), 99).states
    controllers = {"alike": Scripted(), "twin": Scripted(), "loose": Scripted(wobble_deg=4)}
    found = bar.hold_to_bar(replace(recorded, states=played), controllers, range(1))
    assert found["comparisons"]["twin"] == {"closer": [], "further": []}
    assert {"view", "error"} <= set(found["comparisons"]["loose"]["closer"])
    loose = found["contestants"]["loose"]["checks"]
    assert (loose["error"]["met"], loose["error"]["clear"]) == (False, True)
    assert loose["view"]["tells"][0]["other"] > loose["view"]["tells"][0]["human"]


def test_every_statistic_has_its_own_plain_sentence_in_a_designers_units():
    def said(statistic):
        return tells.describe({"statistic": statistic, "human": 3, "other": 6}, rate_hz=60)

    sentences = {said(name) for name in evidence.statistics(whole(episode("ann").states[np.newaxis]), "both")}
    assert len(sentences) == 53
    assert not [each for each in sentences if any(word in each for word in ("yaw", "tick", "percentile", "None"))]
    assert said("trigger, median hold in ticks") == (
        "Its usual press of the trigger is too long: 100 ms, against people's 50.0 ms."
    )


def test_a_miss_is_not_rounded_onto_its_bar_and_a_name_cannot_move_a_terminals_cursor():
    missed = parts.held_to(bar.BARS["view"], 0.803, "%", 29, "fight")
    assert missed == ("just over 80%", ["29 fights"], True, False)
    assert parts.printable("玩家\x1b[2J\n") == "玩家\\x1b[2J\\n"
