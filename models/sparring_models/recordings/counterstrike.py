"""Convert the Counter-Strike 2 fights to the recording format."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel, FiniteFloat, ValidationError

from sparring.arrays import Array
from sparring.errors import describe_invalid
from sparring.protocol import columns as c
from sparring_models.recordings import counterstrike_inputs as inputs
from sparring_models.recordings.episode import Episode, Split, runs
from sparring_models.recordings.table import RecordingError

CREDIT = (
    "Counter-Strike 2 matches converted from the match exports in github.com/Starfie1d1272/cs2-demo-analysis-kit "
    "(commit e302bec7, MIT licence). The licence is that repository's grant: it does not speak for the players, the "
    "tournaments or Valve. Player names are replaced by codes, but the matches are public."
)
GROUP = "tactical"
UNITS_PER_METRE = 39.37
EYE_UNITS, HEIGHT_UNITS = 64, 72
SEEN_LATE_TICKS = 2
"""A view fits best the enemy of so many ticks before, which is where the player's screen showed them."""
VELOCITY_TICKS = 4
"""Positions are whole units, so one tick's change is too coarse for a velocity."""
BLIND_S = 1.0
"""A flash with less than this left to run has faded enough to see through."""
SHORTEST_TICKS = 16
GUNS = ("rifle", "sniper", "smg", "pistol", "shotgun", "machine_gun")
_NUMBERS = (
    "slot", "segment", "tick", "yaw", "pitch", "x", "y", "z", "shot", "hit", "spray", "kill", "died", "flashed_s",
    "clear_est", "smoked_est", "opp_est", "foe",
)  # fmt: skip
_TEXT = ("player", "weapon", "weapon_class")

Columns = dict[str, Array]


class _Match(BaseModel):
    match: str
    split: Split
    minutes_alive_64hz: float


class _Kick(BaseModel):
    weapon: str
    spray: FiniteFloat
    yaw: FiniteFloat
    pitch: FiniteFloat


Row = TypeVar("Row", bound=BaseModel)


def read_matches(folder: Path) -> Iterator[tuple[str, list[Episode]]]:
    """Each match that has fights, cut into episodes in which a player has a gun and an enemy to aim it at."""
    matches = [match for match in read_rows(folder / "matches.csv", _Match) if match.minutes_alive_64hz > 0]
    if not matches:
        raise RecordingError(f"{folder / 'matches.csv'} lists no match with fights at 64 Hz")
    recoil: inputs.Recoil = defaultdict(list)
    for kick in read_rows(folder / "recoil.csv", _Kick):
        recoil[kick.weapon].append((kick.spray, kick.yaw, -kick.pitch))
    for match in matches:
        path = folder / "fights" / f"{match.match}.parquet"
        fights = read_columns(path, _NUMBERS, _TEXT, "fights")
        if not (episodes := list(_episodes(path.stem, match.split, fights, recoil))):
            raise RecordingError(f"{path}: nobody has a gun and an enemy to aim it at")
        yield path.stem, episodes


def read_rows(path: Path, kind: type[Row]) -> Iterator[Row]:
    if not path.is_file():
        raise RecordingError(f"{path.parent} has no {path.name}, so it is not the folder of Counter-Strike tables")
    try:
        rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
        yield from (kind.model_validate(row) for row in rows if any(row.values()))
    except ValidationError as error:
        raise RecordingError(f"{path}, row {rows.line_num}, column {describe_invalid(error)}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise RecordingError(f"{path}: not CSV in UTF-8: {error}") from error


def read_columns(path: Path, numbers: Sequence[str], text: Sequence[str], kind: str) -> Columns:
    """Those columns of a table of that kind, in order of segment and tick."""
    try:
        table = parquet.ParquetFile(path).read()
        needed = dict.fromkeys((*numbers, *text, "segment", "tick"))
        if missing := [name for name in needed if name not in table.column_names]:
            raise RecordingError(f"{path}: missing columns: {', '.join(missing)}")
        if blank := [name for name in needed if table[name].null_count or not len(table)]:
            raise RecordingError(f"{path}: the column {blank[0]} has blanks, or no rows")
        table = table.sort_by([("segment", "ascending"), ("tick", "ascending")])
        columns = {name: np.asarray(table[name].cast("float64")) for name in numbers}
    except (pa.ArrowException, OSError) as error:
        raise RecordingError(f"{path}: not a readable table of {kind}: {error}") from error
    return columns | {name: np.asarray(table[name].cast("string")) for name in text}


def _episodes(match: str, split: Split, raw: Columns, recoil: inputs.Recoil) -> Iterator[Episode]:
    states = c.blank_states(len(raw["tick"]))
    feet = np.stack([raw[axis] for axis in "xyz"], axis=1)
    segments = np.split(np.arange(len(states)), np.flatnonzero(np.diff(raw["segment"])) + 1)
    for rows in segments:
        states[rows] = _own_states({name: values[rows] for name, values in raw.items()}, feet[rows], recoil)
    _add_targets(states, raw, feet)
    for rows in segments:
        for start, stop in runs(states[rows, c.TARGET_ID] >= 0):
            if stop - start >= SHORTEST_TICKS:
                kept = rows[start:stop]
                tick = raw["tick"][kept]
                yield Episode(
                    name=f"{match}/{raw['slot'][kept[0]]:.0f}/{tick[0]:.0f}",
                    player=raw["player"][kept[0]],
                    split=split,
                    time_s=tick / inputs.TICK_RATE,
                    states=states[kept],
                    engagement=np.where(raw["foe"][kept] >= 0, 0, -1),
                    credit=CREDIT,
                    group=GROUP,
                )


def _own_states(raw: Columns, feet: Array, recoil: inputs.Recoil) -> Array:
    """One segment's states, but for the target."""
    states = c.blank_states(len(feet))
    states[:, c.YAW], states[:, c.PITCH] = raw["yaw"], -raw["pitch"]
    states[:, c.EYE] = (feet + np.array([0, 0, EYE_UNITS])) / UNITS_PER_METRE
    now = np.arange(len(feet))
    before = np.maximum(now - VELOCITY_TICKS, 0)
    ticks = np.maximum(now - before, 1)[:, None]
    states[:, c.VELOCITY] = (feet - feet[before]) / ticks * inputs.TICK_RATE / UNITS_PER_METRE
    # A shot was aimed with the angles of the row before its own, and moves there.
    shot, hit, spray = (np.append(raw[name][1:], 0) for name in ("shot", "hit", "spray"))
    gun, kind = (np.append(raw[name][1:], raw[name][-1]) for name in ("weapon", "weapon_class"))
    states[:, c.FIRED], states[:, c.HIT], states[:, c.KILL], states[:, c.DIED] = shot, hit, raw["kill"], raw["died"]
    states[:, c.FIRE] = inputs.trigger(shot > 0, kind)
    states[:, c.RECOIL] = inputs.recoil(spray, gun, recoil)
    states[:, c.MOVE], states[:, c.JUMP] = inputs.movement(feet, raw["yaw"]), inputs.jump(feet[:, 2])
    states[:, c.PROJECTILE] = 0
    return states


def _add_targets(states: Array, raw: Columns, feet: Array) -> None:
    """The enemy whom the player went on to fight, or else the one in sight nearest the crosshair, while they live."""
    enemy = np.where(raw["foe"] >= 0, raw["foe"], raw["opp_est"]).astype(np.int64)
    tick, slot = (raw[name].astype(np.int64) for name in ("tick", "slot"))
    row_at = np.full((tick.max() + 1, slot.max() + 1), -1, np.int32)
    row_at[tick, slot] = np.arange(len(tick))
    theirs = row_at[np.maximum(tick - SEEN_LATE_TICKS, 0), enemy]
    aiming = (enemy >= 0) & (theirs >= 0) & np.isin(raw["weapon_class"], GUNS)
    clear = raw["clear_est"].astype(np.int64) & ~raw["smoked_est"].astype(np.int64)

    states[:, c.TARGET_ID] = np.where(aiming, enemy, -1)
    states[:, c.TARGET] = (feet[theirs] + np.array([0, 0, HEIGHT_UNITS / 2])) / UNITS_PER_METRE
    states[:, c.TARGET_VELOCITY] = states[theirs, c.VELOCITY]
    states[:, c.TARGET_HEIGHT] = HEIGHT_UNITS / UNITS_PER_METRE
    states[:, c.VISIBLE] = (clear >> np.maximum(enemy, 0) & 1) * (raw["flashed_s"] < BLIND_S)
