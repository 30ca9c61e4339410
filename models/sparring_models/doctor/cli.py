"""`sparring doctor`. It imports its dependencies only when it runs."""

from pathlib import Path

import click

from sparring.settings import Settings

commands = click.Group()
WRONG, UNDECIDED = 3, 4
"""Exit codes. Click has 1 and 2 for errors."""


@commands.command()
@click.argument("recordings", type=click.Path(exists=True, path_type=Path), nargs=-1)
@click.option(
    "--engine",
    type=click.Choice(["source", "unreal", "unity", "godot"]),
    help="The hello to check. Give it for a table that holds a game's own numbers.  [default: a journal's own]",
)
@click.option("--units-per-metre", type=click.FloatRange(1e-3, 1e6), help="With --engine.  [default: the engine's]")
@click.option("--host", default=Settings.host, envvar="SPARRING_HOST", help="Live: address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=Settings.port, envvar="SPARRING_PORT", help="Live: 0 takes any."
)
def doctor(
    recordings: tuple[Path, ...], engine: str | None, units_per_metre: float | None, host: str, port: int
) -> None:
    """Check a game's angles, axes and units against a person's play.

    Reads RECORDINGS (journals, Parquet or CSV), or with none listens for a game. Exits with 0 if all looks right, 3 on
    a mistake, and 4 if the play does not show enough.
    """
    from sparring_models.doctor.diagnose import diagnose
    from sparring_models.doctor.report import report
    from sparring_models.doctor.sources import listen, read_files
    from sparring_models.recordings.episode import Declared

    if units_per_metre and not engine:
        raise click.UsageError("--units-per-metre needs --engine")
    episodes = read_files(recordings) if recordings else listen(["--host", host, "--port", str(port)], click.echo)
    diagnoses = [
        diagnose(
            [episode for episode in episodes if episode.hello == hello],
            Declared(engine, units_per_metre) if engine else hello,
        )
        for hello in dict.fromkeys(episode.hello for episode in episodes)
    ]
    click.echo("\n\n".join(map(report, diagnoses)))
    verdicts = {diagnosis.verdict for diagnosis in diagnoses}
    click.get_current_context().exit(WRONG if "wrong" in verdicts else UNDECIDED if "undecided" in verdicts else 0)
