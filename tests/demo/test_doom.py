"""`sparring demo doom`, with the real Doom, client and server."""

import importlib.util
import re
import subprocess
import sys
from statistics import median

import numpy as np
import pytest

from sparring_client import Client
from tests.support.command import sparring
from tests.support.tools import lacking

MISSING = "import sys; sys.modules['vizdoom'] = None; from sparring.cli import main; main()"


@pytest.fixture
def doom(url, tmp_path, monkeypatch):
    """Runs the command headless against the shared server, in an empty folder."""
    if importlib.util.find_spec("vizdoom") is None:
        lacking("vizdoom is not installed: pip install '.[doom]'")
    monkeypatch.chdir(tmp_path)
    return lambda *options, **expected: sparring("demo", "doom", "--headless", "--url", url, *options, **expected)


def frags(output):
    return {name: int(count) for name, count in re.findall(r"^  (\w+) +(-?\d+)", output, re.MULTILINE)}


def watch(url, seed, seconds, **controls):
    """The bot's eye, view and rockets at each tick that it lived through."""
    from sparring_demo.doom.game import deathmatch
    from sparring_demo.doom.match import play

    with (
        deathmatch(seed, 7, window=False) as game,
        Client(url, engine="source", tick_rate=35, units_per_metre=32) as client,
    ):
        sights = [game.look() for _ in play(game, client, controls, seed, 35 * seconds) if not game.dead]
    return np.array([[*sight.eye, sight.yaw, sight.pitch, sight.rockets, len(sight.enemies)] for sight in sights])


def test_the_served_bot_outscores_dooms_median_bot_and_leaves_no_files(doom, tmp_path):
    scores = frags(doom("--seed", 1))
    ours = scores.pop("Sparring")
    assert len(scores) == 7
    assert ours > median(scores.values())
    assert not list(tmp_path.iterdir())


def test_a_seed_repeats_its_match_and_another_does_not(doom, url):
    first, again, other = (watch(url, seed, 4) for seed in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_script_neither_fires_nor_turns_when_the_server_holds_the_model_back(doom, url):
    seen = watch(url, 2, 12, hold_fire=True, max_turn_deg_s=1e-6)
    steps = np.diff(seen, axis=0)
    steps = steps[np.hypot(steps[:, 0], steps[:, 1]) < 40]  # not across a respawn
    assert seen[:, 6].any(), "no enemy came into sight"
    assert np.hypot(steps[:, 0], steps[:, 1]).sum() > 500
    assert np.abs(steps[:, 3:5]).max() < 0.02
    assert steps[:, 5].min() == 0


def test_it_starts_its_own_server_films_the_play_and_sums_up_its_matches(doom, tmp_path):
    from PIL import Image

    output = sparring("demo", "doom", "--headless", "--seconds", 2, "--matches", 2, "--bots", 3, "--gif", "play.gif")
    assert re.search(r"\| 1 \|.*\n\| 2 \|.*\n\| Mean \|", output)
    assert [path.name for path in tmp_path.iterdir()] == ["play.gif"]
    with Image.open(tmp_path / "play.gif") as gif:
        assert gif.size == (320, 240)
        assert 30 <= gif.n_frames <= 35


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--identity", "nobody"], "'nobody' is not one of high"),
        (["--model", "absent"], "unknown_model"),
        (["--gif", "absent/play.gif"], "there is no folder absent"),
    ],
)
def test_a_bad_option_is_named(doom, options, message):
    assert message in doom(*options, fails=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_a_window_with_no_display_suggests_headless(doom, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "add --headless" in sparring("demo", "doom", fails=True)


def test_without_vizdoom_the_extra_is_named():
    result = subprocess.run([sys.executable, "-c", MISSING, "demo", "doom"], capture_output=True, text=True)
    assert "pip install '.[doom]'" in result.stderr
    assert "Traceback" not in result.stderr
