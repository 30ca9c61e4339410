"""Taking a match over from another server."""

import pytest

from tests.support.wire import match, tick


def replay(message):
    return message | {"type": "replay"}


@pytest.mark.parametrize("rate", [30, 128])
def test_a_replayed_bot_goes_on_just_as_it_would_have(url, rate):
    sent, replies, view = [], [], {"yaw": [0.0], "pitch": [0.0]}
    with match(url, tick_rate=rate) as wire:
        wire.spawn(1)
        for number in range(rate):
            inputs = {"move_forward": [1], "move_right": [0], "jump": [False], "fire": [number % 7 == 0]}
            sent.append(tick(number, [1], target=[[960, 720 - 300 * number / rate, 100]], **view, **inputs))
            replies.append(wire.ask(sent[-1]))
            view = {name: replies[-1][name] for name in view}
    cut = rate * 3 // 4 + 1
    with match(url, tick_rate=rate) as wire:
        wire.spawn(1)
        for message in sent[:cut]:
            wire.send(replay(message))
        for message, expected in zip(sent[cut:], replies[cut:], strict=True):
            reply = wire.ask(message)
            assert (reply["tick"], reply["skipped"]) == (message["tick"], 0)
            assert reply["plan_yaw"][0] == pytest.approx(expected["plan_yaw"][0], abs=1e-3)


def test_a_replay_is_bounded_comes_first_and_ignores_strangers(url):
    with match(url, tick_rate=128) as wire:
        wire.spawn(1)
        for number in range(256):
            wire.send(replay(tick(number, [1, 2])))
        assert "at most 256" in wire.ask(replay(tick(256, [1])))["message"]
        assert wire.ask(tick(256, [1]))["errors"] == []
    with match(url) as wire:
        wire.ask(tick(0, []))
        assert "before the connection's first live" in wire.ask(replay(tick(1, [])))["message"]
