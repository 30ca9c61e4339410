"""Set some of each player's play aside, so that a run can be judged on what it never learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, by_player, runs

STRETCH_S = 20
"""A stretch is one fight and the play around it. One of twice this length or more is cut into several."""
LEAST_PLAY_S, FEWEST_STRETCHES = 30, 5
"""A player with less keeps it all for training."""


class Divided(NamedTuple):
    training: list[Episode]
    held_out: list[Episode]


class _Stretch(NamedTuple):
    episode: int
    rows: slice
    has_fight: bool


def divide(episodes: Sequence[Episode], share: float) -> Divided:
    """A player's own validation split is their held-out play. One who has none gives up this share of their stretches.

    The choice depends on that player's play alone: not on the run's seed, the order of the files, or who else is there.
    """
    training: list[Episode] = []
    held_out = [episode for episode in episodes if episode.split == "validation"]
    has_split = {episode.player for episode in held_out}
    aside: dict[int, list[slice]] = {}
    for player, theirs in by_player(episodes).items():
        if player not in has_split and sum(episode.duration_s for episode in theirs) >= LEAST_PLAY_S:
            theirs.sort(key=_content)
            for stretch in _choose(theirs, share):
                aside.setdefault(id(theirs[stretch.episode]), []).append(stretch.rows)
    for episode in episodes:
        if id(episode) in aside:
            kept = np.ones(len(episode.time_s), bool)
            for rows in aside[id(episode)]:
                kept[rows] = False
                held_out.append(replace(_cut(episode, rows), split="validation"))
            training += [_cut(episode, slice(start, stop)) for start, stop in runs(kept)]
        elif episode.split == "train":
            training.append(episode)
    return Divided(training, held_out)


def _content(episode: Episode) -> tuple[float, ...]:
    return (len(episode.time_s), *episode.states[[0, -1], c.PITCH].round(1), *episode.states[[0, -1], c.YAW].round(1))


def _choose(episodes: Sequence[Episode], share: float) -> Iterator[_Stretch]:
    """Those with a fight and those without are drawn apart, so that both parts have their share of the fights."""
    stretches = [
        _Stretch(index, rows, bool((episode.engagement[rows] >= 0).any()))
        for index, episode in enumerate(episodes)
        for rows in _stretches(episode)
    ]
    for has_fight in (True, False):
        alike = [stretch for stretch in stretches if stretch.has_fight == has_fight]
        if len(alike) >= FEWEST_STRETCHES:
            order = np.random.default_rng(0).permutation(len(alike))
            yield from (alike[index] for index in order[: round(share * len(alike))])


def _stretches(episode: Episode) -> Iterator[slice]:
    """Cut halfway between one fight and the next."""
    fighting = np.flatnonzero(episode.engagement >= 0)
    last = np.flatnonzero(np.diff(episode.engagement[fighting]) | (np.diff(fighting) > 1))
    for start, stop in pairwise([0, *((fighting[last] + fighting[last + 1] + 1) // 2), len(episode.time_s)]):
        parts = max(1, int((episode.time_s[stop - 1] - episode.time_s[start]) / STRETCH_S))
        cuts = np.linspace(start, stop, parts + 1)[1:-1].astype(int)
        yield from map(slice, *zip(*pairwise([start, *_outside_fights(episode, cuts), stop]), strict=True))


def _outside_fights(episode: Episode, cuts: Array) -> list[int]:
    """Only a fight that is itself too long for one stretch is cut."""
    time_s = episode.time_s
    spans = [
        (start, stop) for start, stop in runs(episode.engagement >= 0) if time_s[stop - 1] - time_s[start] < STRETCH_S
    ]
    return [cut for cut in np.unique(cuts).tolist() if not any(start < cut < stop for start, stop in spans)]


def _cut(episode: Episode, rows: slice) -> Episode:
    return replace(
        episode,
        name=f"{episode.name}@{rows.start}",
        time_s=episode.time_s[rows],
        states=episode.states[rows],
        engagement=episode.engagement[rows],
        buttons={name: held[rows] for name, held in episode.buttons.items()},
    )
