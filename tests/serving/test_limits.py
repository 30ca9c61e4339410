"""Each limit's typed refusal, on a server whose limits are low."""

from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support.process import running
from tests.support.wire import close_code, eventually, frame, match, refusal, socket_to, tick

LIMITS = "--max-connections 3 --max-connection-bots 4 --max-bots 6 --max-message-bytes 65536 --max-message-rate 200"


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    with running(tmp_path_factory.mktemp("limits"), *LIMITS.split(), "--idle-seconds", 200) as server:
        yield server


@pytest.fixture
def server(limited):
    yield limited
    limited.wait_until_empty()


def codes(reply):
    return [fault["code"] for fault in reply["errors"]]


def test_the_welcome_states_the_limits(server):
    with match(server.url) as wire:
        assert wire.welcome["limits"] == {
            "max_actors": 512,
            "max_bots": 6,
            "max_connection_bots": 4,
            "max_connections": 3,
            "max_message_bytes": 65536,
            "max_message_rate": 200,
            "max_message_burst": 1500,
            "max_plan_ticks": 32,
            "max_replay_ticks": 256,
            "idle_seconds": 200,
        }


def test_a_silent_client_is_told_that_its_hello_is_late(tmp_path):
    with running(tmp_path, "--hello-seconds", 0.2) as server, socket_to(server.url) as wire:
        assert (wire.receive()["code"], close_code(wire)) == ("hello_timeout", 1008)
        assert server.metric("sparring_refusals_total", reason="hello_timeout") == 1


def test_one_match_too_many_is_refused_until_another_leaves(server):
    with ExitStack() as matches:
        first, *_ = [matches.enter_context(match(server.url)) for _ in range(3)]
        assert refusal(server.url) == "capacity"
        first.socket.close()
        eventually(lambda: server.metric("sparring_connections") == 2)
        assert matches.enter_context(match(server.url)).spawn(1)["ids"] == [1]


def test_bots_past_a_connections_or_the_servers_limit_are_refused_one_by_one(server):
    with match(server.url) as first, match(server.url) as second:
        assert codes(first.spawn(*range(5))) == ["capacity"]
        assert codes(second.spawn(*range(4))) == ["capacity"] * 2
        assert "at most 4 bots" in first.ask(tick(0, range(5)))["message"]
        assert first.ask({"type": "despawn", "ids": [0] * 5000})["code"] == "capacity"


def test_fragments_cannot_add_up_to_a_message_over_the_limit(server):
    with match(server.url) as wire:
        wire.socket.socket.sendall(b"\x02\xfe\x9c\x40" + bytes(40_004) + b"\x00\xfe\x9c\x40" + bytes(40_004))
        assert close_code(wire) == 1009
    assert server.metric("sparring_refusals_total", reason="size") == 1


def burst(wire, ticks):
    """What became of so many ticks, sent at once."""
    wire.socket.socket.sendall(b"".join(frame(tick(number, [1])) for number in range(ticks)))
    fates = Counter()
    while fates.total() < ticks:
        reply = wire.receive()
        fates[reply.get("code", "answered")] += 1
        fates["skipped"] += reply.get("skipped", 0)
    return fates


def test_a_catch_up_burst_is_skipped_through(server):
    with match(server.url) as wire:
        wire.spawn(1)
        fates = burst(wire, 1000)
        assert fates["answered"] + fates["skipped"] == 1000
        assert fates["answered"] < 100


def test_a_flood_is_refused_but_a_client_that_waits_is_only_slowed(server):
    with match(server.url) as wire:
        wire.spawn(1)
        assert burst(wire, 3000)["rate_limited"] > 0
        assert [wire.ask(tick(number, [1]))["tick"] for number in range(3000, 3100)] == list(range(3000, 3100))


def test_an_idle_bot_expires_and_its_client_is_told(tmp_path):
    with running(tmp_path, "--idle-seconds", 3) as server, match(server.url) as wire:
        wire.spawn(1, 2)
        numbers = iter(range(10**6))
        eventually(lambda: wire.ask(tick(next(numbers), [1])) and server.metric("sparring_bots") == 1)
        reply = wire.ask(tick(next(numbers), [1, 2, 3]))
        assert (reply["id"], codes(reply)) == ([1], ["expired", "unknown_bot"])
        assert codes(wire.ask({"type": "configure", "bots": [{"id": 2, "skill": 1}]})) == ["expired"]
        wire.spawn(2)
        assert wire.ask(tick(next(numbers), [2]))["id"] == [2]


def test_a_server_for_one_bot_serves_it(tmp_path):
    with running(tmp_path, "--max-bots", 1) as server, match(server.url) as wire:
        wire.spawn(1)
        assert wire.ask(tick(0, [1]))["id"] == [1]
