"""Training clips: recorded play resampled, varied, and passed through the server's own feature code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.aim.features import FRAME_RATE, MEMORY, Frame, Sight, encode_intent, observe
from sparring.arrays import Array, bearing_deg, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.timeline import Timeline
from sparring_models.training import augment
from sparring_models.training.config import Run

FRAME_RATES = (20, 45)
IDLE_WEIGHT = 0.1
"""How often a moment outside any engagement is drawn, against one inside."""
TIPPED_DEG = (45, 89)
"""The yaw errors at which a clip may start to be tipped over."""
TIPPED_FRAMES = 24


class Clips(NamedTuple):
    """Arrays of (clips, frames, ...), but for `identity`. The labels are what the player did after each frame."""

    features: Array
    intent: Array
    turn_deg: Array
    inputs: Array
    """Movement axes and buttons; NaN where the recording lacks one."""
    weight: Array
    """0 for a frame that is not to be learned from."""
    has_target: Array
    identity: Array


class ClipSource:
    def __init__(self, episodes: Sequence[Episode], run: Run) -> None:
        usable = [episode for episode in episodes if episode.duration_s >= 0.5]
        if not usable:
            raise SparringError("the recordings have no episode of half a second or more to train on")
        self._timeline = timeline = Timeline(usable)
        # Twice the window, so that half of the frames are learned as a rolling cache will see them.
        self._frames, self._variety = 2 * run.architecture.window, run.variety
        players = sorted({episode.player for episode in usable})
        names = [identity.name for identity in run.identities]
        self._identities = [[names.index(name) for name in run.labels.get(player, names)] for player in players]
        player_at = np.array([players.index(episode.player) for episode in usable])[timeline.episode]
        states = timeline.states
        error = np.abs(wrap_deg(bearing_deg(states[:, c.TARGET] - states[:, c.EYE])[:, 0] - states[:, c.YAW]))
        engaged = timeline.engagement >= 0
        self._tippable = engaged & (states[:, c.TARGET_ID] >= 0) & (error > TIPPED_DEG[0]) & (error < TIPPED_DEG[1])
        self._rows = [np.flatnonzero(player_at == player) for player in range(len(players))]
        self._odds = [np.cumsum(np.where(engaged[rows], 1, IDLE_WEIGHT)) for rows in self._rows]

    def draw(self, count: int, rng: np.random.Generator) -> Clips:
        """`count` clips, an even number: neighbours are one player's, so that they can swap parts."""
        variety, timeline = self._variety, self._timeline
        rows, identity = self._choose(count, rng)
        partner = np.arange(count) ^ 1

        def chance(probability: float) -> Array:
            return rng.random(count) < probability

        frame_s = 1 / np.where(chance(0.4), FRAME_RATE, rng.uniform(*FRAME_RATES, count))
        tipped = self._tippable[rows] & chance(variety.tipped)
        lead_in_s = rng.random(count) * self._frames * frame_s * chance(0.5) * ~tipped
        start_s = np.maximum(timeline.time_s[rows] - lead_in_s, timeline.start_s[timeline.episode[rows]])
        ahead = int(variety.intent_s[1] * FRAME_RATES[1]) + 1
        dropped = (rng.random((count, self._frames + ahead)) < 0.08) & chance(0.15)[:, None]
        elapsed_s = frame_s[:, None] * (1 + 0.5 * dropped)
        time_s = start_s[:, None] + np.cumsum(elapsed_s, axis=1) - elapsed_s[:, :1]
        end_s = timeline.end_s[timeline.episode[rows], None]
        states = timeline.resample(np.minimum(time_s, end_s))

        augment.mirror(states, chance(0.5))
        augment.borrow_movement(states, partner, chance(variety.borrowed))
        augment.rescale(states, chance(variety.rescaled), rng)
        augment.tip_over(states, tipped, rng)
        augment.keep_last_seen(states, chance(0.25))
        augment.omit_optional(states, rng)

        inputs = states[:, 1 : self._frames + 1, c.INPUTS].astype(np.float32)
        states[..., c.INPUTS] = np.nan_to_num(states[..., c.INPUTS])
        sight = _observe_all(states, elapsed_s)
        real = (time_s <= end_s) & (np.abs(states[..., c.PITCH]) < 90)
        weight = real[:, 1 : self._frames + 1] & ~(tipped[:, None] & (np.arange(self._frames) >= TIPPED_FRAMES))
        now = np.s_[:, : self._frames]
        clips = Clips(
            features=sight.features[now],
            intent=self._hindsight(sight, np.where(real, states[..., c.TARGET_ID], -1), frame_s),
            turn_deg=sight.turn_deg[:, 1 : self._frames + 1].astype(np.float32),
            inputs=inputs,
            weight=weight.astype(np.float32),
            has_target=sight.has_target[now],
            identity=identity,
        )
        cut = np.where(chance(variety.spliced), rng.integers(1, self._frames, count), self._frames)
        return _splice(clips, partner, np.where(tipped, np.minimum(cut, TIPPED_FRAMES), cut))

    def _choose(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """A row and an identity for each clip. Players with little play are drawn more than their share."""
        share = np.sqrt([odds[-1] for odds in self._odds])
        players = rng.choice(len(share), count // 2, p=share / share.sum()).repeat(2)
        rows, identity = np.empty(count, np.int64), np.empty(count, np.int64)
        for player, odds in enumerate(self._odds):
            theirs = np.flatnonzero(players == player)
            rows[theirs] = self._rows[player][np.searchsorted(odds, rng.random(len(theirs)) * odds[-1])]
            identity[theirs] = rng.choice(self._identities[player], len(theirs))
        return rows, identity

    def _hindsight(self, sight: Sight, target_id: Array, frame_s: Array) -> Array:
        """Intent, read from the future: the mean error that the player went on to have at the same target."""
        first_s, last_s = self._variety.intent_s
        error = np.abs(sight.error_deg).astype(np.float32)
        now = np.s_[:, : self._frames]
        total, weights = error[now] * 1e-6, np.full((len(error), self._frames, 1), 1e-6, np.float32)
        for ahead in range(1, error.shape[1] - self._frames + 1):
            then = np.s_[:, ahead : ahead + self._frames]
            # Frames before the span count only when the target is gone by then.
            in_span = np.where(ahead * frame_s < first_s, 1e-3, ahead * frame_s <= last_s).astype(np.float32)
            weight = ((target_id[then] == target_id[now]) * in_span[:, None])[..., None]
            total += error[then] * weight
            weights += weight
        return encode_intent(total / weights, sight.has_target[now][..., None]).astype(np.float32, order="C")


def _observe_all(states: Array, elapsed_s: Array) -> Sight:
    """As `observe` gives it, but with each array's axes as (clips, frames, ...)."""
    memory, zeros = np.zeros((MEMORY.count, len(states))), np.zeros(len(states))
    sights = [
        observe(memory, Frame(now, now[c.VIEW], frame_s, frame_s, zeros, zeros))
        for now, frame_s in zip(states.transpose(1, 2, 0).copy(), elapsed_s.T, strict=True)
    ]
    sight = Sight._make(np.moveaxis(np.stack(frames), -1, 0) for frames in zip(*sights, strict=True))
    return sight._replace(features=sight.features.astype(np.float32, order="C"))


def _splice(clips: Clips, partner: Array, cut: Array) -> Clips:
    """From `cut` on, each clip becomes the start of its partner: what a bot sees when the game jolts its view."""
    frame = np.arange(clips.weight.shape[1])
    after = frame >= cut[:, None]
    source = np.where(after, partner[:, None], np.arange(len(cut))[:, None]), frame - cut[:, None] * after
    return Clips._make([*(part[source] for part in clips[:-1]), clips.identity])
