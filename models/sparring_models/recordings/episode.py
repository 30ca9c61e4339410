"""An episode: one person's unbroken play."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c

Split = Literal["train", "validation"]

SIGHT_S, BEFORE_S, AFTER_S = 0.3, 1.0, 0.3
"""An engagement is an enemy in sight for SIGHT_S with a shot fired, plus BEFORE_S before and AFTER_S after."""
PRESS_S = 0.12
"""Enough to join the shots of an automatic weapon."""


class Declared(NamedTuple):
    """What a game's `hello` said of its convention."""

    engine: str
    units_per_metre: float | None = None


@dataclass(frozen=True)
class Episode:
    name: str
    player: str
    split: Split
    time_s: Array
    """(rows,) never decreasing."""
    states: Array
    """(rows, WIDTH) canonical."""
    engagement: Array
    """(rows,) -1, or the number of the fight that the row belongs to."""
    credit: str = ""
    hello: Declared | None = None
    """What the server converted `states` from. Only journals say."""
    group: str = ""
    """The identity that stands for this player's kind, if they are not to be ranked into `high` and `low`."""
    buttons: Mapping[str, Array] = field(default_factory=dict)
    """The game's own buttons, by name: (rows,) true where held. One that is left out was never pressed."""

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    @property
    def tick_s(self) -> float:
        """The mean time from row to row, within the tick lengths that the protocol allows."""
        return min(max(self.duration_s / max(len(self.time_s) - 1, 1), 1e-3), 0.1)


def by_player(episodes: Sequence[Episode]) -> dict[str, list[Episode]]:
    players = defaultdict(list)
    for episode in episodes:
        players[episode.player].append(episode)
    return dict(sorted(players.items()))


def with_trigger(episode: Episode) -> Episode:
    """Where the trigger was not recorded, a shot stands for a press of PRESS_S."""
    if not np.isnan(episode.states[:, c.FIRE]).all():
        return episode
    states = episode.states.copy()
    last_shot_s = np.maximum.accumulate(np.where(states[:, c.FIRED] > 0, episode.time_s, -np.inf))
    states[:, c.FIRE] = episode.time_s - last_shot_s < PRESS_S
    return replace(episode, states=states)


def runs(mask: Array) -> Array:
    """(runs, 2) the start and stop of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def find_engagements(time_s: Array, states: Array) -> Array:
    """Number the fights in an episode whose recording does not."""
    return number_fights(time_s, *seeing_and_shooting(states))


def seeing_and_shooting(states: Array) -> Array:
    """(2, rows) with a target in sight, and with a shot or the trigger held."""
    seeing = (states[:, c.VISIBLE] > 0) & (states[:, c.TARGET_ID] >= 0)
    return np.stack([seeing, (states[:, c.FIRED] > 0) | (states[:, c.FIRE] > 0)])


def number_fights(time_s: Array, seeing: Array, shooting: Array) -> Array:
    engaged = np.zeros(len(time_s), bool)
    for start, stop in runs(seeing):
        first_s, last_s = time_s[start], time_s[stop - 1]
        if last_s - first_s >= SIGHT_S and shooting[start:stop].any():
            engaged[np.searchsorted(time_s, first_s - BEFORE_S) : np.searchsorted(time_s, last_s + AFTER_S)] = True
    numbers = np.full(len(time_s), -1)
    for number, (start, stop) in enumerate(runs(engaged)):
        numbers[start:stop] = number
    return numbers
