"""`sparring bench compare`, `targets`, `stalls` and `soak`: the long runs, which save their results in a folder."""

from pathlib import Path

import click

from sparring.errors import SparringError, needs_extra

TICK_RATES = (30.0, 64.0, 128.0)
TICK_RATE, SECONDS = click.FloatRange(10, 1000), click.FloatRange(0.1)
_SERVERS = ("sparring", "recompute", "fastapi", "ray", "mosec")
_PARTS = ("frame", "limit", "rates", "latency", "scale", "slots", "workers")

_out = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="bench-results", help="Folder for the results."
)
_append = click.option("--append", is_flag=True, help="Keep the folder's results for all that this run leaves out.")


@click.command()
@click.option("--model", "models", multiple=True, default=("compact", "paper"), metavar="NAME_OR_PATH")
@click.option("--server", "servers", type=click.Choice(_SERVERS), multiple=True, default=_SERVERS)
@click.option("--tick-rate", "tick_rates", type=TICK_RATE, multiple=True, default=TICK_RATES)
@click.option("--seconds", type=SECONDS, default=5.0, help="Measured time of a confirming run.")
@click.option("--rounds", type=click.IntRange(1), default=1, help="The servers take turns this many times.")
@click.option(
    "--release", "releases", type=(str, click.Path(exists=True, dir_okay=False)), multiple=True, metavar="NAME PYTHON",
    help="Also run the Sparring that another Python has installed.",
)  # fmt: skip
@_out
@_append
def compare(
    models: tuple[str, ...],
    servers: tuple[str, ...],
    tick_rates: tuple[float, ...],
    seconds: float,
    rounds: int,
    releases: tuple[tuple[str, str], ...],
    out: Path,
    append: bool,
) -> None:
    """Find the capacity of Sparring and of its peers. Needs the `peers` extra.

    Every server gets the same core, load and search. The peers decode, act and encode in Sparring's own core, keep no
    metrics, enforce no limits, and answer every tick where Sparring merges late ones. Ray Serve and Mosec get the best
    of five batch settings. Repeat an option to choose several.

    \b
    recompute  FastAPI, running each bot's whole window in fp32 at every step
    fastapi    FastAPI with the KV cache, one bot an ONNX call
    ray        One Ray Serve replica, with websockets and @serve.batch
    mosec      One Mosec worker; it has no websockets, so a tick is a POST

    "The limit" is the bots that would fill a core if a step cost only its weight products and one read of its cache.
    """
    with needs_extra("peers"):
        from sparring_bench.compare import Comparison, contestants

    comparison = Comparison(out, append)
    try:
        click.echo(comparison.run(models, contestants(servers, releases), tick_rates, seconds, rounds))
    finally:
        comparison.plot()
    if comparison.failed:
        raise SparringError("a server failed, so the comparison is incomplete")


@click.command()
@click.option("--part", "parts", type=click.Choice(_PARTS), multiple=True, default=_PARTS, help="May be repeated.")
@click.option("--seconds", type=SECONDS, default=3.0, help="Measured time of a load; light ones run twice as long.")
@_out
@_append
def targets(parts: tuple[str, ...], seconds: float, out: Path, append: bool) -> None:
    """Measure the speed targets. Needs the `train` extra.

    Each is a ratio, printed with its two sides, its target and whether it is met.

    \b
    frame    Recomputing a window, over the server's CPU for a bot's step
    limit    The `paper` step, over its weight products and a read of its cache
    rates    A match's CPU at 128 Hz, over that at 30 Hz
    latency  A lone match's p99, over a 128 Hz tick
    scale    CPU and memory as 100 bots become 1,000
    slots    Bots in scattered slots, over the same side by side
    workers  Capacity with two workers, over that with one
    """
    with needs_extra("train"):
        from sparring_bench.targets import run_targets

    click.echo(run_targets(parts, seconds, out, append))


@click.command()
@click.option("--model", default="compact", metavar="NAME_OR_PATH")
@click.option("--seed", type=int, default=0)
@click.option("--senders", type=click.IntRange(1, 256), default=1, help="Clients that send each message at once.")
@click.option("--only", default="", metavar="TEXT", help="Send only the messages with this in their name.")
@_out
def stalls(model: str, seed: int, senders: int, only: str, out: Path) -> None:
    """Time a match beside the worst messages of every type. Needs Linux.

    They are the widest, deepest, largest and most wrong that we know of, in both encodings. Meanwhile a match of 10
    bots ticks without a pause, and its wait is the server's processor time from a tick to its reply.

    Exits 1 past 25 ms of waiting, or 60 MB of added memory. With `paper`, the bots' own windows take more than that.
    """
    from sparring_bench.stalls import run_stalls

    report, passed = run_stalls(model, seed, senders, out, only)
    click.echo(report)
    if not passed:
        raise SparringError("a message kept the match waiting too long, or they took too much memory")


@click.command()
@click.option("--model", default="compact", metavar="NAME_OR_PATH")
@click.option("--tick-rate", type=TICK_RATE, default=30.0)
@click.option("--minutes", type=click.FloatRange(0.02), default=10.0)
@click.option("--capacity", type=click.IntRange(1), help="In bots; the load is 70% of it.  [default: find it first]")
@click.option("--workers", type=click.IntRange(1), default=1)
@click.option("--max-missed-share", type=click.FloatRange(0, 1), default=0.01, help="Of the steady matches' ticks.")
@_out
def soak(
    model: str, tick_rate: float, minutes: float, capacity: int | None, workers: int, max_missed_share: float, out: Path
) -> None:
    """Run a server under churn and misbehaving clients.

    Nine matches in ten play steadily, and the others come and go. Ten more clients flood, freeze, never read, send
    garbage or the worst messages, and so on. The server records, and has a map.

    Exits 1 on a crash, a leaked bot, slot or connection, a good match that is refused or sent an error, too many missed
    ticks, a recorded row that does not read back, or memory that drifts by over 5% from the run's second tenth to its
    last.
    """
    from sparring_bench.script import Load
    from sparring_bench.soak import run_soak

    load = Load(tick_rate=tick_rate, seconds=60 * minutes)
    report, passed = run_soak(model, load, capacity, workers, max_missed_share, out)
    click.echo(report)
    if not passed:
        raise SparringError("the soak failed")
