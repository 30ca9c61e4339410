"""Episodes laid end to end, so that many clips can be resampled at once."""

from collections.abc import Sequence

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode

_CONTINUOUS = slice(c.YAW, c.TARGET_VELOCITY.stop)


class Timeline:
    def __init__(self, episodes: Sequence[Episode]) -> None:
        durations_s = np.array([episode.duration_s for episode in episodes])
        self.start_s = np.cumsum(durations_s + 1) - durations_s - 1
        self.end_s = self.start_s + durations_s
        self.time_s = np.concatenate(
            [each.time_s - each.time_s[0] + start_s for each, start_s in zip(episodes, self.start_s, strict=True)]
        )
        self.tick_s = np.array([episode.tick_s for episode in episodes])
        self.episode = np.repeat(np.arange(len(episodes)), [len(episode.time_s) for episode in episodes])
        self.engagement = np.concatenate([episode.engagement for episode in episodes])
        self.states = np.concatenate([episode.states for episode in episodes])
        self.states[:, c.YAW] = np.unwrap(self.states[:, c.YAW], period=360)
        self._views = self.states[:, c.VIEW].copy()
        self._shots = np.cumsum(self.states[:, c.FIRED] > 0)

    def rows_at(self, time_s: Array) -> Array:
        """The newest row at each time."""
        rows: Array = np.searchsorted(self.time_s, time_s + 1e-9, side="right") - 1
        return rows

    def views_at(self, time_s: Array) -> Array:
        """(..., 2) interpolated linearly, with no jump in yaw at half a turn."""
        views = np.interp(time_s, self.time_s, self._views.view(np.complex128)[:, 0])
        return np.stack([views.real, views.imag], axis=-1)

    def resample(self, time_s: Array) -> Array:
        """States (clips, frames, WIDTH) at times (clips, frames). Angles and positions are interpolated linearly."""
        rows = self.rows_at(time_s)
        following = np.minimum(rows + 1, len(self.time_s) - 1)
        states, after = self.states[rows], self.states[following]
        share = (time_s - self.time_s[rows]) / np.maximum(self.time_s[following] - self.time_s[rows], 1e-9)
        share = share.clip(0, 1) * (self.episode[rows] == self.episode[following])
        switching = states[..., c.TARGET_ID] != after[..., c.TARGET_ID]
        for cells in (c.TARGET, c.TARGET_VELOCITY):
            after[switching, cells] = states[switching, cells]
        change = c.sent_or(after[..., _CONTINUOUS] - states[..., _CONTINUOUS], 0.0)
        states[..., _CONTINUOUS] += change * share[..., None]
        shot = np.diff(self._shots[rows], axis=1) > 0
        states[:, 1:, c.FIRED] = np.where(np.isnan(states[:, 1:, c.FIRED]), np.nan, shot)
        return states
