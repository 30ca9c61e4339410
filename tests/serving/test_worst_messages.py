"""No message's work is done all at once. `sparring bench stalls` times them; here only the order of events counts."""

import json
from functools import cache

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.protocol.bounded import Outline, as_json
from sparring.protocol.faults import ProtocolError
from sparring.protocol.json_input import as_msgpack
from sparring.serving.service import Service
from sparring.settings import Settings
from sparring_bench.stalls import everything_on
from sparring_bench.worst import BOTS, worst_cases
from tests.support.in_process import Client, HandScheduler
from tests.support.process import running
from tests.support.seeds import shifted
from tests.support.wire import HELLO, close_code, match, socket_to, tick

MEMORY = "process_resident_memory_bytes"
SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False) | st.text(max_size=4)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with everything_on() as (options, _), running(tmp_path_factory.mktemp("worst"), *options) as server:
        yield server


@cache
def service():
    return Service(Settings(models=("compact", "paper")))


def finish(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


@pytest.mark.slow
def test_each_of_the_worst_messages_is_answered_and_together_they_take_little_memory(server):
    before, peak = server.metric(MEMORY), 0
    for case in worst_cases(shifted(0)):
        with socket_to(server.url) as wire:
            for message in case.before:
                wire.socket.send(message)
                assert not wire.receive().get("errors"), case.name
            wire.socket.send(case.messages[0])
            if not case.before:
                assert close_code(wire) in (1008, 1009), case.name
                continue
            wire.send({"type": "despawn", "ids": [2**31 - 1]})
            replies = [wire.receive()]
            while "2147483647" not in str(replies[-1].get("errors", ())[:1]):
                replies.append(wire.receive())
            refused = replies[0]["type"] == "error"
            assert refused == ("the most" not in case.name) or "navigate, the most bots" in case.name, case.name
            peak = max(peak, server.metric(MEMORY))
        server.wait_until_empty()
    assert peak - before < 60e6


@pytest.mark.parametrize("text", [False, True])
def test_a_bad_entry_at_the_end_of_a_long_message_is_named_and_nothing_has_changed(server, text):
    with match(server.url, text) as wire:
        error = wire.spawn(*range(2000), {"id": 2000, "skil": 1})
        assert (error["code"], error["message"]) == ("bad_message", "bots.2000.skil: unknown key")
        assert server.metric("sparring_bots") == 0


def test_the_largest_valid_spawn_and_tick_are_served_alike_in_both_encodings(server):
    controls = {"identity": "low", "skill": 1, "hold_fire": False, "reaction_ms": 0, "max_turn_deg_s": 900}
    controls |= {"aim_point": "head", "thresholds": {"fire": 0.5, "jump": 0.5}}
    replies = []
    for text in (False, True):
        with match(server.url, text, plan_ticks=32) as wire:
            spawned = wire.spawn(*({"id": bot, "seed": bot, **controls} for bot in range(BOTS)))
            assert (len(spawned["ids"]), spawned["errors"]) == (BOTS, [])
            replies.append([wire.ask(tick(number, range(BOTS))) | {"server_ms": 0} for number in range(3)])
        server.wait_until_empty()
    assert replies[0] == replies[1]


def test_a_neighbours_tick_is_answered_in_the_middle_of_a_long_spawn(server):
    with match(server.url) as wire, match(server.url) as other:
        wire.spawn(1)
        numbers, seen = iter(range(10**6)), set()
        while not any(1 < bots < 2001 for bots in seen):
            other.send({"type": "spawn", "bots": [{"id": bot} for bot in range(2000)]})
            while (bots := server.metric("sparring_bots")) < 2001:
                assert wire.ask(tick(next(numbers), [1]))["id"] == [1]
                seen.add(bots)
            other.receive()
            other.ask({"type": "despawn", "ids": list(range(2000))})


def test_a_large_tick_takes_several_batches_lets_others_in_between_and_acts_as_in_one():
    model, bots = service().models.find("paper"), [{"id": bot, "seed": bot} for bot in range(40)]

    def play(max_frames):
        batches, large, small = HandScheduler(model, max_frames), Client(service()), Client(service())
        for client, count in ((large, 40), (small, 1)):
            client.say(HELLO | {"model": "paper"}, {"type": "spawn", "bots": bots[:count]})
        for number in range(3):
            large.say(tick(number, range(40)))
            batches.begin()
            small.say(tick(number, [0]))
            batches.end()
            batches.begin()
            batches.end()
            assert (len(small.replies), len(large.replies)) == (3 + number, 2 + number + (max_frames >= 40))
            batches.settle()
        for client in (large, small):
            client.match.closed()
        return [reply["plan_yaw"] for reply in large.replies[2:]]

    assert play(max_frames=16) == play(max_frames=40)


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=4), st.booleans())
def test_an_outline_and_its_entries_add_up_to_the_message(fields, text):
    outline = Outline(as_msgpack(json.dumps(fields) if text else msgpack.packb(fields), BOTS))
    rebuilt = {key: [*outline.entries(key)] if value == [] else value for key, value in outline.fields.items()}
    assert rebuilt == {key: {} if isinstance(value, dict) else value for key, value in fields.items()}


@given(st.binary(max_size=40).map(lambda rest: b"\x81\xa1k" + rest) | st.binary(max_size=9) | st.text('{}[]":,1e\\u'))
def test_any_frame_has_an_outline_or_is_a_bad_message(frame):
    try:
        outline = Outline(as_msgpack(frame, BOTS))
        outcome = all(len([*outline.entries(k)]) == outline.count(k) for k, v in outline.fields.items() if v == [])
    except ProtocolError as error:
        outcome = error.code
    assert outcome in (True, "bad_message")


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=4), st.sampled_from([0, 256, 257, 700]))
def test_a_reply_says_the_same_in_json(fields, padding):
    reply = fields | {"padding": ["x" * 80] * padding}
    assert json.loads(finish(as_json(msgpack.packb(reply)))) == reply
