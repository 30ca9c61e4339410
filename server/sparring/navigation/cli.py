"""`sparring navigate`."""

import click

commands = click.Group()


@commands.command()
def navigate() -> None:
    """Walk a team across a map."""
