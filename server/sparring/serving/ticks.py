"""A match's ticks, from their arrival to their reply. At most one is in a batch, and the rest wait merged as one."""

from collections.abc import Callable
from operator import or_
from time import perf_counter
from typing import Any

import numpy as np

from sparring.aim.pool import Actions
from sparring.protocol import columns as c
from sparring.protocol.faults import ProtocolError
from sparring.protocol.replies import action_columns
from sparring.protocol.tick import parse_tick, same_shape
from sparring.serving.backlog import Backlog
from sparring.serving.scheduler import Job
from sparring.serving.session import Commons, Reply, Session

NO_ACTIONS = Actions(np.zeros((0, 1, 2)), np.zeros((0, len(c.MOVES) + len(c.BUTTONS))))


class Ticks:
    def __init__(self, session: Session, commons: Commons, send: Callable[[Reply, bool], None]) -> None:
        self._session, self._send, self._metrics = session, send, commons.metrics
        self._max_bots = commons.settings.max_connection_bots
        self.waiting: Backlog | None = None
        self.running: Backlog | None = None
        self.sealed = False
        """A replayed frame is waiting, and nothing may be merged into it."""

    @property
    def idle(self) -> bool:
        return self.waiting is None and self.running is None

    def busy_slots(self) -> set[int]:
        return {slot for each in (self.waiting, self.running) if each for slot in each.slots.tolist()}

    def take(self, fields: dict[str, Any], binary: bool, arrived_s: float, started_s: float) -> None:
        session = self._session
        tick = parse_tick(fields, session.convention, self._max_bots)
        backlog = Backlog(tick.header, *session.admit(tick, arrived_s), binary, arrived_s)
        self.waiting = backlog.after(self.waiting) if self.waiting else backlog
        if tick.header.type == "replay":
            self.sealed = session.clock.starts_frame(tick.header)
            self._metrics.replayed.inc()
        self._metrics.decode.observe(perf_counter() - started_s)

    def replaces(self, newer: dict[str, Any], older: dict[str, Any]) -> bool:
        """Whether merging these two messages into the waiting tick would keep nothing of the older but its shots."""
        return (
            self.waiting is not None
            and self.waiting.header.type == older["type"] == newer.get("type") == "tick"
            and not self._session.records
            and same_shape(newer, older)
            and self._session.clock.in_order(older.get("tick"), newer.get("tick"))
        )

    def skip(self, older: dict[str, Any], newer: dict[str, Any]) -> None:
        assert self.waiting
        self.waiting = self.waiting._replace(skipped=self.waiting.skipped + 1)
        self._session.clock.pass_over()
        if isinstance(shots := older.get("fired"), bytes):
            newer["fired"] = bytes(map(or_, newer["fired"], shots))
        elif shots and any(shots):
            newer["fired"] = [new or bool(old) for new, old in zip(newer["fired"], shots, strict=True)]

    def begin(self) -> Job:
        assert self.waiting
        self.running, self.waiting, self.sealed = self.waiting, None, False
        session, backlog = self._session, self.running
        moment = session.clock.answer(backlog.header)
        if backlog.header.type == "tick":
            self._metrics.queue.observe(perf_counter() - backlog.arrived_s)
            if session.guide:
                session.guide.before(moment.time_s, backlog.states)
        return Job(backlog.slots, backlog.states, moment)

    def end(self, actions: Actions | None) -> None:
        assert self.running
        backlog, self.running = self.running, None
        if backlog.header.type == "replay":
            return
        metrics, started_s = self._metrics, perf_counter()
        if actions is None:
            failure = ProtocolError("inference_failed", "the model failed on this tick; see the server's log")
            reply = failure.reply() | {"tick": backlog.header.tick, "skipped": backlog.skipped}
        else:
            reply = self._reply(backlog, actions)
        self._send(reply, backlog.binary)
        sent_s = perf_counter()
        metrics.encode.observe(sent_s - started_s)
        metrics.tick_seconds.observe(sent_s - backlog.arrived_s)
        if backlog.skipped:
            metrics.skipped.inc(backlog.skipped)
        if sent_s - backlog.arrived_s + backlog.waited_s > self._session.clock.tick_s:
            metrics.missed.inc()

    def _reply(self, backlog: Backlog, actions: Actions) -> Reply:
        session = self._session
        routes = session.guide and session.guide.after(backlog.states, *actions)
        reply = {
            "type": "actions",
            "tick": backlog.header.tick,
            **action_columns(
                backlog.states[:, c.ID].astype(np.int64),
                session.convention.game_views(actions.views),
                actions.inputs,
                session.model.manifest.buttons,
                packed=session.hello.packed_replies and backlog.binary,
            ),
            "skipped": backlog.skipped,
            "server_ms": round((perf_counter() - backlog.arrived_s) * 1e6) / 1000,
            "errors": backlog.faults,
        }
        if routes:
            reply["routes"] = routes
        return reply
