"""The `sparring demo` commands."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from sparring.cli import server_options
from sparring.logs import log_to_stderr
from sparring.settings import Settings
from sparring_demo.doom.cli import doom
from sparring_demo.openarena.cli import openarena
from sparring_demo.spot import cli as spot

commands = click.Group()


@commands.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@server_options
@spot.guesses_option
def demo(guesses: Path, **options: Any) -> None:
    """Duel a bot in your browser, watch two bots duel, or spot the bot among your recorded duels."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        from sparring_demo.browser import serve_with_page

        log_to_stderr(options["log_format"])
        settings = Settings(**options)
        serve_with_page(settings, spot.own_duels(settings, guesses))
        return
    for option in context.command.params:
        if option.name and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"{option.opts[0]} here is for the browser duel; put options after `{context.invoked_subcommand}`"
            )


demo.add_command(doom)
demo.add_command(openarena)
demo.add_command(spot.spot)
demo.add_command(spot.guesses)
