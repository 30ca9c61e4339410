"""A person's fights, row for row as they were recorded, for bots to play again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import ndtr, stdtrit

from sparring.aim.bundle import Bundle
from sparring.aim.manifest import Identity
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.evaluation import ghost
from sparring_models.evaluation.controllers import Act, Controller, Served
from sparring_models.evaluation.trace import Trace
from sparring_models.recordings.episode import Episode, runs, with_trigger
from sparring_models.recordings.mouse import round_views, rounding_deg

SHORTEST_S, LONGEST_S = 1.2, 4.0
"""A clip is a part of a fight in which there is a target. A longer part is cut into several."""
LONG_FIGHT_S = 20
"""Each so many seconds of an unbroken fight count as a fight of their own."""
RESAMPLES = 2000
FEWEST_FIGHTS = 5
"""For an interval."""


@dataclass(frozen=True)
class Fights:
    """Arrays of (clips, ...)."""

    human: Trace
    fight: Array
    """The number of the fight that each clip is from."""
    tick_s: Array
    rounding_deg: Array

    def __len__(self) -> int:
        return len(self.fight)

    def __getitem__(self, clips: Array) -> "Fights":
        human = Trace(self.human.states[clips], self.human.live[clips])
        return Fights(human, self.fight[clips], self.tick_s[clips], self.rounding_deg[clips])

    @property
    def count(self) -> int:
        return len(np.unique(self.fight))

    @property
    def seconds(self) -> float:
        return float(self.human.live.sum(axis=1) @ self.tick_s)

    def repeated(self, times: int) -> "Fights":
        return self[np.tile(np.arange(len(self)), times)]

    def about(self, clips: int) -> "Fights":
        """So many clips: each as often as any other, or a sample."""
        return self[np.resize(np.random.default_rng(0).permutation(len(self)), clips)]

    def replayed(self, controller: Controller, seed: int) -> Trace:
        """At each clip's own tick rate, with the angles rounded as the recording's are."""
        states = ghost.replay(_ToldHeights(controller, self.human), self.human, seed, self.tick_s).states
        round_views(states, self.rounding_deg)
        return Trace(states, self.human.live)


@dataclass(frozen=True)
class _ToldHeights:
    """The error that a bot intends grows with its target's height, which a plain ghost replay does not send."""

    controller: Controller
    human: Trace

    def start(self, count: int, seed: int, tick_s: Array | float = 0) -> Act:
        act, heights = self.controller.start(count, seed, tick_s), iter(self.human.states[..., c.TARGET_HEIGHT].T)

        def told(states: Array) -> tuple[Array, Array]:
            states[:, c.TARGET_HEIGHT] = next(heights)
            return act(states)

        return told


def find_fights(episodes: Sequence[Episode], most_clips: int) -> Fights | None:
    """None if there are none. Of more than `most_clips`, an evenly spaced sample."""
    found: list[tuple[Episode, int, int, int]] = []
    numbers: dict[tuple[int, ...], int] = {}
    for index, episode in enumerate(map(with_trigger, episodes)):
        for start, stop in runs((episode.engagement >= 0) & (episode.states[:, c.TARGET_ID] >= 0)):
            seconds = (stop - start) * episode.tick_s
            parts = int(np.ceil(seconds / LONGEST_S)) * (seconds >= SHORTEST_S)
            for first, last in pairwise(np.linspace(start, stop, parts + 1).astype(int)):
                key = index, episode.engagement[first], int((first - start) * episode.tick_s / LONG_FIGHT_S)
                found.append((episode, first, last, numbers.setdefault(key, len(numbers))))
    if not found:
        return None
    found = [found[at] for at in np.linspace(0, len(found) - 1, min(len(found), most_clips)).astype(int)]
    lengths = np.array([last - first for _, first, last, _ in found])
    ticks = np.arange(lengths.max())
    states = np.array([episode.states[np.minimum(first + ticks, last - 1)] for episode, first, last, _ in found])
    return Fights(
        Trace(states, ticks < lengths[:, None]),
        np.array([fight for *_, fight in found]),
        np.array([episode.tick_s for episode, *_ in found]),
        np.array([rounding_deg(episode) for episode, *_ in found]),
    )


def by_fight(fight: Array, values: Array) -> Array:
    """(fights, ...) the sums of `values` (clips, ...)."""
    numbers, place = np.unique(fight, return_inverse=True)
    sums = np.zeros((len(numbers), *values.shape[1:]))
    np.add.at(sums, place, values)
    return sums


def resample(fights: int, seed: int = 0) -> Array:
    """(RESAMPLES, fights) how often each fight is drawn, when as many are drawn again with replacement."""
    return np.random.default_rng(seed).multinomial(fights, np.full(fights, 1 / fights), RESAMPLES)


def interval_95(resampled: Array, fights: int) -> tuple[float, float]:
    """Plain percentiles are too close together for few fights, so they are widened as Student's t widens a mean's."""
    tail = ndtr(stdtrit(fights - 1, 0.025) * np.sqrt(fights / (fights - 1)))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return float(low), float(high)


def alone(bundle: Bundle, identity: Identity, **style: object) -> Served:
    """The model as this identity, which need not be one of its own, with these changes to its style."""
    restyled = identity.style and identity.style.model_copy(update=style)
    changed = identity.model_copy(update={"style": restyled, "members": ()})
    manifest = bundle.manifest.model_copy(update={"identities": (changed,), "random_from": ()})
    return Served(replace(bundle, manifest=manifest))
