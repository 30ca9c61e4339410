"""Fit how each player presses and holds the buttons that the network does not. server/core/presses.hpp plays them.

Each player is fitted alone and to convergence, so the result depends neither on the others nor on a run's length.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from sparring import _core
from sparring.aim.manifest import MAX_LOG_RATE, PRESS_AGES, PRESS_CUES, Identity, Presses, Rate
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring.protocol.buttons import MAX_OWN_BUTTONS, by_number
from sparring_models.recordings.episode import Episode, with_trigger

BY_NETWORK = ("fire", "jump")
"""They are timed with the aim and the feet, and a base model has hours of both."""
AGE_STEP, FIRST_STEP, CUE_SPREAD = 2.0, 1.0, 3.0
"""What is expected before any play is seen, as standard deviations in log units: of the step from each age to the
next, of the first term's distance from the others' mean, and of a cue's weight."""
SURE = 3.0
"""A cue is kept only at this many standard errors. A bot meets situations that its player seldom did, and a weight
that was mere noise would change its pace there."""
MOST_QUIET = 20_000
"""Of the intervals in which nothing changed, a sample of this many stands for all."""


class _Intervals(NamedTuple):
    """From row to row, while a button was up, or while it was down."""

    terms: Array
    """(n, PRESS_AGES + cues) the share of each age's term, and then the cues."""
    seconds: Array
    changed: Array


def pressed_buttons(episodes: Sequence[Episode]) -> set[str]:
    """The trigger, and each other button that someone pressed."""
    names = by_number(sorted({name for episode in episodes for name in episode.buttons}))
    return {"fire", *(name for name in names if any(_held(episode, name).any() for episode in episodes))}


def all_buttons(inherited: Sequence[str], pressed: set[str]) -> tuple[str, ...]:
    """A model's: the built-in ones first, and a base model's own before the new ones."""
    numbered = by_number([*inherited, *sorted(pressed)])
    if len(own := numbered[len(c.BUTTONS) :]) > MAX_OWN_BUTTONS:
        raise SparringError(f"a model has at most {MAX_OWN_BUTTONS} of a game's own buttons, not {', '.join(own)}")
    return tuple(name for name in numbered if name in pressed or name in inherited)


def with_presses(
    identities: Sequence[Identity],
    labels: Mapping[str, Sequence[str]],
    episodes: Sequence[Episode],
    inherited: Sequence[str],
) -> tuple[Identity, ...]:
    """Whoever has no play here keeps their habits, and never presses a button that is not `inherited`."""
    buttons = sorted(pressed_buttons(episodes) - {*BY_NETWORK})
    refitted = sorted({*inherited, *buttons} - {*BY_NETWORK})
    fitted = []
    for identity in identities:
        theirs = [episode for episode in episodes if identity.name in labels[episode.player]]
        presses = {name: None for name in buttons if name not in inherited} | identity.presses
        if theirs:
            presses = {name: fit_presses(theirs, name) for name in refitted}
        fitted.append(identity.model_copy(update={"presses": presses}))
    return tuple(fitted)


def fit_presses(episodes: Sequence[Episode], button: str) -> Presses | None:
    """None if it was never held. Episodes in which a built-in button was not recorded do not count."""
    known = [episode for episode in episodes if _is_recorded(episode, button)]
    held = [_held(episode, button) for episode in known]
    if not any(each.any() for each in held):
        return None
    seen = np.concatenate(
        [
            _core.observe_presses(with_trigger(episode).states, episode.time_s, each)
            for episode, each in zip(known, held, strict=True)
        ]
    )
    seconds = np.concatenate([np.diff(episode.time_s) for episode in known]).clip(1e-4)
    before, after = np.concatenate([each[:-1] for each in held]), np.concatenate([each[1:] for each in held])
    press, release = (_fit(_sample(seen[rows], seconds[rows], (before != after)[rows])) for rows in (~before, before))
    return Presses(press=press, release=release)


def _is_recorded(episode: Episode, button: str) -> bool:
    return button not in c.BUTTONS or not np.isnan(episode.states[:, c.COLUMNS[button].start]).all()


def _held(episode: Episode, button: str) -> Array:
    if button in c.BUTTONS:
        return np.asarray(episode.states[:, c.COLUMNS[button].start] > 0)
    return np.asarray(episode.buttons.get(button, np.zeros(len(episode.time_s))), bool)


def _sample(seen: Array, seconds: Array, changed: Array) -> _Intervals:
    """Each age gives its share of the sample, since the young ones have few intervals to spare."""
    ages, rng = seen[:, 0].astype(int), np.random.default_rng(0)
    quiet = np.bincount(ages[~changed], minlength=PRESS_AGES)
    chance = np.where(changed, 1, np.minimum(1, MOST_QUIET / PRESS_AGES / quiet.clip(1))[ages])
    kept = rng.random(len(chance)) < chance
    nearness = (1 - np.abs(seen[kept, :1] - np.arange(PRESS_AGES))).clip(0)
    terms = np.column_stack([nearness, seen[kept, 1:]])
    return _Intervals(terms, seconds[kept] / chance[kept], changed[kept])


def _fit(intervals: _Intervals) -> Rate:
    """The likeliest rate, dropping the least sure cue until all that are left are sure."""
    if not intervals.changed.any():  # a button that was always held is pressed at once, and never let go
        return Rate(by_age=(-MAX_LOG_RATE if len(intervals.changed) else 5.0,) * PRESS_AGES)
    cues = [cue for cue in range(len(PRESS_CUES)) if intervals.terms[:, PRESS_AGES + cue].std() > 1e-3]
    weights = np.zeros(intervals.terms.shape[1])
    weights[:PRESS_AGES] = np.log(intervals.changed.sum() / intervals.seconds.sum())
    while True:
        used = [*range(PRESS_AGES), *(PRESS_AGES + cue for cue in cues)]
        weights[used], errors = _likeliest(intervals._replace(terms=intervals.terms[:, used]), weights[used])
        sureness = (np.abs(weights[used]) / errors)[PRESS_AGES:]
        if not cues or sureness.min() >= SURE:
            break
        del cues[sureness.argmin()]
    rounded = weights.clip(-MAX_LOG_RATE, MAX_LOG_RATE).round(2).tolist()
    return Rate(by_age=rounded[:PRESS_AGES], by_cue={PRESS_CUES[cue]: rounded[PRESS_AGES + cue] for cue in cues})


def _likeliest(intervals: _Intervals, start: Array) -> tuple[Array, Array]:
    """The weights and their standard errors. An interval holds no change with probability exp(-rate * seconds)."""
    terms, seconds, changed = intervals
    prior = _prior(len(start))

    def expected(weights: Array) -> Array:
        return np.asarray(np.exp((terms @ weights).clip(-60, 30)) * seconds)

    def loss(weights: Array) -> tuple[float, Array]:
        changes = expected(weights)
        some = -np.expm1(-changes)
        surprise = np.where(changed, -np.log(some), changes).sum()
        slopes = np.where(changed, -changes * (1 - some) / some, changes)
        return surprise + weights @ prior @ weights / 2, slopes @ terms + prior @ weights

    def curvature(weights: Array) -> Array:
        changes = expected(weights)
        some = -np.expm1(-changes)
        bends = np.where(changed, changes * (1 - some) * (changes - some) / some**2, changes)
        return np.asarray((terms.T * bends) @ terms + prior)

    weights = minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x
    return weights, np.sqrt(np.diag(np.linalg.inv(curvature(weights))))


def _prior(width: int) -> Array:
    """The precision matrix of what is expected before any play is seen."""
    unit = np.eye(width)
    later = unit[1:PRESS_AGES]
    rows = np.vstack(
        [
            np.diff(later, axis=0) / AGE_STEP,
            (unit[0] - later.mean(axis=0)) / FIRST_STEP,
            unit[PRESS_AGES:] / CUE_SPREAD,
            unit[:PRESS_AGES] / 100,
        ]
    )
    return np.asarray(rows.T @ rows)
