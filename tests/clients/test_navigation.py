"""The SDKs' navigation calls, against a real server with a map."""

import itertools
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from sparring.local import local_server
from sparring_client import BotState, Client, MapInfo, Route
from tests.clients.processes import GAME, run_javascript, same_port
from tests.support.seeds import shifted
from tests.support.walking import EYE_M, FLOOR_M, SPEED_M_S, room_at, write_map
from tests.support.wire import eventually, match

UNITS_PER_METRE = 39.37
REGIONS = ["Bend", "Hall", "Island", "Site", "Start"]
LOW_REGIONS = ["Bend", "Crouch", "Island", "Site", "Start"]
SOURCE_GAME = GAME | {"engine": "source"}
MOST_TICKS = 60 * GAME["tick_rate"]


def to_units(*metres: float) -> list[float]:
    return [length * UNITS_PER_METRE for length in metres]


START, EYE = to_units(2, 3, FLOOR_M), to_units(2, 3, FLOOR_M + EYE_M)
PAD, ISLAND = to_units(4, 3, FLOOR_M), to_units(33, 3, FLOOR_M)
HALL_BOX = [to_units(12, 0, FLOOR_M - 1), to_units(14, 6, FLOOR_M + 2)]


@pytest.fixture(scope="module")
def map_options(tmp_path_factory: pytest.TempPathFactory) -> Iterator[list[str]]:
    """The map `low` is `source` with a hall that has to be crouched through."""
    folder = tmp_path_factory.mktemp("maps")
    source = write_map(folder, "source")
    (folder / "low.obj").write_text((folder / "source.obj").read_text().replace("g Hall", "g Crouch"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield ["--map", source, "--map", f"{folder / 'low.obj'}?engine=source"]


@pytest.fixture(scope="module")
def map_url(map_options: list[str]) -> Iterator[str]:
    with local_server(*map_options) as (url, _):
        yield url


def test_a_python_bot_walks_to_its_goal_and_is_told_of_one_out_of_reach(map_url):
    eye_m, ticks, faults = np.array([2, 3, FLOOR_M + EYE_M]), itertools.count(), []
    bot = BotState(7, 0, 0, eye_m * UNITS_PER_METRE)

    def walk():
        for _ in range(6):
            action = client.step_and_wait(next(ticks), [bot])[7]
            way = complex(action.move_forward, -action.move_right) * np.exp(1j * np.radians(action.yaw))
            eye_m[:2] += np.array([way.real, way.imag]) * SPEED_M_S / GAME["tick_rate"] * bool(client.route(7))
            bot.yaw, bot.pitch, bot.eye = action.yaw, action.pitch, eye_m * UNITS_PER_METRE
        faults.extend((fault.id, fault.code) for fault in client.take_faults())
        return client.route(7)

    with Client(map_url, **SOURCE_GAME) as client:
        assert client.maps == [MapInfo("source", REGIONS), MapInfo("low", LOW_REGIONS)]
        client.spawn(7, seed=shifted(2))
        client.navigate(7, "Nowhere")
        client.navigate(7, "Site", map="source", team=1, enemy_spawns=["Site"], speed=SPEED_M_S * UNITS_PER_METRE)
        eventually(lambda: (route := walk()) and route.arrived, 60)
        assert room_at(eye_m) == "Site"
        client.navigate(7, np.array([33, 3, FLOOR_M]) * UNITS_PER_METRE)
        eventually(lambda: walk() or len(faults) == 2, 60)
        assert (client.route(7), faults) == (None, [(7, "unknown_region"), (7, "unreachable")])


def stand(client: Client, ticks: Iterator[int], done: Callable[[Route | None], object]) -> Route | None:
    """Bot 7 stays at the start until its route is as wanted."""
    for tick in itertools.islice(ticks, MOST_TICKS):
        client.step_and_wait(tick, [BotState(7, 0, 0, EYE)])
        if done(client.route(7)):
            return client.route(7)
    pytest.fail(f"the route is {client.route(7)}, and the faults are {client.take_faults()}")


def fault_ids(client: Client) -> list[tuple[str, int | None, int | None]]:
    return [(fault.code, fault.id, fault.change_id) for fault in client.take_faults()]


@pytest.mark.parametrize("place", ["Bend", np.array(HALL_BOX)], ids=["region", "box"])
def test_a_python_block_cuts_a_bot_off_until_it_is_freed(map_url: str, place: str | np.ndarray) -> None:
    ticks = itertools.count()
    with Client(map_url, **SOURCE_GAME) as client:
        assert "walker" in client.features
        client.spawn(7, urgency=1)
        client.configure(7, urgency=None)
        client.navigate(7, "Site")
        stand(client, ticks, bool)
        client.block(7, place, map="source")
        stand(client, ticks, lambda route: route is None)
        client.free(7)
        client.free(8)
        stand(client, ticks, bool)
        assert fault_ids(client) == [("unreachable", 7, None)]


def test_a_refused_python_block_or_link_spares_the_bot_with_its_id_and_the_tick(map_url: str) -> None:
    with Client(map_url, **SOURCE_GAME) as client:
        client.spawn(7)
        client.navigate(7, "Site")
        client.block(7, "Nowhere")
        client.link(7, "drop", START, (0, 0, 9000))
        stand(client, itertools.count(), bool)
        assert fault_ids(client) == [("unknown_region", None, 7), ("invalid_value", None, 7)]


def test_a_python_bot_with_weapons_roams_to_the_one_that_it_lacks(map_url: str) -> None:
    ticks, there = itertools.count(), to_units(10, 3, FLOOR_M)
    with Client(map_url, **SOURCE_GAME) as client:
        client.spawn(7, weapons=[{"id": 2, "damage": 10, "refire_ms": 100}], seed=shifted(2))
        client.place_item(1, "weapon", np.array(there), weapon=5, worth=2, map="source")
        client.place_item(7, "ammo", there)
        client.roam(7, map="source", team=0, enemy_spawns=["Site"], speed=SPEED_M_S * UNITS_PER_METRE)
        np.testing.assert_allclose(stand(client, ticks, bool).points[-1], there, atol=UNITS_PER_METRE)
        assert fault_ids(client) == [("invalid_value", None, 7)]
        assert client.step_and_wait(next(ticks), [BotState(7, 0, 0, EYE)])[7].weapon == 2


def test_a_python_bot_that_never_moves_is_stuck_once_and_keeps_its_route(map_url: str) -> None:
    ticks = itertools.count()
    with Client(map_url, **SOURCE_GAME) as client:
        client.spawn(7, seed=shifted(2))
        client.navigate(7, "Site")
        first = stand(client, ticks, lambda route: route and route.stuck)
        second = stand(client, ticks, lambda route: route is not first)
        assert second.stuck
        assert first.points
        assert fault_ids(client) == [("stuck", 7, None)]


def test_a_python_bot_crouches_on_a_low_floor(map_url: str) -> None:
    with Client(map_url, **SOURCE_GAME) as client:
        assert "crouch" not in client.model.buttons
        client.spawn(7)
        client.navigate(7, "Site", map="low")
        assert "crouch" in [action.kind for action in stand(client, itertools.count(), bool).actions]
        in_hall = BotState(7, 0, 0, to_units(14, 3, FLOOR_M + EYE_M))
        assert client.step_and_wait(MOST_TICKS, [in_hall])[7].crouch


def test_after_a_restart_python_blocks_and_links_stand_again(map_options: list[str]) -> None:
    ticks = itertools.count()
    with local_server(*map_options) as (url, server), Client(url, **SOURCE_GAME) as client:
        client.link(1, "teleporter", np.array(PAD), ISLAND, both_ways=True, map="source")
        client.block(2, "Bend")
        client.spawn(7)
        client.navigate(7, "Island")
        before = stand(client, ticks, bool)
        server.kill()
        server.wait()
        eventually(lambda: not client.connected)
        with local_server(*map_options, *same_port(url)):
            eventually(lambda: client.connected, 60)
            after = stand(client, ticks, lambda route: route is not before)
            assert [action.kind for action in after.actions] == ["teleporter"]
            np.testing.assert_allclose([after.actions[0].start, after.actions[0].end], [PAD, ISLAND], atol=20)
            assert {fault.code for fault in client.take_faults()} == {"disconnected"}
            client.navigate(7, "Site")
            stand(client, ticks, lambda _: ("unreachable", 7, None) in fault_ids(client))


def test_javascript_blocks_links_and_frees(map_url: str) -> None:
    script = """
    const faults = [];
    const onFault = ({ message, ...fault }) => faults.push(fault);
    const client = new SparringClient(given.url, { ...game, engine: "source", onFault });
    let tick = 0;
    const stand = (done) => until(() => (client.step(tick++, [state(7, { eye: given.eye })]), done()));
    client.link(1, "teleporter", new Float32Array(given.pad), given.island);
    client.block(7, "Nowhere");
    client.spawn(7, { urgency: 0.5 });
    client.navigate(7, "Island");
    await stand(() => client.route(7));
    const kinds = client.route(7).actions.map(({ kind }) => kind);
    client.block(2, given.box, { map: "source" });
    client.navigate(7, "Site");
    await stand(() => faults.length > 1);
    client.free(2);
    await stand(() => client.route(7));
    answer({ kinds, faults });
    client.close();
    """
    assert run_javascript(script, {"url": map_url, "eye": EYE, "pad": PAD, "island": ISLAND, "box": HALL_BOX}) == {
        "kinds": ["teleporter"],
        "faults": [{"code": "unknown_region", "change_id": 7}, {"code": "unreachable", "id": 7}],
    }


def test_the_godot_node_signals_which_change_was_refused(godot: SimpleNamespace, map_url: str) -> None:
    assert [
        line.removeprefix("signal ") for line in godot.play("changes.gd", map_url) if line.startswith("signal ")
    ] == [
        "faulted unknown_region Null",
        "change_refused unknown_region 2",
        "faulted invalid_value Null",
        "change_refused invalid_value 3",
        "faulted unknown_map Null",
        "change_refused unknown_map 5",
        "faulted invalid_value Null",
        "change_refused invalid_value 6",
        "faulted unknown_map 7",
    ]


@pytest.mark.timeout(600)  # it may be the first to need the SDK, and so build it
@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot"])
def test_a_typed_sdk_changes_a_real_map_and_reads_the_route(
    request: pytest.FixtureRequest, sdk: str, map_url: str
) -> None:
    """What its driver sends goes to the server, and a second run of the driver gets the server's replies."""

    def play(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return request.getfixturevalue(sdk).replay(
            [{"options": {"engine": "source", "tick_rate": 30}, "events": events}]
        )

    def step(tick: int) -> dict[str, Any]:
        return {"do": "step", "tick": tick, "states": [{"id": 7, "yaw": 0, "pitch": 0, "eye": EYE}]}

    with match(map_url, engine="source") as wire:
        events = [
            {"do": "receive", "message": wire.welcome},
            {"do": "link", "change": {"id": 1, "kind": "teleporter", "start": PAD, "end": ISLAND, "both_ways": True}},
            {"do": "block", "change": {"id": 2, "box": HALL_BOX, "map": "source"}},
            {"do": "block", "change": {"id": 3, "region": "Island"}},
            {"do": "free", "id": 3},
            {"do": "block", "change": {"id": 7, "region": "Nowhere"}},
            {"do": "spawn", "bot": {"id": 7, "urgency": 0.5}},
            {"do": "navigate", "bot": {"id": 7, "goal": "Island"}},
            *map(step, range(15)),
        ]
        replies = [wire.ask(record["sends"]) for record in play(events) if "sends" in record]
    records = play([*events, *({"do": "receive", "message": reply} for reply in replies), step(15)])
    faults = [record["faults"] for record in records if "faults" in record]
    assert [(fault["code"], fault["id"], fault["change_id"]) for fault in faults] == [("unknown_region", None, 7)]
    said = {key: value for record in records for key, value in record.items()}
    assert said["maps"] == {"name": "low", "regions": LOW_REGIONS}
    [real] = next(reply["routes"] for reply in reversed(replies) if "routes" in reply)
    for key in ("points", "watch"):
        np.testing.assert_allclose(said["routes"][key], real[key], atol=1e-3)
    [action], [real_action] = said["routes"]["actions"], real["actions"]
    assert (action["kind"], action["point"]) == ("teleporter", real_action["point"])
    for key in ("start", "end"):
        np.testing.assert_allclose(action[key], real_action[key], atol=1e-3)
