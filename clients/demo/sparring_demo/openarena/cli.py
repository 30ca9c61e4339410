"""`sparring demo openarena`."""

import re
import shlex
import shutil
import signal
import tempfile
import threading
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address
from itertools import chain
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from sparring.errors import SparringError, describe_invalid
from sparring.local import local_server
from sparring.protocol.messages import Controls
from sparring_client import Client, ClientError
from sparring_demo.openarena.game import LOG, TICK_RATE, TRACE, Game, Setup, running_game
from sparring_demo.openarena.installation import built_module, check_game, copy_module, navigation_file
from sparring_demo.openarena.results import pushing_share, read_scores, scoreboard

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option("--map", "map_name", default="oa_dm1", help="One of the game's own maps.")
@click.option("--bots", type=click.IntRange(1, 8), default=2, help="How many served bots play.")
@click.option("--opponents", type=click.IntRange(0, 8), default=2, help="How many of the game's own bots play.")
@click.option("--opponent-skill", type=click.IntRange(1, 5), default=4, help="The skill of the game's bots.")
@click.option("--free-for-all", is_flag=True, help="Play deathmatch, and not team deathmatch.")
@click.option("--identity", help="Whom the served bots play like.  [default: the model's]")
@click.option("--skill", type=click.FloatRange(0, 1), help="Their skill.  [default: the identity's]")
@click.option("--control", multiple=True, metavar="NAME=VALUE", help="Any other control, such as reaction_ms=200.")
@click.option("--seconds", type=click.IntRange(1, 86_400), help="End after so much game time.  [default: at Ctrl-C]")
@click.option("--fast", is_flag=True, help="Play --seconds as fast as the machine can. Nobody can join.")
@click.option("--host", type=IPv4Address, default="127.0.0.1", metavar="ADDRESS", help="Where the game listens.")
@click.option("--port", type=click.IntRange(1, 65535), default=27960, help="Its UDP port, or the next that is free.")
@click.option("--url", help="A running server's ws://HOST:PORT/v1/play.  [default: start one]")
@click.option("--token", envvar="SPARRING_TOKEN", show_envvar=True, help="The server's secret.")
@click.option("--model", metavar="NAME_OR_PATH", help="With --url, one of that server's.  [default: the server's]")
@click.option("--record", type=click.Path(file_okay=False, path_type=Path), help="Record people into this folder.")
@click.option("--game-log", type=_FILE, help="Save the game's own log.")
@click.option("--trace", type=_FILE, help="Save every bot's place and inputs on every frame, as CSV.")
@click.option("--write-module", type=_FILE, help="Only write the game module, for a server of your own.")
@click.option("--write-map", type=_FILE, help="Only write the map's .aas file, for `sparring serve --map`.")
def openarena(map_name: str, write_module: Path | None, write_map: Path | None, **options: Any) -> None:
    """Play OpenArena with served bots, against the game's own.

    It needs Debian's openarena-server package, and openarena to join.
    """
    map_name = map_name.lower()
    if write_module:
        copy_module(write_module)
        click.echo(f"Saved {write_module}. Start the game's server with +set vm_game 0")
    if write_module and not write_map:
        return
    check_game()
    navigation = navigation_file(map_name)
    if write_map:
        write_map.write_bytes(navigation)
        spec = str(write_map) if write_map.stem == map_name else f"{write_map}?name={map_name}"
        click.echo(f"Saved {write_map}. Serve it with: sparring serve --map {shlex.quote(spec)}")
        return
    _check(options)
    with tempfile.TemporaryDirectory(prefix="sparring-openarena-") as folder:
        home = Path(folder)
        (home / f"{map_name}.aas").write_bytes(navigation)
        try:
            _play(home, map_name, options)
        except KeyboardInterrupt:
            click.echo()
        finally:
            for made, wanted in ((LOG, options["game_log"]), (TRACE, options["trace"])):
                if wanted and (home / made).exists():
                    shutil.copyfile(home / made, wanted)
        if (home / LOG).exists():
            click.echo(scoreboard(read_scores(home / LOG)))
        if (home / TRACE).exists():
            click.echo(f"The served bots pushed at a wall {pushing_share(home / TRACE):.1%} of the time.")


def _check(options: dict[str, Any]) -> None:
    if options["fast"] and not options["seconds"]:
        raise click.UsageError("--fast needs --seconds")
    if options["record"] and options["url"]:
        raise click.UsageError("--record is for the demo's own server, so it cannot go with --url")
    for name in ("game_log", "trace"):
        if (path := options[name]) and not path.parent.is_dir():
            raise SparringError(f"--{name.replace('_', '-')}: there is no folder {path.parent}")
    for control in options["control"]:
        _check_control(control)
    built_module()


def _check_control(control: str) -> None:
    """It is read as the module will read it."""
    if not (found := re.fullmatch(r"([\w.]+)=(\S+)", control)):
        raise SparringError(f"--control: {control!r} is not NAME=VALUE")
    value: object = found[2]
    with suppress(ValueError):
        value = {"true": True, "false": False}[found[2]] if found[2] in ("true", "false") else float(found[2])
    for name in reversed(found[1].split(".", 1)):
        value = {name: value}
    try:
        Controls.model_validate(value)
    except ValidationError as error:
        raise SparringError(f"--control: {describe_invalid(error)}") from error


def _play(home: Path, map_name: str, options: dict[str, Any]) -> None:
    url, model, seconds = options["url"], options["model"], options["seconds"]
    with ExitStack() as stack:
        for ending in (signal.SIGTERM, signal.SIGHUP):  # as for Ctrl-C, so that the game is not left running
            stack.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
        if url is None:
            flags = {"--map": home / f"{map_name}.aas", "--model": model, "--record": options["record"]}
            flags["--max-message-rate"] = 1e6 if options["fast"] else None
            url, _ = stack.enter_context(local_server(*(f"{flag}={value}" for flag, value in flags.items() if value)))
            model = None
        _check_server(url, model, options["token"], options["identity"])
        controls = [f"{name}={options[name]}" for name in ("identity", "skill") if options[name] is not None]
        variables = {
            "sparring_url": url,
            "sparring_token": options["token"] or "",
            "sparring_model": model or "",
            "sparring_controls": " ".join([*controls, *options["control"]]),
            "sparring_record": "1" if options["record"] else "0",
            "sparring_trace": str(TRACE) if options["trace"] else "",
        }
        setup = Setup(
            map_name,
            options["bots"],
            options["opponents"],
            options["opponent_skill"],
            teams=not options["free_for_all"],
            address=None if options["fast"] else (str(options["host"]), options["port"]),
            fast_seconds=seconds if options["fast"] else None,
            variables=variables,
        )
        _watch(stack.enter_context(running_game(setup, home)), setup, seconds)


def _check_server(url: str, model: str | None, token: str | None, identity: str | None) -> None:
    """The game would play on without it, and only say so in its console."""
    if not url.startswith("ws://"):
        raise SparringError("--url: the game module takes only a ws:// address")
    try:
        with Client(url, engine="source", tick_rate=TICK_RATE, model=model, token=token) as client:
            identities = client.model.identities
    except ClientError as error:
        raise SparringError(str(error)) from error
    if identity not in (None, "random", *identities):
        raise SparringError(f"--identity: {identity!r} is not one of {', '.join(identities)}")


def _watch(game: Game, setup: Setup, seconds: int | None) -> None:
    """Pass on what the module says, until the game quits."""
    early = list(game.wait_for_map())
    if setup.address:
        host = "THIS_MACHINE" if IPv4Address(setup.address[0]).is_unspecified else setup.address[0]
        click.echo(f"OpenArena is on {setup.map}. Ctrl-C ends the match. To join, run:\n")
        click.echo(f"    openarena +connect {host}:{game.port}\n")
        if setup.teams:
            click.echo("You begin as a spectator. Press Esc to join a team: the served bots are red.")
    timer = threading.Timer(seconds or 0, game.send, ["quit"])
    if seconds and not setup.fast_seconds:
        timer.start()
    try:
        for line in chain(early, game.lines()):
            if line.startswith("Sparring: "):
                click.echo(line)
    finally:
        timer.cancel()
