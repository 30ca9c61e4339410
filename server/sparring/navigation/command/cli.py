"""`sparring navigate`."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from sparring.errors import SparringError, needs_extra

commands = click.Group()


@commands.command()
@click.argument("spec", metavar="MAP")
@click.option("--from", "start", metavar="PLACE", help="A region, or a point X,Y,Z in the map's units.")
@click.option("--to", "goal", metavar="PLACE", help="The same. With neither, the map is described and drawn.")
@click.option("--bots", type=click.IntRange(1, 32), default=3)
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--identity", default="default", help="Any name; each has its own habits.")
@click.option("--enemies", metavar="REGION", multiple=True, help="Where enemies start.  [default: anywhere unseen]")
@click.option("--speed", type=float, help="Running speed in the map's units a second.  [default: 5.5 m/s]")
@click.option("--urgency", type=click.FloatRange(0, 1), help="As the control.  [default: the identity's]")
@click.option(
    "--walker", metavar="PATH", help="A walker's folder, or `rules` for the scripted one.  [default: bundled]"
)
@click.option("--runs", type=click.IntRange(1), help="Measure this many seeds beside a shortest-path baseline.")
@click.option("--json", "as_json", is_flag=True, help="Print the description, the paths or the figures as JSON.")
@click.option(
    "--out", "-o", type=click.Path(dir_okay=False, path_type=Path),
    help="The drawing: PNG, SVG or PDF.  [default: navigate.png, unless --json or --runs is given]",
)  # fmt: skip
@click.option("--engine", help="An OBJ's axes: source, unreal, unity, godot, recast, unity-mirrored or unreal-recast.")
@click.option("--units-per-metre", help="[default: the engine's]")
@click.option(
    "--step-m", help="The highest step that an OBJ's players walk up.  [default: 0.8; 0.47 in a level or Source 2 mesh]"
)
@click.option("--drop-m", help="The highest ledge that they drop from; 0 if all have railings.  [default: 4]")
@click.option(
    "--margin-m", help="Distance to keep from walls: a player's radius, if the mesh reaches them.  [default: 0]"
)
@click.option("--mesh", help="What an OBJ holds: navmesh, or level for walls and ceilings too.  [default: inferred]")
@click.option(
    "--jump-m",
    help="The highest ledge that an OBJ's players jump onto. With 0, no leaps are inferred in a navmesh.  "
    "[default: --step-m if given, else 0.8; 1.68 in a Source 2 mesh]",
)
@click.option("--radius-m", help="A player's radius, in a level.  [default: 0.3]")
@click.option("--height-m", help="The room that a player needs to stand, in a level.  [default: 1.8]")
@click.option("--crouch-m", help="The room needed to crouch; 0 if nobody can.  [default: 1.1]")
def navigate(
    spec: str,
    start: str | None,
    goal: str | None,
    bots: int,
    seed: int,
    identity: str,
    enemies: tuple[str, ...],
    speed: float | None,
    urgency: float | None,
    walker: str | None,
    runs: int | None,
    as_json: bool,
    out: Path | None,
    **settings: Any,
) -> None:
    """Describe a map (.nav, .aas or OBJ), or walk a team across it and draw, print or measure its paths.

    The players are stand-ins with momentum, who do not collide with one another. There is no aim model, so each view
    goes just where the walker looks. The same options give the same walk. Drawing needs the `plot` extra.

    With --json, a walk is {"paths": [[[x, y, z], ...], ...]}: the floor under each bot every 100 ms, in the file's
    axes and units. The figures of --runs are in metres.

    The options from --engine on are the map's settings. They may also follow its path, as in
    'arena.obj?engine=unity&drop_m=2', which is how `sparring serve --map` takes them.
    """
    from sparring.navigation.command.map_report import describe_map, map_text
    from sparring.navigation.command.report import compare, table
    from sparring.navigation.command.simulation import walk
    from sparring.navigation.command.trip import Trip, read_place, starting_cells
    from sparring.navigation.live.match import SPEED_LIMITS_M_S
    from sparring.navigation.maps import load_map

    if (start is None) != (goal is None):
        raise click.UsageError("give both --from and --to")
    drawn = not (as_json or runs) and (start is not None or find_spec("matplotlib") is not None)
    out = out or (Path("navigate.png") if drawn else None)
    if out:
        with needs_extra("plot"):
            from sparring.navigation.command.drawing import draw
            from sparring.navigation.command.map_drawing import draw_map
    flags = urlencode({name: value for name, value in settings.items() if value is not None})
    level = load_map(f"{spec}{'&' if '?' in spec else '?'}{flags}" if flags else spec)
    units = level.frame.units_per_metre
    if level.guessed:
        up = "XYZ"[level.frame.axes[2]]
        click.echo(
            f"Taking {up} as up and a metre as {units:g} of the file's units; --engine and --units-per-metre set them.",
            err=True,
        )
    if start is None or goal is None:
        click.echo(json.dumps(describe_map(level)) if as_json else map_text(describe_map(level)))
        if out:
            draw_map(level, out)
            click.echo(f"Drew {out}", err=as_json)
        elif not as_json:
            click.echo("With Sparring's `plot` extra, the map is also drawn.", err=True)
        return
    trip = Trip(level, read_place(level, start), read_place(level, goal), bots, seed, identity, enemies)
    trip = replace(trip, walker=walker, urgency=urgency)
    if speed is not None:
        least, most = SPEED_LIMITS_M_S
        if not least <= speed / units <= most:
            raise SparringError(
                f"--speed {speed:g} is {speed / units:.3g} m/s on this map; it must be {least:g} to {most:g} m/s"
            )
        trip = replace(trip, speed_m_s=speed / units)

    if runs:
        report = compare([replace(trip, seed=seed + run) for run in range(runs)])
        click.echo(json.dumps(report, indent=2) if as_json else table(report))
    if runs and not out:
        return
    tracks = walk(trip, starting_cells(trip))
    if out:
        draw(trip, tracks, out)
        click.echo(f"Drew {out}", err=as_json)
    if late := [str(bot) for bot, track in enumerate(tracks) if not track.arrived]:
        raise SparringError(f"bot {', '.join(late)} did not arrive; a drawing (--out) shows where it stopped")
    if as_json and not runs:
        click.echo(json.dumps({"paths": [level.frame.native(track.points).round(4).tolist() for track in tracks]}))
