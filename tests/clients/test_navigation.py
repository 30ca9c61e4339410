"""The SDKs' navigation calls, against a real server with a map."""

import itertools

import numpy as np
import pytest

from sparring.local import local_server
from sparring_client import BotState, Client, MapInfo
from tests.clients.processes import GAME
from tests.support.seeds import shifted
from tests.support.walking import EYE_M, FLOOR_M, SPEED_M_S, Game, room_at, write_map
from tests.support.wire import eventually, match

UNITS_PER_METRE = 39.37
REGIONS = ["Bend", "Hall", "Island", "Site", "Start"]


@pytest.fixture(scope="module")
def map_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        with local_server("--map", write_map(folder, "source")) as (url, _):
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

    with Client(map_url, **GAME | {"engine": "source"}) as client:
        assert client.maps == [MapInfo("source", REGIONS)]
        client.spawn(7, seed=shifted(2))
        client.navigate(7, "Nowhere")
        client.navigate(7, "Site", map="source", team=1, enemy_spawns=["Site"], speed=SPEED_M_S * UNITS_PER_METRE)
        eventually(lambda: (route := walk()) and route.arrived, 60)
        assert room_at(eye_m) == "Site"
        client.navigate(7, np.array([33, 3, FLOOR_M]) * UNITS_PER_METRE)
        eventually(lambda: walk() or len(faults) == 2, 60)
        assert (client.route(7), faults) == (None, [(7, "unknown_region"), (7, "unreachable")])


@pytest.mark.timeout(600)  # it may be the first to need the SDK, and so build it
@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot"])
def test_a_typed_sdk_reads_a_real_route_and_real_maps(request, sdk, map_url):
    with match(map_url, engine="source") as wire:
        game = Game(wire, "source", [(2, 3)])
        game.navigate("Site")
        reply = game.until(lambda: game.routes, walk=False)[-1]
    events = [
        {"do": "receive", "message": wire.welcome},
        {"do": "spawn", "bot": {"id": 0}},
        {"do": "receive", "message": reply},
        {"do": "step", "tick": game.tick + 1, "states": [{"id": 0, "yaw": 0, "pitch": 0, "eye": [0, 0, 0]}]},
    ]
    case = {"options": {"engine": "source", "tick_rate": 30}, "events": events}
    said = {key: value for record in request.getfixturevalue(sdk).replay([case]) for key, value in record.items()}
    assert said["maps"] == {"name": "source", "regions": REGIONS}
    for key in ("points", "watch"):
        np.testing.assert_allclose(said["routes"][key], game.routes[0][key], atol=1e-3)
