"""Targets and episodes, for a log that has only where everyone was and where they looked."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from sparring.arrays import Array, direction, length
from sparring.protocol import columns as c
from sparring_models.recordings.convention import Frame
from sparring_models.recordings.table import EYE, MAX_GAP_S, TARGET

VIEW_DEG = 45
"""A target this near the crosshair counts as visible. Positions do not show walls."""
SWITCH_DEG = 5
"""A player keeps a target until another is this much nearer the crosshair."""
EYE_ABOVE_CENTRE_M = 0.7
TELEPORT_M, TELEPORT_M_S = 2, 50
_TELEPORT_PACES = 8
"""A teleport is also so many times the log's usual pace, lest a log in the wrong unit be all teleports."""


def with_targets(
    ranges: Iterable[Array], matches: Array, ids: Array, frame: Frame, named: bool, sighted: bool
) -> Iterator[Array]:
    """Fill in the targets of rows that come in order of match and time. `matches` and `ids` are by `group`.

    If the log has `named` each target, only its place is looked up. If it is `sighted`, it has `visible` too.
    """
    before, rows = None, None
    for after in chain(ranges, [None]):
        if rows is not None:
            around = np.concatenate([each for each in (before, rows, after) if each is not None])
            around_match = matches[around["group"]]
            for own in np.split(rows, np.flatnonzero(np.diff(matches[rows["group"]])) + 1):
                same = around[slice(*np.searchsorted(around_match, matches[own["group"][0]] + np.arange(2)))]
                span = np.searchsorted(same["time"], own["time"][[0, -1]] + (-2 * MAX_GAP_S, 2 * MAX_GAP_S))
                _aim(own, _Crowd(same[slice(*span)], ids, frame), ids[own["group"]], frame, named, sighted)
            yield rows
        before, rows = rows, after


def playing(rows: Array, key: Array) -> Array:
    """The rows of the living, and the one on which each dies. `rows` are in order of `key` and time."""
    died = rows["died"] > 0 if "died" in (rows.dtype.names or ()) else np.zeros(len(rows), bool)
    dead_before = np.r_[False, (died | (rows["alive"] == 0))[:-1] & (np.diff(key) == 0)]
    mask: Array = np.where(died, ~dead_before, rows["alive"] > 0)
    return mask


def breaks(rows: Array, frame: Frame) -> Array:
    """(rows - 1,) the steps that are a death or a teleport."""
    steps_m = length(np.diff(_eyes(rows), axis=0)) / frame.units_per_metre
    speeds = steps_m / np.maximum(np.diff(rows["time"]), 1e-3)
    usual = np.median(speeds[speeds > 0]) if np.count_nonzero(speeds) > len(speeds) / 20 else 0
    teleports: Array = (steps_m > TELEPORT_M) & (speeds > max(TELEPORT_M_S, _TELEPORT_PACES * usual))
    return teleports | (rows["died"][:-1] > 0) if "died" in (rows.dtype.names or ()) else teleports


class _Crowd:
    """Where each living player of a match was, at any time: their clocks need not tick together."""

    def __init__(self, rows: Array, ids: Array, frame: Frame) -> None:
        rows = rows[np.argsort(ids[rows["group"]], kind="stable")]
        rows = rows[playing(rows, ids[rows["group"]])]
        self._who, self._time_s, self._team, self._eyes = ids[rows["group"]], rows["time"], rows["team"], _eyes(rows)
        self._places = self._who + 1j * self._time_s
        self._steps_s = np.diff(self._time_s, append=np.inf)
        self._goes_on = np.r_[(np.diff(self._who) == 0) & ~breaks(rows, frame), False] & (self._steps_s <= MAX_GAP_S)
        self.everyone = np.unique(self._who)

    def find(self, who: Array | float, time_s: Array) -> tuple[Array, Array]:
        """Their eyes (rows, 3), which are NaN while they are not in play, and their teams."""
        if not len(self._who):
            return np.full((len(time_s), 3), np.nan), np.full(len(time_s), -1)
        at = np.maximum(np.searchsorted(self._places, who + 1j * time_s, side="right") - 1, 0)
        since_s, goes_on = time_s - self._time_s[at], self._goes_on[at]
        share = np.where(goes_on, since_s / np.maximum(self._steps_s[at], 1e-9), 0)
        eyes = self._eyes[at] + share[:, None] * (self._eyes[at + goes_on] - self._eyes[at])
        eyes[(self._who[at] != who) | (since_s < 0) | ((since_s > 0) & ~goes_on)] = np.nan
        return eyes, self._team[at]


def _aim(rows: Array, crowd: _Crowd, own_ids: Array, frame: Frame, named: bool, sighted: bool) -> None:
    eyes, time_s = _eyes(rows), rows["time"]
    ahead = direction(np.column_stack([rows["yaw"], rows["pitch"]]) * frame.engine.degrees)

    def sight(who: Array | float) -> tuple[Array, Array]:
        """Their centres, and how far those are from the crosshair: infinitely, if they are no enemy in play."""
        centres, teams = crowd.find(who, time_s)
        centres[:, frame.engine.axes[2]] -= EYE_ABOVE_CENTRE_M * frame.units_per_metre
        offsets = frame.metres(centres - eyes)
        cosines = np.einsum("ij,ij->i", offsets, ahead) / np.maximum(length(offsets), 1e-9)
        enemy = (own_ids != who) & ~np.isnan(cosines) & (named | (teams != rows["team"]) | (teams < 0))
        return centres, np.where(enemy, np.degrees(np.arccos(cosines.clip(-1, 1))), np.inf)

    chosen = rows["target_id"]
    if not named:
        chosen, (best, second) = np.full(len(rows), float(c.NOBODY)), np.full((2, len(rows)), np.inf)
        for who in crowd.everyone:
            off_deg = sight(who)[1]
            chosen[off_deg < best] = who
            best, second = np.minimum(best, off_deg), np.minimum(second, np.maximum(best, off_deg))
        held = chosen[_last_marked(second > best + SWITCH_DEG, own_ids)]
        chosen = np.where(sight(held)[1] < best + SWITCH_DEG, held, chosen)
    centres, off_deg = sight(chosen)
    found = np.isfinite(off_deg)
    rows["target_id"] = np.where(found, chosen, c.NOBODY)
    rows["visible"] = found & (rows["visible"] > 0 if sighted else off_deg < VIEW_DEG)
    for axis, name in enumerate(TARGET):
        rows[name] = np.where(found, centres[:, axis], 0)


def _last_marked(marked: Array, players: Array) -> Array:
    """For each row, its player's latest marked row, or else their first."""
    order = np.argsort(players, kind="stable")
    marks = marked[order] | np.r_[True, np.diff(players[order]) != 0]
    latest = np.empty(len(order), int)
    latest[order] = order[np.maximum.accumulate(np.where(marks, np.arange(len(order)), 0))]
    return latest


def _eyes(rows: Array) -> Array:
    return np.column_stack([rows[name] for name in EYE])
