"""A log as a studio keeps it reads as the clean one does, or says why not."""

import gzip
import uuid
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from sparring.protocol import columns as c
from sparring_models.recordings import load
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.options import Logs
from sparring_models.recordings.table import TARGET, RecordingError
from sparring_models.recordings.tables import spill, spreadsheet
from tests.models.logs import as_csv, assert_same, changed, renamed, rows_of, shuffled, without, write
from tests.support.data import data_folder

ROWS = rows_of("ada") + rows_of("bo", 1)
START = datetime(2024, 2, 29, 23, 59, 58, tzinfo=UTC)
WEST = timezone(timedelta(hours=-5))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return load_recordings([write(tmp_path_factory.mktemp("clean") / "log.csv", ROWS)])


@pytest.fixture
def read(tmp_path):
    def read(content, name="log.csv", **options):
        text = as_csv(content) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Logs(check=False, **options).read([tmp_path / name])

    return read


def stamp(row):
    return START + timedelta(seconds=row["time"])


def nobody_as(word):
    return [row | dict.fromkeys(["target_id", *TARGET, "visible"] * (row["target_id"] < 0), word) for row in ROWS]


def targets_as(name):
    return changed(ROWS, target_id=lambda row: None if row["target_id"] < 0 else name(row["target_id"]))


def timed(time):
    return changed(ROWS, time=time)


KINDS = {
    "shuffled": shuffled(ROWS),
    "interleaved": sorted(ROWS, key=lambda row: row["time"]),
    "sent twice": ROWS[:100] + ROWS[50:],
    "all twice and shuffled": shuffled(ROWS * 2),
    **{f"no target as {word!r}": nobody_as(word) for word in ("", "NULL", "null", "\\N", "NA", "None")},
    "names as targets": targets_as(lambda id_: f"BP_Enemy_C_{id_}.Mesh"),
    "GUIDs as targets": targets_as(lambda id_: uuid.UUID(int=id_ + 7)),
    "unsigned ids": targets_as(lambda id_: 2**64 - 2 - id_),
    "PascalCase": renamed(ROWS, lambda name: name.title().replace("_", "")),
    "camelCase": renamed(ROWS, lambda name: name[0] + name.title().replace("_", "")[1:]),
    "UPPER-KEBAB": renamed(ROWS, lambda name: name.upper().replace("_", "-")),
    "dotted": renamed(ROWS, lambda name: name.replace("_", ".")),
    "t and f": changed(ROWS, fire=lambda row: "ft"[row["fire"]], visible=lambda row: "FT"[row["visible"]]),
    "ISO with no zone": timed(lambda row: stamp(row).replace(tzinfo=None).isoformat()),
    "ISO in two zones": timed(lambda row: stamp(row).astimezone(WEST if row["fire"] else UTC).isoformat(" ")),
    "BigQuery's": timed(lambda row: f"{stamp(row):%F %T.%f} UTC"),
    "Unreal's": timed(lambda row: f"{stamp(row):%Y.%m.%d-%H.%M.%S:%f}"[:-3]),
    "a clock": timed(lambda row: f"9:30:{row['time']:05.2f}"),
    "milliseconds": timed(lambda row: round(row["time"] * 1000)),
    "epoch ms": timed(lambda row: round(stamp(row).timestamp() * 1e3)),
    "epoch us": timed(lambda row: round(stamp(row).timestamp() * 1e6)),
    "timestamp for time": renamed(ROWS, lambda name: {"time": "Timestamp"}.get(name, name)),
    "dates as episodes": changed(ROWS, episode=lambda _: "2024-02-29"),
    "columns like ours": changed(ROWS, skill=lambda _: 1500, hits=lambda _: 3, fires=lambda _: "a\n,b"),
    "padded names": changed(ROWS, player=lambda row: row["player"] + "\0" * row["fire"]),
    "joined files": as_csv(ROWS[:200]) + "\ufeff" + as_csv(ROWS[200:]),
    "no last newline": as_csv(ROWS).rstrip(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_messy_csv_reads_as_the_clean_one(read, clean, kind):
    assert_same(read(KINDS[kind]), clean)


@pytest.mark.parametrize("kind", ["all twice and shuffled", "columns like ours", "names as targets", "epoch ms"])
def test_a_log_that_is_read_in_many_blocks_and_kept_on_disk_is_the_same(read, clean, monkeypatch, kind):
    monkeypatch.setattr(spreadsheet, "BLOCK_CELLS", 1000)
    monkeypatch.setattr(spill, "RANGE_ROWS", 100)
    monkeypatch.setattr(load, "IN_MEMORY_BYTES", 1000)
    episodes = read(KINDS[kind])
    assert_same(episodes, clean)
    assert [each.engagement.tolist() for each in episodes] == [each.engagement.tolist() for each in clean]


PARQUET_TYPES = {
    "timestamp": ("time", stamp, pa.timestamp("ns", "America/New_York")),
    "duration": ("time", lambda row: timedelta(seconds=row["time"]), pa.duration("ms")),
    "date": ("episode", lambda _: date(2024, 2, 29), pa.date32()),
    "decimal": ("yaw", lambda row: Decimal(str(row["yaw"])), pa.decimal128(9, 4)),
    "dictionary": ("player", lambda row: row["player"], pa.dictionary(pa.int8(), pa.string())),
    "uint64": ("target_id", lambda row: None if row["target_id"] < 0 else 2**63 + row["target_id"], pa.uint64()),
    "GUID": (
        "target_id",
        lambda row: None if row["target_id"] < 0 else bytes([200 + row["target_id"]] * 16),
        pa.uuid(),
    ),
    "text": ("fire", lambda row: "ft"[row["fire"]], pa.large_string()),
    "all null": ("recoil_yaw", lambda _: None, pa.null()),
    "a list of its own": ("items", lambda _: [1, 2], pa.list_(pa.int8())),
}


@pytest.mark.parametrize("kind", PARQUET_TYPES)
def test_parquet_of_any_types_reads_as_the_clean_csv(tmp_path, clean, kind):
    name, value, type_ = PARQUET_TYPES[kind]
    table = pa.Table.from_pylist(without(ROWS, name)).append_column(name.upper(), pa.array(map(value, ROWS), type_))
    parquet.write_table(table, tmp_path / "log.parquet")
    assert_same(load_recordings([tmp_path]), clean)


def write_part(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(without(rows, "player")), path)


def test_partitioned_parquet_is_one_table(tmp_path, clean, caplog):
    for at in range(6):
        player = ("ada", "bo")[at % 2]
        theirs = [row for row in ROWS if row["player"] == player][at // 2 :: 3]
        write_part(tmp_path / f"shard={at % 3}" / f"player={player}" / f"part-{at}.snappy.parquet", theirs)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "._SUCCESS.crc").touch()
    assert_same(load_recordings([tmp_path]), clean)
    assert "not reading" not in caplog.text


def test_partitions_that_reuse_an_episodes_name_stay_apart(tmp_path):
    for day in (1, 2):
        for at, rows in enumerate((rows_of("", day)[:120], rows_of("", day)[120:])):
            write_part(tmp_path / f"day={day}" / "player=a%2Fb" / f"part-{at}.parquet", rows)
    found = [(each.player, each.name, len(each.time_s)) for each in load_recordings([tmp_path])]
    assert found == [("a/b", "day=1/1", 200), ("a/b", "day=2/1", 200)]


def test_gzip_is_read_once_and_other_files_are_named(tmp_path, clean, caplog):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(write(tmp_path / "a.csv", ROWS[:200]).read_bytes()))
    (tmp_path / "b.TSV.GZ").write_bytes(gzip.compress(as_csv(ROWS[200:], "\t").encode()))
    (tmp_path / "c.csv.zip").touch()
    assert_same(load_recordings([tmp_path]), clean)
    assert "not reading 'c.csv.zip'" in caplog.text


@pytest.mark.parametrize("last", ["fire", "eye_z", "player"])
def test_a_last_line_that_is_cut_anywhere_is_left_out_with_a_warning(read, caplog, last):
    rows = changed(ROWS[:30], eye_z=lambda row: f"{row['time'] + 1:.3f}", player=lambda _: "zoë")
    text = as_csv([row | {last: whole[last]} for row, whole in zip(without(rows, last), rows, strict=True)]).encode()
    for cut in (2, 3, 4, 5, 40):
        caplog.clear()
        assert len(read(text[:-cut])[0].time_s) == 29, text[-60:-cut]
        assert "the last line is cut short" in caplog.text


def test_a_gzip_that_is_cut_gives_its_whole_lines(read, clean, caplog):
    packed = gzip.compress(as_csv(ROWS).encode())
    ada, bo = read(packed[:-500], "log.csv.gz")
    assert_same([ada], clean[:1])
    assert 150 < len(bo.time_s) < 200
    assert "is cut short" in caplog.text
    with pytest.raises(RecordingError, match="not readable as gzip"):
        read(ROWS, "plain.csv.gz")


def test_a_row_that_contradicts_an_earlier_one_is_left_out_by_name(read, clean, caplog):
    assert_same(read([*ROWS, ROWS[7] | {"yaw": 1}]), clean)
    assert "row 402: this and others like it, 1 in all, give other values" in caplog.text


def test_rows_of_a_coarse_clock_are_all_kept_in_their_order(read, clean, caplog):
    episodes = read(timed(lambda row: round(row["time"], 1)))
    assert episodes[0].states[:, c.YAW].tolist() == clean[0].states[:, c.YAW].tolist()
    assert "a finer clock" in caplog.text


@pytest.mark.parametrize("late_s", [0, 0.007])
def test_two_rounds_under_one_name_are_not_sorted_into_one(read, late_s):
    second = changed(rows_of("ada", 5), time=lambda row: row["time"] + late_s, round=lambda _: 2)
    rows = changed(ROWS[:200], round=lambda _: 1) + second
    with pytest.raises(RecordingError, match=r"row \d+ and row \d+, column time: .* --column match="):
        read(rows)
    assert [each.name for each in read(rows, columns={"match": "round"})] == ["1/1", "2/1"]


def test_a_file_that_was_copied_is_named(tmp_path, caplog):
    load_recordings([write(tmp_path / name, ROWS) for name in ("log.csv", "log (1).csv")])
    assert caplog.text.count("log (1).csv has play that is also in") == 1


def test_unix_time_in_seconds_stays_as_it_is(read):
    assert read(timed(lambda row: stamp(row).timestamp()))[0].time_s[0] == START.timestamp()


def test_hints_are_given_for_columns_that_may_be_ours_or_buttons(read, caplog):
    read(changed(ROWS, skill=lambda _: 1500, crouched=lambda _: 0, IsReloading=lambda row: int(row["fire"])))
    assert "--column crouch=crouched. To learn 'IsReloading' as a button, pass --button" in caplog.text
    assert "kill=skill" not in caplog.text


def test_the_sample_logs_read_as_the_clean_one():
    folder = data_folder("logs", "The sample logs")
    expected = load_recordings([folder / "clean.csv"])
    for path in {*folder.iterdir()} - {folder / "unreal-units.csv"}:
        for one, other in zip(load_recordings([path]), expected, strict=True):
            rows = len(other.time_s) - (path.stem == "last-line-cut" and one.player == "player-2")
            assert one.time_s == pytest.approx(other.time_s[:rows], abs=1e-3), path
            assert (one.states[:, c.YAW : c.TARGET.stop] == other.states[:rows, c.YAW : c.TARGET.stop]).all(), path
