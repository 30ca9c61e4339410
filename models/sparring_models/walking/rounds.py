"""Recorded walks, eight footsteps a second, from the Counter-Strike rounds or from a studio's recordings."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from pydantic import BaseModel

from sparring import _core
from sparring.arrays import Array, length, wrap_deg
from sparring.errors import SparringError
from sparring.navigation.maps import OFF_MAP_M, Map, load_map
from sparring.navigation.walker.habits import ON_FLOOR_M, SAME_MAP_SHARE
from sparring.protocol import columns as c
from sparring_models.recordings import counterstrike
from sparring_models.recordings.episode import Episode, Split
from sparring_models.recordings.options import Logs

logger = logging.getLogger(__name__)

UNIT_M = 1 / counterstrike.UNITS_PER_METRE
_TICKS = 8
_NUMBERS = ("slot", "round", "tick", "yaw", "x", "y", "z", "shot", "damage_taken", "flashed_s")
_TEXT = ("player", "team", "weapon", "weapon_class")
_CLASS_SPEEDS = {"melee": 250, "bomb": 250, "grenade": 245, "pistol": 240, "smg": 240, "shotgun": 220, "rifle": 225}
_WEAPON_SPEEDS = {"ak47": 215, "galilar": 215, "deagle": 230, "ssg08": 230}
_OTHER_SPEED = 200
_FLOOR_SAMPLES = 200
_SHORTEST_S = 2
_TELEPORT_M_S = 50
_OFF_FLOOR_ADVICE = "check each map's engine and units_per_metre, and that the recordings are in metres with Z up"
_ALIKE_ADVICE = "give one of those maps at a time, with its own recordings"


@dataclass(frozen=True)
class Round:
    """One team's. Each array begins (footsteps, players)."""

    map: str
    split: Split
    players: list[str]
    poses: Array
    """(..., 4) canonical feet and yaw; NaN while the player is not in play."""
    quiet: Array
    """In play, with no shot, damage or blindness."""
    top_speeds_m_s: Array
    """NaN where it is not known."""
    enemy_starts: Array
    """(enemies, 3)"""
    grain_m: float = 0
    """What its positions were rounded to."""
    credit: str = ""


class _Match(BaseModel):
    match: str
    map: str
    split: Split


class _Fit(NamedTuple):
    share: float
    """Of a walk's positions, those that are on a map's floor."""
    height_m: float
    """How high above it they usually are."""


class Walks(NamedTuple):
    rounds: list[Round]
    maps: dict[str, Map]
    specs: dict[str, str]
    """What `--map` would say of each."""


def read_walks(paths: Sequence[Path], specs: Sequence[str], split: Split | None, logs: Logs | None = None) -> Walks:
    """The rounds of one split or of both, and their maps. The Counter-Strike folder brings any that is not given."""
    given, named = _load_maps(specs)
    maps = dict(given)
    tables = [path for path in paths if (path / "rounds").is_dir() and (path / "matches.csv").is_file()]
    rounds: list[Round] = []
    for folder in tables:
        for match in counterstrike.read_rows(folder / "matches.csv", _Match):
            if split in (None, match.split):
                if match.map not in maps:
                    named[match.map] = f"{folder / 'nav' / match.map}.nav.json.gz?{urlencode({'name': match.map})}"
                    maps[match.map] = load_map(named[match.map])
                rounds += _match_rounds(folder / "rounds" / f"{match.match}.parquet", match)
    if others := [path for path in paths if path not in tables]:
        if not specs:
            raise SparringError("walks need the maps that they were recorded on: give each with --map")
        episodes = [
            episode for episode in (logs or Logs()).read(others, fights=False) if split in (None, episode.split)
        ]
        rounds += _episode_rounds(episodes, given)
    return Walks(rounds, maps, named)


def _load_maps(specs: Sequence[str]) -> tuple[dict[str, Map], dict[str, str]]:
    """Each map, and its spec, by name."""
    maps, named = {}, {}
    for spec in dict.fromkeys(specs):
        level = load_map(spec)
        if level.name in maps:
            raise SparringError(f"--map: two maps are named {level.name}; rename one with PATH?name=NAME")
        if level.guessed:
            settings = f"engine={level.engine}&units_per_metre={level.frame.units_per_metre:g}"
            logger.warning("%s does not say whose axes it has; taking it as PATH?%s", spec, settings)
        maps[level.name], named[level.name] = level, spec
    return maps, named


def _match_rounds(path: Path, match: _Match) -> Iterator[Round]:
    raw = counterstrike.read_columns(path, _NUMBERS, _TEXT, "rounds")
    poses = np.column_stack([*(raw[axis] * UNIT_M for axis in "xyz"), raw["yaw"]])
    quiet = (raw["shot"] == 0) & (raw["damage_taken"] == 0) & (raw["flashed_s"] == 0)
    speeds = np.full(len(poses), float(_OTHER_SPEED))
    for column, known in (("weapon_class", _CLASS_SPEEDS), ("weapon", _WEAPON_SPEEDS)):
        for name, speed in known.items():
            speeds[raw[column] == name] = speed
    attacking = raw["team"] == "t"
    for number in np.unique(raw["round"]):
        everyone = np.flatnonzero(raw["round"] == number)
        footstep = np.rint((raw["tick"][everyone] - raw["tick"][everyone].min()) / _TICKS).astype(int)
        for side in np.unique(attacking[everyone]):
            own = attacking[everyone] == side
            rows = everyone[own]
            _, first, player = np.unique(raw["slot"][rows], return_index=True, return_inverse=True)
            row_at = np.full((footstep[own].max() + 1, len(first)), -1)
            row_at[footstep[own], player] = rows
            playing = row_at >= 0
            yield Round(
                match.map,
                match.split,
                raw["player"][rows[first]].tolist(),
                np.where(playing[..., None], poses[row_at], np.nan),
                playing & quiet[row_at],
                speeds[row_at] * UNIT_M,
                poses[everyone[~own & (footstep == 0)], :3],
                UNIT_M,
                counterstrike.CREDIT,
            )


def _episode_rounds(episodes: Sequence[Episode], maps: dict[str, Map]) -> list[Round]:
    """A recording does not name its map or its teams, so each is a walk alone on the map whose floor fits it best."""
    rounds: list[Round] = []
    left_out: Counter[str] = Counter()
    lasting = [episode for episode in episodes if episode.duration_s >= _SHORTEST_S]
    if episodes and not lasting:
        raise SparringError(f"no episode lasts {_SHORTEST_S} s: check that `time` is in seconds, and what `episode` is")
    for episode in lasting:
        at_s = np.arange(episode.time_s[0], episode.time_s[-1], _core.FOOTSTEP_S)
        poses = _poses_at(episode, at_s)
        sample = poses[:: max(len(poses) // _FLOOR_SAMPLES, 1), :3]
        fits = {name: _fit(level, sample) for name, level in maps.items()}
        most = max(fit.share for fit in fits.values())
        best = [name for name, fit in fits.items() if fit.share == most]
        if most < SAME_MAP_SHARE:
            left_out[f"do not stay on the floor of {' or '.join(maps)}: {_OFF_FLOOR_ADVICE}"] += 1
        elif len(best) > 1:
            left_out[f"fit {' and '.join(best)} equally well: {_ALIKE_ADVICE}"] += 1
        else:
            poses[:, 2] -= fits[best[0]].height_m
            rounds.append(_episode_round(episode, maps[best[0]], at_s, poses))
    faults = [f"{count} of {len(episodes)} episodes {reason}" for reason, count in left_out.items()]
    if faults and not rounds:
        raise SparringError("; ".join(faults))
    for fault in faults:
        logger.warning("%s. They are left out", fault)
    return rounds


def _poses_at(episode: Episode, at_s: Array) -> Array:
    """Of the feet if every row has them, or else of the eye."""
    states = episode.states
    body = states[:, c.EYE] if np.isnan(states[:, c.FEET]).any() else states[:, c.FEET]
    yaw = np.unwrap(states[:, c.YAW], period=360)
    poses = np.column_stack([np.interp(at_s, episode.time_s, column) for column in (*body.T, yaw)])
    poses[:, 3] = wrap_deg(poses[:, 3])
    return poses


def _episode_round(episode: Episode, level: Map, at_s: Array, poses: Array) -> Round:
    """A person who is dead, far off the floor or being teleported is not in play."""
    states, time_s = episode.states, episode.time_s

    def during(rows: Array) -> Array:
        footsteps: Array = np.histogram(time_s[rows], np.append(at_s, np.inf))[0] > 0
        return footsteps

    feet = poses[:, :3]
    teleported = length(np.diff(feet, axis=0, append=feet[-1:])) > _TELEPORT_M_S * _core.FOOTSTEP_S
    away = during(states[:, c.HEALTH] == 0) | teleported | (length(feet - level.locate(feet)[1]) > OFF_MAP_M)
    hurt = np.diff(states[:, c.HEALTH], prepend=np.nan) < 0
    in_sight = (states[:, c.VISIBLE] > 0) & (states[:, c.TARGET_ID] >= 0)
    fighting = during((states[:, c.FIRED] > 0) | (states[:, c.FIRE] > 0) | hurt | in_sight)
    return Round(
        level.name,
        episode.split,
        [episode.player],
        np.where(away[:, None], np.nan, poses)[:, None],
        ~(away | fighting)[:, None],
        top_speeds_m_s=np.full((len(at_s), 1), np.nan),
        enemy_starts=np.empty((0, 3)),
        credit=episode.credit,
    )


def _fit(level: Map, positions: Array) -> _Fit:
    offsets = positions - level.locate(positions)[1]
    height_m = float(np.median(offsets[:, 2]))
    on_floor = length(offsets - (0, 0, height_m)) < ON_FLOOR_M
    return _Fit(float(on_floor.mean()) if -0.5 < height_m < 2.5 else 0, height_m)
