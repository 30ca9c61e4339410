"""The `sparring demo` commands."""

from typing import Any

import click
from click.core import ParameterSource

from sparring.cli import server_options
from sparring.logs import log_to_stderr
from sparring.settings import Settings
from sparring_demo.doom.cli import doom
from sparring_demo.openarena.cli import openarena

commands = click.Group()


@commands.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@server_options
def demo(**options: Any) -> None:
    """Duel a bot in your browser, or watch two bots duel."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        from sparring_demo.browser import serve_with_page

        log_to_stderr(options["log_format"])
        serve_with_page(Settings(**options))
        return
    for option in context.command.params:
        if option.name and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"{option.opts[0]} here is for the browser duel; put options after `{context.invoked_subcommand}`"
            )


demo.add_command(doom)
demo.add_command(openarena)
