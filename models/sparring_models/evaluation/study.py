"""Everything that `sparring evaluate` runs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from tqdm import tqdm

from sparring.aim.bundle import BUNDLED, Bundle, load_bundle
from sparring.arrays import length
from sparring.protocol.messages import Controls
from sparring_models.evaluation import ghost
from sparring_models.evaluation.controllers import Controller, Scripted, Served
from sparring_models.evaluation.drills import run_drills
from sparring_models.evaluation.gym import Matches, play_gym
from sparring_models.evaluation.metrics import Measured, habits
from sparring_models.evaluation.trace import Trace
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.load import in_split
from sparring_models.training.roster import HIGH, LOW

logger = logging.getLogger(__name__)

BASELINES = [BUNDLED.with_name("baselines") / name for name in ("mse", "mse-no-identity")]
HUMAN, SCRIPTED = "human", "scripted"
SKILLS = (0.0, 0.25, 0.5, 0.75, 1.0)
COMPARED_HABITS = ("jump_per_min", "turn_speed_deg_s")


@dataclass
class Study:
    figures: dict[str, Any]
    """What report.json holds. Ghost replay and the players' own figures are None without recordings."""
    replays: dict[str, Measured] = field(default_factory=dict)
    """The first seed's ghost replays, for the plots."""
    gyms: dict[str, Measured] = field(default_factory=dict)


def run_study(model: str, baselines: Sequence[str], episodes: Sequence[Episode], seeds: int, matches: int) -> Study:
    bundle = load_bundle(model)
    manifest = bundle.manifest
    controllers: dict[str, Controller] = {}
    for each in (bundle, *(load_bundle(path) for path in baselines or BASELINES)):
        name = each.manifest.name
        taken = name in (*controllers, HUMAN, SCRIPTED)
        controllers[f"{name} ({len(controllers) + 1})" if taken else name] = Served(each)
    controllers[SCRIPTED] = Scripted()
    held_out = in_split(episodes, "validation")
    if episodes and not held_out:
        logger.warning(
            "no episode is in the validation split, so ghost replay uses play that the model may have learned"
        )
    engagements = ghost.find_clips(held_out or episodes) if episodes else None

    study = Study(
        {"format": 1, "model": next(iter(controllers)), "version": manifest.version, "credit": manifest.credit}
    )
    study.figures |= {"seeds": seeds, "matches": matches, "held_out": bool(held_out)}
    study.figures["ghost"] = _ghost(study, controllers, engagements, range(seeds)) if engagements else None
    study.figures["gym"], study.figures["drills"] = {}, {}
    for name, controller in _progress(controllers.items(), "gym and drills"):
        played = play_gym(controller, matches, 0)
        study.gyms[name] = measured = Measured(played.trace)
        study.figures["gym"][name] = _outcome(played) | measured.summary(study.replays.get(HUMAN))
        study.figures["drills"][name] = run_drills(controller, matches, 0)
    study.figures["groups"] = {
        group.name: _outcome(play_gym(served, matches, 0)) | run_drills(served, matches, 0)
        for group in (HIGH, LOW)
        if group.name in [identity.name for identity in manifest.identities]
        for served in [Served(bundle, Controls(identity=group.name))]
    }
    study.figures["skill"] = [
        {"skill": skill, **_outcome(play_gym(Served(bundle, Controls(skill=skill)), matches, 0))}
        for skill in _progress(SKILLS, "skill")
    ]
    study.figures |= _identities(bundle, episodes, engagements, max(matches // 4, 2))
    return study


def _ghost(
    study: Study, controllers: dict[str, Controller], engagements: ghost.Engagements, seeds: range
) -> dict[str, Any]:
    human = engagements.human
    study.replays[HUMAN] = people = Measured(human)
    figures = {HUMAN: {"auc": ghost.human_floor(engagements, seeds), **ghost.headline(ghost.opening(human))}}
    for name, controller in _progress(controllers.items(), "ghost replay"):
        # Only the first seed plays each engagement to its end.
        replays = [ghost.replay(controller, ghost.opening(human) if seed else human, seed) for seed in seeds]
        openings = [ghost.opening(replay) for replay in replays]
        aucs = [ghost.auc_against_human(ghost.opening(human), opening, seed) for seed, opening in enumerate(openings)]
        pooled = Trace(*(np.concatenate([getattr(each, part) for each in openings]) for part in ("states", "live")))
        study.replays[name] = Measured(replays[0])
        figures[name] = {"auc": float(np.mean(aucs)), "worst_auc": max(aucs), **ghost.headline(pooled)}
    summaries = {name: figures[name] | study.replays[name].summary(people) for name in figures}
    return {"clips": len(human.live), "players": len(set(engagements.players)), "controllers": summaries}


def _outcome(played: Matches) -> dict[str, Any]:
    trace = played.trace
    return {
        "win_rate": float(played.won.mean()),
        "hit_rate": Measured(trace).accuracy()["all"]["body"],
        "match_length_s": float(played.length_s.mean()),
        "kills_per_min": float(60 * played.won.sum() / played.length_s.sum()),
        "error_deg": float(np.median(length(trace.error_deg)[trace.live])),
        **habits(trace),
    }


def _identities(
    bundle: Bundle, episodes: Sequence[Episode], engagements: ghost.Engagements | None, matches: int
) -> dict[str, Any]:
    """Every identity in the same gym and the same replayed fights, beside its player in that player's own fights."""
    everyone = ghost.find_clips(episodes) if episodes else None
    identities: dict[str, dict[str, Any]] = {}
    for identity in _progress(bundle.manifest.identities, "identities"):
        served = Served(bundle, Controls(identity=identity.name))
        identities[identity.name] = row = {"gym": _outcome(play_gym(served, matches, 0)), "ghost": None, "player": None}
        if engagements and everyone:
            row["ghost"] = habits(ghost.replay(served, engagements.human, 0))
            if (theirs := everyone.players == identity.name).any():
                row["player"] = habits(Trace(everyone.human.states[theirs], everyone.human.live[theirs]))
    players = [row for row in identities.values() if row["player"]]
    correlations = {
        place: {
            habit: _rank_correlation([(row["player"][habit], row[place][habit]) for row in players])
            for habit in COMPARED_HABITS
        }
        for place in ("gym", "ghost")
    }
    return {"identities": identities, "rank_correlations": correlations}


def _rank_correlation(pairs: list[tuple[float, float]]) -> float | None:
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    return float(spearmanr(pairs).statistic)


def _progress(items: Any, name: str) -> Any:
    return tqdm(items, desc=name, leave=False, disable=None)
