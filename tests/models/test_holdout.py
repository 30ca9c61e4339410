from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.training.holdout import STRETCH_S, divide

RATE = 10


def numbered(player, seed, episodes=6):
    """Each row's time is its own, and each fight's number too. Some fights are far too long for one stretch."""
    rng, played, rows = np.random.default_rng(seed), [], 0
    for index in range(episodes):
        lengths = rng.choice([1, 15, 40, 90, 250, 700], rng.integers(1, 12))
        fights = np.where(rng.random(len(lengths)) < 0.6, rows + np.arange(len(lengths)), -1).repeat(lengths)
        number = rows + np.arange(len(fights))
        states = c.blank_states(len(fights))
        states[:, c.YAW], states[:, c.PITCH] = number, rng.uniform(-80, 80)
        played.append(
            Episode(f"{index}", player, "train", number / RATE, states, fights, buttons={"dash": number % 7 == 0})
        )
        rows += len(fights) + 12
    return played


def rows_of(episodes, player="ada"):
    return sorted(int(row) for each in episodes if each.player == player for row in each.states[:, c.YAW])


@settings(max_examples=40)
@given(st.integers(0, 2**31), st.floats(0, 0.5))
def test_each_row_lands_in_one_part_with_its_buttons_and_no_short_fight_is_cut(seed, share):
    played = numbered("ada", seed)
    training, held_out = divide(played, share)
    assert rows_of(training + held_out) == rows_of(played)
    assert {each.split for each in training} == {"train"}
    for each in training + held_out:
        number = each.states[:, c.YAW]
        assert (np.diff(number) == 1).all()
        assert (each.time_s == number / RATE).all()
        assert (each.buttons["dash"] == (number % 7 == 0)).all()
    fights = np.concatenate([each.engagement for each in played])
    learned, judged = ({n for each in part for n in each.engagement} for part in (training, held_out))
    for fight in learned & judged - {-1}:
        assert (fights == fight).sum() > STRETCH_S * RATE


def test_the_share_is_near_what_was_asked_whoever_else_is_there_and_in_any_order():
    played = numbered("ada", 0, episodes=60)
    held_out = rows_of(divide(played, 0.25).held_out)
    assert len(held_out) / len(rows_of(played)) == pytest.approx(0.25, abs=0.07)
    assert rows_of(divide(numbered("bob", 1) + played[::-1], 0.25).held_out) == held_out
    assert not divide(played, 0).held_out


def test_a_players_own_validation_split_takes_its_place():
    ada = numbered("ada", 0)
    ada[0] = replace(ada[0], split="validation")
    training, held_out = divide(ada + numbered("bob", 1), 0.25)
    assert (rows_of(held_out), rows_of(training)) == (rows_of(ada[:1]), rows_of(ada[1:]))
    assert rows_of(held_out, "bob")
