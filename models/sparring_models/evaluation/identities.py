"""Whether identities, random styles and skills differ as the recorded players do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from sparring.aim.bundle import Bundle
from sparring.aim.styles import RANDOM
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models.evaluation import evidence, ghost
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.ghost import Engagements
from sparring_models.evaluation.gym import play_gym
from sparring_models.evaluation.metrics import habits, outcome
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import Trace

SKILLS = (0.0, 0.25, 0.5, 0.75, 1.0)
COMPARED_HABITS = ("jump_per_min", "turn_speed_deg_s")
RANDOM_STYLES, REPLAYS = 20, 200
FEWEST_OWN_CLIPS = 3


def study_identities(
    bundle: Bundle, judged: Engagements | None, everyone: Engagements | None, matches: int, with_random: bool
) -> dict[str, Any]:
    """Every identity in the same gym and the same replayed fights, beside its player in that player's own fights."""
    own = _own_fights(everyone) if everyone else {}
    identities: dict[str, dict[str, Any]] = {}
    for identity in progress(bundle.manifest.identities, "identities"):
        served, theirs = Served(bundle, Controls(identity=identity.name)), own.get(identity.name)
        identities[identity.name] = {
            "gym": outcome(play_gym(served, matches, 0)),
            "ghost": _replayed_traits(served, judged.human) if judged else None,
            "player": _traits(theirs) if theirs else None,
            "matches": matches,
            "player_fights": len(theirs.live) if theirs else 0,
        }
    players = [row for row in identities.values() if row["player"]]
    correlations = {
        place: {
            habit: _rank_correlation([(row["player"][habit], row[place][habit]) for row in players])
            for habit in COMPARED_HABITS
        }
        for place in ("gym", "ghost")
    }
    return {
        "identities": identities,
        "rank_correlations": correlations,
        "random_styles": _random_styles(bundle, judged, players) if judged and with_random else None,
    }


def study_skills(served: Served, everyone: Engagements | None, matches: int) -> list[dict[str, Any]]:
    """Each skill in the gym, and in each player's own fights, where it is set against that player's aim."""
    rows = []
    recorded_deg = {name: _aim_deg(own) for name, own in _own_fights(everyone).items()} if everyone else {}
    for skill in progress(SKILLS, "skill"):
        skilled = Served(served.bundle, served.controls.model_copy(update={"skill": skill}))
        row = {"skill": skill, **outcome(play_gym(skilled, matches, 0))}
        if everyone:
            replayed = _own_fights(Engagements(ghost.replay(skilled, everyone.human, 0), everyone.players))
            ratios = [_aim_deg(replayed[name]) / theirs for name, theirs in recorded_deg.items() if theirs > 0]
            if ratios:
                marks = {"least": min(ratios), "median": np.median(ratios), "most": max(ratios)}
                row["error_over_players"] = marks | {"players": len(ratios)}
        rows.append(row)
    return rows


def _own_fights(fights: Engagements) -> dict[str, Trace]:
    names, clips = np.unique(fights.players, return_counts=True)
    return {
        str(name): Trace(fights.human.states[fights.players == name], fights.human.live[fights.players == name])
        for name in names[clips >= FEWEST_OWN_CLIPS]
    }


def _aim_deg(trace: Trace) -> float:
    """The median yaw error with a hitscan weapon at a visible target, or 0 if there was none."""
    errors = np.abs(trace.error_deg[trace.visible & ~(trace.states[..., c.PROJECTILE] > 0), 0])
    return float(np.median(errors)) if len(errors) else 0.0


def _replayed_traits(served: Served, fights: Trace) -> dict[str, float]:
    """Players differ by a tenth, so a few fights are each played several times."""
    clips = np.arange(max(REPLAYS, len(fights.live))) % len(fights.live)
    return _traits(ghost.replay(served, Trace(fights.states[clips], fights.live[clips]), 0))


def _traits(trace: Trace) -> dict[str, float]:
    turn: Array = trace.turn_deg[trace.live[:, 1:]]
    states = trace.states[trace.live]
    return habits(trace) | {
        "still_share": float(np.mean(np.abs(turn[:, 0]) < evidence.STILL_DEG)),
        "pitch_share": float(np.abs(turn[:, 1]).sum() / max(np.abs(turn).sum(), 1e-9)),
        "trigger_share": float(np.mean(states[:, c.FIRE] > 0)),
        "strafe_share": float(np.mean(np.abs(states[:, c.MOVE.start + 1]) > 0.2)),
    }


def _random_styles(bundle: Bundle, judged: Engagements, players: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """Each habit's mean and standard deviation, among the players, their identities and random styles."""
    if len(players) < 3:
        return None
    styles = [Served(bundle, Controls(identity=RANDOM), style_seed=seed) for seed in range(RANDOM_STYLES)]
    crowds = {
        "players": [row["player"] for row in players],
        "identities": [row["ghost"] for row in players],
        "random": [_replayed_traits(each, judged.human) for each in styles],
    }
    return {
        habit: {
            f"{crowd}_{name}": float(summary([member[habit] for member in members]))
            for crowd, members in crowds.items()
            for name, summary in (("mean", np.mean), ("spread", np.std))
        }
        for habit in crowds["players"][0]
        if any(member[habit] for member in crowds["players"])
    }


def _rank_correlation(pairs: list[tuple[float, float]]) -> float | None:
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    return float(spearmanr(pairs).statistic)
