"""The cost of one bot's step with the rolling cache, against recomputing its window as the paper does.

Run `python -m sparring_bench.step`; it needs the `train` extra. Weights do not change the cost, so the window is
recomputed by a seeded network of the same shape.
"""

import io
import statistics
import time
import warnings
from collections.abc import Callable

import click
import numpy as np
import torch

from sparring.aim.bundle import Bundle, load_bundle
from sparring.aim.features import FEATURES
from sparring.aim.runner import Runner, open_session
from sparring_models.network import INTENT_WIDTH, Network


def cached_step(bundle: Bundle, bots: int) -> Callable[[], object]:
    """The served step, gathering and writing back included, on full windows in scattered slots."""
    rng = np.random.default_rng(0)
    runner, slots = Runner(bundle, 4 * bots), rng.permutation(4 * bots)[:bots]
    features, intent = rng.normal(0, 0.5, (bots, len(FEATURES))), np.zeros((bots, INTENT_WIDTH))
    for _ in range(bundle.manifest.architecture.window):
        runner.step(slots, features, intent)
    return lambda: runner.step(slots, features, intent)


def recomputed_window(bundle: Bundle, bots: int) -> Callable[[], object]:
    """The whole window through an fp32 ONNX graph."""
    shape, graph = bundle.manifest.architecture, io.BytesIO()
    torch.manual_seed(0)
    inputs = {
        "features": torch.randn(bots, shape.window, len(FEATURES)),
        "intent": torch.zeros(bots, shape.window, INTENT_WIDTH),
        "identity": torch.zeros(bots, dtype=torch.int64),
    }
    with warnings.catch_warnings(action="ignore"):  # the newer exporter would need onnxscript
        network, examples = Network(shape, 1).eval(), tuple(inputs.values())
        torch.onnx.export(network, examples, graph, input_names=list(inputs), dynamo=False)  # type: ignore[arg-type]
    session, feed = open_session(graph.getvalue(), threads=1), {name: value.numpy() for name, value in inputs.items()}
    return lambda: session.run(None, feed)


def _seconds_per_call(call: Callable[[], object], for_s: float) -> float:
    start_s, calls = time.perf_counter(), 0
    while (spent_s := time.perf_counter() - start_s) < for_s:
        call()
        calls += 1
    return spent_s / calls


@click.command()
@click.option("--bots", type=click.IntRange(1), default=64, show_default=True, help="Bots a call.")
@click.option("--rounds", type=click.IntRange(1), default=7, show_default=True, help="The designs take turns.")
def main(bots: int, rounds: int) -> None:
    """Time one bot's step on one thread."""
    paper, compact = load_bundle("paper"), load_bundle("compact")
    designs = {
        "paper, window recomputed, 1 bot a call": (recomputed_window(paper, 1), 1, 0),
        f"paper, window recomputed, {bots} a call": (recomputed_window(paper, bots), bots, 0),
        f"paper, rolling cache, {bots} a call": (
            cached_step(paper, bots),
            bots,
            Runner(paper, 1).windows.bytes_per_bot,
        ),
        f"compact, rolling cache, {bots} a call": (
            cached_step(compact, bots),
            bots,
            Runner(compact, 1).windows.bytes_per_bot,
        ),
    }
    times = [[_seconds_per_call(call, 0.5) / count for call, count, _ in designs.values()] for _ in range(rounds)]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    click.echo(f"{'':<42}{'us a bot':>10}{'times cheaper':>15}{'cache MB a bot':>16}")
    for (name, (_, _, cache_bytes)), median in zip(designs.items(), medians, strict=True):
        click.echo(f"{name:<42}{median * 1e6:>10.1f}{min(medians[:2]) / median:>15.1f}{cache_bytes / 1e6:>16.3f}")


if __name__ == "__main__":
    main()
