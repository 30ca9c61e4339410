"""One websocket: its handshake, then one task that reads and one that answers ticks."""

import asyncio
import contextlib
from time import perf_counter
from typing import Any

import numpy as np
from fastapi import WebSocket, WebSocketDisconnect

from sparring.aim.pool import Actions
from sparring.protocol import columns as c
from sparring.protocol.codec import decode, encode, validate
from sparring.protocol.faults import ProtocolError, quoted
from sparring.protocol.messages import Configure, Despawn, Spawn
from sparring.protocol.replies import action_columns
from sparring.protocol.tick import parse_tick
from sparring.serving.backlog import Backlog
from sparring.serving.service import Service
from sparring.serving.session import Reply, Session

POLICY_VIOLATION = 1008
_NO_ACTIONS = Actions(np.zeros((0, 1, 2)), np.zeros((0, len(c.MOVES) + len(c.BUTTONS))))


class Connection:
    _session: Session

    def __init__(self, socket: WebSocket, service: Service) -> None:
        self._socket, self._service = socket, service
        self._backlog: Backlog | None = None
        self._has_backlog, self._answered = asyncio.Event(), asyncio.Event()
        self._answered.set()

    async def serve(self) -> None:
        await self._socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            if await self._greet():
                await self._play()

    async def _greet(self) -> bool:
        binary, timeout_s = False, self._service.settings.hello_timeout_s
        try:
            try:
                frame = await asyncio.wait_for(self._receive(), timeout_s)
            except TimeoutError:
                raise ProtocolError("bad_message", f"no hello came within {timeout_s:g} s") from None
            binary = isinstance(frame, bytes)
            self._session = self._service.join(decode(frame))
        except ProtocolError as error:
            await self._send(error.reply(), binary)
            await self._socket.close(POLICY_VIOLATION, error.code)
            return False
        await self._send(self._service.welcome(self._session), binary)
        return True

    async def _play(self) -> None:
        try:
            with self._service.metrics.connections.track_inprogress():
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._read())
                    tasks.create_task(self._answer_ticks())
        except* WebSocketDisconnect:
            pass
        finally:
            # A batch may still be running in this session's slots.
            self._service.scheduler.afterwards(self._session.close)

    async def _read(self) -> None:
        while True:
            frame = await self._receive()
            binary, arrived_s = isinstance(frame, bytes), perf_counter()
            try:
                fields = decode(frame)
                if fields.get("type") == "tick":
                    self._take_tick(fields, binary, arrived_s)
                    continue
                # Waiting keeps replies in order, stops merges at this message, and leaves the slots free to change.
                await self._answered.wait()
                reply = self._control(fields)
            except ProtocolError as error:
                await self._answered.wait()
                reply = error.reply()
            await self._send(reply, binary)

    def _take_tick(self, fields: dict[str, Any], binary: bool, arrived_s: float) -> None:
        tick = parse_tick(fields, self._session.convention, self._service.settings.max_connection_bots)
        backlog = Backlog(tick.header, *self._session.admit(tick), binary, arrived_s)
        self._backlog = backlog.after(self._backlog) if self._backlog else backlog
        self._answered.clear()
        self._has_backlog.set()

    def _control(self, fields: dict[str, Any]) -> Reply:
        match fields.get("type"):
            case "spawn":
                return self._session.spawn(validate(Spawn, fields))
            case "configure":
                return self._session.configure(validate(Configure, fields))
            case "despawn":
                return self._session.despawn(validate(Despawn, fields))
            case other:
                raise ProtocolError("bad_message", f"type: {quoted(other)} is not tick, spawn, configure or despawn")

    async def _answer_ticks(self) -> None:
        while True:
            await self._has_backlog.wait()
            while backlog := self._backlog:
                self._backlog = None
                try:
                    reply = await self._actions(backlog)
                except ProtocolError as error:
                    reply = error.reply() | {"tick": backlog.header.tick}
                await self._send(reply, backlog.binary)
            self._has_backlog.clear()
            self._answered.set()

    async def _actions(self, backlog: Backlog) -> Reply:
        session, metrics = self._session, self._service.metrics
        moment, actions = session.clock.answer(backlog.header), _NO_ACTIONS
        if len(backlog.slots):
            actions = await self._service.scheduler.act(session.model.pool, backlog.slots, backlog.states, moment)
        columns = action_columns(
            backlog.states[:, c.ID].astype(np.int64),
            session.convention.game_views(actions.views),
            actions.inputs,
            session.model.manifest.buttons,
            packed=session.hello.packed_replies and backlog.binary,
        )
        spent_s = perf_counter() - backlog.arrived_s
        metrics.tick_seconds.observe(spent_s)
        if backlog.skipped:
            metrics.skipped.inc(backlog.skipped)
        return {
            "type": "actions",
            "tick": moment.tick,
            **columns,
            "skipped": backlog.skipped,
            "server_ms": round(spent_s * 1000, 3),
            "errors": backlog.faults,
        }

    async def _receive(self) -> bytes | str:
        event = await self._socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        frame: bytes | str = event["text"] if event.get("bytes") is None else event["bytes"]
        return frame

    async def _send(self, reply: Reply, binary: bool) -> None:
        for fault in [reply] if reply["type"] == "error" else reply.get("errors", ()):
            self._service.metrics.errors.labels(fault["code"]).inc()
        try:
            await self._socket.send({"type": "websocket.send", "bytes" if binary else "text": encode(reply, binary)})
        except RuntimeError as error:  # uvicorn's word for a socket that it has closed itself
            raise WebSocketDisconnect from error
