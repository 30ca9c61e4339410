"""What a recording shows of its player's mouse."""

from collections.abc import Sequence

import numpy as np

from sparring.arrays import Array, wrap_deg
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, by_player

ROUNDINGS_DEG = (1.0, 0.5, 0.1, 0.01, 360 / 65536)
COARSE_DEG = 0.1
"""Angles rounded to this or more do not show a mouse's counts."""
USUAL_COUNT_DEG = 0.022
"""A count at sensitivity 1 in the Quake and Source engines. It stands in where rounding has hidden the player's."""
COUNT_LIMITS_DEG = (0.005, 0.5)
ENOUGH_TURNS = 200


def rounding_deg(episode: Episode) -> float:
    """What the recording's angles were rounded to, or 0. A sample of its rows is enough to tell."""
    view = episode.states[:: 1 + len(episode.states) // 64, c.VIEW]
    steps = view.ravel() / np.array(ROUNDINGS_DEG)[:, None]
    fits = np.abs(steps - np.rint(steps)).max(axis=1) < 0.01
    return ROUNDINGS_DEG[fits.argmax()] if fits.any() else 0.0


def round_views(states: Array, roundings_deg: Array) -> None:
    """Round the views of clips (clips, ticks, WIDTH) in place, each as its own recording was."""
    step = np.maximum(roundings_deg, 1e-9)[:, None, None]
    states[..., c.VIEW] = np.rint(states[..., c.VIEW] / step) * step


def counts_deg(episodes: Sequence[Episode]) -> Array:
    """(episodes, 2) the yaw and pitch of one count. People change their sensitivity, so a long episode has its own."""
    usual = {player: count_deg(theirs) for player, theirs in by_player(episodes).items()}
    return np.array([count_deg([episode], usual[episode.player]) for episode in episodes])


def count_deg(episodes: Sequence[Episode], otherwise: Array | float = USUAL_COUNT_DEG) -> Array:
    """(2,) the smallest turn that is common in the episodes, which for a mouse is one count."""
    counts = np.full(2, otherwise)
    views = [episode.states[:, c.VIEW] for episode in episodes if rounding_deg(episode) < COARSE_DEG]
    turns = np.concatenate([np.zeros((0, 2)), *(np.abs(wrap_deg(np.diff(view, axis=0))) for view in views)])
    for axis, sizes in enumerate(turns.T):
        moved = sizes[sizes > 1e-4]
        if len(moved) >= ENOUGH_TURNS:
            counts[axis] = _spacing(moved)
    return counts.clip(*COUNT_LIMITS_DEG)


def _spacing(sizes: Array) -> float:
    """A game's own rounding can add the same sliver to every turn, so one count is measured from one to three."""
    smallest = np.percentile(sizes, 3, method="lower")
    one = sizes[np.abs(sizes - smallest) < smallest / 4].mean()
    three = sizes[np.abs(sizes - 3 * one) < one / 4]
    return float((three.mean() - one) / 2 if len(three) > ENOUGH_TURNS / 20 else one)


def unrounded(view: Array, step_deg: float) -> Array:
    """A smoother path (rows, 2) that rounds to the recorded one, so that a model does not learn the rounding."""
    padded = np.pad(view, ((1, 1), (0, 0)), mode="edge")
    smoothing = (padded[:-2] + padded[2:]) / 4 - view / 2
    smoother: Array = view + smoothing.clip(-0.35 * step_deg, 0.35 * step_deg)
    return smoother
