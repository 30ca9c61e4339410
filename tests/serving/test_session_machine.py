"""Every order of messages, batches, expiries and disconnections, on real connections with the timing in our hands."""

import math
from collections import deque
from time import perf_counter
from unittest.mock import patch

import msgpack
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sparring.aim.plan import Timing
from sparring.serving import connection
from sparring.serving.census import Count
from sparring.serving.service import Service
from sparring.settings import Settings
from tests.support.wire import HELLO, tick

MAX_BOTS = 6
SEATS, IDS = st.integers(0, 2), st.lists(st.integers(0, 3), unique=True)


class Client:
    """Stands where the websocket would."""

    def __init__(self, service):
        self.inbox, self.replies, self.owed = deque(), [], []
        self.blocked, self.ticks = False, 0
        self.connection = connection.Connection(self, service.door, lambda _: None)
        self.say(HELLO, "welcome")

    unread_bytes = property(lambda self: 100 * sum(map(len, self.inbox)))
    has_input = property(lambda self: bool(self.inbox))

    def say(self, message, reply):
        self.inbox.append(msgpack.packb(message))
        self.owed.append(reply)
        self.heard_s = perf_counter()
        self.connection.wake()

    def receive(self):
        return self.inbox.popleft()

    def peek(self, within_bytes):
        return self.inbox[0] if self.inbox else None

    def send(self, frame):
        reply = msgpack.unpackb(frame)
        self.replies += [reply["type"]] * (1 + reply.get("skipped", 0))

    def check(self, now_s):
        pass

    def close(self, code):
        raise AssertionError(f"the server closed with {code}")


class Matches(RuleBasedStateMachine):
    service = None

    def __init__(self):
        super().__init__()
        Matches.service = Matches.service or Service(Settings(max_bots=MAX_BOTS))
        self.model = self.service.models.find(None)
        self.model.scheduler, self.queue, self.batch = self, [], []
        self.endless_turns = patch.object(connection, "TURN_S", math.inf)
        self.endless_turns.start()
        self.clients = [Client(self.service) for _ in range(3)]

    def enqueue(self, player):
        assert player not in self.queue
        self.queue.append(player)

    @rule(seat=SEATS, ids=IDS)
    def spawn(self, seat, ids):
        self.clients[seat].say({"type": "spawn", "bots": [{"id": bot} for bot in ids]}, "spawned")

    @rule(seat=SEATS, ids=IDS)
    def despawn(self, seat, ids):
        self.clients[seat].say({"type": "despawn", "ids": ids}, "despawned")

    @rule(seat=SEATS, ids=IDS, begin=st.booleans())
    def tick(self, seat, ids, begin):
        client = self.clients[seat]
        client.ticks += 1
        client.say(tick(client.ticks, ids), "actions")
        if begin and not self.batch:
            self.begin_batch()

    @rule(seat=SEATS)
    def garbage(self, seat):
        self.clients[seat].say([], "error")

    @rule(seat=SEATS, blocked=st.booleans())
    def stop_or_start_reading(self, seat, blocked):
        self.clients[seat].blocked = blocked
        self.clients[seat].connection.wake()

    @rule(seat=SEATS)
    def expire(self, seat):
        self.clients[seat].connection.check(perf_counter() + 1e6)

    @rule(seat=SEATS)
    def reconnect(self, seat):
        self.clients[seat].connection.closed(None)
        self.clients[seat] = Client(self.service)

    @precondition(lambda self: not self.batch)
    @rule()
    def begin_batch(self):
        players, self.queue = self.queue, []
        self.batch = [(player, job) for player in players if (job := player.begin())]

    @precondition(lambda self: self.batch)
    @rule()
    def end_batch(self):
        while self.batch:
            player, job = self.batch.pop()
            timing = Timing(*np.repeat(np.array(job.moment, float)[:, None], len(job.slots), axis=1))
            player.end(self.model.pool.act(job.slots, job.states, timing))

    @invariant()
    def each_slot_is_free_or_held_once_and_a_running_one_is_not_free(self):
        free, running = self.model.free_slots, [slot for _, job in self.batch for slot in job.slots]
        assert len({*free, *running}) == len(free) + len(running)
        census = self.service.census
        assert census.total(Count.BOTS) == census.total(Count.SLOTS) == MAX_BOTS - len(free)

    @invariant()
    def replies_come_in_order(self):
        assert all(client.replies == client.owed[: len(client.replies)] for client in self.clients)

    def teardown(self):
        for seat in range(3):
            self.stop_or_start_reading(seat, blocked=False)
        while self.queue or self.batch:
            self.end_batch()
            self.begin_batch()
        for client in self.clients:
            client.connection.closed(None)
        self.endless_turns.stop()
        assert all(client.replies == client.owed for client in self.clients)
        assert (sorted(self.model.free_slots), self.service.census.total(Count.MATCHES)) == (list(range(MAX_BOTS)), 0)


TestMatches = Matches.TestCase
TestMatches.settings = settings(max_examples=100, stateful_step_count=40)
