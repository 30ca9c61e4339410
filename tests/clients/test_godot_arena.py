"""The 3D scene, in a headless Godot 4, against a real server."""

from types import SimpleNamespace

from sparring.local import local_server
from tests.clients.processes import running
from tests.support.tools import program


def test_each_team_kills_an_enemy_that_the_server_chose(godot4):
    command = [program("godot"), "--headless", "--no-header", "--path", godot4.project, "res://arena/arena.tscn", "--"]
    scene = SimpleNamespace(example=lambda url: [*command, f"--url={url}"])
    with local_server() as (url, _), running(scene, url) as game:
        kills = set()
        while kills != {("Red", "Blue"), ("Blue", "Red")}:
            kills.add(game.says(r"^(\w+) \d killed (\w+) \d$").groups())
    # A busy machine may answer late.
    assert [line for line in game.said if " killed " not in line and not line.startswith("late_replies")] == []
