"""Games and servers for the SDKs' tests to run."""

import json
import os
import re
import subprocess
import threading
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import pytest
from websockets.sync.server import serve

from sparring_client import BotState
from tests.clients.golden import CLIENTS
from tests.support.tools import program

GIVE_UP_S = 120
GAME = {"engine": "unreal", "tick_rate": 30, "timeout_s": 60}
JAVASCRIPT_PRELUDE = """
import { readFileSync } from "node:fs";
import { SparringClient } from "./src/index.js";
const given = JSON.parse(readFileSync(0, "utf8"));
const answer = (value) => console.log(JSON.stringify(value));
const game = { engine: "unreal", tick_rate: 30, timeout_s: 60 };
const state = (id, more) => ({ id, yaw: 0, pitch: 0, eye: [0, 0, 160], ...more });
const until = async (done) => { while (!done()) await new Promise((resolve) => setTimeout(resolve, 5)); };
"""


def state(id=7, yaw=0.0, pitch=0.0, **more):
    return BotState(id, yaw, pitch, (0, 0, 160), 1, (960, 720, 100), True, **more)


def follow(client, ticks, id=7):
    """The actions of a bot that starts at yaw 0 and does as it is told."""
    actions, view = [], (0, 0)
    for tick in ticks:
        actions.append(client.step_and_wait(tick, [state(id, *view)])[id])
        view = actions[-1].yaw, actions[-1].pitch
    return actions


def run(*command, stdin=b"", timeout_s=600, **env):
    done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | env, timeout=timeout_s)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def node(*arguments):
    return [program("node"), "--experimental-websocket", "--no-warnings", *arguments]


def run_javascript(script: str, given: object = None) -> Any:
    """Returns what the script passes to `answer`."""
    command = node("--input-type=module", "--eval", JAVASCRIPT_PRELUDE + script)
    folder = CLIENTS / "javascript"
    done = subprocess.run(command, input=json.dumps(given), cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def same_port(url):
    return "--port", str(urlsplit(url).port)


class Example:
    def __init__(self, process):
        self.process, self.said = process, []

    def says(self, pattern):
        """Read on to the next line that matches."""
        for line in self.process.stdout:
            self.said.append(line)
            assert "SCRIPT ERROR" not in line
            if found := re.search(pattern, line):
                return found
        pytest.fail(f"{self.process.args} never said {pattern!r}:\n{''.join(self.said[-20:])}")

    def tracks(self):
        """Over these four reports the target moves 26 degrees, so a bot that stood still could not pass."""
        in_a_row = 0
        while in_a_row < 4:
            served, error_deg = self.says(r"(\d+) of 3 bots served, ([\d.]+) degrees off").groups()
            in_a_row = in_a_row + 1 if served == "3" and float(error_deg) < 12 else 0


@contextmanager
def running(sdk, url, token="", **env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(sdk.example(url), env=os.environ | {"SPARRING_TOKEN": token} | env, **pipes) as process:
        watchdog = threading.Timer(GIVE_UP_S, process.kill)
        watchdog.start()
        try:
            yield Example(process)
        finally:
            watchdog.cancel()
            process.kill()


@contextmanager
def mock_server(handler, **options):
    with serve(handler, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/v1/play"
