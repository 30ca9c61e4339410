"""`sparring doctor`. It imports its dependencies only when it runs."""

from pathlib import Path

import click

from sparring.settings import Settings
from sparring_models.recordings.options import Logs, reading_options

commands = click.Group()
WRONG, UNDECIDED = 3, 4
"""Exit codes. Click has 1 and 2 for errors."""


@commands.command()
@click.argument("recordings", type=click.Path(exists=True, path_type=Path), nargs=-1)
@reading_options
@click.option("--host", default=Settings.host, envvar="SPARRING_HOST", help="Live: address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=Settings.port, envvar="SPARRING_PORT", help="Live: 0 takes any."
)
def doctor(recordings: tuple[Path, ...], logs: Logs, host: str, port: int) -> None:
    """Check a game's angles, axes and units against a person's play.

    Reads RECORDINGS (journals, Parquet or CSV), or with none listens for a game. Exits with 0 if all looks right, 3 on
    a mistake, and 4 if the play does not show enough.
    """
    from sparring_models.doctor.checkup import examine
    from sparring_models.doctor.live import listen
    from sparring_models.doctor.report import report
    from sparring_models.recordings.load import read_pieces

    if logs.units_per_metre and not logs.engine and not recordings:
        raise click.UsageError("--units-per-metre needs --engine")
    if recordings:
        pieces = read_pieces(recordings, logs, doubted=lambda: True)
    else:
        pieces = iter(listen(["--host", host, "--port", str(port)], logs, click.echo))
    cases = examine(pieces)
    click.echo("\n\n".join(f"{case.name}: " * case.among_others + report(case.diagnosis) for case in cases))
    verdicts = {case.diagnosis.verdict for case in cases}
    click.get_current_context().exit(WRONG if "wrong" in verdicts else UNDECIDED if "undecided" in verdicts else 0)
