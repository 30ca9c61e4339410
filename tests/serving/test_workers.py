"""Several workers on one port, and how many cores there are to use."""

import json
import os
from contextlib import ExitStack

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from sparring.serving.cores import usable_cores
from tests.support.bundles import copy_bundle, replace_file
from tests.support.process import running
from tests.support.wire import eventually, match, refusal, tick


def test_workers_share_limits_and_metrics_and_a_killed_one_is_replaced_with_nothing_leaked(tmp_path):
    bundle = copy_bundle(tmp_path / "bundle")
    options = ["--workers", 2, "--max-bots", 8, "--max-connections", 4, "--model", bundle]
    with running(tmp_path, *options) as server, ExitStack() as stack:
        wires = [stack.enter_context(match(server.url)) for _ in range(4)]
        assert [len(wire.spawn(1, 2)["ids"]) for wire in wires] == [2] * 4
        assert [wire.spawn(3)["errors"][0]["code"] for wire in wires] == ["capacity"] * 4
        assert refusal(server.url) == "capacity"
        assert [wire.ask(tick(0, [1, 2]))["id"] for wire in wires] == [[1, 2]] * 4
        assert [server.metric("sparring_batch_size_sum") for _ in range(4)] == [8] * 4

        (bundle / "step.onnx").unlink()  # a replacement serves what the others do, whatever is on disk by now
        psutil.Process(server.process.pid).children()[0].kill()
        eventually(lambda: "replacing it" in server.log)
        eventually(lambda: server.metric("sparring_workers") == 2)
        lost = 0
        for wire in wires:
            try:
                assert wire.ask(tick(1, [1, 2]))["id"] == [1, 2]
            except ConnectionClosed:
                lost += 1
        assert (lost, server.metric("sparring_bots"), server.metric("sparring_worker_restarts_total")) == (2, 4, 1)
        assert len(stack.enter_context(match(server.url)).spawn(*range(5))["ids"]) == 4


def test_workers_end_when_their_supervisor_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running(tmp_path, "--workers", 2) as server:
        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
    assert len(workers) == 2
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))


def test_a_model_that_no_worker_can_run_stops_the_server_with_its_name(tmp_path):
    bundle = copy_bundle(tmp_path / "bundle")
    replace_file(bundle, "step.onnx", b"not a graph")
    with pytest.raises(AssertionError, match="bundle: the model does not run"):  # noqa: SIM117
        with running(tmp_path, "--workers", 2, "--model", bundle):
            pass


def test_workers_and_threads_follow_the_affinity(tmp_path):
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    options = ["--workers", 0, "--threads", 16, "--model", "paper", "--log-format", "json"]
    with running(tmp_path, *options, prefix=one_core) as server:
        started = json.loads(server.log.splitlines()[0])
        assert (started["workers"], started["usable_cores"]) == (1, 1)
        assert psutil.Process(server.process.pid).num_threads() < 5


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/", {"cpu.max": "250000 100000\n"}, 2),
        ("0::/", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000\n", "pod/app/cpu.max": "max 100000\n"}, 3),
        ("4:cpu,cpuacct:/docker/f00", {"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ("3:cpuset:/\n4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_usable_cores_follow_the_cgroups_quota(tmp_path, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    for name, text in {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
