"""A log that nobody reads holds nothing up, and repeats are counted."""

import fcntl
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest

from sparring.local import read_metrics
from sparring.logs import MAX_REPEATS, MAX_WAITING_LINES
from tests.support.process import running
from tests.support.wire import eventually, match, tick


def send_junk(port, times):
    for _ in range(times):
        with socket.create_connection(("127.0.0.1", port), timeout=30) as plain:
            plain.sendall(b"\x16\x03 junk\r\n\r\n")
            assert b"400" in plain.recv(100)


@contextmanager
def with_a_full_pipe(*arguments):
    """A process that has written one line, and whose standard error then has no room."""
    read_end, write_end = os.pipe()
    with (
        open(read_end) as log,  # noqa: PTH123
        subprocess.Popen([sys.executable, *arguments], stderr=write_end, stdin=subprocess.PIPE) as process,
    ):
        try:
            first = log.readline()
            os.write(write_end, b"\n" * fcntl.fcntl(write_end, fcntl.F_GETPIPE_SZ))
            os.close(write_end)
            yield process, first, log
        finally:
            process.kill()


def test_repeats_are_counted(tmp_path):
    with running(tmp_path, "--log-format", "json") as server:
        send_junk(server.port, 300)
    entries = [json.loads(line) for line in server.log.splitlines() if "Invalid HTTP" in line]
    counts = [entry["count"] for entry in entries if entry.get("event") == "repeated"]
    assert len(entries) - len(counts) + sum(counts) == 300
    assert len(entries) <= (1 + MAX_REPEATS) * (len(counts) + 1)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_server_whose_log_is_not_read_plays_on_replaces_a_worker_and_stops(workers):
    with with_a_full_pipe("-m", "sparring", "serve", "--port", "0", "--workers", workers) as (process, first, _):
        url = re.search(r"ws://\S+", first)[0]
        send_junk(urlsplit(url).port, 50)
        for worker in psutil.Process(process.pid).children()[:1]:
            worker.kill()
            eventually(lambda: read_metrics(url)["sparring_worker_restarts_total"] == 1)
            eventually(lambda: read_metrics(url)["sparring_workers"] == 2)
        with match(url) as wire:
            wire.spawn(1)
            assert wire.ask(tick(0, [1]))["id"] == [1]
        process.terminate()
        assert process.wait(60) == 0


def test_lines_that_found_no_room_are_counted_once_the_log_is_read_again(tmp_path):
    program = f"""
import logging, pathlib, sys
from sparring.logs import log_to_stderr
log_to_stderr()
logging.info("ready")
sys.stdin.readline()
for number in range({MAX_WAITING_LINES + 500}):
    logging.info("line")
pathlib.Path(sys.argv[1]).touch()
sys.stdin.readline()
"""
    with with_a_full_pipe("-c", program, tmp_path / "logged") as (process, _, log):
        os.write(process.stdin.fileno(), b"\n")
        eventually((tmp_path / "logged").exists)
        kept = 0
        while not (dropped := re.search(r"(\d+) lines were dropped", line := log.readline())):
            kept += "INFO line" in line
    assert (kept + int(dropped[1]), kept <= MAX_WAITING_LINES) == (MAX_WAITING_LINES + 500, True)
