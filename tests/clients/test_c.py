"""C programs on the C interface, against real servers. tests/clients/test_examples.py runs its example too."""

import json
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from sparring.local import local_server
from sparring.protocol.columns import BUTTONS
from sparring_client import Actor, BotState, Client
from tests.clients.golden import CLIENTS, WELCOME
from tests.clients.processes import mock_server, run, running, same_port
from tests.support.process import frozen
from tests.support.tools import program
from tests.support.walking import write_map

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it


def output(*command):
    return run(*command, timeout_s=120).decode().splitlines()


@pytest.fixture(scope="module")
def full_server(tmp_path_factory):
    """A server with a map, which records."""
    folder = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        with local_server("--map", write_map(folder, "source"), "--record", str(folder / "journals")) as server:
            yield server


@pytest.fixture(scope="module")
def full_url(full_server):
    return full_server[0]


@contextmanager
def obeying(c, url):
    """Yields a function that gives the scene `obey` an order, and returns its answer."""
    with subprocess.Popen([c.scenes, url, "obey"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:

        def order(line):
            print(line, file=game.stdin, flush=True)
            return game.stdout.readline().strip()

        try:
            yield order
        finally:
            game.kill()


def test_the_library_exports_the_headers_functions_and_needs_only_the_c_library(c):
    header = (CLIENTS / "c" / "include" / "sparring.h").read_text()
    declared = re.findall(r"^(?!static|//| )\S.*? (sparring_\w+)\(", header, re.MULTILINE)
    exported = [line.split()[-1] for line in output(program("nm"), "-D", "--defined-only", c.library)]
    assert sorted(exported) == sorted(declared)
    needed = re.findall(r"NEEDED.*\[([a-z+]+)", "\n".join(output(program("readelf"), "-d", c.library)))
    assert set(needed) <= {"libc", "libm", "libpthread", "ld"}


@pytest.mark.parametrize("bot", [7, -(2**63)])
def test_a_waiting_bot_fights_exactly_as_it_does_through_python(c, full_url, bot):
    state = BotState(7, 0, 0, (0, 0, 60), sees=[8, 9])
    actors, expected = [Actor(8, (400, -200, 60), 0), Actor(9, (400, 200, 60), 1)], []
    with Client(full_url, engine="source", tick_rate=30, timeout_s=60) as client:
        client.spawn(7, team=0, kill_share=0.5, seed=5)
        for tick in range(120):
            action = client.step_and_wait(tick, [state], actors=actors)[7]
            state.yaw, state.pitch = action.yaw, action.pitch
            motion = action.yaw, action.pitch, action.move_forward, action.move_right
            expected.append([7, 1, 0, *motion, int(action.fire), action.target_id, action.skill])
    assert any(fire and target == 9 for *_, fire, target, _ in expected)
    played = [*map(json.loads, output(c.scenes, full_url.replace("127.0.0.1", "localhost"), "fight", str(bot)))]
    for action in played:
        action[0] += 7 - bot
        action[-2] += 0 if action[-2] == -1 else 7 - bot
    assert played == [pytest.approx(action, rel=0, abs=1e-4) for action in expected]


def test_every_field_reaches_the_server_under_its_own_name(c, full_url):
    sent = []

    def relay(peer):
        with connect(full_url) as server, suppress(ConnectionClosed):
            for frame in peer:
                sent.append(msgpack.unpackb(frame))
                server.send(frame)
                peer.send(server.recv())

    with mock_server(relay) as url:
        assert output(c.scenes, url, "fields") == []
    _, spawn, configure, *ticks, despawn, empty = sent
    controls = {"identity": {"low": 1, "high": 3}, "hold_fire": True, "thresholds": {"fire": 0.25}}
    assert spawn["bots"] == [controls | {"id": 7, "weapon": {"trigger": "tap", "speed": 900.5}}]
    assert (configure["bots"], despawn["ids"]) == ([{"id": 7, "weapon": None}], [7])
    assert empty["actors"] == {"id": [], "position": [], "team": []}
    state = {"id": 7, "yaw": 1, "pitch": 2, "eye": [3, 4, 5], "target_id": 3, "target": [6, 7, 8], "visible": True}
    state |= {"sees": [3], "hears": [4], "hurt_by": 4, "velocity": [9, 10, 11], "target_velocity": [12, 13, 14]}
    state |= {"target_height": 15, "recoil_yaw": 16, "recoil_pitch": 17, "move_forward": 0.25, "move_right": -0.5}
    state |= {"health": 0.75, "feet": [18, 19, 20], "walls": list(range(21, 29))}
    actors = {"id": [3, 4], "team": [1, -1], "position": [[31, 32, 33], [41, 42, 43]], "height": [37, 47]}
    actors |= {"velocity": [[34, 35, 36], [44, 45, 46]]}
    flags = [*BUTTONS, "fired", "projectile", "hit", "kill", "died"]
    for number, (tick, raised) in enumerate(zip(ticks, flags, strict=True)):
        header = {"type": "tick", "tick": number, "applied_tick": number - 1, "time": number / 32, "actors": actors}
        columns = state | {flag: flag == raised for flag in flags}
        assert tick == header | {name: [value] for name, value in columns.items()}


def test_routes_follow_links_and_blocks(c, full_url):
    assert output(c.scenes, full_url, "navigate") == [
        "map source, 5 regions from Bend",
        "second map 0",
        "route from 2 3 3, arrived 0, stuck 0",
        "teleporter from 4 to 33",
        "fault unreachable 7 -1",
        "route from 2 3 3, arrived 0, stuck 0",
        "fault unknown_region -1 3",
    ]


def test_a_bot_chooses_among_weapons_given_by_dotted_names_and_a_malformed_name_is_refused(c, full_url):
    malformed = "weapons.damage", "weapons.5", "weapons.5x.damage", "weapons.9999999999.damage"
    refusals = [f"-1 {name} must have a weapon's id and a key, as in weapons.5.speed" for name in malformed]
    assert output(c.scenes, full_url, "weapons") == ["weapon 12", "weapon 0", "weapon -1", *refusals]


def test_a_roaming_bot_heads_for_the_best_item_and_a_refused_one_is_a_fault(c, full_url):
    *lines, end = output(c.scenes, full_url, "roam")
    assert lines == ["fault invalid_value -1 1", "fault unknown_map -1 3", "route from 2 3 3, arrived 0, stuck 0"]
    assert [*map(float, end.split())] == pytest.approx([10, 3], abs=1)


def test_a_person_is_recorded_but_for_the_tick_before_the_connection(c, full_server):
    url, server = full_server
    with ExitStack() as stack:
        with frozen(server):
            game = stack.enter_context(subprocess.Popen([c.scenes, url, "record"], stdout=subprocess.PIPE, text=True))
            stack.callback(game.kill)
            assert game.stdout.readline() == "stepped\n"
        lines = game.stdout.read().splitlines()
        assert game.wait() == 0
    assert lines == ["awaits 1", "awaits 0, unrecorded 1", "fault unrecorded 9 -1", "fault unrecorded 9 -1"]


def test_each_mistake_is_named_and_a_grown_struct_is_read(c, full_url):
    assert output(c.scenes, full_url, "mistakes") == [
        "-1 client is NULL",
        "-1 controls is NULL",
        "-1 seed is an argument, not a control",
        "-1 region is NULL",
        "-1 wait_s must be 0 or more",
        "-1 a state has the wrong size: make it with its _init function",
        "-1 state 2 has a bit in flags that is not in given",
        "1 a message was refused: see the faults",
        "0 ok",
        "1 a message was refused: see the faults",
        "-1 a state uses a field that is newer than this library",
        "fault invalid_state -1 -1",
        "fault unknown_bot 1 -1",
        "fault unknown_bot 2 -1",
        "fault stale_tick -1 -1",
    ]


def test_a_state_of_the_first_releases_size_is_read(c, full_url):
    assert output(c.scenes, full_url, "first_release") == ["336 bytes, bot 1 served 1"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("wss://127.0.0.1:1/v1/play", "no TLS"),
        ("127.0.0.1:1", "is not like ws://"),
        ("ws://127.0.0.1:99999/v1/play", "is not like ws://"),
        ("ws://127.0.0.1:1/v1/play\r\nA: b", "is not like ws://"),
    ],
)
def test_a_bad_address_is_refused_at_once(c, url, cause):
    done = subprocess.run(c.example(url), capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert cause in done.stdout


def test_a_lockstep_game_outlives_a_server_that_stalls_dies_and_returns(c):
    with local_server() as (url, server), obeying(c, url) as order:
        assert [order("ready"), order(60)] == ["0 ok", "0 ok"]
        with frozen(server):
            assert [order(0.05), order(-1)] == ["1 the server did not answer in time", "0 ok"]
        assert order(60) == "0 ok"
        server.kill()
        server.wait()
        assert order("send") == "sent", "writing to a dead socket raises no SIGPIPE"
        assert order(1e9) == "1 there is no connection"
        with local_server(*same_port(url)):
            assert [order("ready"), order(60)] == ["0 ok", "0 ok"]


def test_a_waiting_step_follows_a_drain_and_takes_pings_and_fragments(c):
    asked = []

    def drain_once(peer):
        with suppress(ConnectionClosed):
            for message in map(msgpack.unpackb, peer):
                if message["type"] == "hello":
                    assert peer.ping().wait(60)
                    welcome = msgpack.packb(WELCOME)
                    peer.send([welcome[:9], welcome[9:]])
                elif message["type"] == "tick":
                    asked.append(message["tick"])
                    names = "id", "yaw", "pitch", "plan_yaw", "plan_pitch", "move_forward", "move_right"
                    reply = {"type": "actions", "tick": message["tick"]} | {name: [] for name in names}
                    peer.send(msgpack.packb(reply if len(asked) > 1 else {"type": "draining", "within_s": 8}))

    with mock_server(drain_once) as url, obeying(c, url) as order:
        assert [order("ready"), order(60)] == ["0 ok", "0 ok"]
    assert asked == [1, 1]


UPGRADED = b"HTTP/1.1 101 Switching Protocols\r\n\r\n"


def framed(message):
    return UPGRADED + bytes([0x82, len(message)]) + message


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 404 Not Found\r\n\r\n", "no websocket there: HTTP/1.1 404 Not Found"),
        (UPGRADED + b"\x82\x7f" + b"\xff" * 8, "over 64 MiB"),
        (UPGRADED + b"\x83\x00", "malformed websocket frame"),
        (UPGRADED + b"\x88\x02\x03\xf4", "closed with code 1012"),
        (framed(b"\xdd\xff\xff\xff\xff"), "it is not msgpack"),
        (framed(b"\x91" * 100 + b"\x00"), "it is not msgpack"),
        (framed(msgpack.packb({"type": "welcome"})), "model is missing"),
        (framed(msgpack.packb({"type": "actions", "tick": "1"})), "tick has the wrong type"),
        (framed(msgpack.packb({"type": "spawned", "ids": [0], "seeds": []})), "seeds is too short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_with_another_kind_of_server_is_named(c, answer, cause):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        with running(c, f"ws://127.0.0.1:{listener.getsockname()[1]}/v1/play") as example, listener.accept()[0] as peer:
            peer.recv(4096)
            peer.sendall(answer)
            assert cause in example.says("^disconnected: .*")[0]
