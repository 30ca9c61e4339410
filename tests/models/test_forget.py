"""Removing a player on request."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pyarrow import csv, parquet

from sparring.aim.bundle import load_bundle
from sparring.cli import main
from sparring.local import local_server
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from tests.support.bundles import copy_bundle
from tests.support.command import sparring
from tests.support.players import episode
from tests.support.wire import match, tick

FIXTURES = Path(__file__).parents[1] / "fixtures"
GONE = 'Zoë, "the" third'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_same_but_for(player, before, after):
    before = [each for each in before if each.player != player]
    assert [each.player for each in after] == [each.player for each in before]
    for old, new in zip(before, after, strict=True):
        np.testing.assert_array_equal(new.states, old.states)
        np.testing.assert_equal(dict(new.buttons), dict(old.buttons))


def test_a_player_goes_from_every_kind_of_recording_and_the_others_stay_whole(tmp_path):
    with local_server("--record", tmp_path / "journals") as (url, _), match(url) as wire:
        wire.spawn({"id": 1, "player": GONE}, {"id": 2**60, "player": "bo"})
        for number in range(6):
            wire.ask(tick(number, [1, 2**60], yaw=[number, -number], buttons=[["dash"], ["reload"]]))
        wire.ask(tick(6, [1]))
    write_parquet(tmp_path / "both.parquet", [episode(GONE, 1, 0), episode("bo", 1, 1), episode(GONE, 1, 2)])
    write_parquet(tmp_path / "alone.parquet", [episode(GONE, 1, 3)])
    table = parquet.read_table(tmp_path / "both.parquet")
    parquet.write_to_dataset(table.replace_schema_metadata(), tmp_path / "lake", partition_cols=["player"])
    csv.write_csv(table, tmp_path / "log.csv", csv.WriteOptions(delimiter=";"))
    text = b"\xef\xbb\xbfPlaytest\r\n" + (tmp_path / "log.csv").read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "log.csv").write_bytes(text)
    (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(text.replace(b'"player"', b"PlayerName")))
    before, files = load_recordings([tmp_path]), contents(tmp_path)

    refused = CliRunner().invoke(main, ["forget", GONE, str(tmp_path)], input="n\n")
    assert "both.parquet: remove their 60 rows, and keep 30" in refused.output
    assert contents(tmp_path) == files

    assert "from 6 of the files" in sparring("forget", "Zoe\u0308" + GONE[3:], tmp_path, "--yes")
    assert_same_but_for(GONE, before, load_recordings([tmp_path]))
    assert (tmp_path / "log.csv").read_bytes() == b"".join(
        line for line in text.splitlines(keepends=True) if b"third" not in line
    )
    assert not [path for path in tmp_path.rglob("*") if "third" in path.name or path.name.startswith(".")]
    assert not any(b"third" in content for content in contents(tmp_path).values())
    assert "there is no player" in sparring("forget", GONE, tmp_path, "--yes", fails=True)


@pytest.mark.parametrize("name", ["journal-v1.msgpack", "recording-v1.csv", "recording-v1.parquet"])
def test_a_released_recording_can_be_emptied_a_player_at_a_time(name, tmp_path):
    path = Path(shutil.copy(FIXTURES / name, tmp_path))
    for player in sorted({each.player for each in load_recordings([path])}):
        before = load_recordings([path])
        sparring("forget", player, path, "--yes")
        assert_same_but_for(player, before, load_recordings([path]) if path.exists() else [])
    assert not path.exists()


def test_a_file_that_cannot_be_read_is_named_and_kept(tmp_path):
    write_parquet(tmp_path / "good.parquet", [episode("ada"), episode("bo")])
    (tmp_path / "bad.parquet").write_bytes(b"ada")
    output = sparring("forget", "ada", tmp_path, "--yes", fails=True)
    assert "bad.parquet: It was not checked: not a readable Parquet file" in output
    assert (tmp_path / "bad.parquet").exists()
    assert [each.player for each in load_recordings([tmp_path / "good.parquet"])] == ["bo"]


def test_a_model_loses_the_identity_and_says_what_the_network_keeps(tmp_path):
    bundle, base = copy_bundle(tmp_path / "model"), load_bundle("compact").manifest
    assert "What remains" not in sparring("forget", "qw05", bundle, "--yes"), "only their style was ever fitted"
    high = base.identities[0]
    gone = high.members[0]
    assert "weights still hold what it learned" in sparring("forget", gone, bundle, "--yes", fails=True)
    manifest = load_bundle(bundle).manifest
    assert not any(name in (bundle / "manifest.json").read_text() for name in ("qw05", gone))
    styles = {identity.name: identity.style for identity in manifest.identities}
    assert styles["high"].vector == pytest.approx(np.mean([styles[n].vector for n in high.members[1:]], 0), abs=1e-4)
    assert len(styles["high"].mice) == len(styles["low"].mice) == len(high.style.mice) - 1
    assert manifest.identities[2] == base.identities[2]
    assert b"identity_style" not in (bundle / "weights.safetensors").read_bytes()
    with local_server("--model", bundle) as (url, _), match(url) as wire:
        assert wire.spawn({"id": 1, "identity": gone}, {"id": 2, "identity": "random"}, 3)["ids"] == [2, 3]

    write_parquet(tmp_path / "play.parquet", [episode("ada")])
    sparring(
        "train", tmp_path / "play.parquet", "--from", bundle, "--out", tmp_path / "run", "--steps", 1, "--batch", 2
    )
    assert "training run has their name" in sparring("forget", "ada", tmp_path / "run", fails=True)
