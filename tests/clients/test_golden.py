"""The golden messages are what the real server takes and gives."""

from sparring.protocol.codec import validate
from sparring.protocol.engines import Convention
from sparring.protocol.messages import Configure, Despawn, Hello, Spawn
from sparring.protocol.navigation import Block, Free, Item, Link, Navigate
from sparring.protocol.tick import parse_tick
from tests.clients.golden import CASES, each_case
from tests.support.wire import socket_to

KINDS = {"hello": Hello, "spawn": Spawn, "configure": Configure, "despawn": Despawn, "navigate": Navigate}
KINDS |= {"block": Block, "link": Link, "item": Item, "free": Free}


@each_case
def test_the_servers_parser_accepts_every_golden_message(case):
    for message in (message for event in case["events"] for message in event.get("sends", ())):
        if message["type"] in ("tick", "replay"):
            tick = parse_tick(message, Convention(case["options"]["engine"]), max_bots=8)
            assert (len(tick.states), tick.faults) == (len(message["id"]), [])
        else:
            assert validate(KINDS[message["type"]], message).model_dump(exclude_unset=True) == message


def test_a_real_reply_has_the_keys_and_plan_length_of_a_golden_one(url):
    events = next(case["events"] for case in CASES if case["name"].startswith("the newest reply wins"))
    golden = {event["message"]["type"]: event["message"] for event in events if "message" in event}
    with socket_to(url) as wire:
        real = {reply["type"]: reply for reply in (wire.ask(m) for event in events for m in event.get("sends", ()))}
    assert real.keys() == {"welcome", "spawned", "actions"}
    assert golden["welcome"].keys() <= real["welcome"].keys()
    assert golden["welcome"]["model"].keys() <= real["welcome"]["model"].keys()
    assert golden["actions"].keys() - {"jump"} <= real["actions"].keys()
    assert len(golden["actions"]["plan_yaw"][0]) == len(real["actions"]["plan_yaw"][0])
