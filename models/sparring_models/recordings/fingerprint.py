"""Marks by which a bundle knows the play that it was trained on, whatever files it later comes in."""

from collections.abc import Mapping, Sequence

import numpy as np

from sparring.aim.manifest import Manifest
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, by_player

ANYONE = "anyone"
"""The one identity of a model that was trained without any, and so does not list its players."""
ROWS = 12
"""A mark is a hash of the views in this many rows in a row, most of them different. The views cannot be read back."""
_STEP_DEG = 0.37
"""Coarse, and no multiple of a file's digits, so that converting a log seldom carries a view over a step."""
_MULTIPLIER, _KEPT_BITS = np.uint64(0x9E3779B97F4A7C15), 56
_EACH_EPISODE = 2


def fingerprints(episodes: Sequence[Episode], earlier: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    """By player, with a base model's. An episode's are its least marks, which any play that contains it has too."""
    found = {player: {*marks} for player, marks in earlier.items()}
    for player, theirs in by_player(episodes).items():
        least = (mark for episode in theirs for mark in np.unique(_marks(episode))[:_EACH_EPISODE].tolist())
        found.setdefault(player, set()).update(f"{mark:x}" for mark in least)
    return {player: tuple(sorted(marks)) for player, marks in sorted(found.items())}


def was_learned(manifest: Manifest, episodes: Sequence[Episode]) -> list[bool] | None:
    """Whether the model was trained on any of each episode. None if it may have been, but its manifest does not say."""
    if not manifest.learned_from:
        return None
    known = np.array([int(mark, 16) for marks in manifest.learned_from.values() for mark in marks], np.uint64)
    learned = [bool(np.isin(_marks(episode), known).any()) for episode in episodes]
    if not any(learned) and any(_may_have_taught_base(manifest, episode) for episode in episodes):
        return None
    return learned


def _may_have_taught_base(manifest: Manifest, episode: Episode) -> bool:
    """A base model that had no fingerprints leaves its players as identities."""
    is_identity = any(identity.name == episode.player for identity in manifest.identities)
    return is_identity and episode.player not in manifest.learned_from


def _marks(episode: Episode) -> Array:
    steps = np.floor((episode.states[:, c.VIEW] + 180.123) % 360 / _STEP_DEG).astype(np.uint64)
    views = steps[:, 0] << np.uint64(16) | steps[:, 1]
    count = max(len(views) - ROWS + 1, 0)
    marks, changes = np.zeros(count, np.uint64), np.zeros(count, int)
    for row in range(ROWS):
        marks = (marks ^ marks >> np.uint64(29) ^ views[row : row + count]) * _MULTIPLIER
        changes += views[row : row + count] != views[max(row - 1, 0) :][:count]
    return np.asarray(marks[changes > ROWS // 2] >> np.uint64(64 - _KEPT_BITS))
