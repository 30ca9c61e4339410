"""Everything that `sparring evaluate` runs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparring.aim.bundle import BUNDLED, Bundle, load_bundle
from sparring.aim.styles import RANDOM, Styles, UnknownIdentityError
from sparring.errors import SparringError
from sparring.protocol.messages import Controls
from sparring_models.evaluation import excerpts, ghost, judge, verdicts
from sparring_models.evaluation.bar import hold_to_bar
from sparring_models.evaluation.controllers import SCRIPTED, Controller, Scripted, Served, in_place_of
from sparring_models.evaluation.decision import decide
from sparring_models.evaluation.drills import run_drills
from sparring_models.evaluation.gym import play_gym
from sparring_models.evaluation.identities import study_identities, study_skills
from sparring_models.evaluation.learned import learned_any
from sparring_models.evaluation.metrics import Measured, outcome
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import whole
from sparring_models.recordings.episode import Episode
from sparring_models.training.roster import HIGH, LOW

logger = logging.getLogger(__name__)

BASELINES = [BUNDLED.with_name("baselines") / name for name in ("mse", "mse-no-identity")]
HUMAN, RECORDED, RANDOM_STYLES = "human", "recorded people", "random styles"


@dataclass(frozen=True)
class Options:
    model: str
    baselines: Sequence[str]
    identity: str | None
    validation: bool
    """Whether to judge the validation split, even where there are players whom the model never learned from."""
    seeds: int
    matches: int


@dataclass
class Study:
    figures: dict[str, Any]
    """What report.json holds. Whatever needs recordings is None without them."""
    replays: dict[str, Measured] = field(default_factory=dict)
    """The first seed's ghost replays, for the plots."""
    gyms: dict[str, Measured] = field(default_factory=dict)


def run_study(options: Options, episodes: Sequence[Episode]) -> Study:
    bundle, seeds, matches = load_bundle(options.model), range(options.seeds), options.matches
    manifest = bundle.manifest
    identity = options.identity or _identity_for(episodes, bundle)
    Styles(manifest).check(identity)
    baselines = [load_bundle(path) for path in options.baselines or BASELINES]
    cast = verdicts.choose_cast(episodes, manifest, options.validation) if episodes else None
    as_players = bool(cast and not options.identity and _has_each_player(bundle, cast))
    served = Served(bundle, Controls(identity=identity), as_players=as_players)
    models = _named([served, *(_rival(baseline, served, identity) for baseline in baselines)])
    model, *rivals = models
    controllers: dict[str, Controller] = {**models, SCRIPTED: Scripted()}
    judged = _enough(ghost.find_clips(cast.judged)) if cast else None
    everyone = ghost.find_clips(episodes) if episodes else None
    learned = {name: learned_any(each.bundle.manifest, cast.judged) for name, each in models.items()} if cast else {}
    if learned.get(model) == "yes":
        logger.warning("the model was trained on these recordings, so it cannot pass on them: give it other play")

    study = Study({"format": 1, "model": model, "version": manifest.version, "credit": manifest.credit})
    figures = study.figures
    figures |= {"identity": identity, "seeds": len(seeds), "matches": matches, "held_out": bool(cast and cast.held_out)}
    figures |= {"plays_as": {name: each.controls.identity for name, each in models.items()}, "learned": learned}
    figures |= {
        "compared_with": rivals if options.baselines else [],
        "as_players": as_players,
        "verdict": None,
        "bar": None,
    }
    figures |= {"judges": None, "ghost": None, "gym": {}, "drills": {}, "seeded_pulls": {}}
    # Random styles are drawn among the players who have no named group.
    with_random = manifest.architecture.styled and not any(episode.group for episode in episodes)
    if cast and judged:
        contestants = {name: controllers[name] for name in (model, *figures["compared_with"])}
        if with_random:
            contestants[RANDOM_STYLES] = Served(bundle, Controls(identity=RANDOM))
        figures["judges"] = verdicts.give_verdicts(cast, contestants, seeds)
        if "fight" in figures["judges"]["clips"]:
            figures["bar"] = hold_to_bar(excerpts.fights(cast.judged).sample(), controllers, seeds)
        figures["ghost"] = _ghost(study, controllers, cast, judged, seeds)
    figures["verdict"] = decide(figures)._asdict()
    _play(study, served, controllers, matches)
    figures["skill"] = study_skills(served, everyone, matches)
    figures |= study_identities(bundle, judged, everyone, max(matches // 4, 2), with_random)
    return study


def _play(study: Study, served: Served, controllers: dict[str, Controller], matches: int) -> None:
    """The gym and the drills, for each controller and each of the model's groups."""
    figures = study.figures
    for name, controller in progress(controllers.items(), "gym and drills"):
        played = play_gym(controller, matches, 0)
        if controller is served:
            figures["seeded_pulls"]["gym"] = served.pulls()
        study.gyms[name] = measured = Measured(played.trace)
        figures["gym"][name] = outcome(played) | measured.summary(study.replays.get(HUMAN))
        figures["drills"][name] = run_drills(controller, matches, 0)
    figures["groups"] = {
        each.name: outcome(play_gym(group, matches, 0)) | run_drills(group, matches, 0)
        for each in served.bundle.manifest.identities
        if each.members or each.name in (HIGH.name, LOW.name)
        for group in [Served(served.bundle, Controls(identity=each.name))]
    }


def _has_each_player(bundle: Bundle, cast: verdicts.Cast) -> bool:
    """Whether it was trained to play as the judged players, whose own bots are then what there is to judge."""
    taught = {each.name for each in bundle.manifest.identities if each.name in bundle.manifest.learned_from}
    return all(episode.player in taught for episode in cast.judged)


def _rival(bundle: Bundle, model: Served, identity: str) -> Served:
    """It plays as the model does if it can, so that the two differ in nothing else."""
    try:
        Styles(bundle.manifest).check(identity)
    except UnknownIdentityError:
        identity = bundle.manifest.identities[0].name
    return Served(bundle, Controls(identity=identity), as_players=model.as_players)


def _identity_for(episodes: Sequence[Episode], bundle: Bundle) -> str:
    """The group that the recordings name, if the model has it, or else the model's default."""
    groups, names = {episode.group for episode in episodes}, [each.name for each in bundle.manifest.identities]
    if len(groups) > 1:
        raise SparringError(
            f"some recordings are of the group {max(groups)!r} and some are not: "
            "evaluate one game at a time, or choose an --identity for them all"
        )
    return next((name for name in names if name in groups), names[0])


def _named(models: Sequence[Served]) -> dict[str, Served]:
    named: dict[str, Served] = {}
    for served in models:
        name = served.bundle.manifest.name
        taken = name in (*named, HUMAN, RECORDED, SCRIPTED, RANDOM_STYLES, verdicts.PEOPLE, verdicts.THEMSELVES)
        named[f"{name} ({len(named) + 1})" if taken else name] = served
    return named


def _enough(fights: ghost.Engagements) -> ghost.Engagements:
    if len(fights.players) < judge.FEWEST_CLIPS:
        raise SparringError(
            f"ghost replay needs {judge.FEWEST_CLIPS} engagements of {ghost.SKIP_S + ghost.CLIP_S} s or more "
            f"in the play that is judged, and found {len(fights.players)}"
        )
    return fights


def _ghost(
    study: Study, controllers: dict[str, Controller], cast: verdicts.Cast, judged: ghost.Engagements, seeds: range
) -> dict[str, Any]:
    """The model beside the baselines at 30 Hz, where the source works' measures are defined."""
    clips = excerpts.resampled_fights(cast.judged).sample()
    floor = verdicts.people_trials(clips, excerpts.resampled_fights(cast.others) if cast.others else None, seeds)
    study.replays[HUMAN] = people = Measured(judged.human)
    figures = {
        HUMAN: {"auc": judge.by_statistics(floor, "view")["auc"] if floor else None, **ghost.headline(clips.human)}
    }
    for name, controller in progress(controllers.items(), "ghost replay"):
        trials = verdicts.replay_trials(clips, controller, seeds)
        verdict = judge.by_statistics(trials, "view")
        pooled = whole(np.concatenate([trial.other.states for trial in trials]))
        playing = in_place_of(controller, judged.players)
        study.replays[name] = Measured(ghost.replay(playing, judged.human, 0))
        if isinstance(playing, Served) and name == study.figures["model"]:
            study.figures["seeded_pulls"]["ghost"] = playing.pulls()
        figures[name] = {"auc": verdict["auc"], "worst_auc": verdict["worst_auc"], **ghost.headline(pooled)}
    summaries = {name: figures[name] | study.replays[name].summary(people) for name in figures}
    return {"clips": len(clips), "players": len(set(judged.players)), "controllers": summaries}
