import numpy as np
import pytest

from sparring.local import local_server
from tests.release.frozen import FIXTURES, IN_FLOATS, MATCHES
from tests.support.wire import socket_to

MEASURED = ("yaw", "pitch", "plan_yaw", "plan_pitch", "move_forward", "move_right")


def play_again(title):
    """Each of the match's `actions`, as it was and as it is now."""
    match, pairs = MATCHES[title], []
    with local_server("--model", str(FIXTURES / match["bundle"])) as (url, _), socket_to(url) as wire:
        for exchange in match["exchanges"]:
            wire.send(exchange["message"])
            if then := exchange["reply"]:
                now = wire.receive()
                assert now["type"] == then["type"], now
                pairs += [(then, now)] * (then["type"] == "actions")
    return pairs


def numbers(column):
    return np.frombuffer(column, "<f4") if isinstance(column, bytes) else np.array(column)


def same(then, now):
    return all(
        numbers(now[key]) == pytest.approx(numbers(value), abs=1e-3) if key in MEASURED else now[key] == value
        for key, value in then.items()
    )


@pytest.mark.parametrize("title", IN_FLOATS)
def test_every_reply_is_the_one_that_the_release_gave(title):
    pairs = play_again(title)
    assert len(pairs) > 50
    assert [(then, now) for then, now in pairs if not same(then, now)][:1] == []


@pytest.mark.parametrize("title", ["format 1", "format 2"])
def test_an_int8_bundle_of_each_format_plays_as_it_did(title):
    """Another processor may round an activation to the next level, which changes the few frames that attend to it."""
    assert np.mean([same(then, now) for then, now in play_again(title)]) > 0.7
