"""Each SDK's own example, as a real process, against real servers."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from sparring.protocol.codec import decode, encode
from sparring_bench.server import local_server
from tests.clients.golden import WELCOME

SDKS = ["python", "cpp", "csharp", "godot"]
GIVE_UP_S = 120


@pytest.fixture(params=SDKS)
def sdk(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def sdks(request):
    """Every SDK that can be built here, to run side by side in tests that mostly wait."""
    built = []
    for name in SDKS:
        with suppress(pytest.skip.Exception):  # the SDK's other tests report it
            built.append(request.getfixturevalue(name))
    return built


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
def running(sdk, url, token=""):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(sdk.example(url), env=os.environ | {"SPARRING_TOKEN": token}, **pipes) as process:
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


@pytest.fixture(scope="module")
def locked_url():
    with local_server("--token", "open") as (url, _):
        yield url


def test_bots_track_a_target_are_handed_back_when_the_server_dies_and_return_with_it(sdks):
    with local_server() as (url, server), ExitStack() as stack:
        examples = [stack.enter_context(running(sdk, url)) for sdk in sdks]
        for example in examples:
            example.tracks()
        server.kill()
        server.wait()
        for example in examples:
            example.says(f"^disconnected: {url}: .+")
            example.says("^0 of 3 bots served")
        with local_server("--port", str(urlsplit(url).port)):
            for example in examples:
                example.tracks()


def test_a_frozen_server_blocks_no_frame_and_counts_as_lost(sdks):
    with local_server() as (url, server), ExitStack() as stack:
        examples = [stack.enter_context(running(sdk, url)) for sdk in sdks]
        for example in examples:
            example.says("^3 of 3 bots served")
        server.send_signal(signal.SIGSTOP)
        try:
            for example in examples:
                example.says("^0 of 3 bots served")
                example.says("^disconnected: .* silent for 10 s")
        finally:
            server.send_signal(signal.SIGCONT)
        for example in examples:
            example.says("^3 of 3 bots served")


def test_a_wrong_token_ends_the_game_with_the_cause_and_the_right_one_plays(sdk, locked_url):
    with running(sdk, locked_url, token="shut") as example:
        example.says("^unauthorized: token: missing or wrong")
        assert example.process.wait() == 1
    with running(sdk, locked_url, token="open") as example:
        example.says("^3 of 3 bots served")


def test_another_kind_of_server_is_named(sdk):
    def chat(peer):
        with suppress(ConnectionClosed):
            for _ in peer:
                peer.send("hello yourself")

    with mock_server(chat) as url, running(sdk, url) as example:
        example.says("^disconnected: .* not a Sparring message")


def test_a_reply_larger_than_a_default_socket_buffer_arrives_whole(sdk):
    """Long plans from a mock make a reply of over 128 KiB, without the load of hundreds of real bots."""

    def answer(peer):
        with suppress(ConnectionClosed):
            for frame in peer:
                message = decode(frame)
                if message["type"] == "hello":
                    peer.send(encode(WELCOME, isinstance(frame, bytes)))
                elif message["type"] == "tick" and message["tick"] % 30 == 0:
                    columns = {name: [0.125] * 3 for name in ("yaw", "pitch", "move_forward", "move_right")}
                    plans = {name: [[0.125] * 5000] * 3 for name in ("plan_yaw", "plan_pitch")}
                    reply = {"type": "actions", "tick": message["tick"], "id": [0, 1, 2], "skipped": 29}
                    peer.send(encode(reply | columns | plans, isinstance(frame, bytes)))

    with mock_server(answer) as url, running(sdk, url) as example:
        example.says("^3 of 3 bots served")


def test_a_long_loading_screen_before_the_hello_is_not_taken_for_a_refusal(cpp, csharp, godot):
    """The mock stops each game in mid-handshake, and then gives up on its hello as the server does."""
    games, started, woken = {}, threading.Event(), set()

    def stop_the_game(peer, request):
        started.wait()
        if request.path not in woken:
            games[request.path].process.send_signal(signal.SIGSTOP)

    def give_up_once(peer):
        path = peer.request.path
        with suppress(ConnectionClosed):
            if path in woken:
                binary = isinstance(peer.recv(), bytes)
                peer.send(encode({"type": "error", "code": "unknown_model", "message": "second attempt"}, binary))
                return
            time.sleep(10.5)
            peer.send(encode({"type": "error", "code": "bad_message", "message": "no hello"}, "godot" not in path))
            woken.add(path)
            games[path].process.send_signal(signal.SIGCONT)

    with mock_server(give_up_once, process_request=stop_the_game) as url, ExitStack() as stack:
        for name, sdk in {"cpp": cpp, "csharp": csharp, "godot": godot}.items():
            games[f"/v1/play/{name}"] = stack.enter_context(running(sdk, f"{url}/{name}"))
        started.set()
        for game in games.values():
            assert game.says("^(bad_message|unknown_model)")[1] == "unknown_model"
