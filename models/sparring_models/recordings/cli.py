"""The commands that make recordings. They import their heavy dependencies only when they run."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER
from sparring_models.recordings.options import Logs, log_options

if TYPE_CHECKING:
    from sparring_models.recordings.episode import Episode

commands = click.Group()


@commands.command("import")
@click.argument("paths", metavar="LOGS...", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="A new or empty folder for the recordings.")
@log_options
def import_(paths: tuple[Path, ...], out: Path, logs: Logs) -> None:
    """Convert a game's logs to the recording format, check them, and say what they hold.

    LOGS are files or folders of CSV, gzipped CSV, Parquet or journals, with a row for each player on each tick. A log
    needs the columns player, time, yaw, pitch, eye_x, eye_y and eye_z. Episodes and targets are derived if it lacks
    them. Big logs are sorted in the system's temporary folder, which TMPDIR sets.
    """
    with needs_extra("evaluate"):
        from sparring_models.recordings.importing import import_logs, summary

    click.echo(summary(import_logs(paths, logs, out)))
    click.echo(f"Wrote the recordings to {out}")


@commands.command("import-quakeworld")
@click.argument("tables", type=EXISTING)
@click.option("--out", type=FOLDER, default="recordings/quakeworld", help="Folder for the recordings.")
def import_quakeworld(tables: Path, out: Path) -> None:
    """Convert the QuakeWorld tables to the recording format."""
    with needs_extra("evaluate"):
        from sparring_models.recordings.quakeworld import read_matches

    _import_matches(read_matches(tables), tables, out)


@commands.command("import-counterstrike")
@click.argument("tables", type=EXISTING)
@click.option("--out", type=FOLDER, default="recordings/counterstrike", help="Folder for the recordings.")
def import_counterstrike(tables: Path, out: Path) -> None:
    """Convert the Counter-Strike fights to the recording format."""
    with needs_extra("evaluate"):
        from sparring_models.recordings.counterstrike import read_matches

    if out.resolve() == (tables / "fights").resolve():
        raise SparringError("--out is the folder of the fights, which the recordings would overwrite")
    _import_matches(read_matches(tables), tables, out)


def _import_matches(matches: Iterable[tuple[str, list["Episode"]]], tables: Path, out: Path) -> None:
    from sparring_models.recordings.parquet import write_parquet

    if out.resolve() == tables.resolve():
        raise SparringError("--out is the folder of the tables, which the recordings would overwrite")
    for name, episodes in matches:
        out.mkdir(parents=True, exist_ok=True)
        write_parquet(out / f"{name}.parquet", episodes)
        players = ", ".join(sorted({each.player for each in episodes}))
        click.echo(f"{out / name}.parquet: {players}, {sum(each.duration_s for each in episodes) / 60:.1f} min")
