"""The page "A complete bot", run as it is written."""

import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from sparring.local import local_server

PAGE = (Path(__file__).parents[2] / "docs" / "complete-bot.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_game_has_under_60_lines():
    assert len(block("python").splitlines()) < 60


@pytest.mark.slow
def test_its_teams_find_and_kill_each_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    Path("yard.obj").write_text(block("obj"))
    with local_server("--map", re.search("--map '(.*)'", PAGE)[1]) as (url, _):
        command = [sys.executable, "-c", block("python").replace("ws://127.0.0.1:8765/v1/play", url)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as game:
            lines = list(islice(game.stdout, 3))
            game.kill()
    assert [bool(re.fullmatch(r" ?\d+\.\d s: bot \d killed bot \d\n", line)) for line in lines] == [True] * 3, lines
