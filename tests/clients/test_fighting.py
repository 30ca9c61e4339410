"""Each SDK's actors, weapons and steered skill, against a real server."""

from dataclasses import asdict

import pytest

from sparring.local import local_server
from sparring_client import Actor, BotState, Client
from sparring_client.wire import given
from tests.clients.processes import GAME, run_javascript, same_port
from tests.support.seeds import shifted
from tests.support.wire import eventually, socket_to

CONTROLS = {
    "team": 0,
    "weapon": {"trigger": "tap", "refire_ms": 200, "speed": 5000},
    "field_of_view_deg": 120,
    "stance": "hold",
    "preferred_range": 800,
    "movement": "keys",
    "skill": 0.5,
    "kill_share": 0.5,
}
FRIEND, ENEMY = Actor(100, (900, -300, 100), team=0), Actor(101, (960, 300, 100), team=1)
DEATH_TICKS, HIDDEN_TICK, MOVE_TICK = (1, 2, 3), 70, 75


def state(tick):
    """The enemy hides just before the move, so the next server knows of them only from the replay."""
    sees = [FRIEND.id, ENEMY.id] if tick < HIDDEN_TICK else [FRIEND.id]
    body = {"health": 1.0, "feet": (0, 0, 0), "walls": [500] * 8}
    return BotState(7, 0, 0, (0, 0, 160), sees=sees, died=tick in DEATH_TICKS, **body)


def plain(row):
    return given(**asdict(row))


def check(before, after):
    """The bot's last action on one connection, and its first on the next."""
    assert before["target_id"] == after["target_id"] == ENEMY.id
    assert before["skill"] > CONTROLS["skill"]
    assert after["skill"] == pytest.approx(before["skill"], abs=1e-6)


def test_a_python_bot_keeps_its_enemy_and_its_skill_on_another_server():
    with local_server() as (url, server), Client(url, **GAME) as client:
        client.spawn(7, seed=shifted(1), **CONTROLS)
        actions = [client.step_and_wait(tick, [state(tick)], actors=[FRIEND, ENEMY])[7] for tick in range(MOVE_TICK)]
        assert client.take_faults() == []
        server.kill()
        eventually(lambda: not client.connected)
        with local_server(*same_port(url)):
            eventually(lambda: client.connected, 60)
            after = client.step_and_wait(MOVE_TICK, [state(MOVE_TICK)], actors=[FRIEND, ENEMY])[7]
            assert {fault.code for fault in client.take_faults()} == {"disconnected"}
    check(asdict(actions[-1]), asdict(after))


def test_a_python_person_may_have_a_team_and_a_weapon_and_be_sent_with_actors(tmp_path):
    with local_server("--record", str(tmp_path)) as (url, _), Client(url, **GAME) as client:
        client.spawn_player(7, "ada", team=0, field_of_view_deg=90, weapon={"trigger": "tap"})
        client.configure(7, weapon=None)
        assert client.step_and_wait(0, [state(0)], actors=[FRIEND, ENEMY]) == {}
        assert (client.take_faults(), client.unrecorded_ticks) == ([], 0)


def test_a_javascript_bot_keeps_its_enemy_and_its_skill_on_another_connection(url):
    script = """
    let socket, answered = -1;
    class Watched extends WebSocket {
      constructor(url) {
        socket = super(url);
        this.addEventListener("message", ({ data }) => (answered = JSON.parse(data).tick ?? answered));
      }
    }
    const [faults, actions] = [[], []];
    const onFault = ({ code }) => faults.push(code);
    const client = new SparringClient(given.url, { ...game, WebSocket: Watched, onFault });
    client.spawn(7, given.controls);
    for (const [tick, bot] of given.states.entries()) {
      if (tick === given.move) {
        socket.close();
        await until(() => faults.length);
      }
      await until(() => client.connected);
      actions.push(client.step(tick, [{ ...bot, sees: new Set(bot.sees) }], undefined, given.actors).get(7));
      await until(() => answered === tick);
    }
    answer({ faults, before: actions.at(-2), after: actions.at(-1) });
    client.close();
    """
    match = {
        "controls": CONTROLS | {"seed": shifted(1)},
        "states": [plain(state(tick)) for tick in range(MOVE_TICK + 2)],
        "actors": [plain(FRIEND), plain(ENEMY)],
    }
    result = run_javascript(script, match | {"url": url, "move": MOVE_TICK})
    assert result["faults"] == ["disconnected"]
    check(result["before"], result["after"])


def step(tick):
    return {"do": "step", "tick": tick, "states": [plain(state(tick))], "actors": [plain(FRIEND), plain(ENEMY)]}


@pytest.mark.timeout(600)  # it may be the first to need the SDK, and so build it
@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot"])
def test_an_engine_sdks_bot_keeps_its_enemy_and_its_skill_on_another_connection(request, sdk, url):
    driver, events, relayed = request.getfixturevalue(sdk), [], 0

    def said(key):
        """The driver has no socket, so it plays the match again from the start, with the real replies so far."""
        case = {"options": {"engine": "unreal", "tick_rate": 30}, "events": events}
        return [record[key] for record in driver.replay([case]) if key in record]

    def relay(wire, *more):
        nonlocal relayed
        events.extend(more)
        for message in said("sends")[relayed:]:
            relayed += 1
            if message["type"] == "replay":
                wire.send(message)
            else:
                events.append({"do": "receive", "message": wire.ask(message)})

    with socket_to(url) as wire:
        relay(wire, {"do": "open"})
        relay(wire, {"do": "spawn", "bot": {"id": 7, "seed": shifted(1), **CONTROLS}}, *map(step, range(MOVE_TICK)))
    with socket_to(url) as wire:
        relay(wire, {"do": "close"}, {"do": "open"})
        relay(wire, step(MOVE_TICK))
    events.append(step(MOVE_TICK + 1))
    assert said("faults") == []
    check(*said("actions")[-2:])
