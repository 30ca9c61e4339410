import json
import tracemalloc

import msgpack
from hypothesis import given
from hypothesis import strategies as st

from sparring.protocol.faults import ProtocolError
from sparring.protocol.json_input import JsonQueue, as_msgpack

TEXTS = st.sampled_from(["{", "[1,", "[" * 300]) | st.lists(st.integers(0, 9) | st.text(max_size=2)).map(json.dumps)


def step(steps):
    """The message or the refusal, once there is one."""
    try:
        return next(steps)
    except StopIteration as stop:
        return stop.value
    except ProtocolError as error:
        return error.reply()


def at_once(text):
    try:
        return as_msgpack(text, 2048)
    except ProtocolError as error:
        return error.reply()


def take_turns(clients):
    outcomes = {}
    while len(outcomes) < len(clients):
        for name, steps in clients.items():
            if name not in outcomes and (outcome := step(steps)):
                outcomes[name] = outcome
    return outcomes


@given(st.lists(TEXTS, min_size=1, max_size=5), st.randoms())
def test_each_client_gets_its_own_outcome_in_any_order_of_turns_and_whoever_leaves(texts, rng):
    queue = JsonQueue()
    clients = {name: queue.as_msgpack(text.encode(), 2048) for name, text in enumerate(texts)}
    while clients:
        for name in rng.sample([*clients], rng.randint(1, len(clients))):
            if rng.randrange(10) == 9:
                clients.pop(name).close()
            elif outcome := step(clients[name]):
                assert outcome == at_once(texts[name])
                del clients[name]
    assert take_turns({"last": queue.as_msgpack(b"[1]", 2048)}) == {"last": msgpack.packb([1])}


def test_many_long_frames_take_little_more_memory_than_one():
    text = json.dumps([{"a": []}] * 5000).encode()

    def peak_bytes(count):
        queue = JsonQueue()
        tracemalloc.start()
        try:
            take_turns({name: queue.as_msgpack(text, 2048) for name in range(count)})
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(16) < 2 * peak_bytes(1)
