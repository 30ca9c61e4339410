"""Engines' own object ids in the SDKs: Unity's are negative, and Godot's have 64 bits."""

import pytest

from sparring_client import Actor, BotState, Client
from tests.clients import golden
from tests.clients.processes import GAME, run_javascript
from tests.support.wire import socket_to

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it

OPTIONS = {"engine": "godot", "tick_rate": 30}
PAIRS = [(-1234, -2), (2**53 + 1, 2**53), (2**63 - 1, -(2**63)), (-(2**63) + 2, -(2**63) + 1)]
"""A bot's id and its enemy's. A float would take some for one another."""


def fight(bot, enemy):
    view = {"id": bot, "yaw": 0, "pitch": 0, "eye": [0, 0, 0]}
    state = view | {"sees": [enemy], "hears": [enemy], "hurt_by": enemy}
    named = view | {"target_id": enemy, "target": [0, 0, -5], "visible": True}
    actors = [{"id": enemy, "position": [0, 0, -5]}]
    reply = {"type": "actions", "tick": 0, "skipped": 0, "id": [bot], "target_id": [enemy]}
    reply |= {name: [0] for name in ("yaw", "pitch", "move_forward", "move_right")}
    reply |= {"plan_yaw": [[0]], "plan_pitch": [[0]]}
    reply |= {"errors": [{"id": enemy, "code": "unknown_bot", "message": f'"id":{enemy}, in a string'}]}
    events = [
        {"do": "receive", "message": golden.WELCOME},
        {"do": "spawn", "bot": {"id": bot}},
        {"do": "step", "tick": 0, "states": [state], "actors": actors},
        {"do": "receive", "message": reply},
        {"do": "step", "tick": 1, "states": [named], "actors": actors},
        {"do": "despawn", "id": bot},
    ]
    return {"options": OPTIONS, "events": events}


@pytest.mark.parametrize("sdk", ["csharp", "mono", "godot", "godot4"])
def test_ids_are_sent_and_read_whole(request, sdk):
    records = request.getfixturevalue(sdk).replay([fight(*pair) for pair in PAIRS])
    said = {key: [each[key] for each in records if key in each] for key in ("sends", "actions", "faults")}
    sends, actions, faults = map(iter, said.values())
    for bot, enemy in PAIRS:
        spawn, first, second, despawn = (next(sends) for _ in range(4))
        assert [spawn["bots"][0]["id"], *first["id"], *despawn["ids"]] == [bot] * 3
        assert (first["sees"], first["hears"]) == ([[enemy]], [[enemy]])
        assert first["actors"]["id"] == first["hurt_by"] == second["target_id"] == [enemy]
        assert [next(actions)["target_id"] for _ in range(2)] == [-1, enemy]
        fault = next(faults)
        assert (fault["id"], fault["message"]) == (enemy, f'"id":{enemy}, in a string')


@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot"])
def test_a_real_server_takes_them_and_names_the_enemy(request, sdk, url):
    """The driver has no socket, so it plays the matches twice, the second time with the server's replies."""
    driver, cases = request.getfixturevalue(sdk), []
    for bot, enemy in PAIRS[:3]:
        welcome, spawn, _, _, step, _ = fight(bot, enemy)["events"]
        events = [{"do": "open"}, welcome, spawn, step]
        sent = [each["sends"] for each in driver.replay([{"options": OPTIONS, "events": events}]) if "sends" in each]
        with socket_to(url, text=sdk == "godot") as wire:
            _, spawned, actions = map(wire.ask, sent)
        replies = [{"do": "receive", "message": reply} for reply in (spawned, actions)]
        cases.append({"options": OPTIONS, "events": [*events, *replies, step | {"tick": 2}]})
    records = driver.replay(cases)
    assert not [each for each in records if "faults" in each]
    assert [each["actions"]["target_id"] for each in records if "actions" in each][1::2] == [e for _, e in PAIRS[:3]]


def test_godots_objects_fight_under_their_instance_ids(godot4, url):
    said = [line.split(" fights ") for line in godot4.play("own_ids.gd", url) if line]
    (node, its_enemy), (resource, its_own_enemy) = (map(int, line) for line in said)
    assert (its_enemy, its_own_enemy) == (resource, node)
    assert node > 2**32
    assert resource < -(2**53)


@pytest.mark.parametrize(("bot", "enemy"), PAIRS)
def test_a_python_bot_fights_the_target_that_it_is_given(url, bot, enemy):
    with Client(url, **GAME) as client:
        client.spawn(bot)
        state = BotState(bot, 0, 0, (0, 0, 160), enemy, (900, 0, 100), True)
        assert client.step_and_wait(0, [state], actors=[Actor(enemy, state.target)])[bot].target_id == enemy
        assert client.take_faults() == []


def test_a_javascript_bot_takes_any_safe_integer_and_no_bigint(url):
    script = """
    const [bot, enemy, faults] = [Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, []];
    const client = new SparringClient(given, { ...game, onFault: (fault) => faults.push(fault) });
    const named = (target_id) => [state(bot, { target_id, target: [900, 0, 100], visible: true })];
    const refusals = [() => client.spawn(1n), () => client.step(0, named(1n))].map((call) => {
      try { call(); } catch (error) { return error.message; }
    });
    client.spawn(bot);
    let action, tick = 0;
    await until(() => (action = client.step(tick++, named(enemy), undefined, []).get(bot)) || faults.length);
    answer({ target_id: action?.target_id, faults, refusals });
    client.close();
    """
    refusals = ["an id must be a Number, not a BigInt"] * 2
    assert run_javascript(script, url) == {"target_id": 1 - 2**53, "faults": [], "refusals": refusals}
