"""`sparring forget`. It imports its heavy dependencies only when it runs."""

from pathlib import Path

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING
from sparring_models.recordings.options import Logs, reading_options

commands = click.Group()
REMAINS = 3
"""The exit code when something of the player is left. Click has 1 and 2 for errors."""


@commands.command()
@click.argument("player")
@click.argument("paths", type=EXISTING, nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@reading_options
def forget(player: str, paths: tuple[Path, ...], yes: bool, logs: Logs) -> None:
    """Remove a player from the recordings and models under PATHS, in place.

    It lists the changes, asks, and ends by saying what remains. The exit code is 3 if anything does, as when a network
    has learned from them.

    It cannot reach copies, reports, saved guesses, or a running server until that reloads. Other players' rows keep
    this one's position where they were the target, and the id or name that the log gave them there. A walker lists only
    the players who had a style of their own, and a model trained with --no-identity before bundle format 4 lists none.
    """
    with needs_extra("evaluate"):
        from sparring_models.removal.plan import plan

    steps = plan(player, paths, logs)
    if not steps:
        raise SparringError(f"there is no player {player!r} in {', '.join(map(str, paths))}; names must match exactly")
    if changes := [step for step in steps if step.do]:
        click.echo("\n".join(f"{step.path}: {step.what}" for step in changes))
        if not yes:
            click.confirm("This cannot be undone. Go on?", abort=True)
    for step in changes:
        assert step.do
        step.do()
    click.echo(f"Removed {player!r} from {len(changes)} of the files and models.")
    if left := [step for step in steps if step.remains]:
        click.echo("\n".join(["What remains:", *(f"{step.path}: {step.remains}." for step in left)]))
        click.get_current_context().exit(REMAINS)
