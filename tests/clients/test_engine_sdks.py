"""The C++, C# and Godot SDKs against the golden messages."""

import pytest

from sparring.protocol.columns import BUTTONS
from tests.clients import golden

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it


def outcomes(case, records):
    """A driver writes a record for each thing that came of an event, and then one for the status."""
    for event in case["events"]:
        keys = "sends", "actions", "routes", "faults", "maps", "retry_within_s", "unrecorded_ticks"
        outcome = {key: [] for key in keys}
        while "status" not in (record := next(records)):
            [(key, value)] = record.items()
            outcome[key].append(value)
        faults = [{key: value for key, value in fault.items() if value is not None} for fault in outcome["faults"]]
        yield record | {
            **outcome,
            "retry_within_s": next(iter(outcome["retry_within_s"]), None),
            "unrecorded_ticks": outcome["unrecorded_ticks"][0],
            "actions": [] if "rejects" in event else list(served(event.get("states", []), outcome["actions"])),
            "faults": [fault for fault in faults if fault["code"] != "invalid_state"],
            "rejection": "".join(fault["message"] for fault in faults if fault["code"] == "invalid_state"),
        }


def served(states, actions):
    for state, action in zip(states, actions, strict=True):
        held = [button for button in BUTTONS if action.pop(button)]
        assert action.pop("holds") == held + action["buttons"]
        if action.pop("served"):
            yield action | {"id": state["id"], "held": held}
        else:
            still = {"yaw": state["yaw"], "pitch": state["pitch"], "move_forward": 0, "move_right": 0, "late_ticks": 0}
            still |= golden.UNREPORTED
            assert (action, held) == (still, []), "a bot with no plan keeps its view and releases everything"


@pytest.fixture(scope="module", params=["cpp", "csharp", "mono", "godot", "godot4"])
def played(request):
    """Each case's outcomes by its name, from one run of the driver, since starting it costs more than a case."""
    records = iter(request.getfixturevalue(request.param).replay(golden.CASES))
    return {case["name"]: list(outcomes(case, records)) for case in golden.CASES}


@golden.each_case
def test_it_matches_the_golden_messages(played, case):
    golden.check(case, played[case["name"]])
