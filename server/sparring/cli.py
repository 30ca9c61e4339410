"""The `sparring` command."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import click

from sparring.errors import SparringError
from sparring.logs import log_to_stderr
from sparring.settings import LogFormat, Settings

_ELSEWHERE = {
    "bench": "sparring_bench.cli",
    "demo": "sparring_demo.cli",
    "doctor": "sparring_models.doctor.cli",
    "evaluate": "sparring_models.evaluation.cli",
    "export": "sparring_models.export.cli",
    "fit-skill": "sparring_models.training.cli",
    "fit-targets": "sparring_models.evaluation.cli",
    "forget": "sparring_models.removal.cli",
    "import": "sparring_models.recordings.cli",
    "import-counterstrike": "sparring_models.recordings.cli",
    "import-quakeworld": "sparring_models.recordings.cli",
    "navigate": "sparring.navigation.command.cli",
    "train": "sparring_models.training.cli",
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


_COUNT, _POSITIVE = click.IntRange(1), click.FloatRange(0, min_open=True)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SERVER_OPTIONS = [
    _setting("--host", help="Address to listen on."),
    _setting("--port", type=click.IntRange(0, 65535), help="0 takes any free port, which the log gives."),
    _setting(
        "--model", "models", type=_CommaSeparated(), multiple=True, metavar="NAME_OR_PATH",
        help="compact, paper or a bundle's folder. Repeat it to serve several; the first is the default.",
    ),
    _setting(
        "--map", "maps", type=_CommaSeparated(), multiple=True, metavar="PATH",
        help="A map that bots may navigate: .nav, .aas or .obj. Repeat it for several.",
    ),
    _setting(
        "--walker", type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The folder of a walker for those maps.  [default: the bundled one]",
    ),
    _setting("--workers", type=click.IntRange(0), help="Processes that share the port; 0 is one a usable core."),
    _setting(
        "--threads", type=_COUNT,
        help="Threads for one ONNX call, at most a worker's share of the usable cores."
        "  [default: 1 for a model as small as compact, else 4]",
    ),
    _setting("--token", help="A secret that each hello and each reload must carry. A final newline is ignored."),
    _setting("--tls-cert", type=_FILE, help="Serve wss:// and https:// with this PEM certificate chain."),
    _setting("--tls-key", type=_FILE, help="Its unencrypted private key, unless that is in the same file."),
    _setting(
        "--allow-origin", "allowed_origins", type=_CommaSeparated(), multiple=True, metavar="ORIGIN",
        help="A site whose pages may connect, such as https://game.example, or * for any. Repeat it for several.",
    ),
    _setting("--max-bots", type=_COUNT, help="Bots over all models and workers. A spawn past it gets `capacity`."),
    _setting("--max-connection-bots", type=_COUNT, help="The same, for one match and its recorded people."),
    _setting("--max-connections", type=_COUNT, help="Matches in all. A hello past it gets `capacity`."),
    _setting("--max-message-bytes", type=click.IntRange(1024), help="A larger message gets close code 1009."),
    _setting(
        "--max-message-rate", type=click.FloatRange(1),
        help="Messages a second from one match, after a burst of 2.5 s of them, or 1,500 if that is more. The rest get"
        " `rate_limited` and are dropped, but a client that waits for each reply is only slowed.",
    ),
    _setting("--hello-seconds", "hello_timeout_s", type=_POSITIVE, help="How long a client has to say hello."),
    _setting("--idle-seconds", "idle_timeout_s", type=_POSITIVE, help="A bot in no tick for this long expires."),
    _setting("--drain-seconds", "drain_timeout_s", type=click.FloatRange(0), help="Time to move, after SIGTERM."),
    _setting(
        "--record", type=click.Path(file_okay=False, path_type=Path), help="Record people's ticks into this folder."
    ),
    _setting("--record-max-mb", type=_POSITIVE, help="Pause recording when the folder holds this much."),
    _setting("--log-format", type=click.Choice(get_args(LogFormat)), help="json writes one object a line."),
]  # fmt: skip


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that make a Settings."""
    for option in reversed(_SERVER_OPTIONS):
        command = option(command)
    return command


@click.group(cls=_Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sparring")
def main() -> None:
    """Shooter bots that aim and move like people."""


@main.command()
@server_options
def serve(**options: Any) -> None:
    """Serve bots over a websocket, at /v1/play.

    Each option is also an environment variable, in which commas separate repeated values. The usable cores are the
    fewer of the process's affinity and its cgroup's CPU quota, rounded down.

    SIGTERM drains the server, SIGINT stops it at once, and SIGHUP reloads its models.
    """
    # Serving gives BLAS no work, and it would start a thread for each of the host's cores, whatever the quota.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sparring.serving.server import serve

    log_to_stderr(options["log_format"])
    serve(Settings(**options))
