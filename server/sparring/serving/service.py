"""What all connections share, and who may join."""

import asyncio
import hmac
from typing import Any

from sparring.protocol.codec import validate
from sparring.protocol.faults import ProtocolError, quoted
from sparring.protocol.messages import MAX_PLAN_TICKS, PROTOCOL_VERSION, Hello
from sparring.serving.metrics import Metrics
from sparring.serving.models import Models
from sparring.serving.recorder import Recorder
from sparring.serving.scheduler import Scheduler
from sparring.serving.session import Reply, Session
from sparring.settings import Settings


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.metrics = settings, Metrics()
        self.models = Models(settings, self.metrics)
        self.scheduler = Scheduler()
        self._recorder = (
            Recorder(settings.record, settings.record_max_mb * 1e6, self.metrics) if settings.record else None
        )
        self.ready = False

    async def start(self) -> None:
        """Warm the models, and only then run their batches."""
        for model in self.models.by_name.values():
            await asyncio.to_thread(model.pool.runner.warm)
        self.scheduler.start()
        if self._recorder:
            self._recorder.start()
        self.ready = True

    def stop(self) -> None:
        self.ready = False
        self.scheduler.stop()
        if self._recorder:
            self._recorder.stop()

    def join(self, fields: dict[str, Any]) -> Session:
        """Open a session for a connection's first message, or refuse it."""
        if fields.get("type") != "hello":
            raise ProtocolError(
                "bad_message", f"type: the first message must be hello, not {quoted(fields.get('type'))}"
            )
        # Before the other fields, which another version may well spell differently.
        version = fields.get("protocol")
        if isinstance(version, int | float) and version != PROTOCOL_VERSION:
            raise ProtocolError("unsupported_protocol", f"protocol: this server speaks version {PROTOCOL_VERSION}")
        hello = validate(Hello, fields)
        token = self.settings.token
        if token and not hmac.compare_digest((hello.token or "").encode(errors="replace"), token.encode()):
            raise ProtocolError("unauthorized", "token: missing or wrong")
        return Session(hello, self.models, self._recorder, self.settings.max_connection_bots)

    def welcome(self, session: Session) -> Reply:
        settings = self.settings
        return {
            "type": "welcome",
            "protocol": PROTOCOL_VERSION,
            "features": ["packed_columns", "packed_replies", "configure", *(["record"] if self._recorder else [])],
            "limits": {
                "max_bots": settings.max_bots,
                "max_connection_bots": settings.max_connection_bots,
                "max_message_bytes": settings.max_message_bytes,
                "max_plan_ticks": MAX_PLAN_TICKS,
            },
            "model": session.model.description,
        }
