import json

import pytest

from sparring.navigation.command.map_report import describe_map, map_text
from tests.navigation.levels import obj_text, room
from tests.support.command import sparring

ROOMS = [room(0, 0, 10, 10), room(10, 0, 14, 10, -2, "Pit"), room(20, 0, 23, 10, 5, "Crouch loft")]
LADDER = "g Ladder\nv -5 0 -9\nv -5 5 -21\nl -2 -1\n"


def test_islands_are_listed_by_size_with_the_ways_to_and_from_the_largest(load):
    report = describe_map(load(ROOMS))
    assert (report["area_m2"], report["crouch_area_m2"], report["links"]) == (170, 30, [])
    islands = [
        [island[key] for key in ("area_m2", "reached_from_main", "leads_to_main", "regions")]
        for island in report["islands"]
    ]
    assert islands == [[100, True, True, []], [40, True, False, ["Pit"]], [30, False, False, ["Crouch loft"]]]
    assert report["islands"][1]["point"] == pytest.approx([-5, -2, -12], abs=0.5)
    assert "(Pit): can be reached from the main island, but has no way back" in map_text(report)


def test_a_link_joins_two_islands(load):
    report = describe_map(load(obj_text(ROOMS) + LADDER))
    assert [island["area_m2"] for island in report["islands"]] == [130, 40]
    assert report["links"][0] == {"kind": "ladder", "start": [-5, 0, -9], "end": [-5, 5, -21]}
    assert "Links: 2 ladder" in map_text(json.loads(json.dumps(report)))


def test_a_map_with_no_regions_says_so(load):
    assert "Regions: none" in map_text(describe_map(load(ROOMS[:1])))


def test_with_no_goal_the_command_describes_and_draws_the_map(tmp_path):
    (tmp_path / "yard.obj").write_text(obj_text(ROOMS) + LADDER)
    assert "Area: 170.0 m2" in sparring("navigate", tmp_path / "yard.obj", "-o", tmp_path / "yard.svg")
    assert all(label in (tmp_path / "yard.svg").read_text() for label in ("Pit", "ladder", "crouch-only", "one way"))
