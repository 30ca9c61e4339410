"""A long run under churn and misbehaving clients, looking for crashes, leaked slots and growing memory."""

import math
import multiprocessing
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.pool import AsyncResult
from pathlib import Path
from statistics import median
from subprocess import Popen
from typing import Any, NamedTuple

import click

from sparring.errors import SparringError
from sparring_bench.capacity import Target, find_capacity
from sparring_bench.load import Results, joined, run_load
from sparring_bench.machine import own_server
from sparring_bench.match import Tally
from sparring_bench.mischief import MISDEEDS, make_mischief
from sparring_bench.report import Report, cell, table
from sparring_bench.script import Load
from sparring_bench.stalls import everything_on
from sparring_bench.worst import BOTS
from sparring_models.recordings.journal import read_journal

SHARE_OF_CAPACITY, CHURNING_SHARE = 0.7, 0.1
MAX_DRIFT = 0.05
LARGE_MATCHES = 3
"""Of the misbehaving clients, that may have all of a connection's bots at once."""
SAMPLES = 100
EMPTYING_S = 5.0
_SERVER_OPTIONS = ("--idle-seconds", "10")
"""Short enough for frozen clients' bots to expire."""
_UNKNOWN = "unknown: the run ended early"
_HELD = ("sparring_bots", "sparring_slots", "sparring_connections")


class Check(NamedTuple):
    name: str
    found: str
    wanted: str
    passed: bool


def run_soak(
    model: str, load: Load, capacity_bots: int | None, workers: int, max_missed_share: float, folder: Path
) -> tuple[str, bool]:
    """Returns the report, and whether every check passed."""
    report = Report(folder, "soak", workers)
    if not capacity_bots:
        with own_server(model, workers=workers) as (server, _):
            capacity_bots = find_capacity(server, replace(load, seconds=5))["capacity_bots"]
    if not capacity_bots:
        raise SparringError(f"this machine does not hold one `{model}` match at {load.tick_rate:g} Hz")
    matches = max(2, round(SHARE_OF_CAPACITY * capacity_bots / load.bots))
    churning = replace(load, matches=max(1, round(CHURNING_SHARE * matches)))
    steady = replace(load, matches=matches - churning.matches)
    # A client may be back before the server has seen it go.
    most_matches = steady.matches + 2 * (churning.matches + len(MISDEEDS)) + math.ceil(LARGE_MATCHES * BOTS / load.bots)
    full = replace(load, matches=most_matches)
    about = (
        f"{load.seconds / 60:.3g} minutes of `{model}` at {load.tick_rate:g} Hz with {matches * load.bots:,} bots, "
        f"for a capacity of {capacity_bots:,}: {steady.matches} steady matches and {churning.matches} that come and go."
    )
    click.echo(about, err=True)

    samples: list[dict[str, float]] = []
    with (
        everything_on() as (options, recordings),
        own_server(model, full.matches * full.bots, workers, [*options, *_SERVER_OPTIONS]) as (server, process),
        multiprocessing.get_context("spawn").Pool(2) as clients,
    ):
        playing = clients.apply_async(run_load, (server.url, steady, None, server.meter))
        meddling = clients.apply_async(make_mischief, (server.url, churning))
        started_s = time.monotonic()
        with suppress(OSError):  # a server that has died is reported below
            while len(samples) < SAMPLES and not playing.ready():
                time.sleep(max(0, started_s + (len(samples) + 1) * load.seconds / SAMPLES - time.monotonic()))
                metrics = server.meter()
                memory = {"second": time.monotonic() - started_s, "mb": metrics["process_resident_memory_bytes"] / 1e6}
                samples.append(memory | {name: metrics[name] for name in _HELD})
                report.save({"samples": samples}, f"{about} Unfinished.")
        (played, first), (done, second) = _outcome(playing), _outcome(meddling)
        errors = played.get("errors", 0) + done.get("churn_errors", 0)
        checks = [
            *_check_server(server, process, full),
            check_memory([sample["mb"] for sample in samples]),
            Check("Good matches refused or dropped", first or second or "none", "none", not (first or second)),
            Check("Errors to good matches", cell(errors), "0", not errors),
            _check_missed(played, max_missed_share),
            _check_recordings(server, process, recordings),
        ]
    shown = ("ticks", "p50_ms", "p99_ms", "p99_9_ms", "server_cpu_cores", "generator_delay_p99_ms")
    counts = {name: played.get(name) for name in shown} | done
    tables = table(["Check", "Found", "Wanted", "Passed"], checks), table(list(counts), [list(counts.values())])
    markdown = "\n\n".join([about, *tables])
    results = {"checks": [check._asdict() for check in checks], "steady": played, "others": done, "samples": samples}
    report.save(results, markdown)
    return markdown, all(check.passed for check in checks)


def check_memory(samples_mb: Sequence[float]) -> Check:
    """The run's last tenth against its second: the first is for the server to reach its working size."""
    name, wanted, tenth = "Memory drift", f"within {MAX_DRIFT:.0%}", SAMPLES // 10
    if len(samples_mb) < SAMPLES:
        return Check(name, _UNKNOWN, wanted, False)
    early_mb, late_mb = median(samples_mb[tenth : 2 * tenth]), median(samples_mb[-tenth:])
    drift = late_mb / early_mb - 1
    found = f"{drift:+.1%}: from {early_mb:.1f} to {late_mb:.1f} MB, with a peak of {max(samples_mb):.1f}"
    return Check(name, found, wanted, abs(drift) <= MAX_DRIFT)


def _check_missed(played: Results, allowed: float) -> Check:
    name, wanted = "Steady ticks missed", f"at most {allowed:.1%}"
    if not played:
        return Check(name, _UNKNOWN, wanted, False)
    return Check(name, f"{played['missed_share']:.3%}", wanted, played["missed_share"] <= allowed)


def _check_recordings(server: Target, process: Popen[str], folder: Path) -> Check:
    name, wanted = "Recorded rows that training can read", "all"
    if process.poll() is not None:
        return Check(name, _UNKNOWN, wanted, False)
    give_up_s = time.monotonic() + EMPTYING_S
    while True:  # the last of them may be on their way to the disk
        counted = server.meter()["sparring_recorded_rows_total"]
        read = sum(len(episode.time_s) for path in folder.iterdir() for episode in read_journal(path))
        if read == counted > 0 or time.monotonic() > give_up_s:
            return Check(name, f"{cell(read)} of {cell(counted)}", wanted, read == counted > 0)
        time.sleep(0.1)


def _outcome(client: "AsyncResult[Any]") -> tuple[Results, str | None]:
    try:
        return dict(client.get()), None
    except (SparringError, OSError) as error:
        return {}, str(error)


def _check_server(server: Target, process: Popen[str], full: Load) -> list[Check]:
    """Once every client has gone."""
    give_up_s = time.monotonic() + EMPTYING_S
    try:
        while any(map((metrics := server.meter()).get, _HELD)) and time.monotonic() < give_up_s:
            time.sleep(0.1)
    except OSError as error:
        found = f"the server does not answer ({error}); its exit status is {process.poll()}"
        return [Check("Crashes", found, "0", False)]
    refusal = None
    try:
        with joined(server.url, full, None, Tally()):
            pass
    except SparringError as error:
        refusal = str(error)
    crashes, left = metrics["sparring_worker_restarts_total"], [metrics[name] for name in _HELD]
    return [
        Check("Crashes", cell(crashes), "0", not crashes),
        Check("Bots, slots and connections left", ", ".join(map(cell, left)), "0, 0, 0", not any(left)),
        Check(f"All {full.matches * full.bots:,} of --max-bots spawn again", refusal or "yes", "yes", not refusal),
    ]
