"""The way of a match's ticks through the core: take, begin, end. `Match` says when each happens."""

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol import journal
from sparring.protocol.codec import decode, encode, pack
from sparring.protocol.faults import BotFault, ProtocolError
from sparring.protocol.replies import NO_ERRORS, reply_format
from sparring.protocol.tick import REFUSALS, invalid_value, protocol_error
from sparring.serving.match.resources import Resources
from sparring.serving.match.session import Session


class Ticks:
    """Three buffers take turns: one is read into, one waits, and one is being answered."""

    def __init__(self, session: Session, resources: Resources) -> None:
        self._session, self._recorder = session, resources.recorder
        self._metrics, self._now = resources.metrics, resources.now
        self._max_bots = resources.settings.max_connection_bots
        self._pool, self._roster, self._convention = session.model.pool.core, session.roster, session.convention.core
        self._tick_s, self._packed = 1 / session.hello.tick_rate, session.hello.packed_replies
        self._clock = _core.GameClock(self._tick_s, session.hello.plan_ticks)
        self._format = reply_format(self._convention, session.model.manifest.buttons)
        self._actions = self._pool.actions
        self._incoming, self.waiting, self.running = _core.Tick(), _core.Tick(), _core.Tick()

    def make_room(self) -> None:
        """Call this when the roster may have grown, so that no tick has to allocate."""
        for tick in (self._incoming, self.waiting, self.running):
            tick.reserve(len(self._roster))

    def take(self, message: bytes, binary: bool, arrived_s: float, merge: bool) -> None:
        """Check a message, record its people, and make it the waiting tick; or raise ProtocolError."""
        tick = self._incoming
        try:
            tick.read(message, self._convention, self._max_bots)
            gap = self._clock.advance(tick)
        except REFUSALS as refusal:
            raise protocol_error(refusal, message) from refusal
        tick.binary = binary
        tick.arrived_s = tick.first_arrived_s = arrived_s
        self._roster.core.assign_slots(tick)
        if gap:
            self._metrics.gaps.inc(gap)
        if tick.replay:
            self._metrics.replayed.inc()
        elif self._roster.people and (people := tick.people) is not None:
            self._record(tick.time_s, people)
        if merge:
            tick.merge(self.waiting)
        self._incoming, self.waiting = self.waiting, tick

    def replays_a_frame(self) -> bool:
        return self.waiting.replay and self._clock.starts_frame(self.waiting)

    def needs_model(self) -> bool:
        self._clock.estimate_lag(self.waiting)
        return self._pool.needs_model(self.waiting)

    def begin(self) -> None:
        """Start to answer the waiting tick. Its bots whose frame is due join the model's batch."""
        tick = self.waiting
        self.waiting, self.running = self.running, tick
        self._clock.answer(tick)
        if not tick.replay:
            self._metrics.queue.observe(self._now() - tick.arrived_s)
            if navigation := self._session.navigation:
                navigation.before(tick.time_s, states := tick.states)
                tick.states = states
        self._pool.begin_tick(tick)

    def end(self, failed: bool) -> bytes | str | None:
        """The running tick's reply, once the batch has run. A replayed tick has none."""
        tick, metrics, started_s = self.running, self._metrics, self._now()
        if not failed:
            self._pool.end_tick(tick)
        if tick.replay:
            return None
        reply = self._failure(tick) if failed else self._reply(tick, started_s)
        ended_s = self._now()
        metrics.encode.observe(ended_s - started_s)
        metrics.tick_seconds.observe(ended_s - tick.arrived_s)
        if tick.skipped:
            metrics.skipped.inc(tick.skipped)
        if ended_s - tick.first_arrived_s > self._tick_s:
            metrics.missed.inc()
        return reply

    def _reply(self, tick: _core.Tick, now_s: float) -> bytes | str:
        further = self._further_fields(tick) if self._session.navigation or tick.faults else NO_ERRORS
        server_ms = 1000 * (now_s - tick.arrived_s)
        reply = self._format.pack(tick, server_ms, further, self._actions, self._packed and tick.binary)
        return reply if tick.binary else encode(decode(reply), binary=False)

    def _further_fields(self, tick: _core.Tick) -> bytes:
        """Its errors and its routes. Bots that navigate are steered here too."""
        fields: dict[str, object] = {"errors": [self._report(*fault) for fault in tick.faults]}
        if navigation := self._session.navigation:
            actions = self._actions
            if routes := navigation.after(tick.states, actions.views, inputs := actions.inputs):
                fields["routes"] = routes
            actions.inputs = inputs
        return pack(fields)

    def _failure(self, tick: _core.Tick) -> bytes | str:
        error = ProtocolError("inference_failed", "the model failed on this tick; see the server's log")
        self._metrics.errors[error.code].inc()
        return encode(error.reply() | {"tick": tick.number, "skipped": tick.skipped}, tick.binary)

    def _report(self, bot: int, column: str | None, value: float) -> BotFault:
        fault = invalid_value(bot, column, value) if column else self._roster.missing(bot)
        self._metrics.errors[fault["code"]].inc()
        return fault

    def _record(self, time_s: float, states: Array) -> None:
        assert self._recorder, "people are spawned only where they are recorded"
        people, hello = [self._roster.people[id_] for id_ in states[:, c.ID].tolist()], self._session.hello
        self._recorder.record(journal.Entry(time_s, people, states, hello.engine, hello.units_per_metre))
