"""Taking a match over from another server."""

import numpy as np
import pytest

from tests.support.wire import match, tick


def replay(message):
    return message | {"type": "replay"}


@pytest.mark.parametrize(("rate", "shots"), [(30, ["fire"]), (128, ["fire", "fired"]), (128, ["fire"])])
def test_a_replayed_bot_goes_on_just_as_it_would_have(url, rate, shots):
    bots = 20
    sent, replies, view = [], [], {"yaw": [0.0] * bots, "pitch": [0.0] * bots}
    with match(url, tick_rate=rate) as wire:
        wire.spawn(*range(bots))
        for number in range(rate):
            row = {"target": [960, 720 - 300 * number / rate, 100], "move_forward": 1, "move_right": 0, "jump": False}
            row |= dict.fromkeys(shots, number % 7 == 0)
            sent.append(tick(number, range(bots), **view, **{name: [value] * bots for name, value in row.items()}))
            replies.append(wire.ask(sent[-1]))
            view = {name: replies[-1][name] for name in view}
    cut = rate * 3 // 4 + 1
    with match(url, tick_rate=rate) as wire:
        wire.spawn(*range(bots))
        for message in sent[:cut]:
            wire.send(replay(message))
        for message, expected in zip(sent[cut:], replies[cut:], strict=True):
            reply = wire.ask(message)
            assert (reply["tick"], reply["skipped"]) == (message["tick"], 0)
            assert np.array(reply["plan_yaw"]) == pytest.approx(np.array(expected["plan_yaw"]), abs=1e-3)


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
