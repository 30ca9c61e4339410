"""Runs the game's dedicated server, in a folder of its own."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from sparring.errors import SparringError
from sparring_demo.openarena.installation import BASE, ENGINE, GAME_FOLDER, MODULE_NAME, copy_module

TICK_RATE = 40
SERVED_PREFIX = "Sparring"
LOG, TRACE = Path(GAME_FOLDER, "games.log"), Path("trace.csv")
_OPPONENTS = ("Sarge", "Grunt", "Major", "Gargoyle", "Beret", "Penguin", "Skelebot", "Tony")
_LOOKS = ("Kyonshi", "Grism", "Merman", "Sergei")
_FULL_HEALTH_SKILL = 4
"""The game takes health from bots of a lower skill, whoever then plays them."""
_READY = "sparring_demo_ready"


@dataclass(frozen=True)
class Setup:
    map: str
    bots: int = 2
    opponents: int = 2
    opponent_skill: int = 4
    teams: bool = True
    address: tuple[str, int] | None = ("127.0.0.1", 27960)
    """With none, it opens no socket."""
    fast_seconds: int | None = None
    """Play so much game time as fast as can be, and then quit."""
    variables: Mapping[str, str] = field(default_factory=dict)


class Game:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        self.process, self._output = process, process.stdout
        self.port: int | None = None
        self._last_lines: list[str] = []

    def lines(self) -> Iterator[str]:
        """What it prints, until it quits. Raises SparringError if it fails."""
        for line in self._output:
            self._last_lines = [*self._last_lines[-5:], line]
            yield line.rstrip()
        if self.process.wait():
            raise SparringError("OpenArena's server failed:\n" + "".join(self._last_lines).rstrip())

    def send(self, command: str) -> None:
        """As if typed in its console."""
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), f"{command}\n".encode())

    def wait_for_map(self) -> Iterator[str]:
        """Yields what it prints meanwhile."""
        for line in self.lines():
            if opened := re.fullmatch(r"Opening IP socket: \S+:(\d+)", line):
                self.port = int(opened[1])  # it tries the next if one is taken
            elif line.startswith("ERROR") or "Couldn't bind to a v4" in line:
                raise SparringError(f"OpenArena's server did not start: {line}")
            elif line.strip() == _READY:
                return
            yield line


@contextmanager
def running_game(setup: Setup, home: Path) -> Iterator[Game]:
    folder = home / GAME_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    copy_module(folder / MODULE_NAME)
    (folder / "sparring.cfg").write_text(_script(setup), encoding="utf-8")
    pipe = subprocess.PIPE
    # In its own session, so that Ctrl-C reaches only this process, which then lets the game close its log.
    with subprocess.Popen(
        _command(setup, home), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, errors="replace",
        cwd=home, start_new_session=True,
    ) as process:  # fmt: skip
        try:
            yield Game(process)
        finally:
            with suppress(subprocess.TimeoutExpired):  # a fast match takes no commands
                process.communicate("quit\n", timeout=0 if setup.fast_seconds else 5)
            process.terminate()


def _command(setup: Setup, home: Path) -> list[str]:
    host, port = setup.address or ("127.0.0.1", 0)
    early = {
        "fs_basepath": BASE,
        "fs_homepath": home,
        "com_basegame": GAME_FOLDER,
        "com_protocol": 71,
        "com_legacyprotocol": 71,
        "dedicated": 1,
        "net_enabled": int(setup.address is not None),
        "net_ip": host,
        "net_port": port,
        "vm_game": 0,
    }
    settings = [word for name, value in early.items() for word in ("+set", name, str(value))]
    return [str(ENGINE), *settings, "+exec", "sparring.cfg"]


def _script(setup: Setup) -> str:
    variables = {
        **{f"sv_master{number}": "" for number in range(1, 6)},
        "sv_hostname": "Sparring",
        "sv_fps": TICK_RATE,
        "sv_maxclients": setup.bots + setup.opponents + 8,
        "g_gametype": 3 if setup.teams else 0,
        "fraglimit": 0,
        "timelimit": 0,
        "g_allowVote": 0,
        "g_logSync": 1,
        "bot_nochat": 1,
        **({"fixedtime": 1000 // TICK_RATE, "timedemo": 1, "sparring_wait_ms": 10_000} if setup.fast_seconds else {}),
        **setup.variables,
    }
    for name, value in variables.items():
        if not re.fullmatch(r'[^"\x00-\x1f]{0,255}', str(value)):
            raise SparringError(f"{name}: the game takes up to 255 characters, with no quotes or line breaks")
    lines = [f'set {name} "{value}"' for name, value in variables.items()]
    # The game allows `fixedtime` and `timedemo` only with its cheats, which nobody can join to use.
    lines.append(f"{'devmap' if setup.fast_seconds else 'map'} {setup.map}")
    ours, theirs = ("red", "blue") if setup.teams else ("free", "free")
    for number, look in zip(range(1, setup.bots + 1), cycle(_LOOKS)):
        lines.append(f"addbot {look} {_FULL_HEALTH_SKILL} {ours} 0 {SERVED_PREFIX}{number}")
    lines += [f"addbot {name} {setup.opponent_skill} {theirs} 0" for name in _OPPONENTS[: setup.opponents]]
    lines.append(f"echo {_READY}")
    if setup.fast_seconds:
        lines += [f"wait {setup.fast_seconds * TICK_RATE}", "quit"]
    return "\n".join(lines) + "\n"
