"""One match on a Sparring server."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import fields
from os import PathLike
from typing import Self, Unpack

from sparring_client.link import Link, Listener, tls_context
from sparring_client.match import Match
from sparring_client.types import (
    Action,
    BotState,
    ClientError,
    Controls,
    Engine,
    Fault,
    MapInfo,
    ModelInfo,
    Route,
    Status,
    Vector,
)
from sparring_client.wire import Message, given, snapshot

logger = logging.getLogger("sparring_client")
MAX_KEPT_FAULTS = 1000
_BUSY_CODES = ("capacity", "draining", "hello_timeout")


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
        max_unanswered_ticks: int = 256,
        timeout_s: float = 10,
        ca_file: str | PathLike[str] | None = None,
    ) -> None:
        """Connect, or raise ClientError. From then on a lost connection is made again, and the bots respawned.

        `plan_ticks` is how many ticks late a reply may be and still be followed. `ca_file` holds the authorities to
        trust for a wss:// address, in place of the system's. A full or draining server is tried for `timeout_s`.
        """
        self._timeout_s = timeout_s
        self._changed = threading.Condition()
        self._faults: deque[Fault] = deque(maxlen=MAX_KEPT_FAULTS)
        self._failure: Fault | None = None
        self._refusal: Fault | None = None
        self._busy: Fault | None = None
        self._logged: set[str] = set()
        hello = {"engine": engine, "tick_rate": tick_rate, "plan_ticks": plan_ticks}
        hello = snapshot(hello | given(units_per_metre=units_per_metre, model=model, token=token))
        listener = Listener(self._opened, self._receive, self._awaits_server, self._lost)
        self._link = Link(url, tls_context(url, ca_file), timeout_s, listener)
        self._match = Match(hello, self._link.send, max_unanswered_ticks)
        self._link.start()
        try:
            self._wait(lambda: bool(self._match.welcome))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def status(self) -> Status:
        return self._match.status

    @property
    def connected(self) -> bool:
        return self.status == "ready"

    @property
    def refusal(self) -> Fault | None:
        """Why the status is `refused`."""
        return self._refusal

    @property
    def model(self) -> ModelInfo:
        return ModelInfo(**{field.name: self._match.welcome["model"][field.name] for field in fields(ModelInfo)})

    @property
    def features(self) -> list[str]:
        return list(self._match.welcome["features"])

    @property
    def maps(self) -> list[MapInfo]:
        """The maps that bots can navigate. The first is the default."""
        return self._match.maps

    def spawn(self, id: int, *, seed: int | None = None, **controls: Unpack[Controls]) -> None:
        """Add a bot, or start a live one afresh."""
        with self._changed:
            self._match.spawn(snapshot({"id": id, **controls, **given(seed=seed)}))

    def spawn_player(self, id: int, player: str) -> None:
        """Start an episode of a person, whose states a recording server stores. A person gets no actions."""
        with self._changed:
            self._match.spawn(snapshot({"id": id, "player": player}))

    def configure(self, id: int, **controls: Unpack[Controls]) -> None:
        """Change a live bot's settings."""
        with self._changed:
            self._match.configure(snapshot({"id": id, **controls}))

    def navigate(
        self,
        id: int,
        goal: str | Vector | None,
        *,
        map: str | None = None,
        team: int | None = None,
        enemy_spawns: Sequence[str] | None = None,
        speed: float | None = None,
    ) -> None:
        """Send a bot to a region or a point, or with None stop it. `speed` is a full run, in units a second."""
        options = given(map=map, team=team, enemy_spawns=enemy_spawns, speed=speed)
        with self._changed:
            self._match.navigate(snapshot({"id": id, "goal": goal, **options}))

    def route(self, id: int) -> Route | None:
        """The newest route for the bot's present order, once there is one."""
        with self._changed:
            return self._match.route(id)

    def despawn(self, id: int) -> None:
        with self._changed:
            self._match.despawn(id)

    def step(self, tick: int, states: Sequence[BotState], time: float | None = None) -> dict[int, Action]:
        """Send this tick, and return at once with the best action so far for each bot's next one.

        A bot is left out until its first reply arrives, and whenever its plan runs out. The game should then release
        its buttons and let its own logic take over.
        """
        with self._changed:
            self._match.send_tick(tick, states, time)
            return self._match.actions(tick, states)

    def step_and_wait(self, tick: int, states: Sequence[BotState], time: float | None = None) -> dict[int, Action]:
        """Send this tick and wait for its reply, so that seeded bots repeat exactly.

        A refused message raises ClientError, and so does having no connection. When the server drains, the call waits
        for the move and asks the next server.
        """
        with self._changed:
            if not (self.connected or self._match.moving):
                fault = self._refusal or Fault("disconnected", f"the client is {self.status}")
                raise ClientError(fault.code, fault.message)
            self._failure = None
            while not self._ask(tick, states, time):
                pass
            actions = self._match.actions(tick, states)
        return {bot: action for bot, action in actions.items() if not action.late_ticks}

    def take_faults(self) -> list[Fault]:
        """The errors since the last call. The first of each code on a connection is also logged."""
        with self._changed:
            faults = list(self._faults)
            self._faults.clear()
        return faults

    def close(self) -> None:
        self._link.close()
        with self._changed:
            self._match.status, self._failure = "closed", Fault("disconnected", "the client is closed")
            self._changed.notify_all()

    def _ask(self, tick: int, states: Sequence[BotState], time: float | None) -> bool:
        """Whether the tick was answered before the match moved to another server."""
        match = self._match
        self._wait(lambda: match.can_send_tick)
        match.answered_tick, welcome = min(match.answered_tick, tick - 1), match.welcome
        match.send_tick(tick, states, time)
        self._wait(lambda: match.answered_tick >= tick or match.welcome is not welcome)
        return match.answered_tick >= tick

    def _wait(self, done: Callable[[], bool]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: done() or self._failure, self._timeout_s)
            if self._failure:
                raise ClientError(self._failure.code, self._failure.message)
            if not done():
                fault = self._busy or Fault("timeout", f"the server did not answer within {self._timeout_s:g} s")
                raise ClientError(fault.code, fault.message)

    def _opened(self) -> None:
        with self._changed:
            self._match.opened()

    def _awaits_server(self) -> bool:
        return self._match.awaits_server

    def _receive(self, message: Message) -> bool:
        with self._changed:
            was_connected, faults = self.connected, self._match.receive(message)
            if message.get("type") == "welcome":
                self._logged.clear()
                self._busy = None
            if faults and self.status == "refused":
                self._refusal = faults[0]
            if faults and not self._match.welcome:
                self._busy = faults[0] if faults[0].code in _BUSY_CODES else None
            self._report(faults)
            return not (was_connected and self._match.moving)

    def _lost(self, reason: str) -> float | None:
        with self._changed:
            wait_s = self._match.closed()
            if self.status == "refused":
                return None
            if not self._match.moving:
                self._report([Fault("disconnected", reason)])
            return wait_s

    def _report(self, faults: list[Fault]) -> None:
        self._faults.extend(faults)
        for fault in faults:
            if fault.id is None and not self._busy:
                self._failure = self._failure or fault
            if self._match.welcome and fault.code not in self._logged:
                self._logged.add(fault.code)
                logger.warning("%s: %s", fault.code, fault.message)
        self._changed.notify_all()
