"""The speed targets other than capacity beside the peers. Each is a ratio of two things measured in one run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean
from typing import Literal, NamedTuple

import click
import numpy as np

from sparring.aim.bundle import load_bundle
from sparring.arrays import Array
from sparring_bench import step
from sparring_bench.capacity import find_capacity
from sparring_bench.load import Results
from sparring_bench.machine import own_server
from sparring_bench.peers.adapter import Games
from sparring_bench.report import Report, cell, table
from sparring_bench.script import Load, Script

MODELS = ("compact", "paper")
SCATTERED_SLOTS = 4096
NEXT_TO_NOTHING = 1.1
"""The bound for a target that says only that something must not grow."""


class Ratio(NamedTuple):
    name: str
    numerator: float | None
    denominator: float | None
    """None where an overloaded server gave nothing to measure."""
    unit: str
    sense: Literal["at least", "at most"]
    target: float

    @property
    def row(self) -> Results:
        ratio = self.numerator / self.denominator if self.numerator is not None and self.denominator else None
        met = ratio is not None and (ratio >= self.target if self.sense == "at least" else ratio <= self.target)
        return self._asdict() | {"ratio": ratio, "met": met}


def frame_cost(seconds: float) -> Iterator[Ratio]:
    recomputed = {"window": step.recomputed_window(load_bundle("paper"))}
    for model, bots, target in (("paper", 64, 50), ("compact", 128, 250)):
        windows_us, frames_us = [], []
        with own_server(model) as (server, _):
            for _ in range(2):
                windows_us.append(step.microseconds_per_bot(recomputed, rounds=3)["window"])
                frames_us.append(server.measure(Load(bots=bots, seconds=seconds))["server_us_per_bot_frame"])
        name = f"The paper-size window recomputed / the whole server's CPU for a `{model}` frame, one match of {bots}"
        yield Ratio(name, mean(windows_us), mean(frames_us), "µs", "at least", target)


def step_against_limit(seconds: float) -> Iterator[Ratio]:
    paper = load_bundle("paper")
    designs = {layout: step.cached_step(paper, step.BATCH, *how) for layout, how in step.LAYOUTS.items()}
    costs = step.microseconds_per_bot(designs | {"limit": step.limit(paper)}, _rounds(seconds))
    for layout in designs:
        name = f"The `paper` step for {step.BATCH} bots in {layout} slots / the limit"
        yield Ratio(name, costs[layout], costs["limit"], "µs", "at most", 1.6)


def tick_rates(seconds: float) -> Iterator[Ratio]:
    with own_server("paper") as (server, _):
        fast, slow = (server.measure(Load(tick_rate=rate, seconds=2 * seconds)) for rate in (128, 30))
    name = "CPU for one `paper` match of 10 at 128 Hz / at 30 Hz"
    yield Ratio(name, fast["server_cpu_cores"], slow["server_cpu_cores"], "cores", "at most", 2)


def latency(seconds: float) -> Iterator[Ratio]:
    with own_server("compact") as (server, _):
        results = server.measure(Load(tick_rate=128, seconds=2 * seconds))
    yield Ratio(
        "p99 of one `compact` match of 10 / a 128 Hz tick", results["p99_ms"], 1000 / 128, "ms", "at most", 0.25
    )


def scale(seconds: float) -> Iterator[Ratio]:
    for model in MODELS:
        # A core cannot serve 1,000 paper bots in time, but it steps them all, which is enough to show their memory.
        load, runs = Load(seconds=seconds if model == "compact" else seconds / 4), []
        for bots in (1000, 100):
            with own_server(model, max_bots=bots) as (server, _):
                runs.append(server.measure(replace(load, matches=bots // load.bots)))
        many, few = runs
        if model == "compact":
            name = f"CPU for a `compact` frame with 1,000 bots ({many['missed_share']:.0%} of ticks late) / with 100"
            key = "server_us_per_bot_frame"
            yield Ratio(name, many[key], few[key], "µs", "at most", 1)
        grown_mb = many["server_memory_mb"] - few["server_memory_mb"]
        cache_mb = 900 * step.cache_bytes(load_bundle(model)) / 1e6
        name = f"Memory added from 100 to 1,000 `{model}` bots / their cache"
        yield Ratio(name, grown_mb, cache_mb, "MB", "at most", NEXT_TO_NOTHING)


def slots(seconds: float) -> Iterator[Ratio]:
    for model in MODELS:
        scattered = _tick_in_process(model, np.random.default_rng(0).permutation(SCATTERED_SLOTS))
        designs = {"scattered": scattered, "dense": _tick_in_process(model, np.arange(step.BATCH))}
        costs = step.microseconds_per_bot(designs, _rounds(seconds))
        name = f"A `{model}` frame with {step.BATCH} bots scattered over {SCATTERED_SLOTS:,} slots / side by side"
        yield Ratio(name, costs["scattered"], costs["dense"], "µs", "at most", 1.15)


def workers(seconds: float) -> Iterator[Ratio]:
    found: list[Results] = []
    for count in (1, 2):
        with own_server("paper", workers=count) as (server, _):
            found.append(find_capacity(server, Load(seconds=seconds), found[0] if found else None))
    one, two = found
    name = f"`paper` capacity at 30 Hz with two workers (limited by {two['limited_by']}) / with one"
    yield Ratio(name, two["capacity_bots"], one["capacity_bots"], "bots", "at least", NEXT_TO_NOTHING)


PARTS: dict[str, Callable[[float], Iterator[Ratio]]] = {
    "frame": frame_cost,
    "limit": step_against_limit,
    "rates": tick_rates,
    "latency": latency,
    "scale": scale,
    "slots": slots,
    "workers": workers,
}


def run_targets(parts: Sequence[str], seconds: float, folder: Path, append: bool) -> str:
    """Returns the table. With `append`, the folder's results for other parts stay."""
    report, markdown = Report(folder, "targets"), ""
    results: dict[str, list[Results]] = report.resume()["parts"] if append else {}
    for part in parts:
        results[part] = [ratio.row for ratio in PARTS[part](seconds)]
        rows = [_cells(row) for name in PARTS for row in results.get(name, ())]
        markdown = table(["Ratio", "Of", "Measured", "Target", "Met"], rows)
        report.save({"parts": results}, markdown)
        click.echo(f"{part}: {', '.join(cell(row['ratio']) for row in results[part])}", err=True)
    return markdown


def _cells(row: Results) -> list[object]:
    parts = f"{cell(row['numerator'])} / {cell(row['denominator'])} {row['unit']}"
    return [row["name"], parts, row["ratio"], f"{row['sense']} {row['target']:g}", row["met"]]


def _rounds(seconds: float) -> int:
    return max(1, round(seconds / 2 / step.ROUND_S))


def _tick_in_process(model: str, slot_order: Array) -> step.Design:
    """Packed and with no socket, so that little else hides the cost of reaching the slots."""
    games, script = Games(model, slot_order=slot_order), Script(Load(bots=step.BATCH, packed=True), Random(0))
    games.answer([(0, script.hello())])
    games.answer([(0, script.spawn())])

    def play() -> None:
        script.take_reply(games.answer([(0, script.next_tick())])[0])

    for _ in range(load_bundle(model).manifest.architecture.window):
        play()
    return step.Design(play, step.BATCH)
