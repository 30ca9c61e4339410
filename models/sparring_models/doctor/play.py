"""A person's play in the game's own numbers, cut into the samples that the checks count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models.recordings.convention import as_sent
from sparring_models.recordings.episode import Episode

MOMENT_S, STRIDE_S = 0.5, 0.25
"""Neighbouring rows say the same thing, so aim is sampled once a moment and movement once a stride."""


@dataclass(frozen=True)
class Strides:
    """Each array is (strides, WIDTH)."""

    mean: Array
    middle: Array
    rate: Array
    """The change a second. NaN for the target's columns where it was not one visible target throughout."""


@dataclass(frozen=True)
class Play:
    states: Array
    """(rows, WIDTH)"""
    duration_s: float
    aims: Array
    """(moments, WIDTH) a row from each moment with a target in sight: one with a shot, if there was any."""
    strides: Strides

    @classmethod
    def of(cls, episodes: Sequence[Episode]) -> Self:
        tables = [as_sent(episode.states, episode.hello) for episode in episodes]
        aims, strides = [], []
        for episode, states in zip(episodes, tables, strict=True):
            for rows in _spans(episode.time_s, np.flatnonzero(_seeing(states)), MOMENT_S):
                shots = rows[_shooting(states[rows])]
                aims.append(states[shots[len(shots) // 2] if len(shots) else rows[-1]])
            for rows in _spans(episode.time_s, np.arange(len(states)), STRIDE_S):
                elapsed_s = episode.time_s[rows[-1]] - episode.time_s[rows[0]]
                if elapsed_s >= STRIDE_S / 3:
                    strides.append(_stride(states[rows], elapsed_s))
        return cls(
            np.concatenate(tables),
            sum(episode.duration_s for episode in episodes),
            np.reshape(aims, (-1, c.WIDTH)),
            Strides(*np.reshape(strides, (-1, 3, c.WIDTH)).transpose(1, 0, 2)),
        )

    def only(self, moments: Array) -> Self:
        return replace(self, aims=self.aims[moments])

    @property
    def shots(self) -> Array:
        """(moments,) those in which the person was shooting."""
        return _shooting(self.aims)

    @property
    def offsets(self) -> Array:
        """(moments, 3) from the eye to the target."""
        offsets: Array = self.aims[:, c.TARGET] - self.aims[:, c.EYE]
        return offsets

    @property
    def flattest_axis(self) -> int:
        return int(np.abs(self.offsets).mean(axis=0).argmin())


def _shooting(states: Array) -> Array:
    return (states[:, c.FIRE] > 0) | (states[:, c.FIRED] > 0)


def _seeing(states: Array) -> Array:
    apart = length(states[:, c.TARGET] - states[:, c.EYE]) > 0
    return (states[:, c.TARGET_ID] >= 0) & (states[:, c.VISIBLE] > 0) & apart


def _spans(time_s: Array, rows: Array, span_s: float) -> list[Array]:
    return np.split(rows, np.flatnonzero(np.diff(time_s[rows] // span_s)) + 1) if len(rows) else []


def _stride(states: Array, elapsed_s: float) -> Array:
    rate = (states[-1] - states[0]) / elapsed_s
    if np.ptp(states[:, c.TARGET_ID]) or not _seeing(states).all():
        rate[c.ABOUT_TARGET] = np.nan
    return np.stack([states.mean(axis=0), states[len(states) // 2], rate])
