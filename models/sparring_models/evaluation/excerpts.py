"""Short pieces of recorded fights for a judge, row for row as they were recorded, and a controller's replay of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.ghost import CLIP_S, SKIP_S, fight_stretches, find_clips, replay
from sparring_models.evaluation.trace import Trace, whole
from sparring_models.recordings.episode import Episode, runs
from sparring_models.recordings.mouse import COARSE_DEG, round_views, rounding_deg

LONG_CLIP_S, BEFORE_HIT_S = 4.0, 1.5
MOST_CLIPS = 400
LEAD_S = 0.1
"""A bot is spawned this long before it is judged, since it spends its first frame looking."""
RATE_TOLERANCE = 1.25
"""Episodes whose rate is further than this factor from the usual one are left out, or their ticks would not compare."""


@dataclass(frozen=True)
class Excerpts:
    states: Array
    """(clips, lead + judged ticks, WIDTH)"""
    lead: int
    tick_s: Array
    rounding_deg: Array
    players: Array

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, clips: Array) -> "Excerpts":
        return Excerpts(
            self.states[clips], self.lead, self.tick_s[clips], self.rounding_deg[clips], self.players[clips]
        )

    def sample(self) -> "Excerpts":
        """At most MOST_CLIPS, and the same ones each time."""
        return self[np.random.default_rng(0).permutation(len(self))[:MOST_CLIPS]]

    @property
    def human(self) -> Trace:
        return whole(self.states[:, self.lead :])

    def in_counts(self, counts_deg: dict[str, Array]) -> "Excerpts":
        """With each view rounded to its player's mouse."""
        states, count = self.states.copy(), np.array([counts_deg[player] for player in self.players]).reshape(-1, 1, 2)
        states[..., c.VIEW] = np.rint(states[..., c.VIEW] / count) * count
        return replace(self, states=states)

    def replayed(self, controller: Controller, seed: int) -> Trace:
        """At each clip's own tick rate, with the angles rounded as the recording's are."""
        states = replay(controller, whole(self.states), seed, self.tick_s).states[:, self.lead :]
        round_views(states, self.rounding_deg)
        return whole(states)


def fights(episodes: Sequence[Episode], seconds: float = CLIP_S) -> Excerpts:
    """From SKIP_S into the longest stretch of each engagement in which there is a target."""

    def ends(episode: Episode, ticks: int) -> Iterator[int]:
        for start, stop in fight_stretches(episode):
            if (end := start + round(SKIP_S / episode.tick_s) + ticks) <= stop:
                yield end

    return _cut(episodes, seconds, ends)


def long_fights(episodes: Sequence[Episode]) -> Excerpts:
    return fights(episodes, LONG_CLIP_S)


def resampled_fights(episodes: Sequence[Episode]) -> Excerpts:
    """The same fights as a game at FRAME_RATE would have seen them, by linear interpolation."""
    found = find_clips(episodes, LEAD_S)
    clips, lead = len(found.players), round(LEAD_S * FRAME_RATE)
    states = found.human.states[:, : lead + round(CLIP_S * FRAME_RATE) + 1]
    # Interpolation hides a fine rounding, but leaves the roughness of a coarse one.
    rounding = float(np.median([rounding_deg(episode) for episode in episodes]))
    roundings = np.full(clips, rounding if rounding >= COARSE_DEG else 0)
    return Excerpts(states, lead, np.full(clips, 1 / FRAME_RATE), roundings, found.players)


def first_hits(episodes: Sequence[Episode]) -> Excerpts:
    """Up to the first hit in each stretch with one target. Its last tick is the hit's."""

    def ends(episode: Episode, ticks: int) -> Iterator[int]:
        target_id, hit = episode.states[:, c.TARGET_ID], episode.states[:, c.HIT] > 0
        for target in np.unique(target_id[hit & (target_id >= 0)]):
            for start, stop in runs(target_id == target):
                if hit[start:stop].any() and (before := int(hit[start:stop].argmax())) >= ticks - 1:
                    yield start + before + 1

    return _cut(episodes, BEFORE_HIT_S, ends)


def _cut(episodes: Sequence[Episode], seconds: float, ends: Callable[[Episode, int], Iterator[int]]) -> Excerpts:
    """`ends` gives the row after each of an episode's clips, if they are so many ticks long."""
    usual_s = float(np.median(np.repeat([e.tick_s for e in episodes], [len(e.time_s) for e in episodes])))
    lead, ticks = round(LEAD_S / usual_s), round(seconds / usual_s) + 1
    found = [
        (episode, end)
        for episode in episodes
        if 1 / RATE_TOLERANCE < episode.tick_s / usual_s < RATE_TOLERANCE
        for end in ends(episode, ticks)
        if end >= lead + ticks
    ]
    states = np.array([episode.states[end - lead - ticks : end] for episode, end in found])
    return Excerpts(
        states.reshape(-1, lead + ticks, c.WIDTH),
        lead,
        np.array([episode.tick_s for episode, _ in found]),
        np.array([rounding_deg(episode) for episode, _ in found]),
        np.array([episode.player for episode, _ in found]),
    )
