"""Sparring's capacity beside its peers' and the limit, in one run and on the same weights."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import click

from sparring.aim.bundle import load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.errors import SparringError
from sparring_bench import step
from sparring_bench.capacity import Target, find_capacity
from sparring_bench.limit import memory_bytes_per_s
from sparring_bench.load import Results, frame_s
from sparring_bench.machine import apart, own_server
from sparring_bench.peers.launch import PEERS, peer_server
from sparring_bench.plot import plot_latency
from sparring_bench.report import Report, cell, table
from sparring_bench.script import Load

OURS = "Sparring"
TARGETS = {"compact": "3 or more", "paper": "over 1"}


class Comparison:
    def __init__(self, folder: Path, append: bool) -> None:
        """With `append`, the folder's results stay until they are measured again."""
        self._report = Report(folder, "compare")
        earlier = self._report.resume() if append else {}
        self._searches: list[Results] = earlier.get("searches", [])
        self._limits: dict[str, Results] = earlier.get("limits", {})
        self._notes: dict[str, str] = earlier.get("notes", {})
        self.failed = False

    def run(self, models: Sequence[str], servers: Sequence[str], tick_rates: Sequence[float], seconds: float) -> str:
        """Returns the tables. A server that fails is noted, and the others still run."""
        for model in models:
            costs = step.microseconds_per_bot({"limit": step.limit(load_bundle(model))}, rounds=3)
            self._limits[model] = {"us_per_bot_frame": costs["limit"], "memory_bytes_per_s": memory_bytes_per_s()}
            for name in servers:
                title, package = (PEERS[name].title, PEERS[name].package) if name in PEERS else (OURS, "sparring")
                about = f"{title} with `{model}`"
                self._notes.pop(about, None)
                try:
                    if find_spec(package):
                        self._measure(name, title, package, model, tick_rates, seconds)
                    else:
                        self._note(about, f"skipped: {package} is not installed; it comes with the `peers` extra")
                except SparringError as error:
                    self.failed = True
                    self._note(about, f"failed: {error}")
        return self._save()

    def _measure(
        self, name: str, title: str, package: str, model: str, tick_rates: Sequence[float], seconds: float
    ) -> None:
        found, started_s = None, time.monotonic()
        with _serving(name, model) as target:
            for rate in tick_rates:
                found = find_capacity(target, Load(tick_rate=rate, seconds=seconds), found, curve=True)
                found |= {"server": title, "model": model, "version": f"{package} {version(package)}"}
                self._searches = [each for each in self._searches if _key(each) != _key(found)] + [found]
                self._save()
                spent_s = time.monotonic() - started_s
                click.echo(f"{title}, {model}, {rate:g} Hz: {found['capacity_bots']} bots ({spent_s:.0f} s)", err=True)

    def _note(self, about: str, note: str) -> None:
        self._notes[about] = note
        click.echo(f"{about} {note}", err=True)

    def _save(self) -> str:
        order = [OURS, *(peer.title for peer in PEERS.values())]
        self._searches.sort(key=lambda each: (order.index(each["server"]), each["model"], each["tick_rate"]))
        notes = [f"{about} {note}" for about, note in self._notes.items()]
        markdown = "\n\n".join([capacity_table(self._searches, self._limits), _details(self._searches), *notes])
        self._report.save({"searches": self._searches, "limits": self._limits, "notes": self._notes}, markdown)
        return markdown

    def plot(self) -> None:
        if self._searches:
            plot_latency(self._searches, self._report.path.with_suffix(".png"))


@contextmanager
def _serving(name: str, model: str) -> Iterator[Target]:
    if name in PEERS:
        with apart(peer_server(PEERS[name], model)) as target:
            yield target
    else:
        with own_server(model) as (target, _):
            yield target


def _key(search: Results) -> tuple[str, str, float]:
    return search["server"], search["model"], search["tick_rate"]


def capacity_table(searches: list[Results], limits: dict[str, Results]) -> str:
    """A row for each server, and a column for each model and tick rate."""
    found = {_key(search): search for search in searches}
    servers, columns = list(dict.fromkeys(key[0] for key in found)), sorted({key[1:] for key in found})

    def capacity(server: str, model: str, rate: float) -> str:
        search = found.get((server, model, rate))
        if not search:
            return "not run"
        limit = search["limited_by"]
        return cell(search["capacity_bots"]) + ("" if limit == "the server" else f" (limited by {limit})")

    def lead(model: str, rate: float) -> str:
        bots = {key[0]: search["capacity_bots"] for key, search in found.items() if key[1:] == (model, rate)}
        ours = bots.pop(OURS, None)
        if ours is None or not bots:
            return "not run"
        if best := max(bots.values()):
            return cell(ours / best)
        return "no peer holds a match" if ours else "none holds a match"

    rows: list[list[object]] = [[server, *(capacity(server, *column) for column in columns)] for server in servers]
    most = [1e6 * frame_s(rate, FRAME_RATE) / limits[model]["us_per_bot_frame"] for model, rate in columns]
    rows.append(["The limit", *most])
    rows.append([f"{OURS} against the best peer", *(lead(*column) for column in columns)])
    rows.append(["Target", *(TARGETS.get(model) for model, _ in columns)])
    return table(["Bots on one core", *(f"`{model}`, {rate:g} Hz" for model, rate in columns)], rows)


def _details(searches: list[Results]) -> str:
    about = ["server", "version", "model", "tick_rate", "capacity_bots", "setting"]
    shown = ["p50_ms", "p99_ms", "server_cpu_cores", "generator_cpu_cores"]
    return table(about + shown, ([*map(s.get, about), *map((s["confirmed"] or {}).get, shown)] for s in searches))
