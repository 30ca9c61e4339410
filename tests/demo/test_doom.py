"""`sparring demo doom`, with the real Doom, client and server."""

import importlib.util
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from statistics import median

import numpy as np
import pytest

from sparring.local import local_server
from sparring_client import Client
from tests.support.command import sparring
from tests.support.seeds import shifted
from tests.support.tools import lacking

MISSING = "import sys; sys.modules['vizdoom'] = None; from sparring.cli import main; main()"


@pytest.fixture(scope="module")
def doom_url(tmp_path_factory):
    """A server that was started as --write-map says."""
    if importlib.util.find_spec("vizdoom") is None:
        lacking("vizdoom is not installed: pip install '.[doom]'")
    folder = tmp_path_factory.mktemp("doom maps")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        advice = sparring("demo", "doom", "--write-map", folder / "level.obj")
        with local_server(*shlex.split(advice.partition("sparring serve")[2])) as (address, _):
            yield address


@pytest.fixture
def doom(doom_url, tmp_path, monkeypatch):
    """Runs the command headless against that server, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *options, **expected: sparring("demo", "doom", "--headless", "--url", doom_url, *options, **expected)


@contextmanager
def playing(url, seed, seconds, **controls):
    """A match, and its ticks. Routes come when they can, so a test plays until it has seen enough."""
    from sparring_demo.doom.game import deathmatch, survey
    from sparring_demo.doom.match import play

    ammunition, seed = survey().ammunition, shifted(seed)
    with (
        deathmatch(seed, 7, window=False) as game,
        Client(url, engine="source", tick_rate=35, units_per_metre=32) as client,
    ):
        yield game, play(game, ammunition, client, controls, seed, 35 * seconds)


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_the_served_bot_pulls_three_frags_ahead_of_dooms_median_bot(doom_url):
    with playing(doom_url, 1, 720) as (game, ticks):
        for _ in ticks:
            ours, *theirs = (score.frags for score in game.scores())
            if theirs and ours >= max(median(theirs), 0) + 3:
                break
    assert len(theirs) == 7
    assert ours >= max(median(theirs), 0) + 3


def test_the_server_walks_the_bot_and_the_script_neither_fires_nor_turns(doom_url):
    steps, last = np.empty((0, 7)), None
    with playing(doom_url, 2, 120, hold_fire=True, max_turn_deg_s=1e-6) as (game, ticks):
        for _ in ticks:
            sight = None if game.dead else game.look()
            now = sight and np.array([*sight.eye[:2], sight.yaw, sight.pitch, sight.rockets])
            if sight and last is not None:
                steps = np.vstack([steps, [*now - last, bool(sight.on_screen), not sight.on_screen]])
            last, walked = now, np.hypot(steps[:, 0], steps[:, 1]) @ steps[:, 6]
            if done := walked > 800 and steps[:, 5].sum() > 20:
                break
    assert done, "it did not walk and meet an enemy"
    assert np.abs(steps[:, 2:4]).max() < 0.02
    assert steps[:, 4].min() == 0


def test_the_weapon_that_the_server_is_told_of_is_dooms(doom_url):
    from sparring_demo.doom.game import ROCKET_LAUNCHER, Inputs, deathmatch

    launches, speeds = [], []
    with deathmatch(1, 0, window=False) as game:
        for tick in range(110):
            before = game.look()
            game.play(Inputs(before.yaw, -10, fire=tick > 30))
            launches += [tick] * (game.look().rockets < before.rockets)
            rockets = [each for each in game._game.get_state().objects if each.name == "Rocket"]
            speeds += [35 * np.linalg.norm([each.velocity_x, each.velocity_y, each.velocity_z]) for each in rockets]
    assert np.diff(launches) / 35 * 1000 == pytest.approx([ROCKET_LAUNCHER["refire_ms"]] * 3, abs=1)
    assert max(speeds) == pytest.approx(ROCKET_LAUNCHER["speed"], rel=0.01)


def test_a_match_on_a_running_server_prints_its_scores_and_leaves_no_files(doom, tmp_path):
    names = re.findall(r"^  (\w+) +-?\d+", doom("--seconds", 1), re.MULTILINE)
    assert (len(names), "Sparring" in names) == (8, True)
    assert not list(tmp_path.iterdir())


def test_a_server_without_the_map_is_told_how_to_get_it(doom, url):
    assert "--write-map doom.obj" in doom("--url", url, fails=True)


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
        (["--write-map", "absent/doom.obj"], "cannot write the map to absent/doom.obj"),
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
