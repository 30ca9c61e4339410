"""Ghost replay: both players' recorded positions are played back, and a controller steers the view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.trace import Trace, whole
from sparring_models.recordings.episode import Episode, runs
from sparring_models.recordings.timeline import Timeline

SKIP_S, CLIP_S, LONGEST_S = 0.5, 2.0, 6.0
STILL_DEG = 0.05
FOLDS = 5
_SENT = [c.TARGET_ID, *range(c.EYE.start, c.TARGET.stop), c.VISIBLE, c.PROJECTILE]
"""A controller gets the required columns and `projectile`, as from the plainest integration."""


@dataclass(frozen=True)
class Engagements:
    human: Trace
    """From SKIP_S into each engagement to its end. Every clip lasts at least CLIP_S."""
    players: Array


def find_clips(episodes: Sequence[Episode]) -> Engagements:
    """A clip from the longest stretch of each engagement in which there is a target."""
    timeline = Timeline(episodes)
    spans, players = [], []
    for episode, start_s in zip(episodes, timeline.start_s, strict=True):
        for number in np.unique(episode.engagement[episode.engagement >= 0]):
            stretches = runs((episode.engagement == number) & (episode.states[:, c.TARGET_ID] >= 0))
            times_s = episode.time_s[stretches - np.arange(2)] - episode.time_s[0] + start_s
            longest = max(times_s, key=np.ptp, default=np.zeros(2))
            if np.ptp(longest) >= SKIP_S + CLIP_S:
                spans.append(longest)
                players.append(episode.player)
    if len(spans) < 2 * FOLDS:
        raise SparringError(
            f"ghost replay needs {2 * FOLDS} engagements of {SKIP_S + CLIP_S} s or more, and found {len(spans)}"
        )
    first_s, last_s = np.array(spans).T[..., None]
    time_s = first_s + SKIP_S + np.arange(round(LONGEST_S * FRAME_RATE) + 1) / FRAME_RATE
    return Engagements(Trace(timeline.resample(np.minimum(time_s, last_s)), time_s <= last_s), np.array(players))


def opening(trace: Trace) -> Trace:
    """The first CLIP_S of each clip, on which the classifier and the headline figures are measured."""
    return whole(trace.states[:, : round(CLIP_S * FRAME_RATE) + 1])


def replay(controller: Controller, human: Trace, seed: int) -> Trace:
    """Each clip is a fresh spawn, looking where the person did."""
    clips, frames = human.live.shape
    states = np.full_like(human.states, np.nan)
    states[..., _SENT] = human.states[..., _SENT]
    inputs = np.zeros((clips, frames, 7))
    states[:, 0, c.VIEW] = human.states[:, 0, c.VIEW]
    act = controller.start(clips, seed)
    for frame in range(1, frames):
        states[:, frame, c.VIEW], inputs[:, frame] = act(states[:, frame - 1])
    states[..., c.INPUTS] = inputs
    return Trace(states, human.live)


def clip_statistics(trace: Trace) -> Array:
    """(clips, statistics) what the classifier sees, for yaw and for pitch."""
    turn = trace.turn_deg
    speed, acceleration = np.abs(turn), np.abs(np.diff(turn, axis=1))
    statistics = [
        *np.percentile(speed, [25, 50, 75, 90, 100], axis=1),
        *np.percentile(acceleration, [25, 50, 75, 90, 100], axis=1),
        (speed < STILL_DEG).mean(axis=1),
        ((turn[:, 1:] * turn[:, :-1] < 0) & (np.minimum(speed[:, 1:], speed[:, :-1]) > 1e-3)).mean(axis=1),
        np.median(np.abs(trace.error_deg), axis=1),
    ]
    # Rounded, so that the classifier cannot tell two kinds of zero apart by their floating-point dust.
    return np.concatenate(statistics, axis=1).round(3)


def classifier_auc(statistics: Array, labels: Array, groups: Array, seed: int) -> float:
    """Cross-validated AUC of boosted trees. Clips of one group stay in one fold."""
    classifier = GradientBoostingClassifier(n_estimators=100, max_depth=3, subsample=0.8, random_state=seed)
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    scores = cross_val_predict(classifier, statistics, labels, groups=groups, cv=folds, method="decision_function")
    return float(roc_auc_score(labels, scores))


def auc_against_human(human: Trace, other: Trace, seed: int) -> float:
    clips = np.arange(len(human.live))
    statistics = np.concatenate([clip_statistics(human), clip_statistics(other)])
    return classifier_auc(statistics, np.repeat([0, 1], len(clips)), np.tile(clips, 2), seed)


def human_floor(engagements: Engagements, seeds: Sequence[int]) -> float | None:
    """The mean AUC of one group of players against the rest, or None where there are too few."""
    statistics, players = clip_statistics(opening(engagements.human)), np.unique(engagements.players)
    aucs = []
    for seed in seeds:
        labels = np.isin(engagements.players, np.roll(players, seed)[: len(players) // 2])
        if min(labels.sum(), (~labels).sum()) >= FOLDS:
            aucs.append(classifier_auc(statistics, labels, np.arange(len(labels)), seed))
    return float(np.mean(aucs)) if aucs else None


def headline(trace: Trace) -> dict[str, float]:
    yaw_error, yaw_turn = np.abs(trace.error_deg[..., 0]), trace.turn_deg[..., 0]
    return {
        "yaw_error_deg": float(np.median(yaw_error)),
        "visible_yaw_error_deg": float(np.median(yaw_error[trace.visible])),
        "pitch_error_deg": float(np.median(np.abs(trace.error_deg[..., 1]))),
        "yaw_energy": float(np.mean(yaw_turn**2)),
        "pitch_energy": float(np.mean(trace.turn_deg[..., 1] ** 2)),
        "still_share": float(np.mean(np.abs(yaw_turn) < STILL_DEG)),
    }
