"""The public contract, over a real socket."""

import json
import math

import msgpack
import numpy as np
import pytest
from websockets.frames import Opcode

from sparring.local import http_get, local_server, read_metrics
from tests.support.seeds import shifted
from tests.support.wire import HELLO, close_code, eventually, frame, match, refusal, tick


def test_the_http_routes_describe_the_server(url):
    assert json.loads(http_get(url, "/healthz")) == {"status": "ok"}
    assert json.loads(http_get(url, "/readyz")) == {"ready": True}
    compact, paper = json.loads(http_get(url, "/v1/models"))
    assert (paper["name"], paper["window"], paper["frame_rate"]) == ("paper", 60, 30)
    with match(url) as wire:
        assert wire.welcome["model"] == compact
        assert "configure" in wire.welcome["features"]


@pytest.mark.parametrize("text", [False, True])
def test_a_match_from_spawn_to_despawn(url, text):
    with match(url, text, plan_ticks=3) as wire:
        spawned = wire.spawn({"id": 7.0, "identity": "low", "seed": 1.0}, {"id": 8})
        assert (spawned["ids"], spawned["seeds"][0], spawned["errors"]) == ([7, 8], 1, [])
        wire.send(tick(2**40, [8, 7], yaw=[7200.5, 0], pitch=[350, 0], eye=[[960, 720, 100], [0, 0, 0]]))
        sent = wire.socket.recv()
        assert isinstance(sent, str) == text
        reply = json.loads(sent) if text else msgpack.unpackb(sent)
        assert list(reply) == [
            *("type", "tick", "id", "yaw", "pitch", "plan_yaw", "plan_pitch", "move_forward", "move_right"),
            *("fire", "jump", "skipped", "server_ms", "errors"),
        ]
        assert (reply["tick"], reply["id"], reply["errors"]) == (2**40, [8, 7], [])
        assert (reply["yaw"][0], reply["pitch"][0]) == pytest.approx((0.5, -10))
        assert np.shape(reply["plan_yaw"]) == (2, 3)
        assert wire.ask(tick(2**53, []))["id"] == []
        gone = wire.ask({"type": "despawn", "ids": [7, 9]})
        assert (gone["ids"], gone["errors"][0]["code"]) == ([7], "unknown_bot")


def test_packed_replies_hold_the_same_actions(url):
    def third_reply(**hello):
        with match(url, **hello) as wire:
            wire.spawn(1, 2)
            return [wire.ask(tick(number, [1, 2])) for number in range(3)][-1]

    listed, packed = third_reply(), third_reply(packed_replies=True)
    for name, kind in {"id": "<i4", "yaw": "<f4", "plan_pitch": "<f4", "move_right": "<f4", "fire": "?"}.items():
        assert np.frombuffer(packed[name], kind).tolist() == pytest.approx(np.ravel(listed[name]).tolist(), abs=1e-4)


BAD_MESSAGES = {
    "yw": tick(5, [1], yw=[0]),
    "eye": {key: value for key, value in tick(5, [1]).items() if key != "eye"},
    "pitch: 2 entries": tick(5, [1], pitch=[0, 0]),
    "yaw: a bin of 3 bytes": tick(5, [1], yaw=b"abc"),
    "yaw: '12' is not a number": tick(5, [1], yaw=["12"]),
    "target: each entry": tick(5, [1], target=[[1, 2]]),
    "1 appears more than once": tick(5, [1, 1]),
    "id: -1": tick(5, [-1]),
    "tick": tick(5.5, [1]),
    "applied_tick": tick(5, [1], applied_tick=5),
    "ext type": tick(5, [1], yaw=msgpack.ExtType(3, b"x")),
    "bots.0.identiy: unknown key": {"type": "spawn", "bots": [{"id": 2, "identiy": "low"}]},
    "bots: id 2 appears more than once": {"type": "spawn", "bots": [{"id": 2}, {"id": 3}, {"id": 2}]},
    "bots.0.skill": {"type": "configure", "bots": [{"id": 1, "skill": 2}]},
    "'hello' is not": HELLO,
    "a map": [1, 2],
    "trailing bytes": msgpack.packb(tick(5, [1])) + b"\x00",
    "msgpack is nested": b"\x91" * 5000,
    "JSON is nested": "[" * 5000,
    "not valid JSON": "{",
    "type: a value of type list": {"type": []},
}


@pytest.mark.parametrize("cause", BAD_MESSAGES)
def test_a_bad_message_is_refused_with_its_cause_and_the_match_goes_on(url, cause):
    message = BAD_MESSAGES[cause]
    with match(url) as wire:
        wire.spawn(1)
        wire.socket.send(message if isinstance(message, bytes | str) else msgpack.packb(message))
        error = wire.receive()
        assert (error["type"], error["code"]) == ("error", "bad_message")
        assert cause in error["message"]
        assert wire.ask(tick(5, [1]))["id"] == [1]


def test_a_tick_that_is_not_newer_is_stale(url):
    with match(url) as wire:
        wire.ask(tick(5, []))
        assert [wire.ask(tick(number, []))["code"] for number in (5, 4)] == ["stale_tick"] * 2


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("yaw", [math.nan, 0]),
        ("eye", [[0, 1e300, 0], [0, 0, 0]]),
        ("velocity", [[math.inf, 0, 0], [0, 0, 0]]),
        ("target_height", [0, 175]),
        ("move_right", [400, 1]),
        ("target_id", [0.5, 1]),
    ],
)
def test_one_bots_bad_value_is_its_fault_alone(url, column, values):
    with match(url) as wire:
        wire.spawn(1, 2)
        reply = wire.ask(tick(1, [1, 2], **{column: values}))
        assert reply["id"] == [2]
        [fault] = reply["errors"]
        assert (fault["id"], fault["code"], fault["message"].split(":")[0]) == (1, "invalid_value", column)
        assert wire.ask(tick(2, [1, 2]))["id"] == [1, 2]


def test_unknown_bots_and_identities_are_named(url):
    with match(url) as wire:
        spawned = wire.spawn(1, {"id": 2, "identity": "nobody"}, {"id": 3, "player": "ada"})
        assert [(fault["id"], fault["code"]) for fault in spawned["errors"]] == [
            (2, "unknown_identity"),
            (3, "invalid_value"),
        ]
        assert "high, low" in spawned["errors"][0]["message"]
        assert "--record" in spawned["errors"][1]["message"]
        reply = wire.ask(tick(1, [2, 1]))
        assert (reply["id"], reply["errors"][0]["code"]) == ([1], "unknown_bot")


@pytest.mark.parametrize("model", ["compact", "paper"])
def test_extreme_but_legal_values_give_legal_actions(url, model):
    rng = np.random.default_rng(shifted(0))

    def extreme(*shape):
        return (rng.choice([0, 1e-9, 1, 1e3, 1e9], (8, *shape)) * rng.choice([-1, 1], (8, *shape))).tolist()

    with match(url, engine="godot", model=model) as wire:
        wire.spawn(*range(8))
        for number in range(80):
            vectors = {name: extreme(3) for name in ("eye", "target", "velocity", "target_velocity")}
            angles = {name: extreme() for name in ("yaw", "pitch", "recoil_pitch")}
            reply = wire.ask(tick(number, range(8), **vectors, **angles, applied_tick=max(number - 2, -1)))
            assert reply["errors"] == []
            assert np.abs(np.column_stack([reply["yaw"], reply["plan_yaw"]])).max() <= math.pi
            assert np.abs(np.column_stack([reply["pitch"], reply["plan_pitch"]])).max() <= math.radians(89)


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (HELLO | {"protocol": 2, "future": True}, "unsupported_protocol"),
        (HELLO | {"model": "huge"}, "unknown_model"),
        (HELLO | {"engine": "doom"}, "bad_message"),
        (HELLO | {"tick_rate": 0}, "bad_message"),
        (tick(1, []), "bad_message"),
    ],
)
def test_a_refused_hello_gets_an_error_and_code_1008(url, message, code):
    assert refusal(url, message) == code


def test_a_message_over_the_limit_gets_code_1009(url):
    with match(url) as wire:
        wire.socket.send(bytes(wire.welcome["limits"]["max_message_bytes"] + 1))
        assert close_code(wire) == 1009


@pytest.mark.parametrize("text", [False, True])
def test_a_tick_in_three_fragments_with_a_ping_between_is_served(url, text):
    whole = json.dumps(tick(1, [1])) if text else msgpack.packb(tick(1, [1]), use_single_float=True)

    def fragments():
        yield whole[:7]
        wire.socket.socket.sendall(frame(b"", Opcode.PING))
        yield from (whole[7:40], whole[40:])

    with match(url, text) as wire:
        wire.spawn(1)
        wire.socket.send(fragments())
        assert wire.receive()["id"] == [1]


def test_a_bot_plays_on_after_a_gap_of_any_length(url):
    with match(url, tick_rate=60) as wire:
        wire.spawn(*range(25))
        wire.ask(tick(0, range(25)))
        yaws = [0] * 25
        for number in range(2**53 - 120, 2**53 + 1):
            yaws = wire.ask(tick(number, range(25), yaw=yaws))["yaw"]
        assert np.median(np.abs(np.subtract(yaws, 37))) < 15


def test_a_text_frame_that_is_not_utf_8_gets_code_1007(url):
    with match(url) as wire:
        wire.socket.send(b"\xff", text=True)
        assert close_code(wire) == 1007


def test_compression_is_off(url):
    with match(url) as wire:
        assert "Sec-WebSocket-Extensions" not in wire.socket.response.headers


def test_a_token_and_a_capacity_from_the_environment_are_enforced(monkeypatch):
    monkeypatch.setenv("SPARRING_TOKEN", "sésame")
    monkeypatch.setenv("SPARRING_MAX_BOTS", "3")
    monkeypatch.setenv("SPARRING_MODEL", "compact,paper")
    with local_server() as (url, _):
        assert refusal(url, HELLO) == refusal(url, HELLO | {"token": "wrong"}) == "unauthorized"
        with match(url, token="sésame") as first, match(url, token="sésame", model="paper") as second:
            first.spawn(1, 2)
            spawned = second.spawn(1, 2)
            assert (spawned["ids"], spawned["errors"][0]["code"]) == ([1], "capacity")
            assert first.spawn(2)["ids"] == [2]
            assert read_metrics(url)["sparring_bots"] == 3
            first.send(tick(1, [1, 2]))
        eventually(lambda: read_metrics(url)["sparring_bots"] == 0)
