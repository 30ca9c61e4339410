"""`sparring demo doom`. Doom is imported only when the command runs."""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import click

from sparring.errors import SparringError, needs_extra


@click.command()
@click.option("--url", help="A running server's ws://HOST:PORT/v1/play.  [default: start one]")
@click.option("--token", envvar="SPARRING_TOKEN", show_envvar=True, help="The server's secret.")
@click.option("--model", metavar="NAME_OR_PATH", help="With --url, one of that server's.  [default: the server's]")
@click.option("--identity", help="Whom the bot plays like.  [default: the model's]")
@click.option("--skill", type=click.FloatRange(0, 1), help="[default: the identity's]")
@click.option("--bots", type=click.IntRange(1, 15), default=7, help="How many of Doom's own bots join.")
@click.option("--seconds", type=click.IntRange(1), default=180, help="A match's length, in game time.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=1, help="The first match's seed.")
@click.option("--matches", type=click.IntRange(1), default=1, help="Play this many seeds, and sum them up.")
@click.option("--headless", is_flag=True, help="Open no window, and play as fast as the machine can.")
@click.option("--gif", type=click.Path(dir_okay=False, path_type=Path), help="Save the first match's best 12 seconds.")
@click.option(
    "--write-map",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Only write the level's mesh, which a server given with --url needs.",
)
def doom(
    url: str | None,
    token: str | None,
    model: str | None,
    bots: int,
    seconds: int,
    seed: int,
    matches: int,
    headless: bool,
    gif: Path | None,
    write_map: Path | None,
    **chosen: Any,
) -> None:
    """Watch a served bot in a deathmatch against Doom's own bots."""
    with needs_extra("doom"):
        from sparring_demo.doom.film import Film
        from sparring_demo.doom.game import TICK_RATE, deathmatch, survey
    from sparring.local import local_server
    from sparring_client import Client, ClientError, Controls
    from sparring_demo.doom.floor import MAP_NAME, MAP_SETTINGS, UNITS_PER_METRE
    from sparring_demo.doom.match import play
    from sparring_demo.doom.scoreboard import scoreboard, summary

    if write_map:
        _write(write_map, survey().obj)
        click.echo(
            f"Saved {write_map}. Serve it with: sparring serve --map {shlex.quote(f'{write_map}?{MAP_SETTINGS}')}"
        )
        return
    if not headless and sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise SparringError("there is no display for Doom's window; add --headless, and --gif FILE to see the play")
    if gif and not gif.parent.is_dir():
        raise SparringError(f"--gif: there is no folder {gif.parent}")
    controls = cast(Controls, {name: value for name, value in chosen.items() if value is not None})
    results, film, level = {}, Film(), survey()
    try:
        with ExitStack() as stack:
            if url is None:
                mesh = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sparring-doom-")), "doom.obj")
                _write(mesh, level.obj)
                options = ["--map", f"{mesh}?{MAP_SETTINGS}", *(["--model", model] if model else [])]
                url, _ = stack.enter_context(local_server(*options))
                model = None
            for number in range(seed, seed + matches):
                with (
                    Client(
                        url,
                        engine="source",
                        tick_rate=TICK_RATE,
                        units_per_metre=UNITS_PER_METRE,
                        model=model,
                        token=token,
                    ) as client,
                    deathmatch(number, bots, window=not headless) as game,
                ):
                    if (identity := controls.get("identity")) not in (None, "random", *client.model.identities):
                        raise SparringError(
                            f"--identity: {identity!r} is not one of {', '.join(client.model.identities)}"
                        )
                    if MAP_NAME not in (served.name for served in client.maps):
                        raise SparringError(
                            f"--url: that server has no map named {MAP_NAME}; write it with `sparring demo doom "
                            f"--write-map doom.obj`, and start the server with --map 'doom.obj?{MAP_SETTINGS}'"
                        )
                    click.echo(
                        f"Seed {number}: {client.model.name} {client.model.version} against {bots} of Doom's bots"
                    )
                    ticks = play(game, level.ammunition, client, controls, number, seconds * TICK_RATE)
                    try:
                        for tick in ticks if headless else _paced(ticks, TICK_RATE):
                            results[number] = game.scores()
                            if gif and number == seed:
                                film.watch(tick, game)
                    finally:  # a match that is cut short still has a score
                        if number in results:
                            click.echo(scoreboard(results[number]))
    except ClientError as error:
        raise SparringError(str(error)) from error
    finally:
        if gif and results:
            film.save(gif)
            click.echo(f"Saved {gif}")
    if matches > 1:
        click.echo("\n" + summary(results))


def _write(path: Path, obj: str) -> None:
    try:
        path.write_text(obj, encoding="utf-8")
    except OSError as error:
        raise SparringError(f"cannot write the map to {path}: {error.strerror}") from error


def _paced(ticks: Iterator[int], rate: float) -> Iterator[int]:
    """The same ticks, no faster than real time."""
    due_s = time.monotonic()
    for tick in ticks:
        yield tick
        now_s = time.monotonic()
        due_s = max(due_s + 1 / rate, now_s)
        time.sleep(due_s - now_s)
