"""A walker's folder and a run's: those of format 1, which every release must open, and damaged ones."""

import hashlib
import shutil
from pathlib import Path

import pytest

from sparring.errors import SparringError
from sparring.local import local_server
from sparring.navigation.walker.bundle import load_walker
from sparring.navigation.walker.runner import WalkRunner
from sparring_models.recordings.parquet import write_parquet
from sparring_models.training.checkpoint import CHECKPOINT, read_tensors
from tests.models.walks import FIXTURES, UNTHROTTLED, crossings, edit_json, far_share, unpacked
from tests.support.command import sparring


@pytest.fixture
def walker(tmp_path):
    return unpacked("walker-v1", tmp_path)


@pytest.fixture
def run(tmp_path):
    return unpacked("walker-run-v1", tmp_path)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    path = tmp_path_factory.mktemp("play") / "ann.parquet"
    write_parquet(path, crossings("ann", 10))
    return path


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_a_walker_of_format_1_is_served_with_its_habits(walker, halls):
    with local_server("--walker", walker, "--map", halls, UNTHROTTLED) as (url, _):
        assert far_share(url, "halls") > 0.4  # about 0.7, and 0.05 without them


def test_a_walker_of_format_1_is_fine_tuned(walker, play, halls, tmp_path):
    out, gently = tmp_path / "tuned", ("--steps", 1, "--batch", 16, "--learning-rate", 1e-6)
    sparring("train", play, "--walk", "--map", halls, "--from", walker, "--out", out, *gently)
    tuned = read_tensors(out / CHECKPOINT)
    for name, weights in read_tensors(walker / "weights.safetensors").items():
        assert (tuned[f"network/{name}"] - weights).abs().max() < 1e-4


@pytest.mark.parametrize("stated", [1, None])
def test_a_run_of_format_1_resumes_with_its_own_settings_and_optimisers_and_exports(run, play, halls, stated):
    edit_json(run / "walk.json", format=stated)
    assert "step 10 of 20" in sparring("train", play, "--map", halls, "--out", run, "--resume", "--steps", 99)
    assert read_tensors(run / CHECKPOINT)["optimiser/0/step"] == 20
    sparring("export", run)
    manifest = WalkRunner(load_walker(run / "bundle")).manifest
    assert (manifest.format, manifest.steps, manifest.width, manifest.players) == (1, 20, 8, ["ann"])


@pytest.mark.parametrize("name", ["walker.json", "walk.onnx", "habits.npz"])
def test_a_walkers_file_that_is_cut_short_or_missing_is_named(walker, halls, name):
    for harm in (cut, Path.unlink):
        harm(walker / name)
        assert name in sparring("navigate", halls, "--walker", walker, "--from", "West", "--to", "East", fails=True)


@pytest.mark.parametrize("name", ["walk.json", CHECKPOINT, "habits.npz"])
def test_a_runs_file_that_is_cut_short_or_missing_is_named(run, play, halls, name):
    resume = "train", play, "--walk", "--map", halls, "--out", run, "--resume"
    cut(run / name)
    assert name in sparring("export", run, fails=True)
    assert name in sparring(*resume, fails=True)
    (run / name).unlink()
    assert name in sparring("export", run, fails=True)
    assert name in sparring(*resume, fails=True)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 2, "novelty": 1}, "walker format 2 needs a newer Sparring; this reads 1"),
        ({"full_m_s": 0}, "full_m_s: Input should be greater"),
        ({"maps": ["halls", "annex"]}, "does not hold the habits of 2 maps"),
        ({"width": 16}, "is not of the `width` and `players` in"),
        ({"players": ["ann", "bob"]}, "is not of the `width` and `players` in"),
    ],
)
def test_settings_that_are_newer_or_do_not_fit_the_files_are_refused(walker, run, play, halls, fields, message):
    edit_json(walker / "walker.json", **fields)
    edit_json(run / "walk.json", **fields)
    assert message in sparring("export", run, fails=True)
    tune = "train", play, "--walk", "--map", halls, "--from", walker, "--out", run.with_name("tuned")
    assert message in sparring(*tune, fails=True)


def test_a_server_does_not_start_with_a_graph_that_does_not_run(walker, halls):
    cut(walker / "walk.onnx")
    edit_json(
        walker / "walker.json",
        sha256={file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in walker.iterdir()},
    )
    with (
        pytest.raises(SparringError, match=r"did not start: Error: .*walk\.onnx: the walker does not run"),
        local_server("--walker", walker, "--map", halls),
    ):
        pass


def test_a_walker_exported_without_weights_says_so_when_it_is_trained_from(run, play, halls, tmp_path):
    sparring("export", run, "--no-weights")
    tune = "train", play, "--walk", "--map", halls, "--from", run / "bundle", "--out", tmp_path / "tuned"
    assert "without --no-weights" in sparring(*tune, fails=True)


def test_a_run_is_not_resumed_on_another_map(run, play, halls):
    said = sparring("train", play, "--map", f"{halls}&name=annex", "--out", run, "--resume", fails=True)
    assert "did not begin with a map named annex" in said


def test_no_run_or_model_is_overwritten_by_one_of_the_other_kind(walker, run, play, halls, tmp_path):
    aim_run, aim_model = (shutil.copytree(FIXTURES / name, tmp_path / name) for name in ("run-v1", "bundle-v3"))
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    assert "already holds a run" in sparring("train", play, "--walk", "--map", halls, "--out", run, fails=True)
    assert "already holds a run" in sparring("train", play, "--out", run, fails=True)
    assert "a model that aims" in sparring("train", play, "--walk", "--map", halls, "--out", aim_run, fails=True)
    assert "another kind of model" in sparring("export", run, "--out", aim_model, fails=True)
    assert "another kind of model" in sparring("export", aim_run, "--out", walker, fails=True)
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == before
