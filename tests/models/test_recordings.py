import csv
import dataclasses
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from sparring.arrays import bearing_deg, wrap_deg
from sparring.protocol import columns as c
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from sparring_models.recordings.table import REQUIRED, RecordingError
from sparring_models.recordings.timeline import Timeline
from tests.models.logs import assert_same
from tests.support.command import sparring
from tests.support.players import episode

FIXTURES = Path(__file__).parents[1] / "fixtures"
CSV = (FIXTURES / "recording-v1.csv").read_text(encoding="utf-8")


def read_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    return load_recordings([tmp_path])


def test_parquet_keeps_everything(tmp_path):
    written = [dataclasses.replace(episode("crawler", split="validation"), credit="Ours."), episode("zoë", seed=1)]
    write_parquet(tmp_path / "play.parquet", written)
    read = load_recordings([tmp_path, tmp_path / "play.parquet"])
    assert_same(read, written, atol=1e-4)
    assert (read[0].split, read[0].credit, read[1].name) == ("validation", "Ours.", "zoë-1")
    assert (read[0].engagement == written[0].engagement).all()


@pytest.mark.parametrize("name", ["recording-v1.parquet", "recording-v1.csv", "journal-v1.msgpack"])
def test_version_1_files_still_open_whole(name):
    ada, zoe = load_recordings([FIXTURES / name])
    assert (ada.player, zoe.player, len(ada.time_s), len(zoe.time_s)) == ("ada", "zoë", 3, 2)
    assert ada.time_s.tolist() == [0, 0.25, 0.5]
    assert ada.states[1, c.VIEW].tolist() == [12.5, -3.25]
    assert ada.states[1, c.TARGET].tolist() == [1200.5, 2.5, 1]
    assert ada.states[:, c.FIRE].tolist() == [0, 1, 1]
    assert zoe.states[:, c.TARGET_ID].tolist() == [-1, 0]
    assert np.isnan(ada.states[:, c.VELOCITY]).all()


@pytest.mark.parametrize(("name", "cell"), [("health", "100"), ("hurt_by", "a.grenade"), ("health_x", "1")])
def test_a_games_own_column_of_a_name_that_is_now_ours_is_still_ignored(tmp_path, name, cell):
    header, *rows = CSV.splitlines()
    text = "\n".join([f"{header},{name}", *(f"{row},{cell}" for row in rows)])
    assert_same(read_text(tmp_path, text), read_text(tmp_path, CSV))


def with_ids(**ids):
    """A table of one episode, with these columns of ids."""
    rows = range(len(ids["target_id"]))
    return dict.fromkeys(REQUIRED, [1] * len(rows)) | {"time": [row / 4 for row in rows]} | ids


def as_csv(table):
    rows = zip(*([name, *values] for name, values in table.items()), strict=True)
    return "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows)


@pytest.mark.parametrize("kind", ["journal", "csv", "parquet"])
def test_a_games_own_ids_become_small_ones_and_stay_apart(tmp_path, kind):
    table = with_ids(target_id=[2**62, 2**62 + 1, 0, -1, -7], hurt_by=[None, -7, 2**62, -1, None])
    paths = {"journal": FIXTURES / "journal-v2.msgpack", "csv": tmp_path / "a.csv", "parquet": tmp_path / "a.parquet"}
    paths["csv"].write_text(as_csv(table))
    parquet.write_table(pa.table(table), paths["parquet"])
    [loaded] = load_recordings([paths[kind]])
    assert loaded.states[:, c.TARGET_ID].tolist() == [1, 2, 0, -1, 3]
    np.testing.assert_array_equal(loaded.states[:, c.HURT_BY], [np.nan, 3, 1, -1, np.nan])
    assert loaded.states[:, c.TARGET].any(axis=1).tolist() == [True, True, True, False, True]


@pytest.mark.parametrize(("cell", "cause"), [(1e17, "not an id"), (-2.5, "not a whole number")])
def test_an_id_that_may_be_another_is_refused_by_its_row(tmp_path, cell, cause):
    with pytest.raises(RecordingError, match=f"row 3, column target_id: .*{cause}"):
        read_text(tmp_path, as_csv(with_ids(target_id=[2**62, cell])))


def test_a_newer_recording_is_refused_by_version(tmp_path):
    table = parquet.read_table(FIXTURES / "recording-v1.parquet").replace_schema_metadata({"sparring.recording": "2"})
    parquet.write_table(table, tmp_path / "new.parquet")
    with pytest.raises(RecordingError, match="format 2 needs a newer Sparring"):
        load_recordings([tmp_path])


SAVED_FORMS = {
    "byte order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "a sep line and a title": "sep=,\nMatch log, March\n\n" + CSV,
    "empty rows and columns": CSV.replace("\n", ",,\n,,,\n"),
    "capitals and spaces": CSV.replace("target_id", "Target ID").replace("true", "TRUE").replace(",", ", "),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in row) for row in csv.reader(CSV.splitlines())),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_csv_as_a_spreadsheet_saves_it_reads_as_the_clean_one(tmp_path, form):
    assert_same(read_text(tmp_path, SAVED_FORMS[form]), read_text(tmp_path, CSV))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("12.5", "12.5 deg", "row 3, column yaw: '12.5 deg' is not a number"),
        ("1200.5", '"1,200"', "row 3, column target_x: '1,200' is not a number"),
        ("12.5", "", "row 3, column yaw: it is blank"),
        ("12.5", "1e300", "row 3, column yaw: 1e+300 is not a number from"),
        ("-3.25", "120", "row 3, column pitch: 120.0 degrees is past straight up"),
        ("ada,1,0.5,", "ada,1,,", "row 4, column time: it needs a number"),
        ("12.5,", "", "row 3: 13 cells"),
        ("yaw", "yaww", "unknown column 'yaww' (did you mean 'yaw'?)"),
        ("fire", "yaw", "'yaw' appears twice"),
        ("visible", "crouch", "missing columns: visible"),
        (CSV, "", "no header row"),
    ],
)
def test_a_bad_csv_names_the_file_the_row_and_the_column(tmp_path, old, new, cause):
    with pytest.raises(RecordingError, match=r"log\.csv") as error:
        read_text(tmp_path, CSV.replace(old, new))
    assert cause in str(error.value)


def test_a_csv_in_another_encoding_says_how_to_save_it(tmp_path):
    with pytest.raises(RecordingError, match="CSV UTF-8"):
        read_text(tmp_path, CSV, "cp1252")


def test_an_extra_column_and_names_spelled_alike_get_warnings(tmp_path, caplog):
    text = CSV.replace("\n", ",remarks\n").replace("zoë", "ADA")
    assert [each.player for each in read_text(tmp_path, text)] == ["ADA", "ada"]
    assert "ignoring the columns ['remarks']" in caplog.text
    assert "spelled alike" in caplog.text


def test_a_long_silence_breaks_an_episode(tmp_path):
    assert [len(each.time_s) for each in read_text(tmp_path, CSV.replace("ada,1,0.5,", "ada,1,9,"))] == [2, 1, 2]


def test_resampling_turns_the_short_way_round_and_keeps_shots_between_frames():
    person = episode("runner", seconds=0.2)
    person.states[:2, c.YAW], person.states[3, c.FIRED] = (170, -170), 1
    [states] = Timeline([person]).resample(np.array([[0.5, 2, 4, 5]]) / 30)
    assert abs(wrap_deg(states[0, c.YAW])) == pytest.approx(180)
    assert states[:, c.FIRED].tolist() == [0, 0, 1, 0]


def test_the_importer_agrees_with_the_tables_own_errors_and_index(quakeworld, tmp_path):
    sparring("import-quakeworld", quakeworld, "--out", tmp_path)
    assert len(list(tmp_path.iterdir())) == 21
    source = parquet.read_table(quakeworld / "qw_demo19.parquet")
    episodes = load_recordings([tmp_path / "qw_demo19.parquet"])
    assert {(each.player, each.split) for each in episodes} == {("qw02", "validation")}
    states = np.concatenate([each.states for each in sorted(episodes, key=lambda each: each.time_s[0])])
    assert (len(states), states[:, c.DIED].sum(), np.abs(states[:, c.MOVE]).max()) == (41888, 22, 1)
    error = wrap_deg(bearing_deg(states[:, c.TARGET] - states[:, c.EYE]) - states[:, c.VIEW])
    theirs = np.stack([np.asarray(source["yaw_err"]), -np.asarray(source["pitch_err"])], axis=1)
    assert np.abs(wrap_deg(error - theirs))[states[:, c.TARGET_ID] >= 0].max() < 0.2
    without_trigger = np.concatenate([each.states for each in load_recordings([tmp_path / "qw_demo13.parquet"])])
    assert np.isnan(without_trigger[:, c.FIRE]).all()
    assert without_trigger[:, c.FIRED].sum() == 903


def test_a_games_own_buttons_are_columns_of_parquet_and_csv(tmp_path):
    plain = episode("sniper")
    reloading = dataclasses.replace(episode("runner"), buttons={"reload": plain.time_s % 1 < 0.3})
    write_parquet(tmp_path / "play.parquet", [reloading, plain])
    first, second = load_recordings([tmp_path / "play.parquet"])
    assert (first.buttons["reload"].tolist(), second.buttons) == (reloading.buttons["reload"].tolist(), {})
    ada = read_text(tmp_path, CSV.replace("fire", "button_dash"))[0]
    assert ada.buttons["dash"].tolist() == [False, True, True]
