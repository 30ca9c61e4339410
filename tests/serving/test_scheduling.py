"""Batching, merging, and a game's time."""

import asyncio
import itertools
import threading

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.aim.pool import Pool
from sparring.local import read_metrics
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.messages import Controls, Hello, TickHeader
from sparring.protocol.tick import parse_tick
from sparring.serving.backlog import Backlog
from sparring.serving.census import Census
from sparring.serving.clock import Clock, Moment
from sparring.serving.metrics import Metrics
from sparring.serving.scheduler import Job, Scheduler
from tests.support.wire import HELLO, frame, match, tick


def parsed(number, ids, **columns):
    return parse_tick(tick(number, ids, **columns), Convention("unreal"), 100)


class Player:
    """One connection's place in the queue, with a plan as long as its slot's number."""

    def __init__(self, scheduler, slot):
        self.job = Job(np.array([slot]), parsed(0, [0]).states, Moment(0, 0, 1 / 30, False, 0, 0, slot))
        self.done = asyncio.get_running_loop().create_future()
        scheduler.enqueue(self)

    def begin(self):
        return self.job

    def end(self, actions):
        self.done.set_result(actions)


def test_a_slow_batch_leaves_the_loop_free_and_those_that_arrive_meanwhile_share_the_next_call():
    sizes, running, release = [], threading.Event(), threading.Event()

    def on_call(bots):
        sizes.append(bots)
        running.set()
        assert release.wait(30)

    pool = Pool(load_bundle("compact"), 16, on_call=on_call)
    for slot in range(8):
        pool.spawn(slot, slot, Controls(identity=list(pool.identities)[slot]))

    async def scenario():
        scheduler = Scheduler(pool, step_s=1, metrics=Metrics(Census(), 16))
        players = [Player(scheduler, 0)]
        await asyncio.to_thread(running.wait, 30)
        players += [Player(scheduler, slot) for slot in range(1, 8)]
        release.set()
        return await asyncio.gather(*(player.done for player in players))

    actions = asyncio.run(scenario())
    assert sizes == [1, 7]
    assert [each.views.shape for each in actions] == [(1, 1 + plan_ticks, 2) for plan_ticks in range(8)]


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


def test_a_burst_is_merged_and_accounted_for_but_never_across_another_message(url):
    with match(url, model="paper") as wire:
        wire.spawn(*range(100))
        for number in range(200):
            wire.send(tick(number, range(100)))
            if number == 99:
                wire.send({"type": "despawn", "ids": [0]})
        replies = [wire.receive()]
        while replies[-1].get("tick") != 199:
            replies.append(wire.receive())
    barrier = [reply["type"] for reply in replies].index("despawned")
    assert (replies[barrier - 1]["tick"], replies[barrier - 1]["errors"]) == (99, [])
    assert all(reply["errors"][0]["code"] == "unknown_bot" for reply in replies[barrier + 1 :])
    assert sum(1 + reply["skipped"] for reply in replies if reply["type"] == "actions") == 200
    assert len(replies) < 200


@pytest.mark.parametrize("column", [lambda shot: [shot], lambda shot: bytes([shot])])
def test_a_shot_in_a_tick_that_was_skipped_unread_still_reaches_the_model(url, column):
    def plans(shot_at):
        with match(url) as wire:
            wire.spawn(6)
            wire.ask(tick(0, [6]))
            burst = [frame(tick(number, [6], fired=column(number == shot_at))) for number in range(1, 7)]
            wire.socket.socket.sendall(b"".join(burst))
            if wire.receive()["skipped"] < 5:  # the server's turn ended within the burst
                return plans(shot_at)
            return [wire.ask(tick(number, [6]))["plan_yaw"] for number in range(7, 30)]

    assert plans(shot_at=3) == plans(shot_at=6) != plans(shot_at=None)


def test_a_ragged_tick_within_a_burst_is_still_refused(url):
    with match(url) as wire:
        burst = [tick(number, [1], **({"yaw": []} if number == 3 else {})) for number in range(7)]
        wire.socket.socket.sendall(b"".join(map(frame, burst)))
        replies = list(itertools.takewhile(lambda reply: reply.get("tick") != 6, iter(wire.receive, None)))
    assert [reply["message"] for reply in replies if reply["type"] == "error"] == ["yaw: 0 entries, but id has 1"]


def test_merging_keeps_each_bots_newest_state_and_every_event():
    def backlog(number, ids, **columns):
        each = parsed(number, ids, **columns)
        return Backlog(each.header, each.states[:, c.ID].astype(int), each.states, each.faults, True, 0.0)

    older = backlog(1, [1, 2, 3, 4], yaw=[-1, -1, -1, np.nan], fired=[True, False, False, False])
    merged = backlog(2, [4, 3, 1], yaw=[-2, np.nan, -2], fired=[False] * 3).after(older)
    assert (merged.header.tick, merged.skipped) == (2, 1)
    assert merged.states[:, [c.ID, c.YAW, c.FIRED]].tolist() == [[4, 2, 0], [1, 2, 1], [2, 1, 0]]
    assert [fault["id"] for fault in merged.faults] == [3]


@pytest.mark.parametrize(
    ("ticks_and_applied", "lags"),
    [
        ([(0, None), (1, None), (5, None)], [0, 0, 0]),
        ([(0, None), (4, 0), (8, 4)], [0, 0, 0]),  # a gap is not lag
        ([(0, -1), (1, -1), (2, -1), (3, 0), (4, 1)], [0, 1, 2, 2, 2]),
        ([(0, -1), (1, -1), (2, -1), (4, 1), (5, 2), (6, 2), (7, 4)], [0, 1, 2, 2, 2, 2, 2]),  # tick 3 was dropped
        ([(0, None), (1, 0), (9, 0), (10, 9)], [0, 0, 4, 0]),  # no more than the plan holds
    ],
)
def test_lag_is_read_from_applied_tick(ticks_and_applied, lags):
    clock = Clock(Hello(**HELLO))
    headers = [TickHeader(type="tick", tick=number, applied_tick=applied) for number, applied in ticks_and_applied]
    assert [clock.answer(header).lag for header in headers] == lags
