"""Training clips: recorded play cut up, varied, and passed through the server's own feature code."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.aim.features import FRAME_RATE, encode_intent
from sparring.arrays import Array, bearing_deg, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.recordings import mouse
from sparring_models.recordings.episode import Episode, with_trigger
from sparring_models.recordings.timeline import Timeline
from sparring_models.training import augment
from sparring_models.training.config import Run
from sparring_models.training.pacing import MAX_STEPS, SHORTEST_FRAME_S, Pacing, draw_pacing

SHORTEST_EPISODE_S = 0.5
IDLE_WEIGHT = 0.1
"""How often a moment outside any engagement is drawn, against one inside."""
TIPPED_DEG = (45, 89)
"""The yaw errors at which a clip may start to be tipped over."""
TIPPED_FRAMES = 24
COUNT_BLUR = 0.1
"""The model sees a mouse's count only to within this share. The exact figure would tell it who is playing."""


class Clips(NamedTuple):
    """Arrays of (clips, frames, ...), but for `identity`. The labels are what the player did after each frame."""

    features: Array
    intent: Array
    turn_deg: Array
    step_deg: Array
    """(..., MAX_STEPS, 2) the same turn step by step, in whole counts; NaN for a step that the frame does not have.
    Like the turn and the count, it is in degrees a frame at FRAME_RATE."""
    count_deg: Array
    hand_inputs: Array
    inputs: Array
    """Movement axes and buttons; NaN where the recording lacks one."""
    weight: Array
    """0 for a frame that is not to be learned from."""
    has_target: Array
    identity: Array


class ClipSource:
    def __init__(self, episodes: Sequence[Episode], run: Run) -> None:
        usable = [episode for episode in episodes if episode.duration_s >= SHORTEST_EPISODE_S]
        if not usable:
            raise SparringError("the recordings have no episode of half a second or more to train on")
        self._count_deg = mouse.counts_deg(usable)
        self._lacks_trigger = np.array([np.isnan(episode.states[:, c.FIRE]).all() for episode in usable])
        self._timeline = timeline = Timeline([_prepared(*each) for each in zip(usable, self._count_deg, strict=True)])
        # Twice the window, so that half of the frames are learned as a rolling cache will see them.
        self._frames, self._variety = 2 * run.architecture.window, run.variety
        self._feature_count = run.architecture.features
        players = sorted({episode.player for episode in usable})
        names = [identity.name for identity in run.identities]
        anyone = [identity.name for identity in run.identities if not identity.members]
        self._identities = [[names.index(name) for name in run.labels.get(player, anyone)] for player in players]
        self._lifts = np.array([identity.style.lift if identity.style else 0 for identity in run.identities])
        player_at = np.array([players.index(episode.player) for episode in usable])[timeline.episode]
        states = timeline.states
        error = np.abs(wrap_deg(bearing_deg(states[:, c.TARGET] - states[:, c.EYE])[:, 0] - states[:, c.YAW]))
        engaged = timeline.engagement >= 0
        self._tippable = engaged & (states[:, c.TARGET_ID] >= 0) & (error > TIPPED_DEG[0]) & (error < TIPPED_DEG[1])
        self._rows = [np.flatnonzero(player_at == player) for player in range(len(players))]
        self._odds = [np.cumsum(np.where(engaged[rows], 1, IDLE_WEIGHT)) for rows in self._rows]

    def draw(self, count: int, rng: np.random.Generator) -> Clips:
        """`count` clips, an even number: neighbours are one player's, so that they can swap parts."""
        variety, timeline, frames = self._variety, self._timeline, self._frames
        rows, identity = self._choose(count, rng)
        episode, partner = timeline.episode[rows], np.arange(count) ^ 1

        def chance(probability: float) -> Array:
            return rng.random(count) < probability

        tipped, rescaled = self._tippable[rows] & chance(variety.tipped), chance(variety.rescaled)
        rows = self._lead_in(rows, rng.random(count) * frames / FRAME_RATE * chance(0.5) * ~tipped)
        pacing = draw_pacing(timeline, rows, frames + int(variety.intent_s[1] / SHORTEST_FRAME_S) + 1, rng)
        play = augment.Play(timeline.resample(pacing.time_s), pacing.step_turns(timeline), self._count_deg[episode])
        states = play.states

        states[..., c.TARGET.stop - 1] += self._lifts[identity, None] * _height_m(states)
        augment.stretch(states, pacing.stretch)
        augment.mirror(play, chance(0.5))
        augment.borrow_movement(states, partner, chance(variety.borrowed))
        augment.hide_recoil(states, chance(0.4) | rescaled | tipped)
        augment.rescale(play, rescaled, rng)
        augment.tip_over(play, tipped, rng)
        augment.round_to_counts(play, changed=rescaled | ~pacing.native)
        augment.keep_last_seen(states, chance(0.25))
        augment.spawn_idle(states, chance(variety.spawned))
        augment.omit_optional(states, rng)

        clips = self._label(play, pacing, identity, rng)
        clips.inputs[self._lacks_trigger[episode], :, c.FIRE - c.INPUTS.start] = np.nan
        clips.weight[tipped, TIPPED_FRAMES:] = 0
        # A clip whose episode ends early goes on with its partner, and wastes no frames.
        cut = np.where(chance(variety.spliced), rng.integers(1, frames, count), frames)
        return _splice(
            clips, partner, np.minimum(cut, clips.weight.sum(axis=1).astype(int)) if variety.spliced else cut
        )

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

    def _lead_in(self, rows: Array, lead_in_s: Array) -> Array:
        """Earlier rows to start from, where the episode has them.

        Clips must not pile up at an episode's first row. Some recordings begin a fixed time before a shot, and a model
        would learn to count down to it.
        """
        timeline = self._timeline
        start_s = timeline.time_s[rows] - lead_in_s
        return np.where(start_s >= timeline.start_s[timeline.episode[rows]], timeline.rows_at(start_s), rows)

    def _label(self, play: augment.Play, pacing: Pacing, identity: Array, rng: np.random.Generator) -> Clips:
        states, frames = play.states, self._frames
        now, following = np.s_[:, :frames], np.s_[:, 1 : frames + 1]
        inputs = states[following][..., c.INPUTS].astype(np.float32)
        states[..., c.INPUTS] = np.nan_to_num(states[..., c.INPUTS])
        seen_count_deg = play.count_deg * np.exp(rng.normal(0, COUNT_BLUR, (len(states), 1)))
        mice = np.column_stack([pacing.steps, pacing.step_s, seen_count_deg])
        features, glimpses, hand_inputs = _core.observe_clips(states, pacing.elapsed_s, play.turns, mice)
        real = pacing.real & (np.abs(states[..., c.PITCH]) < 90)
        target_id = np.where(real, states[..., c.TARGET_ID], -1)
        per_frame = 1 / (pacing.step_s * FRAME_RATE)[:, None, None]
        has_step = np.arange(MAX_STEPS) < pacing.steps[:, None, None]
        return Clips(
            features=features[now][..., : self._feature_count],
            intent=self._hindsight(glimpses[:, :, 1], target_id, pacing.steps * pacing.step_s),
            turn_deg=glimpses[following][:, :, 0].astype(np.float32),
            step_deg=np.where(has_step[..., None], play.turns[now] * per_frame[..., None], np.nan).astype(np.float32),
            count_deg=(play.count_deg[:, None] * per_frame).repeat(frames, axis=1).astype(np.float32),
            hand_inputs=hand_inputs[now],
            inputs=inputs,
            weight=real[following].astype(np.float32),
            has_target=target_id[now] >= 0,
            identity=identity,
        )

    def _hindsight(self, error_deg: Array, target_id: Array, frame_s: Array) -> Array:
        """Intent, read from the future: the mean error that the player went on to have at the same target."""
        first_s, last_s = self._variety.intent_s
        error = np.abs(error_deg).astype(np.float32).transpose(2, 0, 1).copy()
        now = np.s_[..., : self._frames]
        total, weights = error[now] * 1e-6, np.full(target_id[now].shape, 1e-6, np.float32)
        for ahead in range(1, error.shape[-1] - self._frames + 1):
            then = np.s_[..., ahead : ahead + self._frames]
            # Frames before the span count only when the target is gone by then.
            in_span = np.where(ahead * frame_s < first_s, 1e-3, ahead * frame_s <= last_s).astype(np.float32)
            weight = (target_id[then] == target_id[now]) * in_span[:, None]
            total += error[then] * weight
            weights += weight
        return encode_intent(total / weights, target_id[now] >= 0).transpose(1, 2, 0).astype(np.float32, order="C")


def _prepared(episode: Episode, count_deg: Array) -> Episode:
    """With a trigger for the model to see, and a view that moves in counts of a mouse and not of a file's digits."""
    episode = with_trigger(episode)
    if (step_deg := mouse.rounding_deg(episode)) < mouse.COARSE_DEG:
        return episode
    states = episode.states.copy()
    view = mouse.unrounded(np.unwrap(states[:, c.VIEW], axis=0, period=360), step_deg)
    states[:, c.VIEW] = np.rint(view / count_deg) * count_deg
    return replace(episode, states=states)


def _height_m(states: Array) -> Array:
    return c.sent_or(states[..., c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)


def _splice(clips: Clips, partner: Array, cut: Array) -> Clips:
    """From `cut` on, each clip becomes the start of its partner: what a bot sees when the game jolts its view."""
    frame = np.arange(clips.weight.shape[1])
    after = frame >= cut[:, None]
    source = np.where(after, partner[:, None], np.arange(len(cut))[:, None]), frame - cut[:, None] * after
    return Clips._make([*(part[source] for part in clips[:-1]), clips.identity])
