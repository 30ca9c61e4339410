"""The wheel, as an operator installs it."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sparring.local import local_server
from tests.support.wire import match, tick

ROOT = Path(__file__).parents[1]
WITHOUT_EXTRAS = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
sys.modules.update(dict.fromkeys(["torch", "onnx", "pyarrow", "safetensors", "sklearn", "matplotlib", "tqdm"]))
import sparring
assert sparring.__file__.startswith(sys.path[0])
runpy.run_module("sparring", run_name="__main__")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_only_our_own_packages_and_under_10_mb_of_weights(site):
    assert all(path.name.startswith("sparring") for path in site.iterdir())
    assert 4e6 < sum(path.stat().st_size for kind in ("onnx", "safetensors") for path in site.rglob(f"*.{kind}")) < 10e6


def test_the_wheel_serves_both_models_from_any_folder_without_the_extras(site, tmp_path):
    command = [
        sys.executable,
        "-c",
        WITHOUT_EXTRAS,
        site,
        "serve",
        "--port",
        "0",
        "--model",
        "paper",
        "--model",
        "compact",
    ]
    with subprocess.Popen([*command, "--record", "play"], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            with match(server.stderr.readline().split()[-1]) as wire:
                wire.spawn(1)
                assert (wire.welcome["model"]["name"], wire.ask(tick(0, [1]))["id"]) == ("paper", [1])
        finally:
            server.terminate()


@pytest.mark.parametrize(("command", "extra"), [("train", "train"), ("export", "train"), ("evaluate", "evaluate")])
def test_a_command_that_needs_an_extra_names_it(site, tmp_path, command, extra):
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, site, command, "."], cwd=tmp_path, capture_output=True, text=True
    )
    assert f"pip install '.[{extra}]'" in result.stderr
    assert "Traceback" not in result.stderr


def test_serving_leaves_no_telemetry_id_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    with local_server() as (url, _), match(url) as wire:
        assert wire.spawn(1)["ids"] == [1]
    assert not list(tmp_path.iterdir())
