import hashlib
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from sparring import _core
from sparring.aim.bundle import BUNDLED, BundleError, load_bundle
from sparring.aim.runner import Runner
from tests.support.bundles import copy_bundle, edit_manifest, replace_file

FIXTURE = Path(__file__).parents[1] / "fixtures" / "bundle-v1"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(FIXTURE, tmp_path / "bundle"))


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_bundle_of_each_format_still_gives_the_outputs_it_was_made_with(version):
    fixture = FIXTURE.with_name(f"bundle-v{version}")
    bundle = load_bundle(fixture)
    assert bundle.manifest.format == version
    runner, slots = Runner(bundle, 1), np.array([0])
    runner.windows.set_identity(0, 1)
    for frame in range(10):
        outputs = runner.step(slots, np.sin(np.arange(len(bundle.manifest.features)) + frame)[None], np.zeros((1, 2)))
    assert outputs[0] == pytest.approx(json.loads(fixture.with_suffix(".json").read_text()), abs=0.01)


def test_the_bundled_models_have_skill_groups_players_and_credit():
    for name in ("compact", "paper"):
        manifest = load_bundle(name).manifest
        names = [identity.name for identity in manifest.identities]
        assert names[:3] == ["high", "low", "tactical"]
        assert {f"qw{number:02}" for number in (*range(1, 11), 13, 14, 15, 17)} < {*names}
        assert manifest.buttons == ("fire", "jump")
        assert "osm/quake" in manifest.credit
        assert "cs2-demo-analysis-kit" in manifest.credit
    assert (BUNDLED / "compact" / "weights.safetensors").exists()
    assert not (BUNDLED / "paper" / "weights.safetensors").exists()


def test_an_unknown_name_lists_the_bundled_ones():
    with pytest.raises(BundleError, match=r"'compcat' is neither a bundled model \(compact, paper\)"):
        load_bundle("compcat")


def test_a_truncated_graph_is_refused_by_name(folder):
    (folder / "step.onnx").write_bytes((folder / "step.onnx").read_bytes()[:100])
    with pytest.raises(BundleError, match=r"step\.onnx is corrupt"):
        load_bundle(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 5}, "format 5 needs a newer Sparring"),
        ({"format": 3}, "format 3 is for stroke models"),
        ({"features": ["telepathy"]}, "features that this version"),
        ({"thresholds": {"fire": 7}}, "thresholds.fire"),
        ({"identities": [{"name": "one", "skill": 1}]}, "lists 1 identities"),
        ({"identities": [{"name": name, "skill": 1} for name in "aba"]}, "the identity 'a' is listed twice"),
        ({"identities": [{"name": name, "skill": 1, "token": 0} for name in "ab"]}, "the token 0 is listed twice"),
        ({"identities": [{"name": "one", "skill": 1, "token": 3}]}, "names the token 3, but the model has 3"),
        ({"identities": [{"name": "one", "skill": 1, "presses": {"dash": None}}]}, "has presses for 'dash'"),
        ({"buttons": ["fire", "fire"]}, "the button 'fire' is listed twice"),
        ({"buttons": ["fire", "errors"]}, "'errors' cannot be a button"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(folder, changes, cause):
    edit_manifest(folder, **changes)
    with pytest.raises(BundleError, match=cause):
        load_bundle(folder)


@pytest.mark.parametrize("hand", [np.zeros(7, "f4"), np.full(_core.HAND_WEIGHTS, np.nan, "f4"), np.array(["text"])])
def test_a_hand_that_is_not_one_is_refused_by_name(hand, tmp_path):
    file = io.BytesIO()
    np.save(file, hand)
    replace_file(copy_bundle(tmp_path), "hand.npy", file.getvalue())
    with pytest.raises(BundleError, match=r"hand\.npy is not"):
        load_bundle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"random_from": ["nobody"]}, "'nobody' is in a group"),
        ({"identities": [{"name": "a", "skill": 1}]}, "no style"),
    ],
)
def test_a_broken_style_space_is_refused_with_its_cause(changes, cause, tmp_path):
    with pytest.raises(BundleError, match=cause):
        load_bundle(copy_bundle(tmp_path, **changes))


def test_a_manifest_saved_by_a_windows_editor_loads(folder):
    path = folder / "manifest.json"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_bundle(folder).manifest == load_bundle(FIXTURE).manifest


def test_a_pickle_is_never_loaded(folder):
    np.save(folder / "identities.npy", np.array([{"any": "object"}]), allow_pickle=True)
    hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}
    edit_manifest(folder, sha256=hashes)
    with pytest.raises(BundleError, match=r"identities\.npy"):
        load_bundle(folder)
