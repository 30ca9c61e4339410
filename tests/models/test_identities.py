"""Which identities a bundle has, and in what order."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from sparring.aim.bundle import BUNDLED, load_bundle
from sparring.protocol.messages import Controls
from sparring_models.evaluation.controllers import Served
from sparring_models.export.identities import Contents, with_default, without
from sparring_models.recordings.parquet import write_parquet
from sparring_models.training.checkpoint import BASE, read_tensors
from tests.support.bundles import edit_manifest
from tests.support.command import sparring
from tests.support.players import episode

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = "--steps", 1, "--batch", 2


def actions(folder, identity):
    act = Served(load_bundle(folder), Controls(identity=identity)).start(2, seed=0)
    return np.array([np.hstack(act(np.tile(state, (2, 1)))) for state in episode("anyone", 0.5).states])


@pytest.mark.parametrize("source", [FIXTURES / "bundle-v4", BUNDLED / "compact"], ids=["tokens", "styles"])
def test_reordering_a_manifest_changes_only_the_default_in_play_and_in_fine_tuning(source, tmp_path):
    turned = Path(shutil.copytree(source, tmp_path / "turned"))
    identities = json.loads((source / "manifest.json").read_text())["identities"]
    edit_manifest(turned, identities=identities[::-1])
    first, last = identities[0]["name"], identities[-1]["name"]
    assert (actions(source, first) != actions(source, last)).any()
    for name in (first, last):
        np.testing.assert_array_equal(actions(turned, name), actions(source, name))
    np.testing.assert_array_equal(actions(turned, None), actions(source, last))

    write_parquet(tmp_path / "play.parquet", [episode("ada")])
    starts = []
    for base in (source, turned):
        sparring("train", tmp_path / "play.parquet", "--from", base, "--out", tmp_path / f"run-{base.name}", *QUICK)
        starts.append(read_tensors(tmp_path / f"run-{base.name}" / BASE))
    for table in ("identity_buttons", "identity_style" if "identity_style" in starts[0] else "identity_token"):
        assert torch.equal(starts[0][table][:-1], starts[1][table][:-1].flip(0))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_others_in_an_older_bundle_play_as_before_when_one_is_taken_out(version, tmp_path):
    source = FIXTURES / f"bundle-v{version}"
    first, second, third = (identity.name for identity in load_bundle(source).manifest.identities)
    with_default(without(Contents.read(source), [first]), third).write(tmp_path)
    assert [identity.name for identity in load_bundle(tmp_path).manifest.identities] == [third, second]
    for name in (second, third):
        np.testing.assert_array_equal(actions(tmp_path, name), actions(source, name))


def test_an_export_can_leave_out_the_bundled_identities_and_set_the_default(tmp_path):
    write_parquet(tmp_path / "play.parquet", [episode(player) for player in ("ada", "bo", "qw01")])
    run, own = tmp_path / "run", tmp_path / "own"
    sparring("train", tmp_path / "play.parquet", "--from", "compact", "--out", run, *QUICK)
    assert "'high' is not one of qw01, ada, bo" in sparring(
        "export", run, "--out", own, "--no-bundled-identities", "--default-identity", "high", fails=True
    )
    assert not own.exists()
    sparring("export", run, "--out", own, "--no-bundled-identities", "--default-identity", "bo")
    sparring("export", run)
    manifest = load_bundle(own).manifest
    assert [identity.name for identity in manifest.identities] == ["bo", "qw01", "ada"]
    assert "osm/quake" in manifest.credit
    np.testing.assert_array_equal(actions(own, None), actions(run / "bundle", "bo"))
    np.testing.assert_array_equal(actions(own, "random"), actions(run / "bundle", "random"))

    write_parquet(tmp_path / "more.parquet", [episode("cy")])
    sparring("train", tmp_path / "more.parquet", "--from", own, "--out", tmp_path / "again", *QUICK)
    assert "['bo', 'qw01', 'ada', 'cy']" in sparring("export", tmp_path / "again", "--no-bundled-identities")
