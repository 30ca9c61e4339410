"""One match on a Sparring server."""

from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from typing import Self, Unpack

from sparring_client.exchange import Exchange
from sparring_client.link import tls_context
from sparring_client.types import (
    Action,
    Actor,
    BotState,
    Controls,
    Engine,
    Fault,
    ItemKind,
    LinkKind,
    MapInfo,
    ModelInfo,
    Route,
    Status,
    Vector,
    Weapon,
)
from sparring_client.wire import given, snapshot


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
        While `max_unanswered_ticks` await a reply, further ticks are not sent, unless they name a person.
        """
        hello = {"engine": engine, "tick_rate": tick_rate, "plan_ticks": plan_ticks}
        hello = snapshot(hello | given(units_per_metre=units_per_metre, model=model, token=token))
        self._exchange = Exchange(url, tls_context(url, ca_file), hello, max_unanswered_ticks, timeout_s)
        self._match, self._changed = self._exchange.match, self._exchange.changed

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
        return self._exchange.refusal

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

    @property
    def unrecorded_ticks(self) -> int:
        """How many of people's ticks the server is not known to have taken. Those that await a reply are left out."""
        return self._match.recording.unrecorded_ticks

    def spawn(self, id: int, *, seed: int | None = None, **controls: Unpack[Controls]) -> None:
        """Add a bot, or start a live one afresh."""
        with self._changed:
            self._match.spawn(snapshot({"id": id, **controls, **given(seed=seed)}))

    def spawn_player(
        self,
        id: int,
        player: str,
        *,
        team: int | None = None,
        field_of_view_deg: float | None = None,
        weapon: Weapon | None = None,
    ) -> None:
        """Start an episode of a person, whose states a recording server stores. A person gets no actions."""
        controls = given(team=team, field_of_view_deg=field_of_view_deg, weapon=weapon)
        with self._changed:
            self._match.spawn(snapshot({"id": id, "player": player, **controls}))

    def configure(self, id: int, **controls: Unpack[Controls]) -> None:
        """Change a live bot's settings. None clears one that allows it."""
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
        """Send a bot to a region or a point, or with None stop it. `speed` is a full run, in units a second.

        `map` also sets the bot's control, but comes back after a reconnect only while the order stands.
        """
        options = given(map=map, team=team, enemy_spawns=enemy_spawns, speed=speed)
        with self._changed:
            self._match.navigate(snapshot({"id": id, "goal": goal, **options}))

    def roam(
        self,
        id: int,
        *,
        map: str | None = None,
        team: int | None = None,
        enemy_spawns: Sequence[str] | None = None,
        speed: float | None = None,
    ) -> None:
        """Let a bot choose its own goals: items, and enemies that it has lost. `navigate` ends that."""
        options = given(map=map, team=team, enemy_spawns=enemy_spawns, speed=speed)
        with self._changed:
            self._match.navigate(snapshot({"id": id, "roam": True, **options}))

    def route(self, id: int) -> Route | None:
        """The newest route for the bot's present order, once there is one."""
        with self._changed:
            return self._match.route(id)

    def block(self, change_id: int, place: str | Sequence[Vector], *, map: str | None = None) -> None:
        """Close a region, or a box given by two opposite corners. It replaces any block, link or item with its id."""
        where = {"region" if isinstance(place, str) else "box": place}
        with self._changed:
            self._match.block(snapshot({"id": change_id, **where, **given(map=map)}))

    def link(
        self,
        change_id: int,
        kind: LinkKind,
        start: Vector,
        end: Vector,
        *,
        both_ways: bool = False,
        map: str | None = None,
    ) -> None:
        """Add a way between two places on the floor. It replaces any block, link or item with its id."""
        options = given(both_ways=both_ways or None, map=map)
        with self._changed:
            self._match.link(snapshot({"id": change_id, "kind": kind, "start": start, "end": end, **options}))

    def place_item(
        self,
        change_id: int,
        kind: ItemKind,
        position: Vector,
        *,
        weapon: int | None = None,
        worth: float | None = None,
        map: str | None = None,
    ) -> None:
        """Say that an item lies there, until its id is freed. `weapon` is the one that it is, or is ammunition for."""
        options = given(weapon=weapon, worth=worth, map=map)
        with self._changed:
            self._match.place_item(snapshot({"id": change_id, "kind": kind, "position": position, **options}))

    def free(self, change_id: int) -> None:
        """Remove a block, a link or an item. Until then it is sent to each new connection, even if it was refused."""
        with self._changed:
            self._match.free(change_id)

    def despawn(self, id: int) -> None:
        with self._changed:
            self._match.despawn(id)

    def step(
        self, tick: int, states: Sequence[BotState], time: float | None = None, actors: Sequence[Actor] | None = None
    ) -> dict[int, Action]:
        """Send this tick, and return at once with the best action so far for each bot's next one.

        A bot is left out until its first reply arrives, and whenever its plan runs out. The game should then release
        its buttons and let its own logic take over. With `actors`, even none, a bot that names no target chooses one.
        """
        return self._exchange.step(tick, states, time, actors)

    def step_and_wait(
        self, tick: int, states: Sequence[BotState], time: float | None = None, actors: Sequence[Actor] | None = None
    ) -> dict[int, Action]:
        """Send this tick and wait for its reply, so that seeded bots repeat exactly.

        A refused message raises ClientError, and so does having no connection. When the server drains, the call waits
        for the move and asks the next server, after which a bot no longer repeats exactly.
        """
        return self._exchange.step_and_wait(tick, states, time, actors)

    def take_faults(self) -> list[Fault]:
        """The newest 1,000 errors since the last call. The first of each code on a connection is also logged."""
        return self._exchange.take_faults()

    def close(self) -> None:
        """Wait up to `timeout_s` for the server to answer people's ticks, count the rest as unrecorded, and hang up."""
        self._exchange.close()
