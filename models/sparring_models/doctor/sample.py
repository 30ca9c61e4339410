"""A bounded sample of any amount of play, so that checking it takes neither long nor much memory."""

import heapq
import random
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, seeing_and_shooting
from sparring_models.recordings.piece import Piece

CLIP_S = 10
_ROWS_A_SECOND, _LEAST_S = 130, 0.5
"""A clip counts as at least so long, and a very fast one by its rows."""


class Sample:
    """Clips at random, but those with shots first, since they show the most."""

    def __init__(self, seconds: float) -> None:
        self._room_s, self._random, self._serials = seconds, random.Random(0), count()
        self._clips: list[tuple[float, int, float, Episode]] = []
        self._bar = -1.0

    def add(self, clips: list[tuple[bool, Episode]]) -> None:
        for has_shots, clip in clips:
            if (priority := has_shots + self._random.random()) > self._bar:
                cost_s = max(clip.duration_s, len(clip.time_s) / _ROWS_A_SECOND, _LEAST_S)
                copy = replace(clip, time_s=clip.time_s.copy(), states=clip.states.copy())
                heapq.heappush(self._clips, (priority, next(self._serials), cost_s, copy))
                self._room_s -= cost_s
                while self._room_s < 0 and len(self._clips) > 1:
                    self._bar, _, cost_s, _ = heapq.heappop(self._clips)
                    self._room_s += cost_s

    @property
    def episodes(self) -> list[Episode]:
        return [clip for *_, clip in sorted(self._clips, key=lambda entry: entry[1])]


def clips_of(piece: Piece) -> list[tuple[bool, Episode]]:
    """Each with whether it has a shot at a target."""
    episode, states = piece.stored, piece.stored.states
    if piece.origin.sight_guessed:  # by the very convention that is in question
        states = states.copy()
        states[:, c.VISIBLE] = states[:, c.TARGET_ID] >= 0
    shots, time_s = np.logical_and(*seeing_and_shooting(states)), episode.time_s
    cuts = [0, *np.flatnonzero(np.diff((time_s - time_s[0]) // CLIP_S)) + 1, len(time_s)]
    bare = replace(episode, engagement=np.empty(0), buttons={})
    return [
        (bool(shots[start:stop].any()), replace(bare, time_s=time_s[start:stop], states=states[start:stop]))
        for start, stop in pairwise(cuts)
    ]
