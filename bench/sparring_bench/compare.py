"""Sparring's capacity beside its peers', other releases' and the limit, in one run and on the same weights."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import median, median_low
from typing import NamedTuple

import click

from sparring.aim.bundle import load_bundle
from sparring.errors import SparringError
from sparring_bench import step
from sparring_bench.capacity import Target, find_capacity
from sparring_bench.limit import memory_bytes_per_s
from sparring_bench.load import Results, frame_s
from sparring_bench.machine import CORES, apart, own_server
from sparring_bench.peers.launch import PEERS, Peer, peer_server
from sparring_bench.plot import plot_latency
from sparring_bench.report import Report, cell, rounded, table
from sparring_bench.script import Load

OURS = "Sparring"
Key = tuple[str, str, float]
"""A server, a model and a tick rate."""


class Contestant(NamedTuple):
    title: str
    serve: Callable[[str], AbstractContextManager[Target]]
    """Starts it with a model."""
    package: str | None = None
    """What must be installed here."""


def contestants(servers: Sequence[str], releases: Sequence[tuple[str, str]]) -> list[Contestant]:
    ours = [Contestant(OURS, partial(_sparring, sys.executable), "sparring")] if "sparring" in servers else []
    others = [Contestant(f"{OURS} {name}", partial(_sparring, python)) for name, python in releases]
    peers = [Contestant(p.title, partial(_peer, p), p.package) for name, p in PEERS.items() if name in servers]
    return ours + others + peers


@contextmanager
def _sparring(python: str, model: str) -> Iterator[Target]:
    with own_server(model, python=python) as (target, _):
        yield target


@contextmanager
def _peer(peer: Peer, model: str) -> Iterator[Target]:
    with apart(peer_server(peer, model)) as target:
        yield replace(target, spin=len(CORES) > 1)


class Comparison:
    def __init__(self, folder: Path, append: bool) -> None:
        """With `append`, the folder's results stay until they are measured again."""
        self._report = Report(folder, "compare")
        earlier = self._report.resume() if append else {}
        self._kept: list[Results] = earlier.get("searches", [])
        self._new: list[Results] = []
        self._limits: dict[str, Results] = earlier.get("limits", {})
        self._notes: dict[str, str] = earlier.get("notes", {})
        self.failed = False

    @property
    def _searches(self) -> list[Results]:
        return [each for each in self._kept if _key(each) not in _by_key(self._new)] + self._new

    def run(
        self,
        models: Sequence[str],
        servers: Sequence[Contestant],
        tick_rates: Sequence[float],
        seconds: float,
        rounds: int,
    ) -> str:
        """Returns the tables. A server that fails is noted, and the others still run."""
        for model in models:
            costs = step.microseconds_per_bot({"limit": step.limit(load_bundle(model))}, rounds=3)
            self._limits[model] = {"us_per_bot_frame": costs["limit"], "memory_bytes_per_s": memory_bytes_per_s()}
            for server in servers:
                self._notes.pop(_about(server, model), None)
            for _, server in product(range(rounds), servers):
                try:
                    if server.package is None or find_spec(server.package):
                        self._measure(server, model, tick_rates, seconds)
                    else:
                        note = f"skipped: {server.package} is not installed; it comes with the `peers` extra"
                        self._note(_about(server, model), note)
                except SparringError as error:
                    self.failed = True
                    self._note(_about(server, model), f"failed: {error}")
        return self._save()

    def _measure(self, server: Contestant, model: str, tick_rates: Sequence[float], seconds: float) -> None:
        found, started_s = None, time.monotonic()
        about = {"server": server.title, "model": model}
        about["version"] = f"{server.package} {version(server.package)}" if server.package else ""
        with server.serve(model) as target:
            for rate in tick_rates:
                load, before = (
                    Load(tick_rate=rate, seconds=seconds),
                    _by_key(self._new).get((server.title, model, rate)),
                )
                found = about | find_capacity(target, load, before[-1] if before else found, curve=True)
                if rate == max(tick_rates) and found["capacity_bots"]:
                    found["lone_match"] = target.run(found["setting"], load, confirming=True)
                self._new.append(rounded(found))
                self._save()
                spent_s = time.monotonic() - started_s
                click.echo(
                    f"{_about(server, model)}, {rate:g} Hz: {found['capacity_bots']} bots ({spent_s:.0f} s)", err=True
                )

    def _note(self, about: str, note: str) -> None:
        self._notes[about] = note
        click.echo(f"{about} {note}", err=True)

    def _save(self) -> str:
        searches, notes = self._searches, [f"{about} {note}" for about, note in self._notes.items()]
        tables = [capacity_table(searches, self._limits), _lone_matches(searches), _details(searches)]
        markdown = "\n\n".join([*tables, *notes])
        self._report.save({"searches": searches, "limits": self._limits, "notes": self._notes}, markdown)
        return markdown

    def plot(self) -> None:
        if self._searches:
            plot_latency(
                [_middle(each) for each in _by_key(self._searches).values()], self._report.path.with_suffix(".png")
            )


def _about(server: Contestant, model: str) -> str:
    return f"{server.title} with `{model}`"


def _key(search: Results) -> Key:
    return search["server"], search["model"], search["tick_rate"]


def _by_key(searches: list[Results]) -> dict[Key, list[Results]]:
    rounds = defaultdict(list)
    for search in searches:
        rounds[_key(search)].append(search)
    return dict(rounds)


def _middle(rounds: list[Results]) -> Results:
    """The round that found the median capacity, or the lower of two."""
    bots = median_low(search["capacity_bots"] for search in rounds)
    return next(search for search in rounds if search["capacity_bots"] == bots)


def capacity_table(searches: list[Results], limits: dict[str, Results]) -> str:
    """A row for each server, and a column for each model and tick rate: the median round, and the range of all."""
    found = _by_key(searches)
    servers, columns = list(dict.fromkeys(key[0] for key in found)), sorted({key[1:] for key in found})

    def capacity(server: str, model: str, rate: float) -> str:
        rounds = found.get((server, model, rate))
        if not rounds:
            return "not run"
        middle, bots = _middle(rounds), [search["capacity_bots"] for search in rounds]
        spread = f" ({cell(min(bots))} to {cell(max(bots))})" if len(rounds) > 1 else ""
        limit = "" if middle["limited_by"] == "the server" else f" (limited by {middle['limited_by']})"
        return cell(middle["capacity_bots"]) + spread + limit

    def lead(rivals: list[str], model: str, rate: float) -> str:
        bots = {key[0]: _middle(rounds)["capacity_bots"] for key, rounds in found.items() if key[1:] == (model, rate)}
        theirs = [bots[rival] for rival in rivals if rival in bots]
        if OURS not in bots or not theirs:
            return "not run"
        if max(theirs):
            return cell(bots[OURS] / max(theirs))
        return "no peer holds a match" if bots[OURS] else "none holds a match"

    rows: list[list[object]] = [[server, *(capacity(server, *column) for column in columns)] for server in servers]
    rows.append(["The limit", *(1e6 * frame_s(rate) / limits[model]["us_per_bot_frame"] for model, rate in columns)])
    rivals = {"the best peer": [server for server in servers if not server.startswith(OURS)]}
    rivals |= {server: [server] for server in servers if server.startswith(f"{OURS} ")}
    rows += [[f"{OURS} against {name}", *(lead(them, *column) for column in columns)] for name, them in rivals.items()]
    return table(["Bots on one core", *(f"`{model}`, {rate:g} Hz" for model, rate in columns)], rows)


def _lone_matches(searches: list[Results]) -> str:
    """The median round's latency of one match alone."""
    timed = _by_key([search for search in searches if search.get("lone_match", {}).get("p50_ms")])
    rows = (
        [*key, *(median(search["lone_match"][name] for search in rounds) for name in ("p50_ms", "p99_ms"))]
        for key, rounds in timed.items()
    )
    return table(["One match alone", "model", "tick_rate", "p50_ms", "p99_ms"], rows)


def _details(searches: list[Results]) -> str:
    about = ["server", "version", "model", "tick_rate", "capacity_bots", "limited_by", "setting"]
    shown = ["p50_ms", "p99_ms", "server_cpu_cores", "onnx_share", "generator_cpu_cores"]
    return table(about + shown, ([*map(s.get, about), *map((s["confirmed"] or {}).get, shown)] for s in searches))
