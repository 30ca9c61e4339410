"""A match across connections, with no I/O: the handshake, the bots to bring back, and what may be sent when."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sparring_client.follower import Follower, Message
from sparring_client.types import Action, BotState, Fault, Status

_FINAL_CODES = ("unauthorized", "unsupported_protocol", "unknown_model", "bad_message")
_REPLIES = ("actions", "spawned", "configured", "despawned")


@dataclass
class _Bot:
    """Changes are kept apart from the spawn, so that one which the server refuses cannot keep the bot away."""

    spawn: Message
    changes: Message = field(default_factory=dict)


class Match:
    def __init__(self, hello: Message, send: Callable[[Message], None], max_unanswered_ticks: int) -> None:
        self.status: Status = "connecting"
        self.welcome: Message = {}
        self.follower = Follower()
        self._hello, self._send, self._max_unanswered = hello, send, max_unanswered_ticks
        self._bots: dict[int, _Bot] = {}
        self._unanswered = 0

    @property
    def awaits_server(self) -> bool:
        return self.status == "connecting" or self._unanswered > 0

    @property
    def can_send_tick(self) -> bool:
        return self.status == "ready" and self._unanswered < self._max_unanswered

    def opened(self) -> None:
        self._send({"type": "hello", "protocol": 1, **self._hello})

    def closed(self) -> None:
        if self.status == "ready":
            self.status = "connecting"

    def receive(self, message: Message) -> list[Fault]:
        kind = message.get("type")
        if kind == "welcome":
            self._start(message)
        elif kind == "error":
            if self.status == "connecting" and message["code"] in _FINAL_CODES:
                self.status = "refused"
            self._unanswered = max(self._unanswered - 1, 0)
            return [Fault(message["code"], message["message"])]
        elif kind == "actions":
            self._unanswered = max(self._unanswered - 1 - message["skipped"], 0)
            self.follower.receive(message)
        elif kind == "spawned":
            for bot, seed in zip(message["ids"], message["seeds"], strict=True):
                if bot in self._bots:
                    self._bots[bot].spawn["seed"] = seed
        errors = message.get("errors", ()) if kind in _REPLIES else ()
        return [Fault(each["code"], each["message"], each["id"]) for each in errors]

    def spawn(self, bot: Message) -> None:
        self._bots[bot["id"]] = _Bot(dict(bot))
        self.follower.spawn(bot["id"])
        self._control("spawn", bots=[bot])

    def configure(self, bot: Message) -> None:
        if known := self._bots.get(bot["id"]):
            thresholds = known.changes.get("thresholds", {}) | bot.get("thresholds", {})
            known.changes = known.changes | bot | ({"thresholds": thresholds} if thresholds else {})
        self._control("configure", bots=[bot])

    def despawn(self, bot: int) -> None:
        self._bots.pop(bot, None)
        self.follower.despawn(bot)
        self._control("despawn", ids=[bot])

    def send_tick(self, tick: int, states: Sequence[BotState], time: float | None) -> None:
        if self.can_send_tick:
            self._send(self.follower.tick_message(tick, states, time))
            self._unanswered += 1

    def actions(self, tick: int, states: Sequence[BotState]) -> dict[int, Action]:
        return self.follower.actions(tick, [state.id for state in states])

    def _start(self, welcome: Message) -> None:
        self.status, self.welcome, self.follower, self._unanswered = "ready", welcome, Follower(), 0
        for id_, bot in sorted(self._bots.items()):
            self.follower.spawn(id_)
            self._control("spawn", bots=[bot.spawn])
            if bot.changes:
                self._control("configure", bots=[bot.changes])

    def _control(self, kind: str, **fields: object) -> None:
        if self.status == "ready":
            self._send({"type": kind, **fields})
