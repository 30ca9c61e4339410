"""The game module in Debian's own OpenArena server, and the demo that runs it."""

import csv
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import pairwise

import psutil
import pytest

from sparring.errors import SparringError
from sparring_demo.openarena import installation
from sparring_demo.openarena.game import LOG, TRACE, Setup, running_game
from sparring_demo.openarena.results import Score, pushing_share, read_scores, total
from tests.support.command import sparring
from tests.support.process import running
from tests.support.tools import lacking
from tests.support.wire import eventually

DEMO = [sys.executable, "-m", "sparring", "demo", "openarena"]


@pytest.fixture
def game():
    try:
        installation.check_game()
    except SparringError:
        lacking("OpenArena's server is not installed; .ci/install-openarena installs it")


def play(folder, map_name, seconds, *options):
    """Returns what the demo printed, the scores, and the log."""
    log = folder / "game.log"
    flags = ["--map", map_name, "--seconds", seconds, "--fast", "--game-log", log, "--trace", folder / "trace.csv"]
    done = subprocess.run([*DEMO, *map(str, [*flags, *options])], capture_output=True, text=True, check=True)
    return done.stdout, read_scores(log), log.read_text()


def frames(trace):
    with trace.open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file) if row["fire"]]


class Console:
    """A game that runs in real time."""

    def __init__(self, game):
        self.game, self._lines = game, queue.Queue()
        for line in game.wait_for_map():
            self._lines.put(line)
        self.reader = threading.Thread(target=lambda: [self._lines.put(line) for line in game.process.stdout])
        self.reader.start()

    def expect(self, pattern):
        deadline_s = time.monotonic() + 30
        while not (found := re.search(pattern, line := self._lines.get(timeout=30))):
            print(line, end="")
            assert time.monotonic() < deadline_s, pattern
        return found

    def await_status(self, wanted):
        def status():
            self.game.send("sparring; echo that is all")
            status = self.expect("Sparring1 is (served|with the game's AI)|that is all")[1]
            return status and self.expect("that is all") and status

        eventually(lambda: status() == wanted, 30)


@contextmanager
def console(home, **variables):
    setup = Setup("oa_dm1", address=None, variables={"sparring_trace": str(TRACE)} | variables)
    with running_game(setup, home) as game:
        opened = Console(game)
        try:
            yield opened
        finally:
            game.send("quit")
            opened.reader.join(30)


@pytest.fixture
def aas(game, tmp_path):
    assert "sparring serve --map" in sparring("demo", "openarena", "--write-map", tmp_path / "oa_dm1.aas")
    return tmp_path / "oa_dm1.aas"


def test_a_short_match(game, tmp_path):
    said, scores, log = play(tmp_path, "q3dm6ish", 240)
    ours, theirs = total(scores, served=True), total(scores, served=False)
    assert sorted(scores) == ["Grunt", "Sarge", "Sparring1", "Sparring2"]
    assert re.search(r"4:00 ?ShutdownGame", log)
    assert re.search(rf"All served bots +{ours.kills} +{ours.deaths}", said)
    assert not re.search(r"(say|sayteam|tell): Sparring", log)
    assert ours.kills >= 5
    assert ours.kills + theirs.kills >= 12
    assert len(re.findall(r"Item: [01] ", log)) >= 25
    assert pushing_share(tmp_path / "trace.csv") < 0.02
    own = [frame for frame in frames(tmp_path / "trace.csv") if frame["client"] < 2]
    assert sum(frame["served"] for frame in own) > 0.95 * len(own)
    assert len({frame["weapon"] for frame in own if frame["served"] and frame["fire"]}) >= 2
    assert not re.search(r"Sparring: (?!connected|stuck)", said)


def test_in_a_deathmatch_served_bots_fight_each_other_and_take_teleporters(game, tmp_path):
    _, scores, _ = play(tmp_path, "oa_dm4", 120, "--free-for-all", "--bots", 4, "--opponents", 0)
    assert total(scores, served=True).kills >= 8
    own = sorted(frames(tmp_path / "trace.csv"), key=lambda frame: frame["client"])
    assert any(
        b["time_ms"] - a["time_ms"] == 25 and abs(b["x"] - a["x"]) + abs(b["y"] - a["y"]) > 200
        for a, b in pairwise(own)
    )


def test_they_ride_jump_pads(game, tmp_path):
    play(tmp_path, "wrackdm17", 90, "--free-for-all", "--bots", 4, "--opponents", 0)
    own = sorted(frames(tmp_path / "trace.csv"), key=lambda frame: frame["client"])
    # A jump rises at under 7 units a frame.
    rising = "".join("^" if 9 < b["z"] - a["z"] < 40 and a["served"] else "." for a, b in pairwise(own))
    assert len(re.findall(r"\^{6,}", rising)) >= 4


@pytest.mark.slow
@pytest.mark.parametrize(("skill", "opponent", "wins"), [(0, 2, False), (1, 5, True)])
def test_skill_runs_from_under_the_games_2_to_over_its_5(game, tmp_path, skill, opponent, wins):
    _, scores, _ = play(tmp_path, "oa_dm4", 600, "--skill", skill, "--opponent-skill", opponent)
    assert (total(scores, served=True).kills > total(scores, served=False).kills) == wins


def test_the_games_ai_takes_over_while_the_server_is_away_and_hands_back(aas, tmp_path):
    with running(tmp_path, "--map", aas) as first, console(tmp_path, sparring_url=first.url) as admin:
        admin.await_status("served")
        first.process.kill()
        admin.expect("lost ws://.*the game's AI plays")
        admin.await_status("with the game's AI")
        with running(tmp_path, "--map", aas, "--port", first.port):
            admin.await_status("served")
            admin.game.send("map_restart 0")
            admin.expect("Sparring: connected")
            admin.await_status("served")


def test_on_a_map_that_the_server_lacks_it_plays_only_the_fights(game, url, tmp_path):
    said, scores, _ = play(tmp_path, "q3dm6ish", 120, "--url", url)
    served = [frame["served"] for frame in frames(tmp_path / "trace.csv") if frame["client"] < 2]
    assert "lacks this map" in said
    assert 0.05 < sum(served) / len(served) < 0.9
    assert total(scores, served=True).kills + total(scores, served=True).deaths >= 3


def test_a_wrong_setting_is_named_in_the_console_and_can_be_mended_there(aas, tmp_path):
    with (
        running(tmp_path, "--map", aas, "--token", "open") as server,
        console(tmp_path, sparring_url="wss://127.0.0.1/") as admin,
    ):
        admin.expect("Sparring: sparring_url: ")
        admin.game.send(f"set sparring_url {server.url}")
        admin.expect("Sparring: sparring_url: .*HOST:PORT")
        admin.game.send(f"set sparring_url 127.0.0.1:{server.port}")
        admin.expect("Sparring: unauthorized: ")
        admin.game.send("set sparring_token open; set sparring_controls skill")
        admin.expect("Sparring: sparring_controls: skill is not name=value")
        admin.game.send("set sparring_controls skil=1")
        admin.expect("Sparring: bad_message: .*skil")
        admin.game.send('set sparring_controls "skill=1 hold_fire=true identity=random"')
        admin.await_status("served")
        admin.game.send('set sparring_bots "*"')
        eventually(lambda: server.metric("sparring_slots") == 4)


def test_the_console_cannot_have_it_write_or_load_just_any_file(game, tmp_path):
    with console(tmp_path / "home", sparring_url="", sparring_trace="../outside.csv") as admin:
        admin.expect("Sparring: sparring_trace: .*no folder")
        admin.game.send("set sparring_game other.so")
        admin.expect("sparring_game is write protected")
    assert not (tmp_path / "outside.csv").exists()


@pytest.mark.parametrize("stock", ["missing", "itself"])
def test_a_wrong_path_to_the_games_own_module_stops_the_game_with_the_reason(game, tmp_path, stock):
    path = tmp_path / "stock.so"
    if stock == "itself":
        shutil.copy(installation.built_module(), path)
    setup = Setup("oa_dm1", address=None, variables={"sparring_game": str(path)})
    with running_game(setup, tmp_path) as started, pytest.raises(SparringError, match=r"stock\.so.*Set sparring_game"):
        list(started.wait_for_map())


def test_the_demo_listens_on_loopback_alone_and_leaves_nothing_running(game, tmp_path):
    command = [*DEMO, "--game-log", tmp_path / "game.log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            port = next(
                int(found[1]) for line in demo.stdout if (found := re.search(r"\+connect 127.0.0.1:(\d+)", line))
            )
            children = psutil.Process(demo.pid).children(recursive=True)
            sockets = [each for child in children for each in child.net_connections()]
        finally:
            demo.send_signal(signal.SIGTERM)
        assert "All served bots" in demo.stdout.read()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert port in {each.laddr.port for each in sockets}
    assert not psutil.wait_procs(children, timeout=10)[1]
    assert "ShutdownGame" in (tmp_path / "game.log").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--map", "q3dm17; quit"], "not one of the game's maps for bots: aggressor"),
        (["--fast"], "--fast needs --seconds"),
        (["--game-log", "/no/such/folder/game.log"], "there is no folder"),
        (["--host", "example.org"], "--host"),
        (["--control", "skill"], "NAME=VALUE"),
        (["--control", "skil=1"], "skil"),
        (["--identity", "nobody"], "is not one of high"),
        (["--token", 'a"; quit'], "no quotes"),
    ],
)
def test_a_bad_option_is_refused_by_its_cause(game, url, options, cause):
    assert cause in sparring("demo", "openarena", "--url", url, *options, fails=True)


def test_without_the_game_it_names_the_packages_and_can_still_write_the_module(monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("the module is built only on Linux")
    monkeypatch.setattr(installation, "ENGINE", tmp_path / "absent")
    assert "apt install --no-install-recommends openarena-server" in sparring("demo", "openarena", fails=True)
    sparring("demo", "openarena", "--write-module", tmp_path / "module.so")
    assert (tmp_path / "module.so").read_bytes().startswith(b"\x7fELF")


def test_the_games_own_module_is_not_written_over(monkeypatch, tmp_path):
    monkeypatch.setattr(installation, "BASE", tmp_path)
    stock = tmp_path / installation.GAME_FOLDER / installation.MODULE_NAME
    stock.parent.mkdir()
    stock.write_text("the game")
    assert "the game's own module" in sparring("demo", "openarena", "--write-module", stock, fails=True)
    assert stock.read_text() == "the game"


def test_the_scores_tell_kills_from_teammates_and_accidents(tmp_path):
    (tmp_path / LOG.name).write_text(
        "  0:00 ClientUserinfoChanged: 0 n\\Sparring1\\t\\1\\model\\x\n"
        "  0:00 ClientUserinfoChanged: 1 n\\^1Ann\\t\\1\\model\\x\n"
        "  0:00 ClientUserinfoChanged: 2 n\\Sarge\\t\\2\\model\\x\n"
        "  0:01 Kill: 0 2 6: Sparring1 killed Sarge by MOD_ROCKET\n"
        "  0:02 Kill: 0 1 6: Sparring1 killed ^1Ann by MOD_ROCKET\n"
        "  0:03 Kill: 0 0 7: Sparring1 killed Sparring1 by MOD_ROCKET_SPLASH\n"
        "  0:04 Kill: 2 0 16: Sarge killed Sparring1 by MOD_LAVA\n"
        "  0:05 say: Ann: Kill: 1 2 6: Ann killed Sarge by MOD_ROCKET\n"
        "100:06 Kill: 1022 2 19: <world> killed Sarge by MOD_FALLING\n"
    )
    assert read_scores(tmp_path / LOG.name) == {
        "Sparring1": Score(1, 2, 2),
        "Ann": Score(0, 1, 0),
        "Sarge": Score(1, 2, 1),
    }
