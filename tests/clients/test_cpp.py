"""The C++ SDK against bytes that another msgpack library wrote."""

import pytest

from tests.clients import golden

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it


@pytest.mark.parametrize("bot", [0, -2, -33, 128, -129, 2**15, 2**16, -(2**31) - 1, 2**32, 2**63 - 1, -(2**63)])
def test_an_id_of_any_width_is_written_and_read_whole(cpp, bot):
    state = {"id": bot, "yaw": 0, "pitch": 0, "eye": [0, 0, 0], "target_id": bot}
    error = {"type": "error", "code": "unknown_bot", "message": "m" * 70_000, "id": bot, "unknown": [b"x", 2**64 - 1]}
    events = [
        {"do": "receive", "message": golden.WELCOME},
        {"do": "step", "tick": 0, "states": [state], "actors": []},
        {"do": "receive", "message": error},
    ]
    records = cpp.replay([{"options": {"engine": "godot", "tick_rate": 30}, "events": events}])
    said = {key: value for record in records for key, value in record.items()}
    assert (said["sends"]["id"], said["sends"]["target_id"], said["faults"]["id"]) == ([bot], [bot], bot)
    assert said["faults"]["message"] == error["message"]
