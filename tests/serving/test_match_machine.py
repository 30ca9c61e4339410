"""Every order of messages, batches, expiries and disconnections, on real matches with the timing in our hands."""

from dataclasses import replace
from functools import cache

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sparring.serving.counts import Count
from sparring.serving.match.match import State
from sparring.serving.service import Service
from sparring.settings import Settings
from tests.support.in_process import Client, HandScheduler
from tests.support.wire import HELLO, tick

MAX_BOTS = 6
SEATS, IDS = st.integers(0, 2), st.lists(st.integers(0, 3), unique=True)


@cache
def shared_service():
    return Service(Settings(max_bots=MAX_BOTS))


class Matches(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.service, self.now_s, self.ticks = shared_service(), 0.0, 0
        self.service.admission.resources = replace(self.service.admission.resources, now=lambda: self.now_s)
        self.model = self.service.models.find(None)
        self.scheduler, self.clients, self.owed = HandScheduler(self.model, max_frames=2), {}, {}
        for seat in range(3):
            self.connect(seat)

    def connect(self, seat):
        self.clients[seat], self.owed[seat] = Client(self.service), []
        self.say(seat, HELLO | {"tick_rate": 30 * (1 + seat)}, "welcome")

    def say(self, seat, message, *reply):
        self.owed[seat] += reply
        self.clients[seat].say(message)

    def answered(self, seat):
        return [reply["type"] for reply in self.clients[seat].replies for _ in range(1 + reply.get("skipped", 0))]

    @rule(seat=SEATS, ids=IDS)
    def spawn(self, seat, ids):
        self.say(seat, {"type": "spawn", "bots": [{"id": bot} for bot in ids]}, "spawned")

    @rule(seat=SEATS, ids=IDS)
    def despawn(self, seat, ids):
        self.say(seat, {"type": "despawn", "ids": ids}, "despawned")

    @rule(seat=SEATS, ids=IDS, begin=st.booleans())
    def tick(self, seat, ids, begin):
        self.ticks += 1
        self.say(seat, tick(self.ticks, ids), "actions")
        if begin and not self.scheduler.batch:
            self.scheduler.begin()

    @rule(seat=SEATS, ids=IDS)
    def replay(self, seat, ids):
        self.ticks += 1
        too_late = "actions" in self.owed[seat]
        self.say(seat, tick(self.ticks, ids) | {"type": "replay"}, *["error"] * too_late)

    @rule(seat=SEATS)
    def garbage(self, seat):
        self.say(seat, [], "error")

    @rule(seat=SEATS, blocked=st.booleans())
    def stop_or_start_reading(self, seat, blocked):
        self.clients[seat].blocked = blocked
        self.clients[seat].wake()

    @rule(seat=SEATS)
    def expire(self, seat):
        self.now_s += 1e6
        self.clients[seat].match.check()

    @rule(seat=SEATS)
    def reconnect(self, seat):
        self.clients[seat].match.closed()
        self.connect(seat)

    @precondition(lambda self: not self.scheduler.batch)
    @rule()
    def begin_batch(self):
        self.scheduler.begin()

    @precondition(lambda self: self.scheduler.batch)
    @rule()
    def end_batch(self):
        self.scheduler.end()

    @invariant()
    def each_slot_is_free_or_held_once_and_a_running_one_is_not_free(self):
        free, running = self.model.free_slots, self.model.pool.runner.batch.slots
        assert len({*free, *running}) == len(free) + len(running)
        counts = self.service.counts
        assert counts.total(Count.BOTS) == counts.total(Count.SLOTS) == MAX_BOTS - len(free)

    @invariant()
    def a_matchs_state_says_where_the_scheduler_has_it(self):
        for match in (client.match for client in self.clients.values()):
            queued, running = match in self.scheduler.queue, match in self.scheduler.batch
            assert queued + running == (match.state in (State.QUEUED, State.STEPPING, State.BEHIND))
            assert queued or match.state is not State.QUEUED

    @invariant()
    def replies_come_in_order(self):
        for seat, owed in self.owed.items():
            answered = self.answered(seat)
            assert answered == owed[: len(answered)]

    def teardown(self):
        for seat in range(3):
            self.stop_or_start_reading(seat, blocked=False)
        self.scheduler.settle()
        for client in self.clients.values():
            client.match.closed()
        assert {seat: self.answered(seat) for seat in self.owed} == self.owed
        assert (sorted(self.model.free_slots), self.service.counts.total(Count.MATCHES)) == (list(range(MAX_BOTS)), 0)


TestMatches = Matches.TestCase
TestMatches.settings = settings(max_examples=200, stateful_step_count=40)
