"""How far a bot's play is from a person's, when it replays their fights.

Each second of play is summed up by statistics of the view and the keys. The *gap* is the distance between the bot's
mean of them and the person's, in units of how much the person's own vary from second to second (Mahalanobis's).
"""

from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models import replays
from sparring_models.evaluation import evidence
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.excerpts import LEAD_S
from sparring_models.evaluation.trace import Trace, whole

WINDOW_S = 1.0
FINEST_DEG = 0.05
"""Angles are compared by their ratio, down to about this size."""
LEAST_VIEW_SPREAD, LEAST_SHARE_SPREAD, LEAST_CHANGES_SPREAD = 0.03, 0.15, 0.5
"""Added to the person's own, or one key that they never touch would outweigh everything else."""
SHRINKAGE = 0.3
"""Of the statistics' correlations toward none, since they are estimated from a few minutes."""


@dataclass(frozen=True)
class Misfit:
    by_fight: Array
    """(fights, statistics) each fight's part of the bot's mean less the person's."""

    @property
    def gap(self) -> float:
        return float(np.linalg.norm(self.by_fight.sum(axis=0)))

    def share_closed(self, before: "Misfit", draws: Array) -> Array:
        """(draws,) of the earlier gap, for each draw (draws, fights) of the same fights.

        A draw's noise swells both gaps, which would pull their ratio toward 1. It cancels from the difference of their
        squares, so that is what is drawn.
        """
        ours, theirs = (np.square(draws @ each.by_fight).sum(axis=1) for each in (self, before))
        return np.asarray((theirs - ours) / max((before.gap + self.gap) * before.gap, 1e-12)).clip(max=1)


class Yardstick:
    """One person's units, from fights other than those that are judged."""

    def __init__(self, fights: replays.Fights) -> None:
        table, _, least_spread = _statistics(fights.human, fights)
        self._recorded = np.isfinite(table).all(axis=0)
        table = table[:, self._recorded]
        spread = np.hypot(table.std(axis=0), least_spread[self._recorded])
        scores = (table - table.mean(axis=0)) / spread
        correlations = scores.T @ scores / len(scores) * (1 - SHRINKAGE)
        np.fill_diagonal(correlations, 1)
        self._whitening = np.linalg.cholesky(np.linalg.inv(correlations)) / spread[:, None]

    def misfit(self, bot: Controller, fights: replays.Fights, times: int) -> Misfit:
        """The bot plays each fight so many times."""
        again = fights.repeated(times)
        person, clip, _ = _statistics(fights.human, fights)
        played = _statistics(again.replayed(bot, 0), again)[0].reshape(times, *person.shape).mean(axis=0)
        differences = np.nan_to_num(played - person)[:, self._recorded] @ self._whitening
        return Misfit(replays.by_fight(fights.fight[clip], differences) / len(clip))


def _statistics(trace: Trace, fights: replays.Fights) -> tuple[Array, Array, Array]:
    """A table (windows, statistics), with NaN for a key that was not recorded; each window's clip; and each
    statistic's least spread."""
    windows, clip = _windows(trace, float(np.median(fights.tick_s)))
    columns = [
        (np.arcsinh(values / FINEST_DEG) if "percentile" in name or "error" in name else values, LEAST_VIEW_SPREAD)
        for name, values in evidence.statistics(windows, "view").items()
    ]
    forward, right = np.moveaxis(windows.states[..., c.MOVE], -1, 0)
    for key in (windows.states[..., c.FIRE], windows.states[..., c.JUMP], forward, -forward, right, -right):
        down = np.where(np.isnan(key), np.nan, key > 0.2)
        columns += [(down.mean(axis=1), LEAST_SHARE_SPREAD), (np.abs(np.diff(down)).sum(axis=1), LEAST_CHANGES_SPREAD)]
    values, least_spread = zip(*columns, strict=True)
    return np.column_stack(values), clip, np.array(least_spread)


def _windows(trace: Trace, tick_s: float) -> tuple[Trace, Array]:
    """They cover each clip but for its first moments, overlapping where its length is not a whole number of them."""
    lengths, lead = trace.live.sum(axis=1), round(LEAD_S / tick_s)
    ticks = min(round(WINDOW_S / tick_s), trace.live.shape[1])
    starts = [np.linspace(length - ticks, lead, max(1, round((length - lead) / ticks))).clip(0) for length in lengths]
    clip = np.repeat(np.arange(len(lengths)), [len(each) for each in starts])
    rows = np.concatenate(starts).astype(int)[:, None] + np.arange(ticks)
    return whole(trace.states[clip[:, None], rows]), clip
