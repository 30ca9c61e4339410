"""The commands that measure models. They import their heavy dependencies only when they run."""

import os
from pathlib import Path
from typing import Any

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER
from sparring_models.recordings.options import Logs, log_options

commands = click.Group()


@commands.command()
@click.argument("recordings", type=EXISTING, nargs=-1)
@click.option("--model", default="compact", metavar="NAME_OR_PATH", help="The model to judge.")
@click.option(
    "--baseline", "baselines", multiple=True, metavar="NAME_OR_PATH",
    help="A model to compare it with, such as compact. It may be repeated.  [default: two simpler models]",
)  # fmt: skip
@click.option(
    "--identity",
    help="Who plays, in every model that has it.  [default: each player's own identity, if the model was trained on"
    " them all; else the recordings' group, or the model's default]",
)
@click.option("--validation", is_flag=True, help="Judge the validation split, even if some players were held out.")
@click.option("--out", type=FOLDER, default="report", help="Folder for report.html and report.json.")
@click.option("--seeds", type=click.IntRange(1), default=5, help="Repeats of each replay that is judged.")
@click.option("--matches", type=click.IntRange(2), default=400, help="Bots in each gym run and each drill.")
@click.option("--walk", is_flag=True, help="Measure a walker on the recordings' trips, and not a model that aims.")
@click.option("--walker", type=EXISTING, help="With --walk: its folder.  [default: the bundled one]")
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
@log_options
def evaluate(
    recordings: tuple[Path, ...], logs: Logs, out: Path, walk: bool, maps: tuple[str, ...], **options: Any
) -> None:
    """Say whether a model passes for a person, what gives it away, and whether it is better than another.

    It judges the play in RECORDINGS that the model never learned from, one game at a time. With no recordings, it
    measures only how well the model aims and fights. To see whether fine-tuning helped:

    \b
        sparring evaluate holdout/ --model runs/studio/bundle --baseline compact
    """
    walking = {name: options.pop(name) for name in ("walker", "trips", "teams", "tick_rate", "body")}
    if walk or maps or walking["walker"]:
        _evaluate_walker(recordings, logs, maps, out, walking | {"identity": options["identity"] or "tactical"})
        return
    with needs_extra("evaluate"):
        from sparring_models.evaluation.report import summary, write_report
        from sparring_models.evaluation.study import Options, run_study

    _check_writable(out)
    study = run_study(Options(**options), logs.read(recordings) if recordings else [])
    write_report(study, out)
    click.echo(f"{summary(study)}\nwrote {out / 'report.html'} and {out / 'report.json'}")


def _evaluate_walker(
    recordings: tuple[Path, ...], logs: Logs, maps: tuple[str, ...], out: Path, options: dict[str, Any]
) -> None:
    with needs_extra("evaluate"):
        from sparring_models.walking.evaluation.report import summary, write_report
        from sparring_models.walking.evaluation.study import Options, run_study

    if not recordings:
        raise click.UsageError("a walker is measured on people's trips, so give their recordings")
    _check_writable(out)
    study = run_study(recordings, maps, Options(**options), logs)
    write_report(study, out)
    click.echo(f"{summary(study)}\nwrote {out / 'report.html'} and {out / 'report.json'}")


def _check_writable(out: Path) -> None:
    """The folder is made last, so that refused input leaves none. A study must not run only to find that it cannot."""
    nearest = next(path for path in (out.absolute(), *out.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SparringError(f"--out: {nearest} is not a folder that can be written to")


@commands.command("fit-targets")
@click.argument("tables", type=EXISTING)
def fit_targets(tables: Path) -> None:
    """Fit the choice of target to the Counter-Strike fights, and measure the server's agreement with the players."""
    with needs_extra("evaluate"):
        from sparring_models.evaluation.targets import report

    for line in report(tables):
        click.echo(line)
