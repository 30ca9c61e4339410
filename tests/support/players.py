"""Synthetic people who differ in their habits. They play in canonical units, which are `source` at 1 unit a metre
but for the sign of pitch."""

import dataclasses

import numpy as np

from sparring.arrays import bearing_deg, wrap_deg
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, find_engagements
from tests.support.seeds import shifted

HABITS = {"crawler": "crouch", "runner": "sprint", "sniper": "aim_down_sights"}
RATE = 30


def play(player, seconds, seed):
    """(ticks, WIDTH) a person tracking a circling target, who holds their own button most of the time."""
    rng = np.random.default_rng(shifted(seed))
    ticks = round(seconds * RATE)
    states = c.blank_states(ticks)
    around = np.cumsum(np.repeat(rng.uniform(-0.02, 0.02, ticks), 20)[:ticks])
    states[:, c.EYE] = (0, 0, 1.6)
    states[:, c.TARGET] = np.stack([12 * np.cos(around), 12 * np.sin(around), np.ones(ticks)], axis=1)
    states[:, c.TARGET_ID] = states[:, c.VISIBLE] = 1
    states[:, c.INPUTS] = states[:, c.EVENTS] = 0
    view, held, habit = rng.uniform(-40, 40, 2), True, c.HELD.start + c.BUTTONS.index(HABITS.get(player, "jump"))
    for state in states:
        error = wrap_deg(bearing_deg(state[c.TARGET] - state[c.EYE]) - view)
        view = view + 0.25 * error + rng.normal(0, 0.2, 2)
        held ^= rng.random() < (0.02 if held else 0.1)
        state[c.VIEW], state[habit], state[c.FIRE] = view, held, np.abs(error).max() < 3
    return states


def episode(player, seconds=4, seed=0, split="train"):
    states = play(player, seconds, seed)
    time_s = np.arange(len(states)) / RATE
    return Episode(f"{player}-{seed}", player, split, time_s, states, find_engagements(time_s, states))


def with_mouse(played, rate, count_deg):
    """The same rows at another rate, with a view that moves in whole counts."""
    states = played.states.copy()
    states[:, c.VIEW] = np.rint(np.unwrap(states[:, c.VIEW], axis=0, period=360) / count_deg) * count_deg + 0.00123
    return dataclasses.replace(played, time_s=np.arange(len(states)) / rate, states=states)


def as_tick(number, rows):
    """One row per person, as a `source` tick at 1 unit a metre. Ids count from 0."""
    message = {"type": "tick", "tick": number, "id": list(range(len(rows)))}
    for name, column in c.COLUMNS.items():
        values = rows[:, column.cells] * (-1 if name == "pitch" else 1)
        if not np.isnan(values).any():
            message[name] = (values if column.kind == "vector" else values[:, 0]).tolist()
    return message
