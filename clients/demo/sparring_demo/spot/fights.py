"""The few seconds of each recorded fight that viewers are shown."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sparring.aim.manifest import Manifest
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_demo.arena import is_duel
from sparring_models.evaluation.excerpts import Excerpts
from sparring_models.evaluation.ghost import fight_stretches
from sparring_models.evaluation.learned import learned_each
from sparring_models.recordings.episode import Episode, with_trigger
from sparring_models.recordings.journal import read_journal
from sparring_models.recordings.mouse import rounding_deg

logger = logging.getLogger(__name__)

LEAD_S = 0.3
"""The bot plays this long before a replay begins, so that it is not seen starting from rest."""
IN_SIGHT_SHARE = 0.5
LONGEST_STEP_TICKS = 2.5
"""Across a longer gap in the rows the person's view would jump, and the bot's would not."""


@dataclass(frozen=True)
class Fight:
    id: str
    """The same on every run, and in any copy of the recording."""
    clip: Excerpts
    """Of one clip, row for row as it was recorded."""
    player: str
    group: str
    bot_fires: bool
    """False where the trigger was not recorded or the weapon recoils, since a bot's own shots would then differ in
    kind from the person's. Both versions have the person's shots instead."""
    in_arena: bool
    learned: bool | None
    """Whether the model learned from it, if that is known."""


def find_fights(episodes: Sequence[Episode], seconds: float, manifest: Manifest) -> list[Fight]:
    """At most one replay's worth of each fight: two pieces of one would show how they join."""
    learned = [None if answer == "unknown" else answer == "yes" for answer in learned_each(manifest, episodes)]
    return [fight for each, known in zip(episodes, learned, strict=True) for fight in _fights_in(each, seconds, known)]


def _fights_in(episode: Episode, seconds: float, learned: bool | None) -> Iterator[Fight]:
    lead, ticks = round(LEAD_S / episode.tick_s), round(seconds / episode.tick_s) + 1
    found = [
        (start, rows) for start, stop in fight_stretches(episode) if (rows := _best(episode, start, stop, lead + ticks))
    ]
    if not found:
        return
    states, has_trigger = with_trigger(episode).states, not np.isnan(episode.states[:, c.FIRE]).all()
    rounding, player = np.array([rounding_deg(episode)]), np.array([episode.player])
    in_arena, recoils = is_duel(states), c.sent_or(states[:, c.RECOIL], 0).any()
    for start, rows in found:
        where = f"{episode.player}\n{episode.name}\n{episode.states[start, c.EYE].round(2).tolist()}"
        when = f"{episode.time_s[start] - episode.time_s[0]:.2f}"
        tick_s = np.diff(episode.time_s[rows]).mean(keepdims=True)
        yield Fight(
            id=hashlib.sha256(f"{where}\n{when}".encode()).hexdigest()[:16],
            clip=Excerpts(states[None, rows].copy(), lead, tick_s, rounding, player),
            player=episode.player,
            group=episode.group,
            bot_fires=has_trigger and not recoils,
            in_arena=in_arena,
            learned=learned,
        )


def _best(episode: Episode, start: int, stop: int, ticks: int) -> slice | None:
    """So many rows with one target, which is in sight for longest. How well the person aimed plays no part."""
    if stop - start < ticks:
        return None
    states, steps_s = episode.states[start:stop], np.diff(episode.time_s[start:stop])
    breaks = (np.diff(states[:, c.TARGET_ID]) != 0) | (steps_s > LONGEST_STEP_TICKS * episode.tick_s)
    in_sight = sliding_window_view(states[:, c.VISIBLE] > 0, ticks).mean(axis=1)
    in_sight[sliding_window_view(breaks, ticks - 1).any(axis=1)] = 0
    first = start + int(in_sight.argmax())
    return slice(first, first + ticks) if in_sight.max() >= IN_SIGHT_SHARE else None


class Journals:
    """The fights in a folder that a server is recording into. A journal is read again only when it has grown."""

    def __init__(self, folder: Path, seconds: float, manifest: Manifest) -> None:
        self._folder, self._seconds, self._manifest = folder, seconds, manifest
        self._read: dict[tuple[Path, int], list[Fight]] = {}
        self._lock = threading.Lock()

    def fights(self) -> list[Fight]:
        with self._lock:
            journals = [(path, path.stat().st_size) for path in sorted(self._folder.glob(f"*{JOURNAL_SUFFIX}"))]
            self._read = {each: self._read[each] if each in self._read else self._find(each[0]) for each in journals}
            return [fight for fights in self._read.values() for fight in fights]

    def _find(self, path: Path) -> list[Fight]:
        try:
            return find_fights(read_journal(path), self._seconds, self._manifest)
        except (SparringError, OSError) as error:
            logger.warning("%s; Spot the bot goes on without it", error)
            return []
