"""The wheel, as an operator installs it."""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from sparring.local import local_server
from sparring.navigation.walker.bundle import load_walker
from tests.support.wire import match, tick

pytestmark = pytest.mark.slow  # it compiles the core again

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
AS_IT_IS = ["--no-deps", "--no-index", "--no-build-isolation"]
WITHOUT_EXTRAS = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in finder.__module__]
class Absent:
    def find_spec(self, name, *_):
        if name in ("torch", "onnx", "pyarrow", "safetensors", "sklearn", "matplotlib", "tqdm"):
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
import sparring
assert sparring.__file__.startswith(sys.path[0])
runpy.run_module("sparring", run_name="__main__")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *AS_IT_IS, "--wheel-dir", folder, ROOT], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_only_our_own_packages_and_under_10_mb_of_weights(site):
    assert all(path.name.startswith("sparring") for path in site.iterdir())
    assert 4e6 < sum(path.stat().st_size for kind in ("onnx", "safetensors") for path in site.rglob(f"*.{kind}")) < 10e6


def test_the_wheel_holds_the_bundled_walker_and_the_page_of_its_report(site):
    assert load_walker(site / "sparring_models" / "bundled" / "walker").graph == load_walker().graph
    for name in ("bundled/walker/weights.safetensors", "walking/evaluation/report.html"):
        assert (site / "sparring_models" / name).is_file()


@pytest.mark.skipif(sys.platform != "linux", reason="the module is built only on Linux")
def test_the_wheel_holds_openarenas_module(site, tmp_path):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, site, "demo", "openarena", "--write-module", tmp_path / "game.so"]
    subprocess.run(command, check=True)
    assert (tmp_path / "game.so").read_bytes() == next(site.glob("sparring/openarena/qagame*.so")).read_bytes()


@pytest.mark.parametrize("removed", ["sparring", "sparring-client"])
def test_the_client_survives_uninstalling_either_distribution_that_has_it(site, tmp_path, removed):
    venv.create(tmp_path / "venv")
    python, pip = tmp_path / "venv" / "bin" / "python", [*PIP, "--python", tmp_path / "venv"]
    subprocess.run([*PIP, "wheel", *AS_IT_IS, "--wheel-dir", tmp_path, ROOT / "clients" / "python"], check=True)
    subprocess.run([*pip, "install", *AS_IT_IS, *site.parent.glob("*.whl"), *tmp_path.glob("*.whl")], check=True)
    subprocess.run([*pip, "uninstall", "--yes", removed], check=True)
    find = "import importlib.util as u; print(u.find_spec('sparring_client').origin)"
    folder = Path(subprocess.check_output([python, "-I", "-c", find], text=True)).parent
    source = ROOT / "clients" / "python" / "sparring_client"
    assert {path.name for path in folder.glob("*.py")} == {path.name for path in source.glob("*.py")}


def test_a_missing_compiler_is_named(tmp_path):
    command = [*PIP, "wheel", *AS_IT_IS, "--wheel-dir", tmp_path, ROOT]
    result = subprocess.run(command, env=os.environ | {"CXX": "no-such-compiler"}, capture_output=True, text=True)
    assert result.returncode
    assert "Sparring needs a C++17 compiler: install g++" in result.stderr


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
