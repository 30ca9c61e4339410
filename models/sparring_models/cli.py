"""The commands that make and measure models. They import their heavy dependencies only when they run."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from sparring.errors import SparringError, needs_extra

if TYPE_CHECKING:
    from sparring_models.recordings.episode import Episode

commands = click.Group()
_EXISTING = click.Path(exists=True, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@commands.command("import-quakeworld")
@click.argument("tables", type=_EXISTING)
@click.option("--out", type=_FOLDER, default="recordings/quakeworld", help="Folder for the recordings.")
def import_quakeworld(tables: Path, out: Path) -> None:
    """Convert the QuakeWorld tables to the recording format."""
    with needs_extra("evaluate"):
        from sparring_models.recordings.quakeworld import read_matches

    _import_matches(read_matches(tables), tables, out)


@commands.command("import-counterstrike")
@click.argument("tables", type=_EXISTING)
@click.option("--out", type=_FOLDER, default="recordings/counterstrike", help="Folder for the recordings.")
def import_counterstrike(tables: Path, out: Path) -> None:
    """Convert the Counter-Strike fights to the recording format."""
    with needs_extra("evaluate"):
        from sparring_models.recordings.counterstrike import read_matches

    if out.resolve() == (tables / "fights").resolve():
        raise SparringError("--out is the folder of the fights, which the recordings would overwrite")
    _import_matches(read_matches(tables), tables, out)


@commands.command("fit-targets")
@click.argument("tables", type=_EXISTING)
def fit_targets(tables: Path) -> None:
    """Fit the choice of target to the Counter-Strike fights, and measure the server's agreement with the players."""
    with needs_extra("evaluate"):
        from sparring_models.evaluation.targets import report

    for line in report(tables):
        click.echo(line)


def _import_matches(matches: Iterable[tuple[str, list["Episode"]]], tables: Path, out: Path) -> None:
    from sparring_models.recordings.parquet import write_parquet

    if out.resolve() == tables.resolve():
        raise SparringError("--out is the folder of the tables, which the recordings would overwrite")
    for name, episodes in matches:
        out.mkdir(parents=True, exist_ok=True)
        write_parquet(out / f"{name}.parquet", episodes)
        players = ", ".join(sorted({each.player for each in episodes}))
        click.echo(f"{out / name}.parquet: {players}, {sum(each.duration_s for each in episodes) / 60:.1f} min")


@commands.command()
@click.argument("recordings", type=_EXISTING, nargs=-1, required=True)
@click.option("--out", type=_FOLDER, default="runs/model", help="The run's folder.")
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
def train(
    recordings: tuple[Path, ...],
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
        from sparring_models.recordings.load import in_split, load_recordings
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
    episodes = load_recordings(recordings)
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


@commands.command()
@click.argument("run", type=_EXISTING)
@click.option("--out", type=_FOLDER, help="The bundle's folder.  [default: RUN/bundle]")
@click.option("--name", help="What a hello calls the model.  [default: the name of RUN]")
@click.option("--precision", type=click.Choice(["int8", "fp32"]), default="int8")
@click.option("--weights/--no-weights", default=True, help="Include fp16 weights, for `train --from`.")
def export(run: Path, out: Path | None, name: str | None, precision: Literal["int8", "fp32"], weights: bool) -> None:
    """Write a run's latest checkpoint as a bundle that the server loads."""
    with needs_extra("train"):
        from sparring.aim import bundle as aim_bundle
        from sparring.navigation.walker import bundle as walker_bundle
        from sparring_models.export.bundle import export_run
        from sparring_models.walking import run as walk_run
        from sparring_models.walking.export import export_walker

    out = out or run / "bundle"
    walks = (run / walk_run.SETTINGS).exists() or (run / walker_bundle.HABITS).exists()
    if (out / (aim_bundle.MANIFEST if walks else walker_bundle.MANIFEST)).exists():
        raise SparringError(f"{out} holds another kind of model, whose weights this would replace: pass another --out")
    if walks:
        walker = export_walker(run, out, name or run.resolve().name, precision == "int8", weights)
        click.echo(f"{out}: walker {walker.name}, after {walker.steps} steps, {precision}")
        click.echo(f"next: sparring serve --walker {out} --map MAP")
        return
    manifest = export_run(run, out, name or run.resolve().name, precision, weights)
    click.echo(f"{out}: model {manifest.name}, version {manifest.version}, {precision}")
    if manifest.quantisation:
        click.echo(f"int8 outputs are {manifest.quantisation.relative_error:.1%} from the float network's")
    click.echo(f"next: sparring serve --model {out}")


@commands.command()
@click.argument("recordings", type=_EXISTING, nargs=-1)
@click.option("--model", default="compact", metavar="NAME_OR_PATH")
@click.option(
    "--baseline", "baselines", multiple=True, metavar="PATH", help="Bundles to compare.  [default: the MSE pair]"
)
@click.option("--identity", help="Who plays.  [default: the recordings' group, or else the model's default]")
@click.option("--validation", is_flag=True, help="Judge the validation split, even if some players were held out.")
@click.option("--out", type=_FOLDER, default="report", help="Folder for report.html and report.json.")
@click.option("--seeds", type=click.IntRange(1), default=5, help="Repeats of each replay that is judged.")
@click.option("--matches", type=click.IntRange(2), default=400, help="Bots in each gym run and each drill.")
@click.option("--walk", is_flag=True, help="Measure a walker on the recordings' trips, and not a model that aims.")
@click.option("--walker", type=_EXISTING, help="With --walk: its folder.  [default: the bundled one]")
@click.option(
    "--map", "maps", metavar="PATH", multiple=True, help="With --walk: a map that was played. It may be repeated."
)
@click.option("--trips", type=click.IntRange(1), default=1000, help="With --walk: the most trips on a map.")
@click.option("--teams", type=click.IntRange(1), default=40, help="Of those, how many the slower measures take.")
@click.option("--tick-rate", type=click.FloatRange(10, 1000), default=30.0, help="With --walk: the game's.")
@click.option(
    "--body", type=click.Choice(["steady", "easing", "source"]), default="steady",
    help="With --walk: how the game's bodies gain speed.",
)  # fmt: skip
def evaluate(recordings: tuple[Path, ...], out: Path, walk: bool, maps: tuple[str, ...], **options: Any) -> None:
    """Measure a model beside people and baselines. With no recordings, only the gym and the drills run."""
    walking = {name: options.pop(name) for name in ("walker", "trips", "teams", "tick_rate", "body")}
    if walk or maps or walking["walker"]:
        _evaluate_walker(recordings, maps, out, walking | {"identity": options["identity"] or "tactical"})
        return
    with needs_extra("evaluate"):
        from sparring_models.evaluation.report import summary, write_report
        from sparring_models.evaluation.study import Options, run_study
        from sparring_models.recordings.load import load_recordings

    out.mkdir(parents=True, exist_ok=True)
    study = run_study(Options(**options), load_recordings(recordings) if recordings else [])
    write_report(study, out)
    click.echo(f"{summary(study)}\nwrote {out / 'report.html'} and {out / 'report.json'}")


def _evaluate_walker(recordings: tuple[Path, ...], maps: tuple[str, ...], out: Path, options: dict[str, Any]) -> None:
    with needs_extra("evaluate"):
        from sparring_models.walking.evaluation.report import summary, write_report
        from sparring_models.walking.evaluation.study import Options, run_study

    if not recordings:
        raise click.UsageError("a walker is measured on people's trips, so give their recordings")
    out.mkdir(parents=True, exist_ok=True)
    study = run_study(recordings, maps, Options(**options))
    write_report(study, out)
    click.echo(f"{summary(study)}\nwrote {out / 'report.html'} and {out / 'report.json'}")
