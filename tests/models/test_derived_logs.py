"""Episodes and targets, from a log of only where everyone was and where they looked."""

import numpy as np
import pytest

from sparring.protocol import columns as c
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.options import Logs
from sparring_models.recordings.table import RecordingError
from sparring_models.recordings.tables import spill
from tests.models.logs import assert_same, changed, renamed, shuffled, without, write


def walker(player, x, y, yaw=0, team="red", late_s=0.0):
    """Four seconds of someone who goes along X at 2 m/s."""
    return [
        {"player": player, "team": team, "time": now_s, "yaw": yaw, "pitch": 0}
        | {"eye_x": x + 2 * now_s, "eye_y": y, "eye_z": 1.6, "fire": 1, "died": 0}
        for now_s in (np.arange(80) / 20 + late_s).tolist()
    ]


ADA, MATE = walker("ada", 0, 0), walker("mate", 15, 0)
AHEAD, ASIDE = walker("ahead", 20, 2, team="blue"), walker("aside", 0, 9, -90, team="blue")
MATCH = ADA + MATE + AHEAD + ASIDE


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: Logs(check=False, **options).read([write(tmp_path / "log.csv", rows)])


def offsets(episode):
    return episode.states[:, c.TARGET] - episode.states[:, c.EYE]


def test_the_target_is_the_enemy_nearest_the_crosshair_and_is_visible_in_front(read, caplog):
    ada, ahead, aside, _ = read(MATCH)
    assert offsets(ada) == pytest.approx(np.tile([20, 2, -0.7], (80, 1)))
    assert offsets(aside) == pytest.approx(np.tile([0, -9, -0.7], (80, 1)))
    assert [each.states[:, c.VISIBLE].mean() for each in (ada, ahead)] == [1, 0]
    assert ada.engagement.max() == 0
    assert "Walls are not known" in caplog.text
    assert offsets(read(without(MATCH, "team"))[0])[0] == pytest.approx([15, 0, -0.7])


def test_it_is_the_same_in_any_order_layout_engine_or_size_of_range(read, tmp_path, monkeypatch):
    expected = read(MATCH)
    assert_same(read(renamed(MATCH, lambda name: name.replace("eye_", "Pos"))), expected)
    unity = changed(
        MATCH, eye_x=lambda row: -row["eye_y"], eye_y=lambda row: row["eye_z"], eye_z=lambda row: row["eye_x"]
    )
    assert_same(read(changed(unity, yaw=lambda row: -row["yaw"]), engine="unity"), expected)
    for rows in (ADA, MATE, AHEAD, ASIDE):
        write(tmp_path / "each" / f"{rows[0]['player']}.csv", rows)
    assert_same(load_recordings([tmp_path / "each"]), expected)
    monkeypatch.setattr(spill, "RANGE_ROWS", 100)
    assert_same(read(shuffled(MATCH * 2)), expected)


def test_clocks_need_not_tick_together(read):
    ada, _ = read(ADA + walker("ahead", 20, 2, team="blue", late_s=0.02))
    assert ada.states[0, c.TARGET_ID] == -1
    assert offsets(ada)[1:, 0] == pytest.approx(20)


def test_a_target_is_kept_until_another_is_clearly_nearer(read):
    wavering = changed(
        ADA, yaw=lambda row: 9 if row["time"] < 1 else -9 if row["time"] >= 3 else np.sin(20 * row["time"])
    )
    ada = read(wavering + AHEAD + walker("twin", 20, -2, team="blue"))[0]
    assert offsets(ada)[:, 1].tolist() == [2] * 60 + [-2] * 20


def test_matches_do_not_see_each_other(read):
    rows = changed(ADA + ASIDE, match_id=lambda _: 1) + changed(ADA + AHEAD, match_id=lambda _: 2)
    assert [offsets(each)[0, 1] for each in read(rows)[:2]] == [9, 2]


def test_a_target_that_is_only_named_is_looked_up(read):
    rows = changed(MATCH, target_id=lambda row: "aside" if row["player"] == "ada" else "")
    ada, ahead, *_ = read(rows)
    assert (offsets(ada)[:, 1] == 9).all()
    assert (ahead.states[:, c.TARGET_ID] == -1).all()


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ({"died": lambda row: row["time"] == 1}, [21, 59]),
        ({"died": lambda row: 1 <= row["time"] < 2}, [21, 40]),
        ({"health": lambda row: 0 if 1 <= row["time"] < 2 else 100}, [20, 40]),
        ({"IsAlive": lambda row: not 1 <= row["time"] < 2}, [20, 40]),
        ({"eye_y": lambda row: 30 * (row["time"] >= 1)}, [20, 60]),
        ({"time": lambda row: row["time"] + (row["time"] >= 1)}, [20, 60]),
    ],
    ids=["death", "dead for a while", "no health", "not alive", "teleport", "gap"],
)
def test_an_episode_ends_and_the_dead_are_nobodys_target(read, change, rows):
    others = [dict.fromkeys(change, 1) | row for row in ADA]
    ada, *lives = read(others + changed(AHEAD, **change))
    assert [len(each.time_s) for each in lives] == rows
    assert len({each.name for each in lives}) == 2
    assert sum(rows) == 80 or (ada.states[21:40, c.TARGET_ID] == -1).all()


def test_centimetres_are_named_and_not_taken_for_teleports(tmp_path):
    rows = changed(MATCH, **{name: lambda row, name=name: 100 * row[name] for name in ("eye_x", "eye_y", "eye_z")})
    with pytest.raises(RecordingError, match="lengths look like centimetres"):
        Logs().read([write(tmp_path / "log.csv", rows)])
