"""The way of a match's ticks through the core: take, begin, end. `Match` says when each happens."""

from collections import Counter
from contextlib import suppress
from itertools import starmap

from sparring import _core
from sparring.protocol.codec import pack
from sparring.protocol.faults import BotFault, ProtocolError
from sparring.protocol.replies import NO_ERRORS, reply_format
from sparring.protocol.tick import REFUSALS, invalid_value, protocol_error, unlisted_actor
from sparring.serving.match.people import PeopleRecording
from sparring.serving.match.resources import Resources
from sparring.serving.match.session import Session


class Ticks:
    """Three buffers take turns: one is read into, one waits, and one is being answered."""

    def __init__(self, session: Session, resources: Resources) -> None:
        self._session, self._recording = session, PeopleRecording(session, resources)
        self._metrics, self._now = resources.metrics, resources.now
        self._max_bots = resources.settings.max_connection_bots
        self._pool, self._roster, self._convention = session.model.pool.core, session.roster, session.convention.core
        self._tick_s, self._packed = 1 / session.hello.tick_rate, session.hello.packed_replies
        self._clock = _core.GameClock(self._tick_s, session.hello.plan_ticks)
        buttons = session.model.manifest.buttons
        self._format = reply_format(self._convention, buttons)
        self._crouching_format = reply_format(self._convention, list(dict.fromkeys((*buttons, "crouch"))))
        self._actions = self._pool.actions
        self._incoming, self.waiting, self.running = _core.Tick(), _core.Tick(), _core.Tick()
        self._unrecorded: dict[int, BotFault] = {}
        """The people of the waiting tick who were not recorded."""
        self._running_unrecorded: list[BotFault] = []
        self.all_begun = True
        """Whether the running tick has no bots left for a later batch."""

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
            self.count_dropped(message)
            raise protocol_error(refusal, message) from refusal
        tick.binary = binary
        tick.arrived_s = tick.first_arrived_s = arrived_s
        self._roster.core.assign_slots(tick)
        if gap:
            self._metrics.gaps.inc(gap)
        if tick.replay:
            self._metrics.replayed.inc()
        elif self._roster.people:
            self._unrecorded |= {fault["id"]: fault for fault in self._recording.record(tick)}
        if merge:
            tick.merge(self.waiting)
        self._incoming, self.waiting = self.waiting, tick

    def count_dropped(self, message: bytes) -> None:
        """Count the people in a message that is not served as unrecorded, if it can be read as a tick."""
        if self._roster.people:
            with suppress(*REFUSALS):
                self._incoming.read(message, self._convention, self._max_bots)
                self._recording.count_dropped(self._incoming)

    def replays_a_frame(self) -> bool:
        return self.waiting.replay and self._clock.starts_frame(self.waiting)

    def needs_model(self) -> bool:
        self._clock.estimate_lag(self.waiting)
        return self._pool.needs_model(self.waiting)

    def begin(self, max_frames: int) -> None:
        """Start to answer the waiting tick. So many of its bots whose frame is due join the model's batch."""
        tick = self.waiting
        self.waiting, self.running = self.running, tick
        if self._unrecorded or self._running_unrecorded:
            self._running_unrecorded, self._unrecorded = [*self._unrecorded.values()], {}
        self._clock.answer(tick)
        if tick.has_actors:
            self._pool.perceive(tick)
        if not tick.replay:
            self._metrics.queue.observe(self._now() - tick.arrived_s)
            if navigation := self._session.navigation:
                navigation.begin_tick(tick)
        self.all_begun = self._pool.begin_tick(tick, max_frames)

    def begin_more(self, max_frames: int) -> None:
        self.all_begun = self._pool.begin_tick(self.running, max_frames)

    def end(self, failed: bool) -> bytes | None:
        """The running tick's reply as msgpack, once its batches have run. A replayed tick has none."""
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

    def _reply(self, tick: _core.Tick, now_s: float) -> bytes:
        faults, unlisted, further, format_ = tick.faults, tick.unlisted, NO_ERRORS, self._format
        if faults or unlisted or self._running_unrecorded:
            further = self._errors([*starmap(self._describe, faults), *starmap(unlisted_actor, unlisted)])
        if navigation := self._session.navigation:
            further = navigation.core.end_tick(tick, self._actions, further)
            format_ = self._crouching_format if navigation.needs_crouch else format_
        server_ms = 1000 * (now_s - tick.arrived_s)
        return format_.pack(tick, server_ms, further, self._actions, self._packed and tick.binary)

    def _errors(self, faults: list[BotFault]) -> bytes:
        faults += self._running_unrecorded
        for code, count in Counter(fault["code"] for fault in faults).items():
            self._metrics.errors[code].inc(count)
        return pack({"errors": faults})

    def _failure(self, tick: _core.Tick) -> bytes:
        error = ProtocolError("inference_failed", "the model failed on this tick; see the server's log")
        self._metrics.errors[error.code].inc()
        return pack(error.reply() | {"tick": tick.number, "skipped": tick.skipped})

    def _describe(self, bot: int, column: str | None, value: float) -> BotFault:
        return invalid_value(bot, column, value) if column else self._roster.missing(bot)
