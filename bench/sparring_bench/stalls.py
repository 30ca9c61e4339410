"""How long each of the worst messages keeps another match waiting, and how much memory they all take."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
import msgpack

from sparring.errors import SparringError
from sparring_bench.links import TIMEOUT_S, WebSocketLink, open_websocket
from sparring_bench.load import joined
from sparring_bench.machine import CORES, own_server
from sparring_bench.match import Match, Tally
from sparring_bench.report import Report, cell, rounded, table
from sparring_bench.script import Load
from sparring_bench.worst import BOTS, FLOOR_OBJ, Case, churn, worst_cases

MAX_WAIT_MS, MAX_ADDED_MB = 25, 60
BETWEEN_TICKS_S = 0.0005
"""The timed match ticks nearly without a pause, so that no stall can fall between two of its ticks."""
SHOWN_CASES, QUIET_TICKS, CHURN_ROUNDS = 10, 500, 10
LAST_WORD = msgpack.packb({"type": "despawn", "ids": []})
"""It follows each message, since a replay has no reply of its own."""


class Wait(NamedTuple):
    cpu_ms: float
    """The processor time that the server's threads used meanwhile, which a host's pause does not add to."""
    wall_ms: float


@contextmanager
def everything_on() -> Iterator[tuple[list[str], Path]]:
    """Options under which a server records and navigates, and the folder that it records into."""
    with tempfile.TemporaryDirectory(prefix="sparring-bench-") as name:
        floor, recordings = Path(name, "floor.obj"), Path(name, "recordings")
        floor.write_text(FLOOR_OBJ)
        yield ["--map", f"{floor}?engine=unreal", "--record", str(recordings)], recordings


class Sender:
    """A client with a case's messages to send. Once it is made, it never waits."""

    def __init__(self, link: WebSocketLink, case: Case) -> None:
        self._link, owed = link, len(case.before)
        for message in case.before:
            link.send(message)
        while owed:
            owed -= len(link.receive())
        link.socket.setblocking(False)
        self._frames = b"".join(map(link.frame, [*case.messages, LAST_WORD]))

    def start(self) -> None:
        self._link.unsent = self._frames

    def has_finished(self) -> bool:
        """Call this often."""
        try:
            self._link.flush()
            return any(reply.startswith(b"\x83\xa4type\xa9despawned\xa3ids\x90") for reply in self._link.receive())
        except OSError:  # a bad hello ends its connection
            return True


def run_stalls(model: str, seed: int, senders: int, folder: Path, only: str = "") -> tuple[str, bool]:
    """Returns the report, and whether both figures are within their bounds."""
    if not CORES:
        raise SparringError("this benchmark reads the server's processor time and memory as only Linux gives them")
    report, load, rows = Report(folder, "stalls"), Load(), []
    with (
        everything_on() as (options, _),
        own_server(model, BOTS + load.bots, more=options) as (server, process),
        joined(server.url, load, None, Tally()) as ([match], _),
    ):
        # Linux's number for a process's clock, as clock_getcpuclockid gives it.
        timed_tick = partial(_timed_tick, match, partial(time.clock_gettime, ~process.pid << 3 | 2))
        quiet_ms = median(timed_tick().wall_ms for _ in range(QUIET_TICKS))
        before_mb = _memory_mb(process.pid, "VmRSS")
        for case in (case for case in worst_cases(seed) if only in case.name):
            waits = _play(server.url, case, senders, timed_tick)
            while server.meter()["sparring_connections"] > 1:
                waits.append(timed_tick())
            longest = Wait(*map(max, zip(*waits, strict=True)))
            rows.append({"case": case.name, "bytes": len(case.messages[0]), **longest._asdict()})
            so_far_mb = _memory_mb(process.pid, "VmHWM") - before_mb
            click.echo(f"{case.name}: {longest.cpu_ms:.1f} ms; {so_far_mb:.0f} MB added so far", err=True)
        churn_ms = median(wait.wall_ms for wait in _play(server.url, churn(CHURN_ROUNDS), 1, timed_tick))
        added_mb = _memory_mb(process.pid, "VmHWM") - before_mb

    rows.sort(key=lambda row: -row["cpu_ms"])
    longest_ms = rows[0]["cpu_ms"] if rows else 0
    found: dict[str, Any] = {"longest_cpu_ms": longest_ms, "added_mb": added_mb}
    found |= {"quiet_median_ms": quiet_ms, "churn_median_ms": churn_ms}
    markdown = "\n\n".join(
        [
            f"{len(rows)} messages, each from {senders} at once, kept a `{model}` match waiting for at most "
            f"{cell(longest_ms)} ms of the server's processor time, and added {cell(added_mb)} MB at their peak.",
            f"Its median wait is {cell(quiet_ms)} ms alone, and {cell(churn_ms)} ms beside a match that only spawns, "
            f"configures and despawns {BOTS:,} bots.",
            table(["Message", "Bytes", "Processor, ms", "Clock, ms"], [[*row.values()] for row in rows[:SHOWN_CASES]]),
        ]
    )
    report.save(rounded({"model": model, "seed": seed, "senders": senders, **found, "cases": rows}), markdown)
    return markdown, longest_ms <= MAX_WAIT_MS and added_mb <= MAX_ADDED_MB


def _play(url: str, case: Case, senders: int, timed_tick: Callable[[], Wait]) -> list[Wait]:
    waits, give_up_s = [], time.monotonic() + senders * TIMEOUT_S
    with ExitStack() as stack:
        links = [open_websocket(url) for _ in range(senders)]
        for link in links:
            stack.enter_context(closing(link.socket))
        sending = [Sender(link, case) for link in links]
        for sender in sending:
            sender.start()
        while sending:
            sending = [sender for sender in sending if not sender.has_finished()]
            waits.append(timed_tick())
            if time.monotonic() > give_up_s:
                raise SparringError(f"the server did not answer: {case.name}")
    return [*waits, timed_tick()]  # freeing their bots is work too


def _timed_tick(match: Match, cpu_s: Callable[[], float]) -> Wait:
    time.sleep(BETWEEN_TICKS_S)
    tick, used_s, started_s = match.script.next_tick(), cpu_s(), time.perf_counter()
    match.link.send(tick)
    while not (replies := match.link.receive()):
        pass
    wait = Wait(1000 * (cpu_s() - used_s), 1000 * (time.perf_counter() - started_s))
    if not match.script.take_reply(replies[0]):
        raise SparringError(f"the timed match was refused: {msgpack.unpackb(replies[0])}")
    return wait


def _memory_mb(pid: int, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0
