"""Every judge's verdict on a model, beside the same judge's on other people, for each kind of clip."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sparring.aim.manifest import Manifest
from sparring.arrays import Array
from sparring_models.evaluation import evidence, excerpts, ghost, judge
from sparring_models.evaluation.controllers import Controller, in_place_of
from sparring_models.evaluation.excerpts import Excerpts
from sparring_models.evaluation.judge import FEWEST_CLIPS, Trial
from sparring_models.evaluation.learned import as_trained, is_stranger, learned_each
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import Trace, whole
from sparring_models.recordings import mouse
from sparring_models.recordings.episode import Episode, by_player

PEOPLE, THEMSELVES = "other people", "these, in counts"
NEW_PLAYER_SEEDS = 2
KINDS = {
    "fight": excerpts.fights,
    "long_fight": excerpts.long_fights,
    "first_hit": excerpts.first_hits,
    "fight_at_30_hz": excerpts.resampled_fights,
}
HeldOut = Literal["players", "matches"] | None


@dataclass(frozen=True)
class Cast:
    judged: list[Episode]
    others: list[Episode]
    """The play of everyone else."""
    held_out: HeldOut


def choose_cast(episodes: Sequence[Episode], manifest: Manifest, matches_only: bool = False) -> Cast:
    """The first of these with enough fights: players whom the model never learned from, the validation split, other
    play that it never learned from, and everything."""
    episodes = as_trained(manifest, episodes)
    marked = list(zip(episodes, learned_each(manifest, episodes), strict=True))
    known = {episode.player for episode, learned in marked if learned == "yes"}
    unseen = [episode for episode, learned in marked if learned == "no"]
    strangers = [episode for episode in unseen if is_stranger(manifest, episode) and episode.player not in known]
    choices: list[tuple[list[Episode], HeldOut]] = [
        ([] if matches_only else strangers, "players"),
        ([episode for episode in unseen if episode.split == "validation"], "matches"),
        (unseen, "matches"),
        (list(episodes), None),
    ]
    choices = [choice for choice in choices if choice[0]]
    enough = (choice for choice in choices if len(ghost.find_clips(choice[0]).players) >= FEWEST_CLIPS)
    judged, held_out = next(enough, choices[0])
    players = {episode.player for episode in judged}
    return Cast(judged, [episode for episode in episodes if episode.player not in players], held_out)


def give_verdicts(cast: Cast, controllers: dict[str, Controller], seeds: range) -> dict[str, Any]:
    """A kind of clip is left out if there are too few."""
    kinds = {}
    for kind, cut in progress(KINDS.items(), "judges"):
        clips = cut(cast.judged).sample()
        if len(clips) >= FEWEST_CLIPS:
            rows = {PEOPLE: people_trials(clips, cut(cast.others) if cast.others else None, seeds)}
            if cut is excerpts.resampled_fights:
                rows[THEMSELVES] = _trials_in_counts(clips, cast.judged, seeds)
            rows |= {name: replay_trials(clips, controller, seeds) for name, controller in controllers.items()}
            aspects = evidence.ASPECTS[:1] if cut is excerpts.resampled_fights else evidence.ASPECTS
            kinds[kind] = {
                "clips": len(clips),
                "players": len(set(clips.players)),
                "rate_hz": float(1 / np.median(clips.tick_s)),
                "human": measures([clips.human]),
                "contestants": {name: _verdict(trials, aspects) for name, trials in rows.items() if trials},
            }
    return {"held_out": cast.held_out, "players": sorted({each.player for each in cast.judged}), "clips": kinds}


def replay_trials(clips: Excerpts, controller: Controller, seeds: Sequence[int]) -> list[Trial]:
    controller = in_place_of(controller, clips.players)
    return [Trial(clips.human, clips.replayed(controller, seed), clips.players, seed) for seed in seeds]


def people_trials(clips: Excerpts, others: Excerpts | None, seeds: Sequence[int]) -> list[Trial]:
    """As many clips of other players, in a bot's place. With no others, half of the players face the rest."""
    trials = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        if others is not None and len(others) >= FEWEST_CLIPS:
            sides = clips, others
        else:
            players = rng.permutation(np.unique(clips.players))
            chosen = np.isin(clips.players, players[: len(players) // 2])
            sides = clips[chosen], clips[~chosen]
        ours, theirs = (side[rng.permutation(len(side))[: min(map(len, sides))]] for side in sides)
        # Their usual rates differ a little, and so do their clips' lengths.
        ticks = min(side.human.live.shape[1] for side in (ours, theirs))
        if len(ours) >= FEWEST_CLIPS:
            human, other = (whole(side.human.states[:, -ticks:]) for side in (ours, theirs))
            trials.append(Trial(human, other, ours.players, seed))
    return trials


def _trials_in_counts(clips: Excerpts, episodes: Sequence[Episode], seeds: Sequence[int]) -> list[Trial]:
    """Interpolation leaves fractions of a mouse's count, which neither a bot nor a person in a slower game would have.

    This shows what that alone is worth to a judge: half of the clips face the other half, rounded to whole counts.
    """
    counts_deg = {player: mouse.count_deg(theirs) for player, theirs in by_player(episodes).items()}
    trials, half = [], len(clips) // 2
    for seed in seeds if half >= FEWEST_CLIPS else ():
        order = np.random.default_rng(seed).permutation(len(clips))
        ours, theirs = clips[order[:half]], clips[order[half : 2 * half]].in_counts(counts_deg)
        trials.append(Trial(ours.human, theirs.human, ours.players, seed))
    return trials


def with_keys(trials: Sequence[Trial]) -> list[Trial]:
    """Of the clips in which both sides' keys are known, in the trials that have enough of them."""
    kept = []
    for human, other, players, seed in trials:
        known = evidence.has_keys(human) & evidence.has_keys(other)
        if known.sum() >= FEWEST_CLIPS:
            kept.append(Trial(whole(human.states[known]), whole(other.states[known]), players[known], seed))
    return kept


def _verdict(trials: Sequence[Trial], aspects: Sequence[evidence.Aspect]) -> dict[str, Any]:
    verdict: dict[str, Any] = {"measures": measures([trial.other for trial in trials])}
    for aspect in aspects:
        usable = trials if aspect == "view" else with_keys(trials)
        if usable:
            several, first = all(len(set(trial.players)) > 1 for trial in usable), usable[:NEW_PLAYER_SEEDS]
            verdict[aspect] = {
                "statistics": judge.by_statistics(usable, aspect),
                "new_players": judge.by_statistics(first, aspect, by_player=True) if several else None,
                "sequences": judge.by_sequences(usable[:1], aspect),  # the slow one
            }
    return verdict


def measures(traces: Sequence[Trace]) -> dict[str, float | None]:
    trace = whole(np.concatenate([each.states for each in traces]))
    yaw_turn: Array = trace.turn_deg[..., 0]
    moving = np.abs(yaw_turn[:, 1:]) >= evidence.STILL_DEG
    return ghost.headline(trace) | {
        "last_yaw_error_deg": float(np.median(np.abs(trace.error_deg[:, -1, 0]))),
        "repeated_share": float((np.abs(np.diff(yaw_turn)) < 0.01)[moving].sum() / max(moving.sum(), 1)),
    }
