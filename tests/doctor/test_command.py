"""`sparring doctor` on files and live, with a real server."""

import csv
import re
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sparring.cli import main
from sparring.local import local_server
from sparring.protocol import columns as c
from sparring_models.doctor.diagnose import diagnose
from sparring_models.doctor.report import report
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from sparring_models.recordings.quakeworld import read_matches
from sparring_models.recordings.table import CELLS
from tests.doctor.accuracy import clips
from tests.doctor.games import CASES, invented_play, table

WITHOUT_EXTRAS = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
    "sys.modules.update(dict.fromkeys(['torch', 'pyarrow', 'scipy', 'sklearn', 'matplotlib', 'tqdm']));"
    "from sparring.cli import main; main()"
)
LEAN_DOCTOR = [sys.executable, "-c", WITHOUT_EXTRAS, "doctor"]
SERVED = [
    "a correct source game", "a correct godot game", "pitch negated", "yaw negated", "radians for degrees",
    "degrees for radians", "centimetres for metres", "metres for centimetres", "unreal declared as source",
    "unity declared as unreal", "godot declared as unity",
]  # fmt: skip


def doctor(*arguments):
    result = CliRunner().invoke(main, ["doctor", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def write_csv(path, time_s, states):
    names = ["yaw", "pitch", "target_id", "visible", "fire", "move_right", "target_height"]
    names += [f"{vector}_{axis}" for vector in ("eye", "target") for axis in "xyz"]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["player", "episode", "time", *names])
        cells = states[:, [CELLS[name] for name in names]].round(4)
        writer.writerows(["me", "one", round(now_s, 4), *row] for now_s, row in zip(time_s, cells, strict=True))
    return path


@pytest.fixture(scope="module")
def human_journals(quakeworld, tmp_path_factory):
    """Two minutes of one QuakeWorld duel, sent through a real server once a case, at a sixth of its rate."""
    folder = tmp_path_factory.mktemp("journals")
    duel = next(match for name, match in read_matches(quakeworld) if name == "qw_demo08")
    play = [(time_s[::6], states[::6]) for time_s, states in next(clips(duel, 120))]
    with local_server("--record", str(folder)) as (url, _):
        for name in SERVED:
            CASES[name].send(url, play, player=name)
    return load_recordings([folder])


@pytest.mark.parametrize("name", SERVED)
def test_each_mistake_is_named_in_human_play_that_a_server_recorded(human_journals, name):
    episodes = [episode for episode in human_journals if episode.player == name]
    assert {episode.hello for episode in episodes} == {CASES[name].hello}
    diagnosis = diagnose(episodes, CASES[name].hello)
    assert CASES[name].met_by(diagnosis), report(diagnosis)


def test_a_journal_of_two_hellos_gets_two_reports_without_the_extras(tmp_path):
    with local_server("--record", str(tmp_path)) as (url, _):
        for name in ("unreal declared as unity", "a correct unreal game"):
            CASES[name].send(url, [invented_play()])
    result = subprocess.run([*LEAN_DOCTOR, tmp_path], capture_output=True, text=True)
    assert result.returncode == 3, result.stderr
    assert 'Change the hello to {"engine": "unreal"}' in result.stdout
    assert "This looks right." in result.stdout
    assert doctor(tmp_path, "--engine", "unreal")[0] == 0


def test_live_it_reports_when_the_game_leaves_and_keeps_no_files(tmp_path):
    with subprocess.Popen([*LEAN_DOCTOR, "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            CASES["centimetres for metres"].send(
                re.search(r"ws://\S+", process.stdout.readline())[0], [invented_play()]
            )
            output = process.stdout.read()
        except BaseException:
            process.send_signal(signal.SIGINT)
            raise
    assert 'Change the hello to {"engine": "unity", "units_per_metre": 100}' in output
    assert process.returncode == 3
    assert not list(tmp_path.iterdir())


def test_live_an_interrupt_before_any_play_says_how_to_send_some():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*LEAN_DOCTOR, "--port", "0"], text=True, **pipes) as process:
        assert "Connect your game" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "no play came: spawn a person" in process.communicate()[1]


def test_tables_in_the_recording_format_look_right(tmp_path):
    table_csv = write_csv(tmp_path / "play.csv", *invented_play())
    write_parquet(tmp_path / "play.parquet", load_recordings([table_csv]))
    for path in (table_csv, tmp_path / "play.parquet"):
        code, output = doctor(path)
        assert (code, output.splitlines()[-1]) == (0, "This looks right.")


@pytest.mark.parametrize("engine", ["source", "unreal", "unity", "godot"])
def test_a_table_of_a_games_own_numbers_is_told_its_hello(tmp_path, engine):
    time_s, states = invented_play()
    path = write_csv(tmp_path / "log.csv", time_s, table(CASES[f"a correct {engine} game"].sent(states)))
    code, output = doctor(path)
    assert (code, output.splitlines()[-1]) == (
        3,
        f'If it holds a game\'s own numbers, that game\'s hello is {{"engine": "{engine}"}}',
    )
    assert doctor(path, "--engine", engine)[0] == 0


def test_a_table_keeps_degrees_that_a_server_would_clamp_and_so_gets_the_exact_hello(tmp_path):
    time_s, states = invented_play()
    path = write_csv(tmp_path / "log.csv", time_s, table(CASES["a correct unity game"].sent(states)))
    assert 'Change the hello to {"engine": "unity"}' in doctor(path, "--engine", "godot")[1]


def test_short_play_exits_with_4(tmp_path):
    code, output = doctor(write_csv(tmp_path / "play.csv", *invented_play(seconds=2)))
    assert (code, "Cannot tell" in output) == (4, True)


def test_time_that_is_not_in_seconds_is_converted_or_named(tmp_path):
    time_s, states = invented_play()
    assert doctor(write_csv(tmp_path / "play.csv", time_s * 1000, states))[0] == 0
    assert "--time-unit" in doctor(write_csv(tmp_path / "play.csv", time_s * 30, states))[1]
    assert doctor(tmp_path, "--time-unit", "1/30")[0] == 0
    assert "Send time in seconds" in doctor(write_csv(tmp_path / "play.csv", time_s.round(), states))[1]


def test_what_cannot_be_read_is_named(tmp_path):
    assert "no recorded play" in doctor(tmp_path)[1]
    assert "needs --engine" in doctor("--units-per-metre", 32)[1]
    (tmp_path / "notes.txt").write_text("hello")
    assert "no recordings here" in doctor(tmp_path)[1]
    time_s, states = invented_play(seconds=2)
    states[7, c.PITCH] = 120
    assert "row 9, column pitch" in doctor(write_csv(tmp_path / "play.csv", time_s, states))[1]
