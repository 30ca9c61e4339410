"""`sparring train` and `sparring fit-skill`. Each imports its heavy dependencies only when it runs."""

from pathlib import Path
from typing import Any, Literal

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER
from sparring_models.recordings.options import Logs, log_options

commands = click.Group()

VALIDATION_SHARE = 0.25


@commands.command()
@click.argument("recordings", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=FOLDER, default="runs/model", help="The run's folder.")
@click.option(
    "--walk", is_flag=True, help="Train a walker, and not a model that aims. `--from walker` is the bundled one."
)
@click.option(
    "--map", "maps", metavar="PATH", multiple=True, help="With --walk: a map that was played. It may be repeated."
)
@click.option("--preset", type=click.Choice(["compact", "paper"]), help="A new network's size.  [default: compact]")
@click.option("--from", "base", metavar="NAME_OR_PATH", help="Fine-tune this bundle, adding identities and buttons.")
@click.option(
    "--teacher", metavar="NAME_OR_PATH", help="Also learn this bundle's outputs, which takes far fewer steps."
)
@click.option(
    "--recipe",
    type=click.Choice(["stroke", "mixture", "mse"]),
    help="mixture draws whole frames, and mse is the paper's.  [default: stroke, or the teacher's]",
)
@click.option(
    "--player", "players", metavar="NAME", multiple=True, help="Train on this player only. It may be repeated."
)
@click.option(
    "--validation-share",
    type=click.FloatRange(0, 0.5),
    help="How much of each player's play to hold out, for the curves and the verdict. 0 trains on all of it. "
    f"A player's own validation split is used in its place.  [default: {VALIDATION_SHARE}]",
)
@click.option(
    "--hold-out",
    metavar="PLAYER",
    multiple=True,
    help="Leave this player out, or with --walk this map. It may be repeated.",
)
@click.option(
    "--styles-only",
    is_flag=True,
    help="With --from: fit a style and buttons to each new player, and leave the network.",
)
@click.option("--identity/--no-identity", default=True, help="Condition on who is playing.")
@click.option("--groups/--no-groups", default=True, help="Form `high` and `low` by win rate.")
@click.option("--steps", type=click.IntRange(1), help="[default: the preset's]")
@click.option("--batch", type=click.IntRange(1), help="Clips a step.  [default: the preset's]")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), help="[default: the preset's]")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="[default: 0]")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="[default: cuda if there is one]")
@click.option("--resume", is_flag=True, help="Carry on from the run's checkpoint, with the settings it began with.")
@log_options
def train(
    recordings: tuple[Path, ...],
    logs: Logs,
    out: Path,
    preset: str | None,
    base: str | None,
    teacher: str | None,
    recipe: Literal["stroke", "mixture", "mse"] | None,
    hold_out: tuple[str, ...],
    styles_only: bool,
    identity: bool,
    groups: bool,
    device: str | None,
    resume: bool,
    walk: bool = False,
    maps: tuple[str, ...] = (),
    players: tuple[str, ...] = (),
    validation_share: float | None = None,
    **overrides: Any,
) -> None:
    """Train a model on recordings: Parquet, CSV or a server's journals.

    Fine-tuning ends by saying whether each player's bot is now closer to them than the base model was. The losses are
    written for TensorBoard, in the run's folder.
    """
    with needs_extra("train"):
        from sparring.aim.bundle import load_bundle
        from sparring_models import network
        from sparring_models.training import checkpoint, config
        from sparring_models.training.commands import train_model
        from sparring_models.training.prepare import Request
        from sparring_models.training.trainer import choose_device
        from sparring_models.walking import run as walk_run
        from sparring_models.walking.commands import train_walker

    given = {name: value for name, value in overrides.items() if value is not None}
    if walk or (resume and (out / walk_run.SETTINGS).exists()):
        if preset or teacher or recipe or styles_only or validation_share is not None or not (identity and groups):
            raise click.UsageError(
                "--walk takes no --preset, --teacher, --recipe, --styles-only, --validation-share, --no-identity "
                "or --no-groups"
            )
        if (out / checkpoint.SETTINGS).exists():
            raise SparringError(f"{out} holds the run of a model that aims: pass another --out")
        choices = None if resume else given | {"left_out": list(hold_out)}
        for line in train_walker(recordings, maps, out, base, choices, choose_device(device), logs, players):
            click.echo(line)
        click.echo(f"next: sparring export {out}")
        return
    if maps:
        raise click.UsageError("--map is for --walk")
    if base and (preset or teacher or recipe or not identity):
        raise click.UsageError(
            "--from keeps the base model's design: no --preset, --teacher, --recipe or --no-identity"
        )
    if resume:
        checkpoint.read_run(out)
    elif (out / checkpoint.SETTINGS).exists() or (out / walk_run.SETTINGS).exists():
        raise SparringError(f"{out} already holds a run: pass --resume, or another --out")
    chosen = choose_device(device)
    start, guide = (load_bundle(name) if name else None for name in (base, teacher))
    request = None
    if not resume:
        if start:
            shape, schedule = start.manifest.architecture, config.STYLES_ONLY if styles_only else config.FINE_TUNING
        else:
            recipe = recipe or (guide.manifest.architecture.output if guide else "stroke")
            shape, schedule = network.preset(preset or "compact", recipe), config.SCHEDULES[preset or "compact"]
        schedule = schedule.model_copy(update=given | ({"dropout": 0} if guide else {}))
        share = VALIDATION_SHARE if validation_share is None else validation_share
        request = Request(shape, schedule, start, guide, identity, groups, hold_out, styles_only, players, share)
    for line in train_model(out, logs.read(recordings), request, chosen):
        click.echo(line)
    click.echo(f"next: sparring export {out}")


@commands.command("fit-skill")
@click.argument("recordings", type=EXISTING, nargs=-1, required=True)
@click.option("--model", metavar="NAME_OR_PATH", default="compact", help="compact, paper or a bundle's folder.")
@click.option("--player", "players", metavar="NAME", multiple=True, help="It may be repeated.  [default: everyone]")
@click.option("--identity", metavar="NAME", help="The bot whose skill is fitted.  [default: the model's]")
@log_options
def fit_skill(
    recordings: tuple[Path, ...], logs: Logs, model: str, players: tuple[str, ...], identity: str | None
) -> None:
    """Find the skill at which a bot aims as well as a recorded person.

    The bot replays the person's fights at several skills, and the median yaw errors at a visible target are compared.
    """
    with needs_extra("evaluate"):
        from sparring.aim.bundle import load_bundle
        from sparring_models.skill import describe_skills

    bundle = load_bundle(model)
    identity = bundle.manifest.identities[0].name if identity is None else identity
    for line in describe_skills(logs.read(recordings), players, bundle, identity):
        click.echo(line)
