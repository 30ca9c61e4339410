"""`sparring bench`."""

import json
import signal
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from sparring.errors import SparringError, needs_extra
from sparring_bench.studies import SECONDS, TICK_RATE, TICK_RATES, compare, soak, stalls, targets

if TYPE_CHECKING:
    from sparring_bench.capacity import Target
    from sparring_bench.load import Results
    from sparring_bench.script import Load

commands = click.Group()

_RESULTS = """\b
Results:
  capacity_bots            The most bots with 99% of ticks answered within one
                           tick, and no error.
  limited_by               What failed at the next load up. If it is the
                           generator, or the server's --max- limits, the
                           server may hold more.
  p50_ms, p99_ms, p99_9_ms From when a tick was due to its reply, or to the
                           reply that it was merged into.
  ticks, skipped, errors   Ticks sent after the warm-up; those merged into a
                           later one; replies with an error.
  unanswered               Ticks with no reply a second after the end.
  missed_deadlines, missed_share
                           Ticks not answered within one tick.
  mean_batch_size          Bots per ONNX call.
  server_cpu_cores, server_memory_mb
                           From its /metrics; unknown unless it runs on Linux.
  server_us_per_bot_frame  All its CPU time, over its bots' model steps.
  onnx_share               The share of that time spent in onnxruntime.
  generator_cpu_cores      The generator's own load, less its idle polling.
  generator_delay_p99_ms   How late the generator sent its ticks.
"""


@commands.group(invoke_without_command=True, commands=[compare, targets, stalls, soak], epilog=_RESULTS)
@click.option(
    "--url",
    help="A running server's ws:// or wss://HOST:PORT/v1/play. SSL_CERT_FILE may name a private authority."
    "  [default: start one]",
)
@click.option("--model", metavar="NAME_OR_PATH", help="[default: the server's]")
@click.option("--token", envvar="SPARRING_TOKEN", help="The server's token.")
@click.option("--matches", type=click.IntRange(1), help="Run this many connections.  [default: find the most]")
@click.option("--bots", type=click.IntRange(1), default=10, help="Bots a match.")
@click.option(
    "--tick-rate", "tick_rates", type=TICK_RATE, multiple=True,
    help="Ticks a second; a tick is the deadline.  [default: 30, 64 and 128; with --matches, 64]",
)  # fmt: skip
@click.option("--loss", type=click.FloatRange(0, 1, max_open=True), default=0.0, help="Share of ticks never sent.")
@click.option("--seconds", type=SECONDS, default=10.0, help="Measured time of the load, or of a confirming run.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--packed", is_flag=True, help="Send and receive packed columns in place of lists.")
@click.option("--fighters", is_flag=True, help="Two teams with perception, weapons and a map, in place of targets.")
@click.option("--navigate", metavar="MAP", help="Teams of five that cross this map, and now and then see an enemy.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Workers, and cores, of the server that is started.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="A PNG of p99 by load (`plot` extra).")
@click.option(
    "--json", "json_file", type=click.File("w", lazy=False), is_flag=False, flag_value="-", metavar="[FILE]",
    help="Also write JSON to FILE; with no FILE, print JSON in place of the table.",
)  # fmt: skip
@click.pass_context
def bench(
    context: click.Context,
    /,
    url: str | None,
    model: str | None,
    token: str | None,
    matches: int | None,
    tick_rates: tuple[float, ...],
    workers: int,
    plot: Path | None,
    json_file: IO[str] | None,
    **shape: Any,
) -> None:
    """Find how many bots a server holds, over real websockets; with --matches, measure one load.

    The search raises the load in one-second probes, bisects it, and reports a load that then passes a run of --seconds.
    It overloads the server, so never point it at one that has players. Use an idle machine. On Linux, a server that is
    started here is pinned to the last cores, and the load generator to the first.
    """
    # Ending as on Ctrl-C stops the servers that were started.
    context.call_on_close(partial(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM)))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if context.invoked_subcommand:
        for option in context.command.params:
            if context.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(
                    f"{option.opts[0]} comes before `{context.invoked_subcommand}`, which ignores it"
                )
        return
    if matches and (plot or len(tick_rates) > 1):
        raise click.UsageError("--matches runs one load: it takes one --tick-rate and no --plot")
    if shape["fighters"] and shape["navigate"]:
        raise click.UsageError("--fighters and --navigate are two loads: give one")
    if url and (workers > 1 or shape["fighters"]):
        flag = "--workers" if workers > 1 else "--fighters"
        raise click.UsageError(f"{flag} is for a server that the benchmark starts, not one at --url")
    from sparring.local import read_metrics
    from sparring_bench.capacity import Target
    from sparring_bench.fighters import map_options
    from sparring_bench.machine import describe_machine, own_server
    from sparring_bench.script import MAX_BOTS, Load

    load = Load(**shape, model=model if url else None)
    with ExitStack() as stack:
        if url:
            target = Target({"": url}, partial(read_metrics, url), token)
        else:
            max_bots = matches * load.bots if matches else workers * max(MAX_BOTS, load.bots)
            more = stack.enter_context(map_options()) if load.fighters else []
            more += ["--map", load.navigate] if load.navigate else []
            target = replace(
                stack.enter_context(own_server(model or "compact", max_bots, workers, more))[0], token=token
            )
        if matches:
            results, text = _one_load(target, replace(load, matches=matches, tick_rate=(*tick_rates, 64.0)[0]))
        else:
            name = model or ("the default model" if url else "compact")
            results, text = _capacities(target, load, tick_rates or TICK_RATES, name, plot)
            text += "" if url else f"\n\n{describe_machine(workers)}."
    if json_file:
        click.echo(json.dumps(results | {"model": model}, indent=2), json_file)
    if not json_file or json_file.name != "<stdout>":
        click.echo(text)


def _one_load(target: "Target", load: "Load") -> tuple["Results", str]:
    results = target.measure(load)
    if results["p50_ms"] is None:
        raise SparringError(f"none of the {results['ticks']} measured ticks was answered")
    lines = [f"{load.matches} matches of {load.bots} bots at {load.tick_rate:g} Hz, for {load.seconds:g} s"]
    lines += [f"{name:<24}{'unknown' if n is None else f'{round(n, 3):,}':>12}" for name, n in results.items()]
    return asdict(load) | results, "\n".join(lines)


def _capacities(
    target: "Target", load: "Load", tick_rates: tuple[float, ...], model: str, plot: Path | None
) -> tuple["Results", str]:
    from sparring_bench.capacity import find_capacity
    from sparring_bench.report import table

    if plot:
        with needs_extra("plot"):
            from sparring_bench.plot import plot_latency
        plot.parent.mkdir(parents=True, exist_ok=True)
    searches: list[Results] = []
    for rate in tick_rates:
        found = find_capacity(target, replace(load, tick_rate=rate), searches[-1] if searches else None, bool(plot))
        searches.append({"server": "Sparring", "model": model} | found)
        click.echo(f"{rate:g} Hz: {found['capacity_bots']:,} bots", err=True)
        if plot:
            plot_latency(searches, plot)
    shown = ["p50_ms", "p99_ms", "missed_share", "mean_batch_size", "server_cpu_cores", "generator_cpu_cores"]
    about = ["tick_rate", "capacity_bots", "limited_by"]
    rows = [[*map(search.get, about), *map((search["confirmed"] or {}).get, shown)] for search in searches]
    shape = {name: value for name, value in asdict(load).items() if name not in ("matches", "tick_rate")}
    return shape | {"searches": searches}, table(about + shown, rows)
