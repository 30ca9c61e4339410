"""Whom people choose to fight: fit the weights of server/core/choice.cpp, and measure how often the core agrees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from sparring.arrays import Array, length
from sparring.protocol.columns import NOBODY
from sparring_models.evaluation.fights import MEMORY_S, Fights, core_targets, read_fights
from sparring_models.recordings.counterstrike_inputs import TICK_RATE
from sparring_models.recordings.table import RecordingError

FEATURES = ("angle", "distance", "hurt", "in view", "age", "noise", "closing", "current")
KEPT = ("angle", "distance", "hurt", "in view")
"""The rest show no effect, but for `age` and `noise`, which do only together: a shot makes the news of an enemy new.
The core has `in view` as a rank, and not as a weight."""
FIT_LEAD_S = 0.5
LEADS_S = (0.5, 0.1)
LATELY_S = 2
CLOSING_S = 0.125


class Choice(NamedTuple):
    """A moment when a player knew of several enemies, so long before their next hit, which was on one of those."""

    row: int
    player: int
    victim: int


class Weight(NamedTuple):
    value: float
    margin: float
    """Half of its 95% interval."""


class _Case(NamedTuple):
    fights: Fights
    targets: dict[str, Array]
    offered: Array


def choices(fights: Fights, offered: Array, lead_s: float) -> Iterator[Choice]:
    lead = round(lead_s * TICK_RATE)
    for hit_row, player in np.argwhere(fights.victim != NOBODY).tolist():
        row, victim = hit_row - lead, fights.victim[hit_row, player].item()
        if row < 0 or fights.tick[row] != fights.tick[hit_row] - lead:
            continue
        enemies = offered[row, player]
        if enemies[victim] and enemies.sum() > 1 and (fights.victim[row + 1 : hit_row, player] == NOBODY).all():
            yield Choice(row, player, victim)


def features(fights: Fights, row: int, player: int, names: Sequence[str]) -> Array:
    """(others, names), from that row and earlier ones. A person's current target is whom they last hit."""
    lately, before = fights.since(row, LATELY_S), fights.since(row, CLOSING_S).start
    distance_m, victims = fights.distance_m[row, player], fights.victim[lately, player]
    closed_m = length(fights.centre[before] - fights.eye[row, player]) - distance_m
    found = {
        "angle": np.log(2 + fights.angle_deg[row, player]),
        "distance": np.log(1 + distance_m),
        "hurt": (fights.victim[lately] == player).any(axis=0),
        "in view": fights.in_view[row, player],
        "age": np.minimum(fights.age_s[row, player], MEMORY_S),
        "noise": fights.shot[lately].any(axis=0),
        "closing": closed_m * TICK_RATE / max(row - before, 1),
        "current": np.isin(np.arange(len(distance_m)), victims[victims != NOBODY][-1:]),
    }
    return np.column_stack([found[name] for name in names])


def fit(matches: Sequence[Fights], names: Sequence[str]) -> dict[str, Weight]:
    """A conditional logit: each known enemy is chosen in proportion to exp(weights . features)."""
    moments = [(fights, choice) for fights in matches for choice in choices(fights, fights.known, FIT_LEAD_S)]
    if not moments:
        raise RecordingError("in the train split, nobody has two enemies to choose from")
    values = np.stack([features(fights, row, player, names) for fights, (row, player, _) in moments])
    offered = np.stack([fights.known[row, player] for fights, (row, player, _) in moments])
    chosen = np.arange(len(moments)), [choice.victim for _, choice in moments]

    def log_shares(weights: Array) -> Array:
        return np.asarray(special.log_softmax(np.where(offered, values @ weights, -np.inf), axis=1))

    weights = optimize.minimize(lambda weights: -log_shares(weights)[chosen].sum(), np.zeros(len(names))).x
    shares = np.exp(log_shares(weights))
    centred = values - np.einsum("mo,mof->mf", shares, values)[:, None]
    information = np.einsum("mo,mof,mog->fg", shares, centred, centred)
    margins = 1.96 * np.sqrt(np.diag(np.linalg.pinv(information)))
    return dict(zip(names, map(Weight, weights.tolist(), margins.tolist()), strict=True))


def rules(fights: Fights) -> dict[str, Array]:
    """(rows, players) each rule's target. The simple ones take an enemy in view if there is one, as the core does."""
    offered = np.where(fights.in_view.any(axis=2, keepdims=True), fights.in_view, fights.known)

    def least(values: Array) -> Array:
        return np.where(offered.any(axis=2), np.where(offered, values, np.inf).argmin(axis=2), NOBODY)

    return {
        "the core": core_targets(fights),
        "nearest the crosshair": least(fights.angle_deg),
        "nearest in distance": least(fights.distance_m),
    }


def switches(fights: Fights, targets: Array, offered: Array) -> int:
    """How often a target gives way to another within LATELY_S, while both are `offered`."""
    count = 0
    for player, own in enumerate(targets.T):
        for before, row in pairwise(np.flatnonzero(own != NOBODY).tolist()):
            if own[before] != own[row] and before >= fights.since(row, LATELY_S).start:
                count += int(offered[row, player, own[[before, row]]].all())
    return count


def report(folder: Path) -> Iterator[str]:
    training, validation = read_fights(folder, "train"), read_fights(folder, "validation")
    yield from _weight_lines(training)
    targets = [rules(fights) for fights in validation]
    for among, offered in (
        ("known", [fights.known for fights in validation]),
        ("in view", [fights.in_view for fights in validation]),
    ):
        cases = [*map(_Case, validation, targets, offered)]
        for lead_s in LEADS_S:
            yield f"Agreement with whom the player hit {lead_s} s later, of two or more enemies {among} (validation)"
            yield from _agreement_lines(cases, lead_s)
        yield f"Switches of target, for each minute with two or more enemies {among} (validation)"
        yield from _switch_lines(cases)


def _weight_lines(matches: Sequence[Fights]) -> Iterator[str]:
    count = sum(1 for fights in matches for _ in choices(fights, fights.known, FIT_LEAD_S))
    for title, names in (("every feature", FEATURES), ("the core's features", KEPT)):
        weights = fit(matches, names)
        yield f"Weights of {title}, with 95% margins (train, {count} choices, {FIT_LEAD_S} s before the hit)"
        yield from (f"  {name:24}{value:+.2f} +- {margin:.2f}" for name, (value, margin) in weights.items())


def _agreement_lines(cases: Sequence[_Case], lead_s: float) -> Iterator[str]:
    moments = [(case, choice) for case in cases for choice in choices(case.fights, case.offered, lead_s)]
    if not moments:
        yield "  no such moment"
        return
    for name in cases[0].targets:
        agreed = sum(int(case.targets[name][row, player] == victim) for case, (row, player, victim) in moments)
        low, high = stats.binomtest(agreed, len(moments)).proportion_ci(method="wilson")
        yield f"  {name:24}{agreed / len(moments):.0%}, {agreed} of {len(moments)}; 95% in {low:.0%} to {high:.0%}"
    chance = np.mean([1 / case.offered[row, player].sum() for case, (row, player, _) in moments])
    yield f"  {'chance':24}{chance:.0%}"


def _switch_lines(cases: Sequence[_Case]) -> Iterator[str]:
    minutes = sum((case.offered.sum(axis=2) > 1).sum() for case in cases) / TICK_RATE / 60
    if not minutes:
        yield "  no such moment"
        return
    counts: Counter[str] = Counter()
    for fights, targets, offered in cases:
        for name, chosen in (targets | {"the players' victims": fights.victim}).items():
            counts[name] += switches(fights, chosen, offered)
    yield from (f"  {name:24}{count / minutes:.1f}, {count} in {minutes:.2f} min" for name, count in counts.items())
