"""`sparring import`, and the doctor's check on whatever `train` and `evaluate` read."""

import subprocess
import sys

import numpy as np
import pytest

from sparring.local import local_server
from sparring.protocol import columns as c
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.options import Logs
from sparring_models.recordings.table import EYE, TARGET, RecordingError
from sparring_models.recordings.tables import spill
from tests.doctor.games import CASES, invented_play
from tests.models.logs import assert_same, changed, renamed, rows_of, write
from tests.support.command import sparring

GOOD = rows_of("ada", seconds=30)


def centimetres(rows):
    return changed(rows, **{name: lambda row, name=name: row[name] and row[name] * 100 for name in (*EYE, *TARGET)})


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return load_recordings([write(tmp_path_factory.mktemp("clean") / "log.csv", GOOD)])


@pytest.mark.parametrize("engine", ["source", "unreal", "unity", "godot"])
def test_a_games_own_numbers_are_refused_with_the_flag_that_converts_them(tmp_path, clean, engine):
    log, out = write(tmp_path / "log.csv", rows_of("ada", seconds=30, engine=engine)), tmp_path / "new" / "out"
    assert f"Read it with --engine {engine}." in sparring("import", log, "--out", out, fails=True)
    assert not out.parent.exists()
    sparring("import", log, "--engine", engine, "--out", out)
    assert_same(load_recordings([out]), clean, atol=0.01)
    assert_same(Logs(engine).read([out]), clean, atol=0.01)


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_centimetres_stop_training_and_evaluation(tmp_path, command):
    said = sparring(command, write(tmp_path / "log.csv", centimetres(GOOD)), "--out", tmp_path / "out", fails=True)
    assert "lengths look like centimetres" in said
    assert "--units-per-metre 100" in said
    assert not (tmp_path / "out").exists()


def test_what_was_imported_unchecked_can_still_be_converted(tmp_path, clean):
    sparring("import", write(tmp_path / "log.csv", centimetres(GOOD)), "--no-check", "--out", tmp_path / "out")
    assert_same(Logs(units_per_metre=100).read([tmp_path / "out"]), clean, atol=1e-4)


def test_a_needless_engine_is_named(tmp_path):
    with pytest.raises(RecordingError, match="looks right without --engine"):
        Logs("unreal").read([write(tmp_path / "log.csv", GOOD)])


def test_one_bad_file_or_player_among_good_ones_is_named(tmp_path):
    bad = centimetres(rows_of("cy", 9, seconds=5))
    for name in "abd":
        write(tmp_path / "logs" / f"{name}.csv", GOOD)
    write(tmp_path / "logs" / "c.csv", bad)
    with pytest.raises(RecordingError, match=r"^\S+c\.csv: the doctor"):
        Logs().read([tmp_path / "logs"])
    assert "c.csv: 5 s of play" in sparring("doctor", tmp_path / "logs", fails=True)
    with pytest.raises(RecordingError, match="player 'cy': the doctor"):
        Logs().read([write(tmp_path / "all.csv", GOOD + bad)])


def test_too_little_play_to_check_is_only_a_warning(tmp_path, caplog):
    assert len(Logs().read([write(tmp_path / "log.csv", GOOD[:50])])) == 1
    assert "the doctor cannot tell" in caplog.text


def test_a_journals_wrong_hello_is_corrected_by_the_flag(tmp_path):
    with local_server("--record", str(tmp_path / "play")) as (url, _):
        CASES["unreal declared as source"].send(url, [invented_play(seconds=30)])
    with pytest.raises(RecordingError, match="--engine unreal"):
        Logs().read([tmp_path / "play"])
    sparring("import", tmp_path / "play", "--engine", "unreal", "--out", tmp_path / "out")
    [episode] = load_recordings([tmp_path / "out"])
    np.testing.assert_allclose(episode.states[:, 1:10], invented_play(seconds=30)[1][:, 1:10], atol=1e-3)


def test_columns_buttons_and_ticks_are_mapped_by_name(tmp_path, clean):
    names = {"yaw": "ViewYaw", "time": "Frame", "fire": "LMB", "eye_x": "Cam.X", "eye_y": "Cam.Y", "eye_z": "Cam.Z"}
    rows = changed(GOOD, time=lambda row: round(row["time"] * 50), Dash=lambda row: row["time"] < 1)
    rows = changed(renamed(rows, lambda name: names.get(name, name)), yaw=lambda _: 0, R=lambda row: row["LMB"])
    command = "import", write(tmp_path / "log.csv", rows), "--out", tmp_path / "out"
    mapping = "--column=yaw=viewyaw", "--column=time=Frame", "--column=eye=Cam", "--button=fire=LMB"
    assert "--column time=COLUMN" in sparring(*command, fails=True)
    assert "--time-unit" in sparring(*command, *mapping, fails=True)
    assert "no log has the column 'melee'" in sparring(*command, *mapping, "--button=melee", fails=True)
    said = sparring(*command, *mapping, "--time-unit=1/50", "--button=dash", "--button=reload=R")
    assert "Buttons: dash, fire, reload" in said
    [episode] = load_recordings([tmp_path / "out"])
    assert_same([episode], clean, atol=1e-4)
    assert episode.buttons["dash"].tolist() == (episode.time_s < 1).tolist()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--column=yaww=a", "NAME is one of"),
        ("--button=Re load", "--button Re load: "),
        ("--button=dash=move_right", "is neither 0 nor 1"),
        ("--time-unit=1/0", "such as 1/64"),
    ],
)
def test_a_bad_option_is_named(tmp_path, option, cause):
    assert cause in sparring(
        "import", write(tmp_path / "a.csv", GOOD[:200]), option, "--out", tmp_path / "o", fails=True
    )


def test_the_summary_counts_an_episode_that_is_written_in_pieces_once(tmp_path, monkeypatch, clean):
    monkeypatch.setattr(spill, "RANGE_ROWS", 700)
    said = sparring("import", write(tmp_path / "log.csv", GOOD + rows_of("../b\x1b", 1, 6)), "--out", tmp_path / "out")
    lines = [line.split()[:-1] for line in said.splitlines()]
    assert lines[1:4] == [["'../b\\x1b'", "1", "0.1", "1"], ["ada", "1", "0.5", "1"], ["2", "players", "2", "0.6", "2"]]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["log.parquet"]
    assert_same(load_recordings([tmp_path / "out"])[1:], clean, atol=1e-4)


def test_nothing_is_overwritten_mixed_or_left_half_written(tmp_path):
    logs, out = tmp_path / "logs", tmp_path / "out"
    for folder in "ab":
        write(logs / folder / "log.csv", GOOD[:100])
    assert "--out is within" in sparring("import", logs, "--out", logs / "out", fails=True)
    assert "is not empty" in sparring("import", logs / "a" / "log.csv", "--out", logs / "a", fails=True)
    out.mkdir()
    bad = write(logs / "z.csv", [*GOOD[:9], GOOD[9] | {"yaw": "left"}])
    assert "z.csv, row 11, column yaw" in sparring("import", logs, "--out", out, fails=True)
    assert not list(out.iterdir())
    bad.unlink()
    sparring("import", logs, "--out", out)
    assert sorted(path.name for path in out.iterdir()) == ["log-2.parquet", "log.parquet"]
    assert "is not empty" in sparring("import", logs, "--out", out, fails=True)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_log_and_torch_is_not_needed(tmp_path):
    script = (
        "import sys; sys.modules['torch'] = None; import tracemalloc; from sparring.cli import main;"
        "import sparring_models.recordings.tables.mixed; tracemalloc.start(); main(standalone_mode=False);"
        "print(tracemalloc.get_traced_memory()[1])"
    )
    rows = 1_200_000
    with (tmp_path / "log.csv").open("w") as file:
        file.write("player,episode,time,yaw,pitch,eye_x,eye_y,eye_z,target_id,target_x,target_y,target_z,visible\n")
        file.writelines(f"a,1,{tick / 50},0,0,0,0,0,1,1,0,0,1\n" for tick in np.random.default_rng(0).permutation(rows))
    command = sys.executable, "-c", script, "import", tmp_path / "log.csv", "--no-check", "--out", tmp_path / "out"
    *said, peak = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert said[1].split()[:3] == ["a", "1", "400.0"]
    assert int(peak) < rows * c.WIDTH * 8 * 0.7
