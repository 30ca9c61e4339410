"""The cost of one bot's step with the rolling cache, against recomputing its window and against the limit.

Run `python -m sparring_bench.step`; it needs the `train` extra.
"""

import statistics
import time
from collections.abc import Callable, Mapping
from itertools import cycle
from typing import NamedTuple

import click
import numpy as np

from sparring.aim.bundle import Bundle, load_bundle
from sparring.aim.features import FEATURES
from sparring.aim.runner import Runner
from sparring.onnx_session import open_session
from sparring_bench.limit import memory_bytes_per_s, weight_products
from sparring_bench.report import table
from sparring_bench.window import default_identity, window_graph
from sparring_models.network import INTENT_WIDTH

BATCH = 64
ROUND_S = 0.25
LAYOUTS = {"neighbouring": (False, False), "scattered": (True, False), "scattered, ever-changing": (True, True)}
"""Whether the slots are scattered, and whether each call has other ones."""


class Design(NamedTuple):
    call: Callable[[], object]
    bots: int
    added_s: float = 0.0
    """A cost for each bot that is worked out and not run."""


def cached_step(bundle: Bundle, bots: int = BATCH, scattered: bool = True, changing: bool = False) -> Design:
    """The served step, gathering and writing back included, on full windows."""
    rng = np.random.default_rng(0)
    runner, slots = Runner(bundle, 4 * bots), rng.permutation(4 * bots) if scattered else np.arange(4 * bots)
    features, intent = rng.normal(0, 0.5, (bots, len(FEATURES))), np.zeros((bots, INTENT_WIDTH))
    groups = cycle([slots[:bots], slots[1 : bots + 1]] if changing else [slots[:bots]])

    def call() -> object:
        return runner.step(next(groups), features, intent)

    for _ in range(bundle.manifest.architecture.window):
        call()
    return Design(call, bots)


def recomputed_window(bundle: Bundle, bots: int = 1) -> Design:
    session, shape = open_session(window_graph(bundle, bots), threads=1), bundle.manifest.architecture
    feed = {
        "features": np.random.default_rng(0).standard_normal((bots, shape.window, shape.features), np.float32),
        "intent": np.zeros((bots, INTENT_WIDTH), np.float32),
        "identity": default_identity(bundle.manifest, bots),
    }
    return Design(lambda: session.run(None, feed), bots)


def limit(bundle: Bundle, bots: int = BATCH) -> Design:
    return Design(weight_products(bundle, bots), bots, cache_bytes(bundle) / memory_bytes_per_s())


def cache_bytes(bundle: Bundle) -> int:
    return Runner(bundle, 1).windows.bytes_per_bot


def microseconds_per_bot(designs: Mapping[str, Design], rounds: int = 7) -> dict[str, float]:
    """The median of rounds in which the designs take turns, in this thread's CPU time."""
    times_s = [[_seconds_per_bot(design) for design in designs.values()] for _ in range(rounds)]
    return {name: 1e6 * statistics.median(each) for name, *each in zip(designs, *times_s, strict=True)}


def _seconds_per_bot(design: Design) -> float:
    start_s, calls = time.thread_time(), 0
    while (spent_s := time.thread_time() - start_s) < ROUND_S:
        design.call()
        calls += 1
    return spent_s / calls / design.bots + design.added_s


@click.command()
@click.option("--bots", type=click.IntRange(1), default=BATCH, show_default=True, help="Bots a call.")
@click.option("--rounds", type=click.IntRange(1), default=7, show_default=True, help="The designs take turns.")
def main(bots: int, rounds: int) -> None:
    """Time one bot's step on one thread."""
    paper, cache_mb = load_bundle("paper"), {}
    designs = {f"`paper`, window recomputed in fp32, {n} a call": recomputed_window(paper, n) for n in (1, bots)}
    recomputed = list(designs)
    for bundle in (paper, load_bundle("compact")):
        for layout, how in LAYOUTS.items():
            name = f"`{bundle.manifest.name}`, rolling cache in int8, {bots} a call in {layout} slots"
            designs[name], cache_mb[name] = cached_step(bundle, bots, *how), cache_bytes(bundle) / 1e6
        designs[f"`{bundle.manifest.name}`, the limit, {bots} a call"] = limit(bundle, bots)
    costs = microseconds_per_bot(designs, rounds)
    rows = [
        (name, cost, min(costs[each] for each in recomputed) / cost, cache_mb.get(name)) for name, cost in costs.items()
    ]
    click.echo(table(["Design", "Microseconds a bot", "Times cheaper", "Cache a bot, MB"], rows))
    click.echo(f"\nMemory reads at {memory_bytes_per_s() / 1e9:.1f} GB/s.")


if __name__ == "__main__":
    main()
