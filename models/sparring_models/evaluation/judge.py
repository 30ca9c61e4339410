"""Classifiers that try to tell two sets of clips apart, and how well they do on clips that they did not learn from."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from sparring.arrays import Array
from sparring_models.evaluation import evidence
from sparring_models.evaluation.evidence import Aspect
from sparring_models.evaluation.trace import Trace

FOLDS = 5
FEWEST_CLIPS = 2 * FOLDS
RESAMPLES = 400
TELLS = 3


class Trial(NamedTuple):
    """Clip n of `other` is a replay of clip n of `human`, or another person's clip drawn in its place."""

    human: Trace
    other: Trace
    players: Array
    """Whose each of the human clips is."""
    seed: int


class Evidence(NamedTuple):
    """Each statistic (clips,) of both sides, and the groups whose clips stay in one fold."""

    human: dict[str, Array]
    other: dict[str, Array]
    groups: Array
    seed: int


def by_statistics(trials: Sequence[Trial], aspect: Aspect, by_player: bool = False) -> dict[str, Any]:
    """Boosted trees on each clip's statistics: their AUC, and the statistics that they leaned on most.

    Trees that have met a player know them by the size of their mouse's counts. `by_player` asks only about new ones.
    """
    return by_tables(cases_of(trials, aspect, by_player))


def cases_of(trials: Sequence[Trial], aspect: Aspect, by_player: bool = False) -> list[Evidence]:
    cases = []
    for human, other, players, seed in trials:
        groups = players if by_player else np.arange(len(players))
        cases.append(Evidence(evidence.statistics(human, aspect), evidence.statistics(other, aspect), groups, seed))
    return cases


def by_tables(cases: Sequence[Evidence]) -> dict[str, Any]:
    scores, tells = score_tables(cases)
    return _auc(scores) | {"tells": tells[:TELLS]}


def score_tables(cases: Sequence[Evidence]) -> tuple[list[Array], list[dict[str, Any]]]:
    """Each case's scores (2, clips), and the statistics in the order of how much the trees leaned on them."""
    scores, importances, means = [], [], []
    for human, other, groups, seed in cases:
        table = np.array([np.column_stack([*each.values()]) for each in (human, other)])
        score = np.zeros(table.shape[:2])
        for learned, judged in _folds(groups, seed):
            trees = GradientBoostingClassifier(n_estimators=100, max_depth=3, subsample=0.8, random_state=seed)
            trees.fit(*_rows(table[:, learned]))
            score[:, judged] = trees.decision_function(_rows(table[:, judged])[0]).reshape(2, -1)
            importances.append(trees.feature_importances_)
        scores.append(score)
        means.append(table.mean(axis=1))
    share, (theirs, ours), names = np.mean(importances, axis=0), np.mean(means, axis=0), list(cases[0].human)
    tells = [
        {"statistic": names[at], "importance": float(share[at]), "human": theirs[at], "other": ours[at]}
        for at in np.argsort(-share)
    ]
    return scores, tells


def by_sequences(trials: Sequence[Trial], aspect: Aspect) -> dict[str, Any]:
    """A small neural network on short runs of raw ticks. A clip's score is the mean of its runs' log odds."""
    scores = []
    for human, other, players, seed in trials:
        windows = np.array([evidence.windows(trace, aspect) for trace in (human, other)])
        score = np.zeros(windows.shape[:2])
        for learned, judged in _folds(np.arange(len(players)), seed):
            rows, labels = _rows(windows[:, learned])
            network = MLPClassifier(
                (64, 32),
                alpha=0.01,
                batch_size=min(256, len(rows)),
                max_iter=20,
                learning_rate_init=3e-3,
                random_state=seed,
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the point
                network.fit(rows, labels)
            chance = network.predict_proba(_rows(windows[:, judged])[0])[:, 1].clip(1e-4, 1 - 1e-4)
            score[:, judged] = np.log(chance / (1 - chance)).reshape(2, len(judged), -1).mean(axis=-1)
        scores.append(score)
    return _auc(scores)


def _folds(groups: Array, seed: int) -> Iterator[tuple[Array, Array]]:
    """The clips to learn from and those to judge. A clip and its replay stay in one fold, and so does each group."""
    names, group = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(len(names))[group] % FOLDS
    for number in np.unique(fold):
        yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


def _rows(sides: Array) -> tuple[Array, Array]:
    """(2, ..., values) as rows, and for each row its side."""
    rows = sides.reshape(-1, sides.shape[-1])
    return rows, np.repeat([0, 1], len(rows) // 2)


def _auc(scores: Sequence[Array]) -> dict[str, Any]:
    """The mean over trials, from their scores (2, clips)."""
    each, interval = [area(score) for score in scores], np.percentile(resampled_areas(scores), [2.5, 97.5]).tolist()
    return {"auc": float(np.mean(each)), "interval_95": interval, "worst_auc": max(each), "clips": scores[0].shape[1]}


def resampled_areas(scores: Sequence[Array]) -> Array:
    """(RESAMPLES,) the AUC with both clips and trials drawn again, with replacement.

    A clip is drawn for all trials at once, since another seed does not make it another fight. The judge is not
    trained again, so that noise is left out.
    """
    rng, resampled = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        places = rng.random(max(score.shape[1] for score in scores))
        drawn = [scores[at] for at in rng.integers(len(scores), size=len(scores))]
        clips = [(places[: score.shape[1]] * score.shape[1]).astype(int) for score in drawn]
        resampled.append(np.mean([area(score[:, chosen]) for score, chosen in zip(drawn, clips, strict=True)]))
    return np.array(resampled)


def area(score: Array) -> float:
    """The chance that one of the other side's clips scores above one of the people's."""
    clips = score.shape[1]
    return float((rankdata(score)[clips:].mean() - (clips + 1) / 2) / clips)
