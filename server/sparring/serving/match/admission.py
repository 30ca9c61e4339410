"""Which matches may join, and what they are told."""

from collections.abc import Callable
from typing import Any

from sparring.protocol.codec import validate
from sparring.protocol.faults import MessageCode, ProtocolError, quoted
from sparring.protocol.messages import MAX_ACTORS, MAX_PLAN_TICKS, MAX_REPLAY_TICKS, PROTOCOL_VERSION, Hello
from sparring.serving.counts import Count
from sparring.serving.match.resources import Resources
from sparring.serving.match.session import Session
from sparring.serving.metrics import Refusal
from sparring.serving.throttle import burst_size

FEATURES = (
    "packed_columns",
    "packed_replies",
    "configure",
    "replay",
    "weapons",
    "perception",
    "tactics",
    "fair_match",
    "arsenal",
    "wide_ids",
    "buttons",
)


class Admission:
    def __init__(self, resources: Resources, knows_token: Callable[[str | None], bool]) -> None:
        self.resources, self._knows_token = resources, knows_token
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
        if not self._knows_token(hello.token):
            raise self._refusal("token", "unauthorized", "token: missing or wrong")
        if self.draining:
            raise self._refusal("draining", "draining", "this server is shutting down; try another")
        session, limit = Session(hello, self.resources), self.resources.settings.max_connections
        if not self.resources.counts.claim(Count.MATCHES, limit):
            raise self._refusal("connections", "capacity", f"the server is full: --max-connections is {limit}")
        return session

    def leave(self, session: Session) -> None:
        session.close()
        self.resources.counts.add(Count.MATCHES, -1)

    def welcome(self, session: Session) -> dict[str, object]:
        settings, navigation = self.resources.settings, self.resources.navigation
        styled = session.model.manifest.architecture.styled
        optional: dict[str, object] = {"styles": styled, "record": self.resources.recorder}
        optional |= dict.fromkeys(("navigate", "walker", "roaming"), navigation)
        return {
            "type": "welcome",
            "protocol": PROTOCOL_VERSION,
            "features": [*FEATURES, *filter(optional.get, optional)],
            "limits": {
                "max_actors": MAX_ACTORS,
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
        self.resources.metrics.refused(reason)
        return ProtocolError(code, message)
