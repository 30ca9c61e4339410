"""`sparring train`. It imports its heavy dependencies only when it runs."""

from pathlib import Path
from typing import Any, Literal

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER
from sparring_models.recordings.options import Logs, log_options

commands = click.Group()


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
    "--hold-out",
    metavar="PLAYER",
    multiple=True,
    help="Leave this player out, or with --walk this map. It may be repeated.",
)
@click.option(
    "--styles-only", is_flag=True, help="With --from: fit a style to each new player, and change nothing else."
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
    **overrides: Any,
) -> None:
    """Train a model on recordings: Parquet, CSV or a server's journals."""
    with needs_extra("train"):
        from sparring.aim.bundle import load_bundle
        from sparring_models import network
        from sparring_models.paces import fit_paces
        from sparring_models.recordings.load import in_split
        from sparring_models.training import checkpoint, config
        from sparring_models.training.prepare import Request, prepare_run
        from sparring_models.training.trainer import Trainer, choose_device
        from sparring_models.walking import run as walk_run
        from sparring_models.walking.commands import train_walker

    given = {name: value for name, value in overrides.items() if value is not None}
    if walk or (resume and (out / walk_run.SETTINGS).exists()):
        if preset or teacher or recipe or styles_only or not (identity and groups):
            raise click.UsageError(
                "--walk takes no --preset, --teacher, --recipe, --styles-only, --no-identity or --no-groups"
            )
        if (out / checkpoint.SETTINGS).exists():
            raise SparringError(f"{out} holds the run of a model that aims: pass another --out")
        choices = None if resume else given | {"left_out": list(hold_out)}
        for line in train_walker(recordings, maps, out, base, choices, choose_device(device)):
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
    episodes = logs.read(recordings)
    everyone, validation = in_split(episodes, "train"), in_split(episodes, "validation")
    if not everyone:
        raise SparringError("every episode is in the validation split, which is never trained on")
    if not resume:
        if start:
            shape, schedule = start.manifest.architecture, config.STYLES_ONLY if styles_only else config.FINE_TUNING
        else:
            recipe = recipe or (guide.manifest.architecture.output if guide else "stroke")
            shape, schedule = network.preset(preset or "compact", recipe), config.SCHEDULES[preset or "compact"]
        schedule = schedule.model_copy(update=given | ({"dropout": 0} if guide else {}))
        prepare_run(out, everyone, Request(shape, schedule, start, guide, identity, groups, hold_out, styles_only))

    run = checkpoint.read_run(out)
    training = [episode for episode in everyone if episode.player not in run.left_out]
    click.echo(f"{sum(episode.duration_s for episode in training) / 60:.1f} min of play, on {chosen}")
    click.echo(f"identities: {[identity.name for identity in run.identities]}\nbuttons: {', '.join(run.buttons)}")
    trainer = Trainer(out, training, chosen)
    trainer.train()
    if run.architecture.styled and not run.teacher and (paced := fit_paces(out, everyone)):
        click.echo(f"fitted how fast these turn: {paced}")
    if validation and not run.styles_only:
        click.echo(f"validation loss of the turn: {trainer.validate(validation):.3f}")
    click.echo(f"next: sparring export {out}")
