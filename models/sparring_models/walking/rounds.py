"""Recorded walks, eight footsteps a second, from the Counter-Strike rounds or from a studio's recordings."""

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
from sparring.navigation.maps import Map, load_map
from sparring.navigation.walker.habits import ON_FLOOR_M, SAME_MAP_SHARE
from sparring.protocol import columns as c
from sparring_models.recordings import counterstrike
from sparring_models.recordings.episode import Episode, Split
from sparring_models.recordings.load import load_recordings

UNIT_M = 1 / counterstrike.UNITS_PER_METRE
_TICKS = 8
_NUMBERS = ("slot", "round", "tick", "yaw", "x", "y", "z", "shot", "damage_taken", "flashed_s")
_TEXT = ("player", "team", "weapon", "weapon_class")
_CLASS_SPEEDS = {"melee": 250, "bomb": 250, "grenade": 245, "pistol": 240, "smg": 240, "shotgun": 220, "rifle": 225}
_WEAPON_SPEEDS = {"ak47": 215, "galilar": 215, "deagle": 230, "ssg08": 230}
_OTHER_SPEED = 200
_FLOOR_SAMPLES = 200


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


class Walks(NamedTuple):
    rounds: list[Round]
    maps: dict[str, Map]
    specs: dict[str, str]
    """What `--map` would say of each."""


def read_walks(paths: Sequence[Path], specs: Sequence[str], split: Split | None) -> Walks:
    """The rounds of one split or of both, and their maps. The Counter-Strike folder brings any that is not given."""
    given = {spec: load_map(spec) for spec in specs}
    maps = {level.name: level for level in given.values()}
    named = {level.name: spec for spec, level in given.items()}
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
        episodes = [episode for episode in load_recordings(others) if split in (None, episode.split)]
        placed = [each for episode in episodes if (each := _episode_round(episode, maps))]
        if episodes and not placed:
            raise SparringError(
                f"no recording stays on the floor of {', '.join(maps)}: check each map's engine and units_per_metre"
            )
        rounds += placed
    return Walks(rounds, maps, named)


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


def _episode_round(episode: Episode, maps: dict[str, Map]) -> Round | None:
    """A recording does not name its map or its teams, so it is a walk alone on the map whose floor fits it best."""
    states, time_s = episode.states, episode.time_s
    at_s = np.arange(time_s[0], time_s[-1], _core.FOOTSTEP_S)
    if len(at_s) < 2:
        return None
    body = c.sent_or(states[:, c.FEET], states[:, c.EYE])
    yaw = np.unwrap(states[:, c.YAW], period=360)
    poses = np.column_stack([np.interp(at_s, time_s, column) for column in (*body.T, yaw)])
    poses[:, 3] = wrap_deg(poses[:, 3])
    sample = poses[:: max(len(poses) // _FLOOR_SAMPLES, 1), :3]
    share, height_m, name = max((*_fit(level, sample), name) for name, level in maps.items())
    if share < SAME_MAP_SHARE:
        return None
    poses[:, 2] -= height_m
    hurt = np.diff(states[:, c.HEALTH], prepend=np.nan) < 0
    in_sight = (states[:, c.VISIBLE] > 0) & (states[:, c.TARGET_ID] >= 0)
    fighting = (states[:, c.FIRED] > 0) | (states[:, c.FIRE] > 0) | hurt | in_sight
    quiet = np.histogram(time_s[fighting], np.append(at_s, np.inf))[0] == 0
    unknown, nobody = np.full((len(at_s), 1), np.nan), np.empty((0, 3))
    return Round(
        name, episode.split, [episode.player], poses[:, None], quiet[:, None], unknown, nobody, 0, episode.credit
    )


def _fit(level: Map, positions: Array) -> tuple[float, float]:
    """The share of the positions that are on its floor, and how high above it they usually are."""
    offsets = positions - level.locate(positions)[1]
    height_m = float(np.median(offsets[:, 2]))
    on_floor = length(offsets - (0, 0, height_m)) < ON_FLOOR_M
    return float(on_floor.mean()) if -0.5 < height_m < 2.5 else 0, height_m
