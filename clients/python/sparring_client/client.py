"""One match on a Sparring server."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Self, Unpack

from sparring_client.follower import Follower, Message
from sparring_client.link import Link
from sparring_client.types import Action, BotState, ClientError, Controls, Engine, Fault, ModelInfo

logger = logging.getLogger("sparring_client")
MAX_KEPT_FAULTS = 1000


class Client:
    """Only the constructor, `step_and_wait` and `close` wait for the network."""

    def __init__(
        self,
        url: str = "ws://127.0.0.1:8765/v1/play",
        *,
        engine: Engine,
        tick_rate: float,
        units_per_metre: float | None = None,
        model: str | None = None,
        token: str | None = None,
        plan_ticks: int = 8,
        timeout_s: float = 10,
    ) -> None:
        """Connect, or raise ClientError. `plan_ticks` is how many ticks late a reply may be and still be followed."""
        self._timeout_s = timeout_s
        self._changed = threading.Condition()
        self._follower = Follower()
        self._faults: deque[Fault] = deque(maxlen=MAX_KEPT_FAULTS)
        self._welcome: Message = {}
        self._refusal: Fault | None = None
        self._closed: str | None = None
        self._logged: set[str] = set()
        self._link = Link(url, self._receive, self._disconnected)
        optional = {"units_per_metre": units_per_metre, "model": model, "token": token}
        hello = {"type": "hello", "protocol": 1, "engine": engine, "tick_rate": tick_rate, "plan_ticks": plan_ticks}
        try:
            self._link.send(hello | {name: value for name, value in optional.items() if value is not None})
            self._wait(lambda: bool(self._welcome))
        except BaseException:
            self.close()
            raise
        self.model = ModelInfo(**{field.name: self._welcome["model"][field.name] for field in fields(ModelInfo)})
        self.features: list[str] = self._welcome["features"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def connected(self) -> bool:
        return self._closed is None

    def spawn(self, id: int, *, seed: int | None = None, **controls: Unpack[Controls]) -> None:
        """Add a bot, or start a live one afresh."""
        with self._changed:
            self._follower.spawn(id)
        self._link.send({"type": "spawn", "bots": [{"id": id, **controls, **({} if seed is None else {"seed": seed})}]})

    def spawn_player(self, id: int, player: str) -> None:
        """Start an episode of a person, whose states a recording server stores. A person gets no actions."""
        with self._changed:
            self._follower.despawn(id)
        self._link.send({"type": "spawn", "bots": [{"id": id, "player": player}]})

    def configure(self, id: int, **controls: Unpack[Controls]) -> None:
        """Change a live bot's settings."""
        self._link.send({"type": "configure", "bots": [{"id": id, **controls}]})

    def despawn(self, id: int) -> None:
        with self._changed:
            self._follower.despawn(id)
        self._link.send({"type": "despawn", "ids": [id]})

    def step(self, tick: int, states: Sequence[BotState], time: float | None = None) -> dict[int, Action]:
        """Send this tick, and return at once with the best action so far for each bot's next one.

        A bot is left out until its first reply arrives, and whenever its plan runs out. The game should then release
        its buttons and let its own logic take over.
        """
        with self._changed:
            if self.connected:
                self._link.send(self._follower.tick_message(tick, states, time))
            return self._follower.actions(tick, [state.id for state in states])

    def step_and_wait(self, tick: int, states: Sequence[BotState], time: float | None = None) -> dict[int, Action]:
        """Send this tick and wait for its reply, so that seeded bots repeat exactly. A refused message raises."""
        with self._changed:
            self._refusal = None
            self._follower.answered_tick = min(self._follower.answered_tick, tick - 1)
            self._link.send(self._follower.tick_message(tick, states, time))
            self._wait(lambda: self._follower.answered_tick >= tick)
            actions = self._follower.actions(tick, [state.id for state in states])
        return {bot: action for bot, action in actions.items() if not action.late_ticks}

    def take_faults(self) -> list[Fault]:
        """The server's errors since the last call. The first of each code is also logged."""
        with self._changed:
            faults = list(self._faults)
            self._faults.clear()
        return faults

    def close(self) -> None:
        self._link.close()

    def _wait(self, done: Callable[[], bool]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: done() or self._refusal or self._closed, self._timeout_s)
            if self._refusal:
                raise ClientError(self._refusal.code, self._refusal.message)
            if not done():
                raise ClientError(
                    "disconnected" if self._closed else "timeout", self._closed or "the server did not answer"
                )

    def _receive(self, message: Message) -> None:
        faults = [Fault(each["code"], each["message"], each["id"]) for each in message.get("errors", ())]
        with self._changed:
            match message.get("type"):
                case "welcome":
                    self._welcome = message
                case "actions":
                    self._follower.receive(message)
                case "error":
                    self._refusal = Fault(message["code"], message["message"])
                    faults.append(self._refusal)
            self._faults.extend(faults)
            self._changed.notify_all()
        for fault in faults:
            if self._welcome and fault.code not in self._logged:
                self._logged.add(fault.code)
                logger.warning("%s: %s", fault.code, fault.message)

    def _disconnected(self, reason: str) -> None:
        with self._changed:
            self._closed = reason
            self._changed.notify_all()
