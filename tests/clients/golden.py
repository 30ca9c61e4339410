"""The golden cases, and checking what a client did against one."""

import json
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parents[2] / "clients"
CASES = json.loads((CLIENTS / "golden" / "cases.json").read_text())
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def check(case, outcomes):
    """There is an outcome for each event: its `sends`, `actions`, `faults` and `status`, and any `rejection`."""
    for number, (event, outcome) in enumerate(zip(case["events"], outcomes, strict=True)):
        where = f"event {number}: {event['do']}"
        for key in ("sends", "actions", "faults"):
            assert outcome.get(key, []) == event.get(key, []), where
        assert outcome["status"] == event.get("status", outcome["status"]), where
        if "rejects" in event:
            assert event["rejects"] in outcome["rejection"], where
        else:
            assert not outcome.get("rejection"), where
