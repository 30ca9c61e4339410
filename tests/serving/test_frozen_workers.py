"""A worker that stands still holds up neither its supervisor, nor a newcomer, nor a reload."""

import json
import signal
from contextlib import ExitStack

import psutil
import pytest

from tests.support.bundles import copy_bundle, edit_manifest
from tests.support.process import running
from tests.support.wire import eventually, match

IMPATIENT = "from sparring.serving.workers import supervisor; supervisor.HUNG_S = {}"


def freeze(server, index):
    worker = sorted(psutil.Process(server.process.pid).children(), key=lambda each: each.pid)[index]
    worker.suspend()
    eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
    return worker


def events(server):
    return [json.loads(line).get("event") for line in server.log.splitlines()]


@pytest.mark.parametrize("how", ["signal", "route"])
@pytest.mark.parametrize("index", [0, 1])
def test_a_frozen_worker_is_replaced_and_the_reload_completes(tmp_path, index, how):
    bundle = copy_bundle(tmp_path / "bundle", version="one")
    options = ["--workers", 2, "--model", bundle, "--model", "paper", "--log-format", "json"]
    with running(tmp_path, *options, prelude=IMPATIENT.format(4)) as server, ExitStack() as stack:
        edit_manifest(bundle, version="two")
        frozen = freeze(server, index)
        if how == "signal":
            server.process.send_signal(signal.SIGHUP)
        else:
            assert server.reload()[0] == 200
        eventually(lambda: {"worker_hung", "worker_ended", "reload"} <= {*events(server)})
        eventually(lambda: server.metric("sparring_workers") == 2)
        assert not frozen.is_running()
        assert {stack.enter_context(match(server.url)).welcome["model"]["version"] for _ in range(4)} == {"two"}


def test_newcomers_and_sigterm_do_not_wait_for_a_frozen_worker(tmp_path):
    options = ["--workers", 2, "--model", "paper", "--drain-seconds", 0.5]
    with running(tmp_path, *options, prelude=IMPATIENT.format(1000)) as server:
        freeze(server, 0)
        server.process.send_signal(signal.SIGHUP)
        for _ in range(4):
            with match(server.url) as wire:
                assert wire.spawn(1)["ids"] == [1]
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_a_reload_that_a_worker_does_not_take_fails_with_its_name(tmp_path):
    prelude = (
        IMPATIENT.format(1000) + "\nfrom sparring.serving.workers import supervised; supervised.ADOPT_WITHIN_S = 1"
    )
    with running(tmp_path, "--workers", 2, "--drain-seconds", 0, prelude=prelude) as server:
        frozen = freeze(server, 1)
        status, body = server.reload()
        assert (status, str(frozen.pid) in body["detail"]) == (422, True)


def test_a_reload_that_ends_each_worker_who_tries_it_is_given_up(tmp_path):
    prelude = "import os; from sparring.serving import service; service.load_bundles = lambda _: os._exit(9)"
    with running(tmp_path, "--workers", 2, "--log-format", "json", prelude=prelude) as server:
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: "reload_failed" in events(server))
        eventually(lambda: server.metric("sparring_workers") == 2)
        assert server.metric("sparring_worker_restarts_total") == 2
