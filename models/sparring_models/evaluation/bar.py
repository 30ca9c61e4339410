"""The bar that a bot must meet to pass for a person, how each contestant does against it, and which is the better."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring_models.evaluation import judge, verdicts
from sparring_models.evaluation.controllers import Controller
from sparring_models.evaluation.excerpts import Excerpts
from sparring_models.evaluation.judge import Trial
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import Trace


class Bar(NamedTuple):
    least: float = 0
    most: float = 1

    def admits(self, value: float) -> bool:
        return self.least <= value <= self.most


JUDGED_BARS = {"view": Bar(most=0.8), "keys": Bar(most=0.75)}
"""AUCs. The view's judge has not met the player, since one that has knows anyone else by their mouse."""
RATIO_BARS = {"error": Bar(0.8, 1.25), "energy": Bar(0.8, 1.25)}
"""The median yaw error and the mean squared turn in yaw, over the people's in the same fights."""
BARS = JUDGED_BARS | RATIO_BARS
"""The tests hold the bundled model to these, and to DRILL_BARS."""
DRILL_BARS = {
    "moving_acquired": Bar(least=0.9),
    "moving_error_deg": Bar(most=7),
    "60_m_error_deg": Bar(most=2),
    "turn_recovered": Bar(least=0.9),
    "shove_recovered": Bar(least=0.9),
    "sky_recovered": Bar(least=0.9),
}
ENOUGH_FIGHTS, PLENTY_OF_FIGHTS = 50, 100
"""A judge with few to learn from is weak. It spotted the bundled model's view in QuakeWorld 55% of the time with 15
fights, 61% with 30 and 68% with 50 (means of eight draws), and 74% with all 133."""
THIN = 30
"""A figure of fewer samples than this is marked, and two models are not ranked on it."""
CLEAR_ERRORS = 3.0
"""A difference is clear at so many standard errors. It is one of several, and resampling leaves out a judge's noise."""


@dataclass(frozen=True)
class Score:
    value: float
    resampled: Array
    """The value again, on redrawn fights. Every contestant has the same draws, so these can be subtracted."""
    clips: int
    tells: list[dict[str, Any]] = field(default_factory=list)


def hold_to_bar(clips: Excerpts, controllers: Mapping[str, Controller], seeds: range) -> dict[str, Any]:
    """Every controller in the same fights. The first is the model, which is compared with each of the others."""
    scores, contestants = {}, {}
    for name, controller in progress(controllers.items(), "the bar"):
        trials = verdicts.replay_trials(clips, controller, seeds)
        scores[name] = _scores(trials)
        checks = {check: _check(score, BARS[check]) for check, score in scores[name].items()}
        contestants[name] = {"checks": checks, "measures": verdicts.measures([trial.other for trial in trials])}
    model, *rivals = scores
    return {
        "limits": {check: bar._asdict() for check, bar in BARS.items()},
        "contestants": contestants,
        "comparisons": {rival: _compare(scores[model], scores[rival]) for rival in rivals},
    }


def _scores(trials: Sequence[Trial]) -> dict[str, Score]:
    several = len(set(trials[0].players)) > 1
    scores = {
        "view": _judged(judge.cases_of(trials[: verdicts.NEW_PLAYER_SEEDS] if several else trials, "view", several))
    }
    if keyed := verdicts.with_keys(trials):
        scores["keys"] = _judged(judge.cases_of(keyed, "keys"))
    return scores | {
        "error": _ratio(trials, lambda trace: np.abs(trace.error_deg[..., 0]), np.median),
        "energy": _ratio(trials, lambda trace: trace.turn_deg[..., 0] ** 2, np.mean),
    }


def _judged(cases: Sequence[judge.Evidence]) -> Score:
    scores, tells = judge.score_tables(cases)
    auc = float(np.mean([judge.area(score) for score in scores]))
    habits: dict[str, dict[str, Any]] = {}
    for tell in tells:
        # One for each key or kind of movement. The yaw error has a check of its own, and so a figure of its own.
        if (name := tell["statistic"]) != "yaw median error" and _differs(cases, name):
            habits.setdefault(name.split(",")[0], tell)
    return Score(auc, judge.resampled_areas(scores), len(cases[0].groups), [*habits.values()][: judge.TELLS])


def _differs(cases: Sequence[judge.Evidence], statistic: str) -> bool:
    """On average, so that there is a habit to name. Trees also lean on a value's being rare."""
    gaps = np.mean([case.other[statistic] - case.human[statistic] for case in cases], axis=0)
    return bool(abs(gaps.mean()) > CLEAR_ERRORS * gaps.std(ddof=1) / np.sqrt(len(gaps)))


def _ratio(trials: Sequence[Trial], each_tick: Callable[[Trace], Array], summary: Callable[[Array], Any]) -> Score:
    theirs, ours = each_tick(trials[0].human), np.hstack([each_tick(trial.other) for trial in trials])

    def ratio(chosen: Array) -> float:
        return float(max(summary(ours[chosen]), 1e-6) / max(summary(theirs[chosen]), 1e-6))

    clips = len(theirs)
    draws = np.random.default_rng(0).integers(clips, size=(judge.RESAMPLES, clips))
    return Score(ratio(np.arange(clips)), np.array([ratio(chosen) for chosen in draws]), clips)


def _check(score: Score, bar: Bar) -> dict[str, Any]:
    """It is `clear` if the whole interval is on the value's side of the bar."""
    low, high = np.percentile(score.resampled, [2.5, 97.5]).tolist()
    met = bar.admits(score.value)
    clear = bar.admits(low) and bar.admits(high) if met else high < bar.least or low > bar.most
    figures = {"value": score.value, "interval_95": [low, high], "clips": score.clips}
    return figures | {"met": met, "clear": clear, "tells": score.tells}


def _compare(ours: dict[str, Score], theirs: dict[str, Score]) -> dict[str, list[str]]:
    """The checks in which the model is clearly closer to people than its rival is, and clearly further."""
    found: dict[str, list[str]] = {"closer": [], "further": []}
    for check in ours:
        pair = ours[check], theirs[check]
        lead = _distance(check, pair[1].value) - _distance(check, pair[0].value)
        error = np.std(_distance(check, pair[1].resampled) - _distance(check, pair[0].resampled))
        if pair[0].clips >= THIN and abs(lead) > CLEAR_ERRORS * error:
            found["closer" if lead > 0 else "further"].append(check)
    return found


def _distance(check: str, values: Array | float) -> Any:
    """From being like a person. A judge that does worse than chance has only guessed."""
    return np.maximum(values, 0.5) if check in JUDGED_BARS else np.abs(np.log(values))
