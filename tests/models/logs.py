"""Logs as a studio might keep them: tables of made-up play, and the ways in which they are written."""

import csv
import io

import numpy as np

from sparring.protocol import columns as c
from sparring_models.recordings.table import CELLS, REQUIRED, TARGET
from tests.doctor.games import CASES, invented_play, table

NAMES = [*REQUIRED[3:], "move_forward", "move_right", "fire"]


def rows_of(player, seed=0, seconds=4, engine=None):
    """A dict a row, with numbers as a log rounds them. Some rows have no target."""
    time_s, states = invented_play(seed, seconds, rate=50)
    if engine:
        states = table(CASES[f"a correct {engine} game"].sent(states))
    rows = []
    for now_s, state in zip(time_s, states, strict=True):
        row = {"player": player, "episode": "1", "time": round(float(now_s), 2)}
        row |= {name: round(float(state[CELLS[name]]), 4) for name in NAMES}
        row |= {"target_id": int(state[c.TARGET_ID]), "visible": True, "fire": bool(state[c.FIRE])}
        rows.append(row | (dict.fromkeys(TARGET) | {"target_id": -1, "visible": False} if now_s % 2 < 0.1 else {}))
    return rows


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(as_csv(rows), encoding="utf-8")
    return path


def changed(rows, **columns):
    """Each column's new value is a function of the row."""
    return [row | {name: change(row) for name, change in columns.items()} for row in rows]


def without(rows, *names):
    return [{name: value for name, value in row.items() if name not in names} for row in rows]


def renamed(rows, rename):
    return [{rename(name): value for name, value in row.items()} for row in rows]


def shuffled(rows):
    return [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]


def assert_same(episodes, expected, atol=1e-6):
    assert [each.player for each in episodes] == [each.player for each in expected]
    for one, other in zip(episodes, expected, strict=True):
        np.testing.assert_allclose(one.time_s, other.time_s, atol=1e-6)
        np.testing.assert_allclose(one.states[:, 1:], other.states[:, 1:], atol=atol)
