"""The `sparring` command."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from sparring.errors import SparringError
from sparring.settings import Settings

_ELSEWHERE = {
    "bench": "sparring_bench.cli",
    "demo": "sparring_demo.cli",
    "doctor": "sparring_models.doctor.cli",
    "evaluate": "sparring_models.cli",
    "export": "sparring_models.cli",
    "import-quakeworld": "sparring_models.cli",
    "train": "sparring_models.cli",
}
"""Commands that a server never loads. Each module has a group named `commands`."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *_ELSEWHERE]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        group = import_module(_ELSEWHERE[cmd_name]).commands if cmd_name in _ELSEWHERE else self
        return group.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (
            SparringError,
            FileExistsError,
            FileNotFoundError,
            IsADirectoryError,
            NotADirectoryError,
            PermissionError,
        ) as error:
            raise click.ClickException(str(error)) from error


class _CommaSeparated(click.types.StringParamType):
    envvar_list_splitter = ","


def _setting(flag: str, *names: str, **details: Any) -> Any:
    """An option that is also an environment variable, with its default from Settings."""
    name = flag.removeprefix("--").replace("-", "_")
    default = getattr(Settings, names[0] if names else name)
    return click.option(flag, *names, default=default, envvar=f"SPARRING_{name.upper()}", show_envvar=True, **details)


_SERVER_OPTIONS = [
    _setting("--host", help="Address to listen on."),
    _setting("--port", type=click.IntRange(0, 65535), help="0 takes any free port."),
    _setting(
        "--model", "models", type=_CommaSeparated(), multiple=True, metavar="NAME_OR_PATH",
        help="compact, paper or a bundle's folder. Repeat it to serve several; the first is the default.",
    ),
    _setting("--max-bots", type=click.IntRange(1), help="Bots in all, over every model."),
    _setting("--threads", type=click.IntRange(1), help="Threads for one ONNX call."),
    _setting("--token", help="A secret that each hello must carry."),
    _setting(
        "--record", type=click.Path(file_okay=False, path_type=Path), help="Record people's ticks into this folder."
    ),
    _setting(
        "--record-max-mb", type=click.FloatRange(0, min_open=True),
        help="Pause recording when the folder holds this much.",
    ),
]  # fmt: skip


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that make a Settings."""
    for option in reversed(_SERVER_OPTIONS):
        command = option(command)
    return command


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")


@click.group(cls=_Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sparring")
def main() -> None:
    """Shooter bots that aim and move like people."""


@main.command()
@server_options
def serve(**options: Any) -> None:
    """Serve bots over a websocket."""
    from sparring.serving.server import serve

    log_to_stderr()
    serve(Settings(**options))
