"""The Counter-Strike fights as a game would tell them to the server, and whom the core would fight in them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from sparring import _core
from sparring.arrays import Array, direction, length
from sparring.protocol.codec import pack
from sparring.protocol.columns import NOBODY, TARGET_ID
from sparring.protocol.engines import Convention
from sparring_models.evaluation.progress import progress
from sparring_models.recordings.counterstrike import BLIND_S, EYE_UNITS, HEIGHT_UNITS, UNITS_PER_METRE
from sparring_models.recordings.counterstrike_inputs import TICK_RATE
from sparring_models.recordings.episode import Split
from sparring_models.recordings.table import RecordingError

MEMORY_S = 5
"""As long as the core remembers an enemy."""
_COLUMNS = (
    "tick", "slot", "team", "yaw", "pitch", "x", "y", "z", "shot", "hit_slot", "flashed_s", "clear_est", "smoked_est",
)  # fmt: skip


@dataclass(frozen=True)
class Fights:
    """One match, canonical. Each array is (rows, players, ...), with a row for each tick that the tables have."""

    tick: Array
    """(rows,) with gaps between fights."""
    alive: Array
    team: Array
    view_deg: Array
    eye: Array
    centre: Array
    shot: Array
    victim: Array
    """Whom each hit on that tick, or NOBODY."""
    sees: Array
    """(rows, players, others) whether the line to that enemy is clear, in any direction."""

    @cached_property
    def distance_m(self) -> Array:
        """(rows, players, others)"""
        return length(self.centre[:, None] - self.eye[:, :, None])

    @cached_property
    def angle_deg(self) -> Array:
        """(rows, players, others) from the crosshair."""
        ahead_m = np.einsum("rpx,rpox->rpo", direction(self.view_deg), self.centre[:, None] - self.eye[:, :, None])
        return np.asarray(np.degrees(np.arccos(np.clip(ahead_m / self.distance_m, -1, 1))))

    @cached_property
    def in_view(self) -> Array:
        """(rows, players, others)"""
        return np.asarray(self.sees & (self.angle_deg <= _core.DEFAULT_FIELD_OF_VIEW_DEG / 2))

    @cached_property
    def age_s(self) -> Array:
        """(rows, players, others) since that one was in view, fired or hurt the player, within this fight."""
        hurt = self.victim[:, None] == np.arange(self.alive.shape[1])[:, None]
        now_s = self.tick[:, None, None] / TICK_RATE
        sensed_s = np.where(self.in_view | self.shot[:, None] | hurt, now_s, -np.inf)
        fights = np.split(sensed_s, np.flatnonzero(np.diff(self.tick) > 1) + 1)
        return np.asarray(now_s - np.concatenate([np.maximum.accumulate(fight) for fight in fights]))

    @cached_property
    def known(self) -> Array:
        """(rows, players, others) the living enemies whom a living player has lately had news of."""
        enemies = (self.team[:, None] != self.team[:, :, None]) & self.alive[:, None] & self.alive[:, :, None]
        return np.asarray(enemies & (self.age_s <= MEMORY_S))

    def since(self, row: int, seconds: float) -> slice:
        """The rows of so long a time, up to and with this one."""
        return slice(int(np.searchsorted(self.tick, self.tick[row] - seconds * TICK_RATE, "right")), row + 1)


def read_fights(folder: Path, split: Split) -> list[Fights]:
    path = folder / "matches.csv"
    if not path.is_file():
        raise RecordingError(f"{folder} has no {path.name}, so it is not the folder of Counter-Strike tables")
    try:
        types = {"match": "string", "split": "string", "minutes_alive_64hz": "float64"}
        index = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types, include_columns=[*types]))
    except pa.ArrowException as error:
        raise RecordingError(f"{path}: not a readable list of matches: {error}") from error
    names = [row["match"] for row in index.to_pylist() if row["split"] == split and row["minutes_alive_64hz"]]
    if not names:
        raise RecordingError(f"{path} lists no {split} match with fights at 64 Hz")
    return [_read_match(folder / "fights" / f"{name}.parquet") for name in names]


def _read_match(path: Path) -> Fights:
    try:
        table = parquet.ParquetFile(path).read()
    except (pa.ArrowException, OSError) as error:
        raise RecordingError(f"{path}: not a readable table of fights: {error}") from error
    for name in _COLUMNS:
        if name not in table.column_names or table[name].null_count or not len(table):
            raise RecordingError(f"{path}: the column {name} is missing, or has blanks")
    raw = {name: np.asarray(table[name]) for name in _COLUMNS}
    tick, row = np.unique(raw["tick"], return_inverse=True)
    slots = np.arange(raw["slot"].max() + 1)

    def spread(values: Array, absent: int = 0) -> Array:
        dense = np.full((len(tick), len(slots), *values.shape[1:]), absent, values.dtype)
        dense[row, raw["slot"]] = values
        return dense

    alive = spread(np.ones(len(row), bool))
    feet = spread(np.column_stack([raw[axis] for axis in "xyz"]))
    clear = (raw["clear_est"] & ~raw["smoked_est"]) * (raw["flashed_s"] < BLIND_S)
    return Fights(
        tick=tick,
        alive=alive,
        team=spread((raw["team"] == "ct").astype(int)),
        view_deg=spread(np.column_stack([raw["yaw"], -raw["pitch"]])),
        eye=(feet + np.array([0, 0, EYE_UNITS])) / UNITS_PER_METRE,
        centre=(feet + np.array([0, 0, HEIGHT_UNITS / 2])) / UNITS_PER_METRE,
        shot=spread(raw["shot"]),
        victim=spread(raw["hit_slot"], NOBODY),
        sees=spread(clear[:, None] >> slots & 1 > 0) & alive[:, None],
    )


def core_targets(fights: Fights) -> Array:
    """(rows, players) whom the core chooses from each player's own view, or NOBODY."""
    convention, tick, roster = Convention("source", 1).core, _core.Tick(), _core.Roster()
    clock, controls = _core.GameClock(1 / TICK_RATE, 0), _core.Controls()
    slots = range(fights.alive.shape[1])
    for slot in slots:
        roster.add(slot, None, 0)
    targets = np.full(fights.alive.shape, NOBODY)
    for row in progress(range(len(targets)), "ticks"):
        if row == 0 or fights.tick[row] > fights.tick[row - 1] + 1:
            perceptions = [_core.Perception() for _ in slots]
        living = np.flatnonzero(fights.alive[row])
        tick.read(pack(_message(fights, row, living)), convention, len(slots))
        clock.advance(tick)
        roster.assign_slots(tick)
        if tick.faults:
            raise RecordingError(f"tick {fights.tick[row]}: the {tick.faults[0][1]} of a player is out of range")
        for place, slot in enumerate(living.tolist()):
            controls.team = fights.team[row, slot].item()
            perceptions[slot].perceive_person(controls, tick, place)
        people = tick.people
        assert people is not None
        targets[row, living] = people[:, TARGET_ID]
    return targets


def _message(fights: Fights, row: int, living: Array) -> dict[str, object]:
    """Everyone hears every shot, and no footsteps."""
    ids, sees = living.tolist(), fights.sees[row].tolist()
    attackers = {victim: slot for slot, victim in enumerate(fights.victim[row].tolist())}
    return {
        "type": "tick",
        "tick": fights.tick[row].item(),
        "id": ids,
        "yaw": fights.view_deg[row, living, 0].tolist(),
        "pitch": (-fights.view_deg[row, living, 1]).tolist(),
        "eye": fights.eye[row, living].tolist(),
        "actors": {
            "id": ids,
            "team": fights.team[row, living].tolist(),
            "position": fights.centre[row, living].tolist(),
        },
        "sees": [[other for other in ids if sees[slot][other]] for slot in ids],
        "hears": [np.flatnonzero(fights.shot[row]).tolist()] * len(ids),
        "hurt_by": [attackers.get(slot, NOBODY) for slot in ids],
    }
