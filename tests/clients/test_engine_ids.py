"""Engines' own object ids in the C# and Godot SDKs: Unity's are negative, and Godot's have 64 bits."""

import pytest

from tests.clients import golden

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
