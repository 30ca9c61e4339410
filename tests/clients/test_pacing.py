"""The Python SDK over slow transports."""

import pytest

from tests.clients import golden
from tests.clients.python_driver import Driver
from tests.clients.slow_transport import UNREAL, Schedule, fault_codes, play, share


@golden.each_pacing_case
def test_python_matches_the_golden_messages(case):
    golden.check(case, map(Driver(case["options"]).play, case["events"]))


@pytest.mark.parametrize("schedule", UNREAL, ids=lambda schedule: f"{schedule.tick_rate} Hz")
def test_bots_are_served_at_one_message_a_wake(url, schedule):
    case = play(url, schedule)
    assert share(case, "actions") == 1
    assert set(fault_codes(case)) <= {"late_replies"}


def test_the_backlog_of_a_hitch_drains(url):
    assert share(play(url, Schedule(60, hitch_s=(3, 4))), "actions", from_s=4.3) == 1


def test_a_long_link_gets_every_tick(url):
    case = play(url, Schedule(128, plan_ticks=16, wakes_a_second=2000, round_trip_s=0.1, seconds=2))
    assert (share(case, "sends", from_s=0.2), share(case, "actions", from_s=0.5), fault_codes(case)) == (1, 1, [])


def test_a_plan_too_short_for_the_transport_is_one_fault(url):
    assert fault_codes(play(url, Schedule(128))) == ["late_replies"]
