"""Faults of the platform and of our own, put into a real server. Each costs one connection at most."""

from tests.support.process import running
from tests.support.wire import close_code, eventually, match, tick

FAILING_ACCEPTS = """
import itertools
from sparring.serving.workers.worker import Worker
accept, calls = Worker.accept, itertools.count()
async def as_on_windows(self):
    if next(calls) % 2:
        raise OSError(22, "The specified network name is no longer available")
    return await accept(self)
Worker.accept = as_on_windows
"""
FAILING_CHECK = """
from sparring.serving.match.session import Session
idle_ids = Session.idle_ids
Session.idle_ids = lambda self: 1 / 0 if 13 in self.roster else idle_ids(self)
"""


def test_a_failed_accept_leaves_the_port_open(tmp_path):
    with running(tmp_path, prelude=FAILING_ACCEPTS) as server:
        for _ in range(3):
            with match(server.url) as wire:
                assert wire.spawn(1)["ids"] == [1]
    assert "no longer available" in server.log


def test_an_exception_in_one_matchs_check_ends_that_match_and_others_still_expire(tmp_path):
    with running(tmp_path, "--idle-seconds", 1, prelude=FAILING_CHECK) as server:
        server.expect_clean_log = False
        with match(server.url) as unlucky:
            unlucky.send({"type": "spawn", "bots": [{"id": 13}]})
            assert close_code(unlucky) == 1011
        with match(server.url) as wire:
            wire.spawn(1)
            eventually(lambda: server.metric("sparring_bots") == 0)
            assert wire.ask(tick(0, [1]))["errors"][0]["code"] == "expired"
