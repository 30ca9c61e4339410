"""Convert the decoded QuakeWorld matches to the recording format."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pyarrow import parquet

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.episode import AFTER_S, BEFORE_S, Episode, Split
from sparring_models.recordings.table import RecordingError

CREDIT = (
    "QuakeWorld matches decoded from the demo files in demo/qwz/testdata of github.com/osm/quake (commit 7b253d2, MIT "
    "licence, copyright 2024 Oscar Linderholm). That repository does not say where the matches came from, so the "
    "licence is the repository's grant and not the players' own. Player names are replaced."
)
UNITS_PER_METRE = 32
EYE_UNITS, CENTRE_UNITS, HEIGHT_UNITS = 22, 4, 56


def read_matches(folder: Path) -> Iterator[tuple[str, list[Episode]]]:
    """Each match in the folder's index, cut into episodes of unbroken play."""
    index = folder / "episodes.csv"
    if not index.is_file():
        raise RecordingError(f"{folder} has no episodes.csv, so it is not the folder of QuakeWorld tables")
    for match in csv.DictReader(index.read_text(encoding="utf-8-sig").splitlines()):
        name = match["episode"]
        table = parquet.read_table(folder / f"{name}.parquet")
        split: Split = "validation" if match["split"] == "validation" else "train"
        raw = {
            column: np.asarray(table[column].cast("float64")) for column in table.column_names[4:] if column != "weapon"
        }
        states, time_s, engagement = (
            _states(raw, np.asarray(table["weapon"].cast("string"))),
            raw["time_s"],
            raw["engagement"],
        )
        engagement = np.where(np.asarray(table["weapon"].cast("string")) == "axe", -1, engagement).astype(np.int64)
        segments = np.split(np.arange(len(table)), np.flatnonzero(np.diff(raw["segment"])) + 1)
        _mark_deaths(states, raw, segments, int(match["deaths"]))
        yield (
            name,
            [
                Episode(
                    f"{name}/{number}", match["player"], split, time_s[rows], states[rows], engagement[rows], CREDIT
                )
                for number, rows in enumerate(segments)
            ],
        )


def _states(raw: dict[str, Array], weapon: Array) -> Array:
    def metres(prefix: str, lift_units: float = 0) -> Array:
        vectors: Array = np.stack([raw[prefix + axis] for axis in "xyz"], axis=1) + np.array([0, 0, lift_units])
        return np.nan_to_num(vectors / UNITS_PER_METRE)

    states = c.blank_states(len(weapon))
    states[:, c.YAW], states[:, c.PITCH] = raw["yaw"], -raw["pitch"]
    states[:, c.EYE], states[:, c.VELOCITY] = metres("", EYE_UNITS), metres("v")
    states[:, c.TARGET], states[:, c.TARGET_VELOCITY] = metres("opp_", CENTRE_UNITS), metres("opp_v")
    states[:, c.TARGET_HEIGHT] = HEIGHT_UNITS / UNITS_PER_METRE
    # Swinging an axe is not aiming.
    states[:, c.TARGET_ID] = np.where(weapon == "axe", -1, raw["opp"])
    states[:, c.VISIBLE] = c.sent_or(raw["opp_visible"], _mid_engagement(raw)) * (states[:, c.TARGET_ID] >= 0)
    states[:, c.PROJECTILE] = np.isin(weapon, ["rocket", "grenade"])
    # These are keys. Their size is a setting of the player's, which the game halves on the frame of the press.
    states[:, c.MOVE] = np.sign(np.stack([raw[name] for name in c.MOVES], axis=1))
    states[:, c.FIRE], states[:, c.JUMP] = raw["fire"], raw["jump"]
    states[:, c.FIRED], states[:, c.KILL] = raw["shot"], raw["kill"]
    return states


def _mid_engagement(raw: dict[str, Array]) -> Array:
    """Stands in for line of sight in the matches that have none: an engagement without its margins."""
    middle = np.zeros(len(raw["time_s"]), bool)
    for number in np.unique(raw["engagement"][raw["engagement"] >= 0]):
        rows = np.flatnonzero(raw["engagement"] == number)
        time_s = raw["time_s"][rows]
        middle[rows] = (time_s >= time_s[0] + BEFORE_S) & (time_s <= time_s[-1] - AFTER_S)
    return middle


def _mark_deaths(states: Array, raw: dict[str, Array], segments: list[Array], deaths: int) -> None:
    """The tables give only a count of deaths. They go to the segments that look most like one: those followed by a
    spawn's health, and among them by the longest pause."""
    ends = np.array([rows[-1] for rows in segments[:-1]], np.int64)
    pause_s = raw["time_s"][ends + 1] - raw["time_s"][ends]
    likeliest = np.lexsort((-pause_s, raw["health"][ends + 1] != 100))
    states[:, c.DIED] = 0
    states[ends[likeliest[:deaths]], c.DIED] = 1
