"""Batching, merging, and a game's time."""

import asyncio
import itertools
import threading

import pytest

from sparring.local import read_metrics
from sparring.serving.match import scheduler
from sparring.serving.match.match import State
from sparring.serving.service import Service
from sparring.settings import Settings
from tests.support.in_process import Client, HandScheduler
from tests.support.wire import HELLO, frame, match, tick


@pytest.fixture
def service():
    return Service(Settings(max_bots=100))


def joined(service, bots, **hello):
    client = Client(service)
    client.say(HELLO | hello, {"type": "spawn", "bots": bots})
    client.replies.clear()
    return client


def test_a_slow_batch_leaves_the_loop_free_and_those_that_arrive_meanwhile_share_the_next_call(service, monkeypatch):
    sizes, running, release = [], threading.Event(), threading.Event()

    def on_call(bots):
        sizes.append(bots)
        running.set()
        assert release.wait(30)

    pool = service.models.find(None).pool
    monkeypatch.setattr(scheduler, "INLINE_S", 0)
    monkeypatch.setattr(pool.runner, "_on_call", on_call)
    identities = list(pool.identities)[:8]
    clients = [joined(service, [{"id": 0, "identity": name}], plan_ticks=n) for n, name in enumerate(identities)]

    async def scenario():
        clients[0].say(tick(0, [0]))
        await asyncio.to_thread(running.wait, 30)
        for client in clients[1:]:
            client.say(tick(0, [0]))
        release.set()
        while not all(client.replies for client in clients):
            await asyncio.sleep(0.001)

    asyncio.run(scenario())
    assert sizes == [1, 7]
    assert [len(client.replies[0]["plan_yaw"][0]) for client in clients] == list(range(8))


def test_a_tick_between_frames_is_answered_while_another_matchs_batch_runs(service):
    batches = HandScheduler(service.models.find(None))
    fast, slow = joined(service, [{"id": 0}], tick_rate=128), joined(service, [{"id": 0}])
    fast.say(tick(0, [0]))
    batches.settle()
    slow.say(tick(0, [0]))
    batches.begin()
    for number in range(1, 5):
        fast.say(tick(number, [0]))
    assert [reply["tick"] for reply in fast.replies] == [0, 1, 2, 3]
    assert (fast.match.state, slow.match.state) == (State.QUEUED, State.STEPPING)


@pytest.mark.parametrize(("rate", "calls"), [(20, 120), (35, 120), (60, 60), (128, 30)])
def test_the_model_steps_at_its_own_rate_whatever_the_games(url, rate, calls):
    with match(url, tick_rate=rate) as wire:
        wire.spawn(*range(5))
        before = read_metrics(url)
        for number in range(120):
            wire.ask(tick(number, range(5)))
        after = read_metrics(url)
    assert after["sparring_batch_size_count"] - before["sparring_batch_size_count"] == calls
    assert after["sparring_batch_size_sum"] - before["sparring_batch_size_sum"] == calls * 5


def test_a_burst_is_merged_and_accounted_for_but_never_across_another_message(service):
    batches, client = HandScheduler(service.models.find(None)), joined(service, [{"id": bot} for bot in range(100)])
    ticks = [tick(number, range(100)) for number in range(200)]
    client.say(*ticks[:100], {"type": "despawn", "ids": [0]}, *ticks[100:])
    batches.settle()
    replies = client.replies
    barrier = [reply["type"] for reply in replies].index("despawned")
    assert (replies[barrier - 1]["tick"], replies[barrier - 1]["errors"]) == (99, [])
    assert all(reply["errors"][0]["code"] == "unknown_bot" for reply in replies[barrier + 1 :])
    assert sum(1 + reply["skipped"] for reply in replies if reply["type"] == "actions") == 200
    assert len(replies) == 3


@pytest.mark.parametrize("column", [lambda shot: [shot], lambda shot: bytes([shot])])
def test_a_shot_in_a_tick_that_was_merged_still_reaches_the_model(service, column):
    batches = HandScheduler(service.models.find(None))

    def plans(shot_at):
        client = joined(service, [{"id": 6, "seed": 6}])
        burst = [tick(number, [6], fired=column(number == shot_at)) for number in range(1, 7)]
        for messages in ([tick(0, [6])], burst, *([tick(number, [6])] for number in range(7, 30))):
            client.say(*messages)
            batches.settle()
        assert client.replies[1]["skipped"] == 5
        return [reply["plan_yaw"] for reply in client.replies]

    assert plans(shot_at=3) == plans(shot_at=6) != plans(shot_at=None)


def test_a_ragged_tick_within_a_burst_is_still_refused(url):
    with match(url) as wire:
        burst = [tick(number, [1], **({"yaw": []} if number == 3 else {})) for number in range(7)]
        wire.socket.socket.sendall(b"".join(map(frame, burst)))
        replies = list(itertools.takewhile(lambda reply: reply.get("tick") != 6, iter(wire.receive, None)))
    assert [reply["message"] for reply in replies if reply["type"] == "error"] == ["yaw: 0 entries, but id has 1"]
