"""Which matches may join, and what they are told."""

from typing import Any

from sparring.protocol.codec import validate
from sparring.protocol.faults import MessageCode, ProtocolError, quoted
from sparring.protocol.messages import MAX_PLAN_TICKS, MAX_REPLAY_TICKS, PROTOCOL_VERSION, Hello
from sparring.serving.census import Count
from sparring.serving.guards import Guards
from sparring.serving.metrics import Refusal
from sparring.serving.session import Commons, Reply, Session
from sparring.serving.throttle import burst_size


class Door:
    def __init__(self, commons: Commons) -> None:
        self.commons, self.guards = commons, Guards(commons.settings)
        self.draining = False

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
        if not self.guards.knows_token(hello.token):
            raise self._refusal("token", "unauthorized", "token: missing or wrong")
        if self.draining:
            raise self._refusal("draining", "draining", "this server is shutting down; try another")
        session, limit = Session(hello, self.commons), self.commons.settings.max_connections
        if not self.commons.census.claim(Count.MATCHES, limit):
            raise self._refusal("connections", "capacity", f"the server is full: --max-connections is {limit}")
        return session

    def leave(self, session: Session) -> None:
        session.close()
        self.commons.census.add(Count.MATCHES, -1)

    def welcome(self, session: Session) -> Reply:
        settings, navigation = self.commons.settings, self.commons.navigation
        optional = {"record": self.commons.recorder, "navigate": navigation}
        return {
            "type": "welcome",
            "protocol": PROTOCOL_VERSION,
            "features": ["packed_columns", "packed_replies", "configure", "replay", *filter(optional.get, optional)],
            "limits": {
                "max_bots": settings.max_bots,
                "max_connection_bots": settings.max_connection_bots,
                "max_connections": settings.max_connections,
                "max_message_bytes": settings.max_message_bytes,
                "max_message_rate": settings.max_message_rate,
                "max_message_burst": burst_size(settings.max_message_rate),
                "max_plan_ticks": MAX_PLAN_TICKS,
                "max_replay_ticks": MAX_REPLAY_TICKS,
                "idle_seconds": settings.idle_timeout_s,
            },
            "model": session.model.description,
            "maps": navigation.descriptions if navigation else [],
        }

    def _refusal(self, reason: Refusal, code: MessageCode, message: str) -> ProtocolError:
        self.commons.metrics.refused(reason)
        return ProtocolError(code, message)
