"""Ghost replay: both players' recorded positions are played back, and a controller steers the view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.evidence import STILL_DEG
from sparring_models.evaluation.trace import Trace, whole
from sparring_models.recordings.episode import Episode, runs, with_trigger
from sparring_models.recordings.timeline import Timeline

SKIP_S, CLIP_S, LONGEST_S = 0.5, 2.0, 6.0
_SENT = [c.TARGET_ID, *range(c.EYE.start, c.TARGET.stop), c.VISIBLE, c.PROJECTILE]
"""A controller gets the required columns and `projectile`, as from the plainest integration."""


@dataclass(frozen=True)
class Engagements:
    human: Trace
    """From SKIP_S into each engagement to its end. Every clip lasts at least CLIP_S."""
    players: Array


def fight_stretches(episode: Episode) -> Iterator[Array]:
    """The start and stop of the longest run of rows in each engagement in which there is a target."""
    for number in np.unique(episode.engagement[episode.engagement >= 0]):
        stretches = runs((episode.engagement == number) & (episode.states[:, c.TARGET_ID] >= 0))
        if len(stretches):
            yield max(stretches, key=np.ptp)


def find_clips(episodes: Sequence[Episode], lead_s: float = 0) -> Engagements:
    """A clip from each of those stretches that is long enough, resampled to FRAME_RATE, and begun `lead_s` early."""
    timeline = Timeline([with_trigger(episode) for episode in episodes])
    spans, players = [], []
    for episode, start_s in zip(episodes, timeline.start_s, strict=True):
        for start, stop in fight_stretches(episode):
            span_s = episode.time_s[[start, stop - 1]] - episode.time_s[0] + start_s
            if np.ptp(span_s) >= SKIP_S + CLIP_S:
                spans.append(span_s)
                players.append(episode.player)
    first_s, last_s = np.reshape(spans, (-1, 2)).T[..., None]
    time_s = first_s + SKIP_S - lead_s + np.arange(round(LONGEST_S * FRAME_RATE) + 1) / FRAME_RATE
    return Engagements(Trace(timeline.resample(np.minimum(time_s, last_s)), time_s <= last_s), np.array(players))


def opening(trace: Trace) -> Trace:
    """The first CLIP_S of each clip."""
    return whole(trace.states[:, : round(CLIP_S * FRAME_RATE) + 1])


def replay(controller: Controller, human: Trace, seed: int, tick_s: Array | float = 1 / FRAME_RATE) -> Trace:
    """Each clip is a fresh spawn, looking where the person did."""
    clips, frames = human.live.shape
    states = np.full_like(human.states, np.nan)
    states[..., _SENT] = human.states[..., _SENT]
    inputs = np.zeros((clips, frames, 7))
    states[:, 0, c.VIEW] = human.states[:, 0, c.VIEW]
    act = controller.start(clips, seed, tick_s)
    for frame in range(1, frames):
        states[:, frame, c.VIEW], inputs[:, frame] = act(states[:, frame - 1])
    states[..., c.INPUTS] = inputs
    return Trace(states, human.live)


def headline(trace: Trace) -> dict[str, float | None]:
    yaw_error, yaw_turn = np.abs(trace.error_deg[..., 0]), trace.turn_deg[..., 0]
    return {
        "yaw_error_deg": float(np.median(yaw_error)),
        "visible_yaw_error_deg": float(np.median(yaw_error[trace.visible])) if trace.visible.any() else None,
        "pitch_error_deg": float(np.median(np.abs(trace.error_deg[..., 1]))),
        "yaw_energy": float(np.mean(yaw_turn**2)),
        "pitch_energy": float(np.mean(trace.turn_deg[..., 1] ** 2)),
        "still_share": float(np.mean(np.abs(yaw_turn) < STILL_DEG)),
    }
