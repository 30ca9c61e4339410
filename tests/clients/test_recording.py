"""A person's ticks reach the journal of a server that stalls, or the game is told how many did not."""

from contextlib import contextmanager, suppress
from types import SimpleNamespace

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed

from sparring.local import local_server
from sparring.protocol.codec import decode, encode
from sparring_client import Client, ClientError, Fault
from sparring_client.match import Match
from tests.clients.golden import WELCOME
from tests.clients.processes import GAME, mock_server, running, state
from tests.support.process import frozen
from tests.support.wire import eventually

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it

TICKS = 1024
ENDED = "person 0 is not being recorded: the connection ended before the server answered"


@pytest.fixture(params=["cpp", "csharp", "godot", "godot4", "javascript"])
def sdk(request):
    return request.getfixturevalue(request.param)


def journalled_ticks(folder):
    [journal] = folder.glob("*.msgpack")
    with journal.open("rb") as file:
        _, *entries = msgpack.Unpacker(file)
    return [round(time_s * GAME["tick_rate"]) for time_s, *_ in entries]


@contextmanager
def recording_game(sdk, url, go_file, wait_s, bots=2):
    """It plays its ticks once `go_file` exists, and closes."""
    command = sdk.record(*map(str, (url, go_file, TICKS, bots, wait_s)))
    with running(SimpleNamespace(example=lambda _: command), url) as game:
        game.says("^ready")
        yield game


def hanging_up_after(ticks):
    """A server that answers no tick."""

    def handle(peer):
        with suppress(ConnectionClosed):
            peer.send(encode(WELCOME, isinstance(peer.recv(), bytes)))
            while decode(peer.recv()).get("tick") != ticks - 1:
                pass

    return mock_server(handle)


def test_the_journal_has_every_tick_that_a_person_played_while_the_server_was_stopped(tmp_path):
    with local_server("--record", str(tmp_path)) as (url, server), Client(url, **GAME) as client:
        client.spawn_player(0, "ada")
        client.spawn(7)
        with frozen(server):
            for tick in range(TICKS):
                client.step(tick, [state(0), state(7)])
    assert (client.unrecorded_ticks, client.take_faults()) == (0, [])
    assert journalled_ticks(tmp_path) == list(range(TICKS))


def test_every_other_sdk_delivers_them_too(sdk, tmp_path):
    with (
        local_server("--record", str(tmp_path)) as (url, server),
        recording_game(sdk, url, tmp_path / "go", wait_s=60) as game,
    ):
        with frozen(server):
            (tmp_path / "go").touch()
            game.says("^played")
        assert game.says("^closed with (.+)")[1] == "0"
    assert journalled_ticks(tmp_path) == list(range(TICKS))


def test_the_smallest_burst_takes_all_that_is_sent_and_the_rest_is_counted(tmp_path):
    options = "--record", str(tmp_path), "--max-message-rate", "20"
    with local_server(*options) as (url, server), Client(url, **GAME) as client:
        client.spawn_player(0, "ada")
        with frozen(server):
            for tick in range(2000):
                client.step(tick, [state(0)])
        client.step_and_wait(2000, [state(0)])
    assert client.take_faults() == [
        Fault("unrecorded", "person 0 is not being recorded: too many ticks await a reply", 0),
        Fault("unrecorded", "800 of person 0's ticks went unrecorded", 0),
    ]
    assert (client.unrecorded_ticks, journalled_ticks(tmp_path)) == (800, [*range(1200), 2000])


def test_a_larger_burst_does_not_raise_the_bound():
    match = Match({"engine": "unreal", "tick_rate": 30}, lambda _: None, 256)
    match.receive(WELCOME | {"limits": {"max_message_burst": 10**9}})
    match.spawn({"id": 0, "player": "ada"})
    for tick in range(4001):
        match.send_tick(tick, [state(0)], None)
    assert match.recording.unrecorded_ticks == 1


def test_closing_says_what_the_server_never_answered(caplog):
    with hanging_up_after(TICKS) as url, Client(url, **GAME) as client:
        client.spawn_player(0, "ada")
        for tick in range(TICKS):
            client.step(tick, [state(0)])
    assert [fault.message for fault in client.take_faults() if fault.id == 0] == [
        ENDED,
        "1024 of person 0's ticks went unrecorded",
    ]
    assert "unrecorded: 1024 of people's ticks in all" in caplog.messages


def test_every_other_sdk_says_so_too(sdk, tmp_path):
    (tmp_path / "go").touch()
    with hanging_up_after(TICKS) as url, recording_game(sdk, url, tmp_path / "go", wait_s=60) as game:
        game.says(f"^unrecorded: {ENDED}")
        game.says("^unrecorded: 1024 of person 0's ticks went unrecorded")
        game.says("^closed with 1024")


@pytest.mark.parametrize("name", ["cpp", "csharp", "godot"])
def test_closing_gives_up_on_a_server_that_stays_silent(request, name, tmp_path):
    (tmp_path / "go").touch()
    sdk = request.getfixturevalue(name)
    with hanging_up_after(TICKS + 1) as url, recording_game(sdk, url, tmp_path / "go", wait_s=0.1) as game:
        game.says("^closed with 1024")


def test_a_tick_that_step_and_wait_cannot_send_is_counted(tmp_path):
    with local_server("--record", str(tmp_path)) as (url, server), Client(url, **GAME) as client:
        client.spawn_player(0, "ada")
        client.step_and_wait(0, [state(0)])
        server.kill()
        eventually(lambda: not client.connected)
        with pytest.raises(ClientError, match="disconnected"):
            client.step_and_wait(1, [state(0)])
        assert client.unrecorded_ticks == 1
