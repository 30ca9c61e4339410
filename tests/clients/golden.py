"""The golden cases, and checking what a client did against one."""

import json
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parents[2] / "clients"
CASES = json.loads((CLIENTS / "golden" / "cases.json").read_text())
PACING = json.loads((CLIENTS / "golden" / "pacing.json").read_text())
WELCOME = next(event["message"] for case in CASES for event in case["events"] if "message" in event)
UNREPORTED = {"target_id": -1, "skill": None, "weapon": -1, "buttons": []}
PLAIN_ROUTE = {"actions": [], "stuck": False}
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
each_pacing_case = pytest.mark.parametrize("case", PACING, ids=lambda case: case["name"])


def check(case, outcomes):
    """There is an outcome for each event: what came of it, under the keys of the case, and any `rejection`."""
    for number, (event, outcome) in enumerate(zip(case["events"], outcomes, strict=True)):
        where = f"event {number}: {event['do']}"
        assert outcome.get("actions", []) == [UNREPORTED | action for action in event.get("actions", [])], where
        assert outcome.get("routes", []) == [PLAIN_ROUTE | route for route in event.get("routes", [])], where
        for key in ("sends", "faults"):
            assert outcome.get(key, []) == event.get(key, []), where
        for key in event.keys() & {"status", "maps", "retry_within_s", "unrecorded_ticks"}:
            assert outcome[key] == event[key], where
        if "rejects" in event:
            assert event["rejects"] in outcome["rejection"], where
        else:
            assert not outcome.get("rejection"), where
