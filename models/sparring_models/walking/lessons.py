"""What the walker learns from recorded rounds: each map's habits, and each footstep as it would have seen it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.arrays import Array, length
from sparring.navigation.maps import Map
from sparring.navigation.maps.ground import core_ground
from sparring.navigation.walker.bundle import Design
from sparring.navigation.walker.habits import CUBE_M, HABIT_COLUMNS, LOOKS, MOVING, PLACE, habits_on
from sparring_models.recordings.episode import runs
from sparring_models.walking.rounds import Round

TRIP_S = (2.0, 26.0)
FRESH_SHARE = 0.4
"""Of trips, those begun with no memory of the footsteps before, as a bot's first is."""
FEATURE_STEP = 2 * _core.WALK_FEATURE_LIMIT / 255
FEATURE_ZERO = 128
_SMOOTHING_STEPS = 40
_MOVING_M_S = 1.0


class Lessons(NamedTuple):
    features: Array
    """(footsteps, WALK_FEATURES) uint8, as the graph rounds them."""
    bins: Array
    """(footsteps, 2, 3) of the footstep before, and of this one."""
    styles: Array


def smoothed(walk: Round) -> Round:
    """Undo the rounding of positions, whose jitter the walker would otherwise learn.

    Each position moves, by no more than it may have been rounded, toward a path of even velocity. Changes of velocity
    that are too large to be rounding are left alone, and so is a player who stands still.
    """
    if not walk.grain_m or len(walk.poses) < 3:
        return walk
    raw = (walk.poses[..., :2] / walk.grain_m).astype(np.float32)
    still = np.pad((np.diff(raw, axis=0) == 0).all(axis=-1, keepdims=True), ((1, 1), (0, 0), (0, 0)))
    slack = np.where(still[1:] | still[:-1], np.float32(0), np.float32(0.5))
    bends, shift = np.diff(raw, 2, axis=0), np.zeros_like(raw)
    known, bends = np.isfinite(bends), np.nan_to_num(bends)
    pull = np.zeros((len(raw) + 2, *raw.shape[1:]), np.float32)
    for _ in range(_SMOOTHING_STEPS):
        bend = bends + _second_difference(shift)
        pull[2:-2] = known * bend / (1 + bend[..., :1] ** 2 + bend[..., 1:] ** 2)
        shift = np.minimum(np.maximum(0.99 * shift - 0.1 * _second_difference(pull), -slack), slack)
    poses = walk.poses.copy()
    poses[..., :2] += shift * walk.grain_m
    return replace(walk, poses=poses, grain_m=0)


def _second_difference(values: Array) -> Array:
    difference: Array = values[2:] - 2 * values[1:-1] + values[:-2]
    return difference


def speeds_m_s(walk: Round) -> Array:
    """(footsteps - 1, players)"""
    return length(np.diff(walk.poses[..., :2], axis=0)) / _core.FOOTSTEP_S


def learn_habits(rounds: Sequence[Round]) -> Array:
    """The table of one map's rounds."""
    poses = np.concatenate([walk.poses[:-1][walk.quiet[:-1]] for walk in rounds])
    moving = np.concatenate([speeds_m_s(walk)[walk.quiet[:-1]] > _MOVING_M_S for walk in rounds])
    cubes = np.floor(poses[:, :3] / CUBE_M).astype(np.int64)
    cubes -= cubes.min(axis=0)
    _, cube, footsteps = np.unique(
        np.ravel_multi_index(cubes.T, cubes.max(axis=0) + 1), return_inverse=True, return_counts=True
    )
    table = np.zeros((len(footsteps), HABIT_COLUMNS), np.float32)
    table[:, PLACE] = np.column_stack([np.bincount(cube, axis) / footsteps for axis in poses[:, :3].T]).round(1)
    table[:, MOVING] = np.bincount(cube, moving)
    np.add.at(table[:, LOOKS], (cube, np.rint(poses[:, 3] / 360 * _core.SECTORS).astype(int) % _core.SECTORS), 1)
    return table


class Course:
    """Lessons on these maps. Each pass over a round cuts it into other trips, and tells the walker other things."""

    def __init__(self, design: Design, maps: dict[str, Map], habits: dict[str, Array]) -> None:
        self._design, self._styles = design, {player: style for style, player in enumerate(design.players, 1)}
        self._grounds = {name: core_ground(level) for name, level in maps.items()}
        self._habits = {name: habits_on(level, habits[name]) for name, level in maps.items() if name in habits}

    def lessons(self, rounds: Sequence[Round], seed: int, threads: int) -> Lessons:
        seeds = np.random.SeedSequence(seed).spawn(len(rounds))
        with ThreadPoolExecutor(threads) as pool:
            parts = [
                part for each in pool.map(self._observe, rounds, map(np.random.default_rng, seeds)) for part in each
            ]
        return Lessons(*map(np.concatenate, zip(*parts, strict=True)))

    def _observe(self, walk: Round, rng: np.random.Generator) -> list[Lessons]:
        """A game may send a bot out alone, and may not say where enemies start, so half the rounds are taught so."""
        everyone = list(range(len(walk.players)))
        if rng.random() < 0.5:
            return [self._observe_team(walk, [player], walk.enemy_starts[:0], rng) for player in everyone]
        return [
            self._observe_team(walk, everyone, walk.enemy_starts if rng.random() < 0.7 else walk.enemy_starts[:0], rng)
        ]

    def _observe_team(self, walk: Round, team: list[int], enemy_starts: Array, rng: np.random.Generator) -> Lessons:
        rows = [(place, *trip) for place, player in enumerate(team) for trip in self._trips(walk, player, rng)]
        trips = np.array(sorted(rows, key=lambda row: row[1]), float).reshape(-1, 6)
        features, bins, trip = _core.observe_walks(
            self._grounds[walk.map],
            self._habits.get(walk.map),
            np.ascontiguousarray(walk.poses[:, team]),
            np.ascontiguousarray(enemy_starts),
            trips,
            self._design.full_m_s,
        )
        styles = np.array([self._styles.get(walk.players[player], 0) for player in team], np.int16)
        rounded = (np.rint(features / FEATURE_STEP) + FEATURE_ZERO).clip(0, 255).astype(np.uint8)
        return Lessons(rounded, bins.astype(np.uint8), styles[trips[trip, 0].astype(int)])

    def _trips(self, walk: Round, player: int, rng: np.random.Generator) -> list[tuple[float, ...]]:
        """As RecordedTrip, less the player. A game may not say how fast a bot can go, so half of them do not."""
        trips: list[tuple[float, ...]] = []
        for first, stop in runs(walk.quiet[:, player]):
            while stop - 1 - first >= TRIP_S[0] / _core.FOOTSTEP_S:
                last = min(first + int(rng.uniform(*TRIP_S) / _core.FOOTSTEP_S), stop - 1)
                top_speed = walk.top_speeds_m_s[first:last, player].max() / self._design.full_m_s
                told = rng.random() < 0.5 and top_speed < 1
                trips.append((first, last, top_speed if told else 1, rng.random() < FRESH_SHARE, rng.random() < 0.5))
                first = last
        return trips
