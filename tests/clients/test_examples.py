"""Each SDK's own example, as a real process, against real servers."""

import signal
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed

from sparring.local import local_server, read_metrics
from sparring.protocol.codec import decode, encode
from tests.clients.golden import WELCOME
from tests.clients.processes import mock_server, running, same_port
from tests.deploy.programs import haproxy
from tests.support.process import frozen
from tests.support.wire import eventually, match

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it

SDKS = ["python", "c", "cpp", "csharp", "mono", "godot", "godot4", "javascript"]
WINDOW_TICKS = 64
"""The compact model's 32 frames at 30 Hz, in the examples' ticks."""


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


@pytest.fixture(scope="module")
def locked_url():
    with local_server("--token", "open") as (url, _):
        yield url


def each_replayed(url, examples):
    metrics = read_metrics(url)
    windows = metrics["sparring_replayed_ticks_total"] / WINDOW_TICKS
    return metrics["sparring_bots"] == 3 * len(examples) and len(examples) - 1 < windows <= len(examples)


def balances_to(url, replica_url):
    with match(url):
        return read_metrics(replica_url)["sparring_connections"] > 0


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
        with local_server(*same_port(url)):
            for example in examples:
                example.tracks()
            assert each_replayed(url, examples)


def test_behind_a_balancer_a_drain_is_no_fault_and_the_next_replica_takes_the_fight_over(sdks):
    with ExitStack() as stack:
        replicas = [stack.enter_context(local_server("--drain-seconds", "120")) for _ in "AB"]
        (first_url, first), (second_url, second) = replicas
        second.kill()
        second.wait()
        url = stack.enter_context(haproxy([first_url, second_url]))
        examples = [stack.enter_context(running(sdk, url)) for sdk in sdks]
        for example in examples:
            for _ in range(3):  # with the report of tick 0, more than a window
                example.says("^3 of 3 bots served")
        stack.enter_context(local_server(*same_port(second_url)))
        eventually(lambda: balances_to(url, second_url))
        first.terminate()
        assert first.wait() == 0
        eventually(lambda: each_replayed(second_url, examples))
        for example in examples:
            example.process.kill()
            assert [line for line in example.process.stdout if "bots served" not in line] == []


@pytest.mark.parametrize("name", ["python", "csharp", "godot", "godot4", "javascript"])
def test_tls_is_spoken_to_a_trusted_server_only(request, name, tls):
    sdk = request.getfixturevalue(name)
    with running(sdk, tls.url) as example:
        example.says("^disconnected: wss:")
    trust = dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(tls.ca_file))
    if setting := {"godot": "ssl/certificates", "godot4": "tls/certificate_bundle_override"}.get(name):
        (sdk.project / "override.cfg").write_text(f'[network]\n{setting}="{tls.ca_file}"\n')
    with running(sdk, tls.url, **trust) as example:
        example.says("^3 of 3 bots served")


def test_a_frozen_server_blocks_no_frame_and_counts_as_lost(sdks):
    with local_server() as (url, server), ExitStack() as stack:
        examples = [stack.enter_context(running(sdk, url)) for sdk in sdks]
        for example in examples:
            example.says("^3 of 3 bots served")
        with frozen(server):
            for example in examples:
                example.says("^0 of 3 bots served")
                example.says("^disconnected: .* silent for 10 s")
        for example in examples:
            example.says("^3 of 3 bots served")


def test_a_wrong_token_ends_the_game_with_the_cause_and_the_right_one_plays(sdk, locked_url):
    with running(sdk, locked_url, token="shut") as example:
        # Godot 4 drops a message that arrives together with the close, which leaves only the code.
        example.says("^unauthorized: (token: missing or wrong|the server refused the hello)")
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
