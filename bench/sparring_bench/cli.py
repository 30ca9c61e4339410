"""`sparring bench`."""

import json
from contextlib import ExitStack
from dataclasses import asdict
from typing import IO, Any

import click

commands = click.Group()


@commands.command()
@click.option("--url", help="A running server's ws://HOST:PORT/v1/play.  [default: start one]")
@click.option("--model", metavar="NAME_OR_PATH", help="[default: the server's]")
@click.option("--token", envvar="SPARRING_TOKEN", help="The server's token.")
@click.option("--matches", type=click.IntRange(1), default=4, help="Connections, with their ticks out of phase.")
@click.option("--bots", type=click.IntRange(1), default=10, help="Bots a match.")
@click.option(
    "--tick-rate", type=click.FloatRange(10, 1000), default=64.0, help="Ticks a second; a tick is the deadline."
)
@click.option("--loss", type=click.FloatRange(0, 1, max_open=True), default=0.0, help="Share of ticks never sent.")
@click.option("--seconds", type=click.FloatRange(0.1), default=10.0, help="Measured time, after a second of warm-up.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option(
    "--json", "json_file", type=click.File("w", lazy=False), is_flag=False, flag_value="-", metavar="[FILE]",
    help="Also write JSON to FILE; with no FILE, print JSON in place of the table.",
)  # fmt: skip
def bench(url: str | None, model: str | None, token: str | None, json_file: IO[str] | None, **shape: Any) -> None:
    """Load a server over real websockets, and report its latency and cost."""
    from sparring_bench.load import Load, run_load
    from sparring_bench.server import local_server

    load = Load(**shape, model=model if url else None)
    with ExitStack() as stack:
        options = ["--model", model or "compact", "--max-bots", str(load.matches * load.bots)]
        results = run_load(url or stack.enter_context(local_server(*options))[0], load, token)
    if json_file:
        click.echo(json.dumps({**asdict(load), "model": model, **results}, indent=2), json_file)
    if not json_file or json_file.name != "<stdout>":
        click.echo(f"{load.matches} matches of {load.bots} bots at {load.tick_rate:g} Hz, for {load.seconds:g} s")
        for name, value in results.items():
            click.echo(f"{name:<24}{'unknown' if value is None else f'{round(value, 3):,}':>12}")
