"""The commands that make recordings. They import their heavy dependencies only when they run."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER

if TYPE_CHECKING:
    from sparring_models.recordings.episode import Episode

commands = click.Group()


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
