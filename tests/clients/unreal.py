"""The Unreal plugin in a small game, built against stand-ins for the engine. Unreal itself is not run."""

import configparser
import json
import math
import os
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

from tests.clients.conftest import DRIVERS
from tests.clients.golden import CLIENTS
from tests.clients.processes import GIVE_UP_S, run
from tests.support.tools import program

PLUGIN = CLIENTS / "unreal" / "Sparring"
MODULE = PLUGIN / "Source" / "Sparring"
STAND_INS = DRIVERS / "unreal"
ENGINE = ["-std=c++20", f"-I{STAND_INS}/engine", f"-I{CLIENTS}/cpp/include"]
AS_A_MODULE = [
    *ENGINE,
    *("-fno-exceptions", "-fno-rtti", "-Wall", "-Wextra", "-Wshadow", "-Wundef", "-Wfloat-conversion", "-Werror"),
    *(f"-I{folder}" for folder in (STAND_INS / "generated", MODULE / "Public", MODULE / "Private")),
    f"-I{CLIENTS}/cpp/unreal",
]
EYE_HEIGHT = 64


def build_unreal(build):
    compiler, c = program("g++"), CLIENTS / "c" / "src"
    sockets = [f"-I{c}", "-include", c / "websocket.cpp", "-include", c / "tcp.cpp"]
    run(compiler, *ENGINE, *sockets, "-c", STAND_INS / "engine" / "WebSocketsModule.cpp", "-o", build / "sockets.o")
    run(compiler, *AS_A_MODULE, STAND_INS / "UnifiedSource.cpp", build / "sockets.o", "-pthread", "-o", build / "game")


class Game:
    """Keeps the newest report on the `world` and the `players`, each bot's `events`, and the `log`."""

    def __init__(self, process):
        self.process, self.fps = process, 60
        self.world, self.players, self.events, self.log = None, {}, {}, []

    def do(self, *commands):
        for command in commands:
            print(command, file=self.process.stdin, flush=True)
            while (line := self.process.stdout.readline().strip()) != "done":
                assert line, f"the game ended with {self.process.wait()} at {command!r}"
                self._take(*line.split(" ", 1))

    def _take(self, kind, rest):
        name, _, value = rest.partition(" ")
        if kind == "log":
            self.log.append(rest)
        elif kind == "world":
            self.world = SimpleNamespace(**json.loads(rest))
        elif kind == "player":
            self.players.setdefault(name, SimpleNamespace()).__dict__.update(json.loads(value))
        else:
            self.events.setdefault(name, []).append(value)

    def add_bot(self, name="bot", at="0 0 88", *settings):
        """Returns what is known of it, which each `play` brings up to date."""
        self.do(f"pawn {name} {at}", f"bot {name}", *settings, "run 0 0")
        self.events[name] = []
        return self.players[name]

    def play(self, seconds):
        self.do(f"run {max(round(seconds * self.fps), 1)} {1 / self.fps}")

    def until(self, done, within_s=10):
        """Play a frame at a time, for at most that much of the game's time."""
        for _ in range(round(within_s * self.fps)):
            self.play(0)
            if done():
                return
        raise AssertionError(f"not within {within_s} s: {self.players}, {self.events}, {self.log}")

    def eventually(self, done):
        """For what takes real time."""
        give_up = time.monotonic() + GIVE_UP_S
        while not done():
            assert time.monotonic() < give_up, self.log
            self.play(0.1)

    def degrees_off(self, name, other):
        """Between the view that a weapon has in its pawn's tick, and the other's centre."""
        one, two = self.players[name], self.players[other]
        yaw, pitch = math.radians(one.yaw), math.radians(one.pitch)
        view = math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), math.sin(pitch)
        line = two.x - one.x, two.y - one.y, two.z - one.z - EYE_HEIGHT
        return math.degrees(math.acos(min(sum(a * b for a, b in zip(view, line, strict=True)) / math.hypot(*line), 1)))


@contextmanager
def playing(executable, url, world="pie", plugin_config=True, **env):
    """The game must end cleanly, once its world is torn down."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("SPARRING_")} | env
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([executable], env=env, **pipes) as process:
        try:
            print(world, file=process.stdin)
            game, ini = Game(process), configparser.ConfigParser()
            ini.optionxform = str
            ini.read([PLUGIN / "Config" / "Engine.ini"] if plugin_config else [])
            game.do(*(f"ini {section}:{key} {value}" for section in ini for key, value in ini[section].items()))
            game.do(f"url {url}", "start")
            yield game
            game.do("end_play", "deinitialize")
            process.stdin.close()
            assert process.wait(GIVE_UP_S) == 0
        finally:
            process.kill()
